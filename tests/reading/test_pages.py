"""The official networks, on pages drawn here."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from rapidfuzz.distance import Levenshtein

from ppocr6 import OCR
from tests.reading.drawing import PROSE, draw, draw_grid, font
from tests.sources.drawing import Pdf, show

TEXT = "\n".join(PROSE)
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("model", ["auto", "tiny", "small"])
def test_each_tier_reads_print(ocr, model):
    page = OCR(model=model).read(draw(PROSE)).pages[0]
    assert (page.text, page.rotation, page.warnings) == (TEXT, 0, ())
    assert min(line.confidence for line in page.lines) > 0.95


def test_the_sample_page(ocr):
    truth = (EXAMPLES / "page.txt").read_text("utf-8").split()
    assert (
        Levenshtein.normalized_distance(ocr.read(EXAMPLES / "page.jpg").text.split(), truth) < 0.02
    )


def test_the_sample_pages_headings(ocr):
    blocks = ocr.read(EXAMPLES / "page.jpg").pages[0].blocks
    headings = [block.text for block in blocks if block.kind == "heading"]
    assert headings == [
        "The Tide Mill Turns Again",
        "A wheel of oak and iron",
        "Working with the moon",
    ]


def test_word_boxes_lie_on_their_words(ocr):
    image, face = Image.new("L", (700, 200), 255), font(30)
    pen, boxes, left = ImageDraw.Draw(image), [], 50
    for word in ["Weigh", "it", "and", "pay", "12.50", "tomorrow"]:
        pen.text((left, 80), word, 0, face)
        boxes.append(pen.textbbox((left, 80), word, face))
        left += face.getlength(word + "  ")
    words = [word for line in ocr.read(image).pages[0].lines for word in line.words]
    for word, (left, top, right, bottom) in zip(words, boxes, strict=True):
        assert (word.quad[0][0], word.quad[2][0]) == pytest.approx((left, right), abs=5)
        assert top - 18 < word.quad[0][1] <= top + 2
        assert bottom - 2 <= word.quad[2][1] < bottom + 18


def test_the_stages_work_alone(ocr):
    image = draw(PROSE)
    crops = [image.crop((*quad[0], *quad[2])) for quad in ocr.detect(image)]
    assert [line.text for line in ocr.recognize(crops)] == PROSE


def test_allowed_characters(ocr):
    assert ocr.read(draw(["2O1O 4O5"]), allowed="0123456789").text == "2010 405"


@pytest.mark.parametrize("degrees", [90, 180, 270, 4, -12, 187])
def test_turned_and_skewed_pages(ocr, degrees):
    page = ocr.read(draw(PROSE).rotate(degrees, Image.BICUBIC, True, fillcolor=255)).pages[0]
    assert (page.text, page.rotation) == (TEXT, round(degrees / 90) * 90)


def test_a_turned_page_reads_exactly_as_the_upright_one(ocr):
    image = ImageOps.colorize(draw(PROSE).convert("L"), "navy", "ivory")
    readings = {
        tuple((word.text, word.confidence) for line in page.lines for word in line.words)
        for degrees in (0, 90, 180, 270)
        for page in ocr.read(image.rotate(degrees, expand=True)).pages
    }
    assert len(readings) == 1


def test_rows_of_a_skewed_receipt_stay_rows(ocr):
    rows = [("Lentils", "2.35"), ("Honey", "7.10"), ("Barley", "1.85"), ("Total", "11.30")]
    image = draw_grid(rows, 22, (400, 34)).rotate(-6, Image.BICUBIC, True, fillcolor=255)
    assert ocr.read(image).text == "\n".join(map(" ".join, rows))


@pytest.mark.parametrize(("size", "pitch"), [(22, (110, 44)), (12, (70, 15))])
def test_lone_digits_are_neither_lost_nor_turned(ocr, size, pitch):
    rows = [("Shelf", "North", "South"), ("Cups", "6", "9"), ("Pans", "9", "7"), ("Jugs", "6", "2")]
    assert ocr.read(draw_grid(rows, size, pitch)).text == "\n".join(map(" ".join, rows))


@pytest.mark.parametrize("degrees", [90, 270])
def test_a_number_stamped_sideways(ocr, degrees):
    image = ImageOps.expand(draw(PROSE), 90, 255)
    image.paste(draw(["73409215"], margin=0).rotate(degrees, expand=True), (image.width - 60, 100))
    assert sorted(line.text for line in ocr.read(image).pages[0].lines) == sorted(
        [*PROSE, "73409215"]
    )


@pytest.mark.parametrize("text", ["7", "4", "OK", "Cancel", "Gate 12 opens at noon"])
@pytest.mark.parametrize(("size", "margin"), [(16, 2), (40, 0), (40, 15)])
def test_tight_crops(ocr, text, size, margin):
    assert ocr.read(draw([text], size, margin=margin)).text == text


@pytest.mark.parametrize(("lines", "size"), [(PROSE, 9), (["OPEN", "DAILY"], 600)])
def test_tiny_and_huge_text(ocr, lines, size):
    text = ocr.read(draw(lines, size)).text
    assert Levenshtein.normalized_distance(text, "\n".join(lines)) <= 0.02


def test_a_long_screenshot(ocr):
    image = Image.new("L", (800, 12000), 255)
    lines = [f"Message {number} came by the late ferry" for number in range(10, 50)]
    for index, line in enumerate(lines):
        ImageDraw.Draw(image).text((30, 20 + 297 * index), line, 0, font(15))
    assert ocr.read(image).text == "\n".join(lines)


def test_a_wide_strip(ocr):
    line = " ".join(PROSE * 3)
    assert ocr.read(draw([line], 28, margin=15)).text == line


def test_small_print_beside_a_headline(ocr):
    image = Image.new("L", (3840, 2160), 255)
    image.paste(draw(["Harbour Day"], 260), (300, 300))
    image.paste(draw(PROSE, 13), (2400, 1700))
    assert ocr.read(image).text == "Harbour Day\n" + TEXT


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (40, 120), (900, 700)])
@pytest.mark.parametrize("spread", [0, 4, 60])
def test_blank_and_noisy_pictures_give_nothing(ocr, shape, spread):
    noise = np.random.default_rng(0).normal(170, spread, shape).clip(0, 255).astype(np.uint8)
    page = ocr.read(noise).pages[0]
    assert (page.text, page.warnings) == ("", ())


def test_a_line_of_small_print_on_a_poster(ocr):
    image = Image.new("L", (1600, 1200), 255)
    image.paste(draw(["Regatta"], 180), (200, 200))
    image.paste(draw([PROSE[0]], 11), (300, 1000))
    headline, *rest = ocr.read(image).text.split("\n")
    assert headline == "Regatta"
    assert Levenshtein.distance("".join(rest), PROSE[0]) <= 2


def test_a_table_of_digits_is_not_a_page_on_its_side(ocr):
    rows = ["825", "934", "257", "963", "452"]
    page = ocr.read(draw_grid(rows, 18, (90, 21))).pages[0]
    assert (page.text, page.rotation) == ("\n".join(map(" ".join, rows)), 0)


def test_an_empty_form_with_punch_holes_gives_nothing(ocr):
    image = Image.new("L", (900, 700), 255)
    pen = ImageDraw.Draw(image)
    for top in range(100, 600, 120):
        pen.ellipse((30, top, 66, top + 36), outline=0, width=3)
        for left in range(150, 800, 8):
            pen.rectangle((left, top + 30, left + 2, top + 32), 0)
    page = ocr.read(image).pages[0]
    assert not any(map(str.isalnum, page.text))
    assert page.warnings == ()


def test_rings_among_the_text_of_a_table_are_no_punch_holes(ocr):
    image = draw_grid(
        [["Northern quay", "", "12.50"], ["Southern quay", "", "14.00"]], 26, (230, 60)
    )
    for y in (60, 120):
        ImageDraw.Draw(image).ellipse((450, y - 10, 470, y + 10), outline=0, width=2)
    assert [len(row.split()) for row in ocr.read(image).text.split("\n")] == [4, 4]


def test_a_picture_of_one_digit_beside_a_text_layer_is_read(ocr):
    pdf = Pdf()
    picture = pdf.image(draw(["7"], 60, margin=30), 200, 120, 36, 40)
    assert ocr.read(pdf.page(show("Your berth is") + picture).bytes()).text.split()[-1] == "7"


def test_a_leader_lends_no_point_to_the_amount(ocr):
    assert ocr.read(draw(["Mooring " + "." * 30 + "14.50"])).text.split()[-1] == "14.50"
