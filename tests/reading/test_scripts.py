"""The official networks, on writing other than English."""

import pytest
from PIL import Image, ImageDraw

from ppocr6 import OCR
from tests.reading.drawing import CJK, EUROPEAN, draw, draw_grid, font


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("Informații despre orașul Constanța", EUROPEAN),
        ("東京都港区の本社営業部第二課", CJK),
        ("電子部品製造工場見学メモ", CJK),
    ],
)
def test_letters_that_tiny_lacks_send_the_line_to_small(ocr, line, name):
    [found] = ocr.read(draw([line], 30, name)).pages[0].lines
    assert found.text == line
    assert {word.reader for word in found.words} == {"small"}


@pytest.mark.parametrize(
    "columns",
    [
        ["山下的小路通向湖边", "老人每天在那里钓鱼"],
        ["駅の前でカレーを食べて、", "ちょっと公園を歩きました。"],
    ],
)
def test_vertical_text_reads_down_and_from_the_right(ocr, columns):
    size, face = 32, font(32, CJK)
    image = Image.new("L", (300, 520), 255)
    for x, column in enumerate(columns):
        for y, character in enumerate(column):
            cell = Image.new("L", (size, size), 255)
            shift = {"、": 18, "。": 18, "ょ": 3, "っ": 3}.get(character, 0)  # to the top right
            ImageDraw.Draw(cell).text(
                (size / 2 + shift, size / 2 - shift), character, 0, face, "mm"
            )
            image.paste(cell.rotate(-90 * (character == "ー")), (200 - 56 * x, 40 + size * y))
    page = ocr.read(image).pages[0]
    assert (page.text, page.rotation) == ("\n".join(columns), 0)


def test_chinese_on_its_side_is_not_taken_for_vertical_text(ocr):
    lines = ["山下的小路通向湖边", "老人每天在那里钓鱼"]
    page = ocr.read(draw(lines, 30, CJK).rotate(270, expand=True)).pages[0]
    assert (page.text, page.rotation) == ("\n".join(lines), 270)


@pytest.mark.parametrize("line", ["Поезд уходит в семь часов.", "Vé được bán ở cửa trước."])
def test_a_script_outside_the_named_language_gives_a_warning(models_folder, line):
    with OCR(lang="en") as ocr:
        [warning] = ocr.read(draw([line] * 2, 28, EUROPEAN)).pages[0].warnings
    assert "--lang" in warning


def test_lone_characters_in_an_english_table_are_kept(ocr):
    rows = [["Morning ferry", "有"], ["Evening ferry", "無"], ["Night ferry", "有"]]
    assert ocr.read(draw_grid(rows, 30, (260, 70), CJK)).text == "\n".join(map(" ".join, rows))
