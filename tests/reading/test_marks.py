"""What ink means beyond its letters: its place, its colour and what is drawn round it."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageOps

from tests.reading.drawing import EUROPEAN, PROSE, draw, draw_grid, font

TEXT = "\n".join(PROSE)


def sheet(width=900, height=330, mode="L"):
    image = Image.new(mode, (width, height), "white")
    return image, ImageDraw.Draw(image)


def write(pen, parts, x=40, y=60, size=28, name=None):
    """Parts side by side on the baseline y. One in a list is raised. Returns where each starts."""
    starts = []
    for part in parts:
        is_raised = isinstance(part, list)
        face, text = font(round(size * (0.65 if is_raised else 1)), name), "".join(part)
        pen.text((x, y - 0.42 * size * is_raised), text, "black", face, "ls")
        starts.append(x)
        x += face.getlength(text)
    return [*starts, x]


def test_raised_digits_do_not_join_the_number(ocr):
    image, pen = sheet()
    write(pen, ["The tank holds 3", ["12"], " drops of rain."])
    write(pen, ["The hall has 480", ["2"], " seats in all."], y=120)
    write(pen, ["Crate 4802 came on day 312 by sea."], y=180)
    assert ocr.read(image).text.splitlines() == [
        "The tank holds 3¹² drops of rain.",
        "The hall has 480² seats in all.",
        "Crate 4802 came on day 312 by sea.",
    ]


def test_fractions_keep_their_value(ocr):
    lines = ["⅔ cup of brown sugar", "3¼ spoons of cocoa", "50% of the cream"]
    assert ocr.read(draw(lines, 34, EUROPEAN)).text.splitlines() == lines


def test_only_a_line_through_a_word_strikes_it(ocr):
    image, pen = sheet()
    _, start, end, _ = write(pen, ["The rent is ", "1450", " 1200 for each month."])
    pen.line((start, 50, end, 50), 0, 2)
    _, start, end, _ = write(pen, ["Pay it ", "before", " the first of the month."], y=120)
    pen.line((start, 124, end, 124), 0, 2)
    words = [word for line in ocr.read(image).pages[0].lines for word in line.words]
    assert [word.text for word in words if word.struck] == ["1450"]


def test_check_boxes_keep_their_state(ocr):
    image, pen = sheet()
    for row, label in enumerate(["Window seat", "Extra blanket", "Early breakfast"]):
        top = 50 + 70 * row
        pen.rectangle((40, top, 66, top + 26), outline=0, width=2)
        write(pen, [label], 85, top + 24)
    pen.line((45, 125, 61, 141), 0, 3)
    pen.line((45, 141, 61, 125), 0, 3)
    assert ocr.read(image).text == "☐ Window seat\n☒ Extra blanket\n☐ Early breakfast"


def test_a_comb_gives_all_its_characters(ocr):
    image, pen = sheet()
    for row, (label, value) in enumerate([("Account", "90100781"), ("Surname", "OLLERTON")]):
        top = 50 + 90 * row
        write(pen, [label], 40, top + 34)
        for index, character in enumerate(value.ljust(10)):
            left = 220 + 42 * index
            pen.rectangle((left, top, left + 43, top + 48), outline=0, width=2)
            pen.text((left + 22, top + 24), character, 0, font(28), "mm")
    assert ocr.read(image).text == "Account 90100781\nSurname OLLERTON"


def test_a_dash_in_a_cell_is_a_dash(ocr):
    rows = [["Item", "May", "June"], ["Rope", "120", "–"], ["Tar", "–", "45"], ["Oil", "8", "61"]]
    text = ocr.read(draw_grid(rows, 26, (170, 56), EUROPEAN)).text
    assert text.replace("–", "-").splitlines() == [" ".join(r).replace("–", "-") for r in rows]


def test_ticks_and_crosses(ocr):
    rows = [["Boat", "Sail", "Oars"], ["Tern", "✓", "✗"], ["Gull", "✗", "✓"], ["Skua", "✓", "✓"]]
    text = ocr.read(draw_grid(rows, 28, (170, 60), EUROPEAN)).text
    alike = str.maketrans("√✔Xx×", "✓✓✗✗✗")
    assert text.translate(alike).splitlines() == [" ".join(row) for row in rows]


def test_print_under_a_stamp_is_read(ocr):
    page = draw(PROSE, 28).convert("RGB")
    stamp, pen = sheet(330, 130, "RGB")
    pen.rectangle((5, 5, 324, 124), outline=(210, 30, 40), width=7)
    pen.text((165, 65), "COPY", (210, 30, 40), font(96), "mm", stroke_width=3)
    layer = Image.new("RGB", page.size, "white")
    layer.paste(stamp.rotate(14, expand=True, fillcolor="white"), (220, 20))
    lines = ocr.read(ImageChops.multiply(page, layer)).text.splitlines()
    assert [line for line in lines if line != "COPY"] == PROSE


def test_coloured_words_are_not_taken_for_a_stamp(ocr):
    image, pen = sheet(mode="RGB")
    *_, end = write(pen, ["The balance is now "])
    pen.text((end, 60), "412.60 overdrawn", (220, 20, 20), font(28), "ls")
    write(pen, [PROSE[0]], y=120)
    assert ocr.read(image).text == f"The balance is now 412.60 overdrawn\n{PROSE[0]}"


@pytest.mark.parametrize("colour", [(255, 240, 0), (120, 255, 120), (255, 120, 200)])
def test_a_highlight_keeps_the_spaces_at_its_edges(ocr, colour):
    image, pen = sheet(mode="RGB")
    parts = ["Each boat pays ", "just 12.50", " for a night at the quay."]
    _, start, end, _ = write(pen, parts)
    pen.rectangle((start, 32, end, 69), colour)
    write(pen, parts)
    assert ocr.read(image).text == "".join(parts)


def test_a_selection_in_white_on_blue_is_read_with_the_rest(ocr):
    image, pen = sheet(mode="RGB")
    parts = ["Pets ", "go free", " on the lower deck of the boat."]
    _, start, end, _ = write(pen, parts)
    area = round(start), 32, round(end), 69
    image.paste(ImageOps.colorize(image.crop(area).convert("L"), "white", "#1848c8"), area)
    assert ocr.read(image).text == "".join(parts)


def test_the_back_of_the_sheet_is_left_out(ocr):
    page = Image.new("L", (800, 520), 255)
    page.paste(ImageOps.mirror(draw(PROSE[::-1], 28)).point(lambda v: 205 + v // 5), (20, 240))
    page.paste(draw(PROSE, 28), (20, 10))
    [read] = ocr.read(page).pages
    assert (read.text, read.warnings) == (TEXT, ())


def test_a_leader_gives_no_decimal_point(ocr):
    image, pen = sheet()
    dishes = {"Leek soup": "5.40", "Baked trout": "14.90", "Plum cake": "3.75"}
    for row, (dish, price) in enumerate(dishes.items()):
        y = 60 + 60 * row
        *_, end = write(pen, [dish], y=y)
        start = 800 - font(28).getlength(price)
        write(pen, [price], start, y)
        for x in range(round(start) - 8, round(end) + 8, -9):
            pen.ellipse((x, y - 3, x + 3, y), 0)
    assert [row.split()[-1] for row in ocr.read(image).text.splitlines()] == list(dishes.values())


def test_a_drop_capital_starts_its_word(ocr):
    image, pen = sheet(1000)
    pen.text((40, 132), "S", 0, font(130), "ls")
    rows = ["ummer came late to the valley that year,", "and the hay stood wet in the fields until"]
    for index, row in enumerate([*rows, "the end of July, when the wind turned."]):
        write(pen, [row], 125, 56 + 38 * index)
    assert ocr.read(image).text.startswith("Summer came late")


@pytest.mark.parametrize("number", ["7210", "1470", "327"])
def test_a_lone_number_on_its_head(ocr, number):
    assert ocr.read(draw([number], 48, EUROPEAN).rotate(180)).text == number


def test_bent_lines_are_read_whole_and_stay_in_place(ocr):
    lines = [f"{a} {b}" for a, b in zip(PROSE + PROSE[:2], PROSE[2:] + PROSE, strict=True)]
    flat = np.pad(np.array(draw(lines, 24)), ((0, 90), (0, 0)), constant_values=255)
    y, x = np.indices(flat.shape, np.float32)
    bent = cv2.remap(flat, x, y - 90 * (x / x.max()) ** 3, cv2.INTER_LINEAR, borderValue=255)
    [page] = ocr.read(bent).pages
    assert page.text.splitlines() == lines
    covered = np.zeros_like(bent)
    for word in (word for line in page.lines for word in line.words):
        cv2.fillConvexPoly(covered, np.int32(np.round(word.quad)), 1)
    assert covered[bent < 100].mean() > 0.95


def test_at_a_slant_each_price_stays_with_its_item(ocr):
    names = [
        "Lamp wicks",
        "Sail cloth",
        "Brass hooks",
        "Boat varnish",
        "Mooring rope",
        "Tide table",
    ]
    rows = [f"{name} {3 + 2 * index}.{15 + 10 * index}" for index, name in enumerate(names)]
    image, pen = sheet(800, 440)
    for index, row in enumerate(rows):
        name, price = row.rsplit(" ", 1)
        write(pen, [name], 50, 80 + 58 * index, 34)
        write(pen, [price], 660, 80 + 58 * index, 34)
    corners = np.float32([(0, 0), (800, 0), (800, 440), (0, 440)])
    slant = cv2.getPerspectiveTransform(
        corners, np.float32([(0, 0), (800, 150), (800, 470), (0, 520)])
    )
    photo = cv2.warpPerspective(np.array(image), slant, (800, 520), borderValue=255)
    assert ocr.read(photo).text.splitlines() == rows


def test_a_qr_code_gives_no_text(ocr):
    code = cv2.resize(
        cv2.QRCodeEncoder.create().encode("crate 17"), None, None, 7, 7, cv2.INTER_NEAREST
    )
    page = Image.new("L", (760, 480), 255)
    page.paste(draw(PROSE), (0, 0))
    page.paste(Image.fromarray(code), (420, 260))
    assert ocr.read(page).text == TEXT


def test_type_is_measured(ocr):
    image, pen = sheet(900, 360)
    pen.text((40, 50), "Harbour notices", 0, font(28), "ls", stroke_width=1)
    for index, row in enumerate(PROSE):
        write(pen, [row], y=110 + 45 * index)
    fonts = [line.words[0].font for line in ocr.read(image).pages[0].lines]
    assert [font.bold for font in fonts] == [True] + [False] * 4
    assert [font.size for font in fonts[1:]] == pytest.approx([28] * 4, rel=0.15)
