"""Labelled sets of printed numbers, small enough to learn in seconds."""

import json

import numpy as np
from PIL import Image, ImageDraw, ImageFont

DIGITS = "0123456789"


def number(rng):
    return "".join(rng.choice(list(DIGITS), rng.integers(3, 7)))


def draw(image, corner, text, size):
    """Print `text`, and give the box that a detector should find."""
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(size)
    pen.text(corner, text, "black", font)
    left, top, right, bottom = pen.textbbox(corner, text, font)
    margin = size // 5
    return left - margin, top - margin, right + margin, bottom + margin


def write_lines(folder, count, seed=0):
    rng, rows = np.random.default_rng(seed), []
    (folder / "crop_img").mkdir(parents=True)
    for i in range(count):
        image, text = Image.new("RGB", (160, 70), "white"), number(rng)
        box = draw(image, (15, 15), text, int(rng.integers(18, 28)))
        image.crop(tuple(box + rng.integers(-3, 4, 4))).save(folder / f"crop_img/{i}.png")
        rows.append(f"crop_img/{i}.png\t{text}\n")
    (folder / "rec_gt.txt").write_text("".join(rows))
    (folder / "digits.txt").write_text("\n".join(DIGITS))
    return folder / "rec_gt.txt"


def page(rng):
    image, regions = Image.new("RGB", (256, 256), "white"), []
    for y in range(10, 230, 48):
        text, corner = number(rng), (rng.integers(10, 150), y + rng.integers(8))
        left, top, right, bottom = map(int, draw(image, corner, text, int(rng.integers(18, 28))))
        points = [[left, top], [right, top], [right, bottom], [left, bottom]]
        regions.append({"transcription": text, "points": points, "difficult": False})
    return image, regions


def write_pages(folder, count, seed=0):
    """As PPOCRLabel does: the paths start with the folder's own name."""
    rng, rows = np.random.default_rng(seed), []
    folder.mkdir(parents=True)
    for i in range(count):
        image, regions = page(rng)
        image.save(folder / f"{i}.png")
        rows.append(f"{folder.name}/{i}.png\t{json.dumps(regions)}\n")
    (folder / "Label.txt").write_text("".join(rows))
    return folder / "Label.txt"
