"""The client against a real server that is not ours. Start one, and name it:

PPOCR6_TESTS_VLM=http://127.0.0.1:8000/v1 pytest -m real_vlm tests/vlm
"""

import os

import pytest
from PIL import Image, ImageDraw, ImageFont

from ppocr6 import OCR, VLM

pytestmark = pytest.mark.real_vlm

ROWS = [
    ["Item", "Count", "Price"],
    ["Pens", "12", "3.50"],
    ["Paper", "", "18.25"],  # empty cells have a table routed
    ["Glue", "40", ""],
]


def ruled_table():
    image = Image.new("L", (580, 260), 255)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(24)
    for row, texts in enumerate(ROWS):
        for column, text in enumerate(texts):
            left, top = 20 + 180 * column, 30 + 50 * row
            pen.rectangle((left, top, left + 180, top + 50), outline=0, width=2)
            pen.text((left + 20, top + 10), text, 0, font)
    return image


def test_its_answer_to_a_table_is_understood_and_used():
    if not (url := os.environ.get("PPOCR6_TESTS_VLM")):
        pytest.skip("PPOCR6_TESTS_VLM names no server")
    with OCR(vlm=VLM(url, timeout=900)) as ocr:
        [page] = ocr.read(ruled_table()).pages
    [referral] = page.vlm.referrals
    assert (referral.kind, referral.problem, page.warnings) == ("table", None, ())
    assert page.vlm.tokens > 20
    cells = [" ".join(line.text for line in cell.lines) for cell in page.blocks[0].cells]
    assert cells == [text for row in ROWS for text in row]
