"""Pages for the real networks to read."""

import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

PROSE = [
    "The harbour office opens at 7 and closes at dusk.",
    "Each boat pays 12.50 for a night at the quay.",
    "Fresh water is free for the first 200 litres.",
    "Ask the warden before you light a stove.",
]
CJK = "NotoSansCJK-Regular.ttc"
EUROPEAN = "DejaVuSans.ttf"


def font(size, name=None):
    if name is None:
        return ImageFont.load_default(size)
    try:
        return ImageFont.truetype(name, size)
    except OSError:
        pytest.skip(f"needs the font {name}")


def draw(lines, size=24, name=None, margin=40):
    """Cropped to the ink, with `margin` pixels of paper round it."""
    face = font(size, name)
    width = max(round(face.getlength(line)) for line in lines) + 2 * size
    image = Image.new("L", (width, 2 * size * (len(lines) + 1)), 255)
    for index, line in enumerate(lines):
        ImageDraw.Draw(image).text((size, size + round(1.6 * size * index)), line, 0, face)
    return ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), margin, 255)


def draw_grid(rows, size, pitch, name=None):
    """Each text centred in a cell of `pitch`, which is (width, height)."""
    width, height = pitch
    image = Image.new("L", (width * (len(rows[0]) + 1), height * (len(rows) + 1)), 255)
    for y, row in enumerate(rows, 1):
        for x, text in enumerate(row, 1):
            ImageDraw.Draw(image).text((x * width, y * height), text, 0, font(size, name), "mm")
    return image
