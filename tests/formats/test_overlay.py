import io
import math

import numpy as np
from PIL import Image

from ppocr6.formats.overlay import GRADES
from tests.formats.pages import block, line, page, table, written

CAPTION, GUTTER = 28, 4


def overlay(pages, source):
    return np.asarray(Image.open(io.BytesIO(written(pages, "overlay", source=source))))


def test_boxes_show_confidence_and_the_text_stands_beside_them():
    lines = [line("some words", y=y, confidence=c) for y, c in ((50, 1), (100, 0.85), (150, 0.3))]
    pixels = overlay(page(*map(block, lines)), Image.new("L", (800, 600), 255))
    assert pixels.shape == (600 + CAPTION, 1600 + GUTTER, 3)
    left, right = pixels[CAPTION:, :800], pixels[CAPTION:, 800 + GUTTER :]
    assert [tuple(left[y, 30]) for y in (50, 100, 150)] == [colour for _, colour in GRADES]
    ys, xs = np.nonzero(right.max(axis=2) < 80)
    assert 50 <= ys.min() < 60 < 160 < ys.max() <= 170 and 20 <= xs.min() < 100 < xs.max() <= 120


def test_pages_are_stacked_at_one_width():
    frames = [Image.new("L", (500, 100), 50), Image.new("L", (1000, 100), 150)]
    frames[0].save(file := io.BytesIO(), "TIFF", save_all=True, append_images=frames[1:])
    pages = [page(width=500, height=100), page(width=1000, height=100, number=2)]
    pixels = overlay(iter(pages), file)
    assert len(pixels) == 150 + 2 * CAPTION
    assert (pixels[CAPTION + 50, 250, 0], pixels[-1, 250, 0]) == (50, 150)


def test_a_column_of_characters_and_a_table_are_drawn_where_they_are():
    column = line("縦書きAB", 700, 50, angle=math.pi / 2, spaced=False)
    pixels = overlay(page(block(column), table(["a", ""])), Image.new("L", (800, 600), 255))
    right = pixels[CAPTION:, 800 + GUTTER :]
    assert (right[110:150, 680:700].max(axis=2) < 100).any()
    assert right[50, 170, 0] < 200  # the border between the cells
