"""Marks that are known by their shape, where a network has only a look-alike to offer.

With nothing beside it for scale, a dash reads as 1 or 一, a tick as V and a punch hole as 0.
"""

import unicodedata
from dataclasses import replace

import numpy as np

from ppocr6.common.arrays import Pixels
from ppocr6.recognition.blobs import around, blobs_of, metrics_near
from ppocr6.recognition.ctc import Character
from ppocr6.recognition.line_crop import HEIGHT
from ppocr6.recognition.reading import Reading

DASH, TICK, CROSS, NOTHING = "-", "✓", "✗", ""
SHAPES = (DASH, TICK, CROSS)
# What each is taken for. Any other character that a network is sure of stands.
LOOK_ALIKES = {DASH: "1一ー_Il", TICK: "VvYy√/レ", CROSS: "", NOTHING: "0口"}
RING, AS_RING = "O", 0.85  # too round for a zero; the confidence that it gets
SURE = 0.9
BY_SHAPE = 0.97  # the confidence of such a mark
LONE_WIDTH = 3 * HEIGHT  # pixels; a wider crop is no single mark
FLAT, SOLID = 2.2, 0.7  # a dash's width over its height, and the share of its box that is ink
SQUARE_ENOUGH = 0.7  # the shorter side over the longer
ROUND = 0.9  # width over height; a zero is narrower
SHORT_ARM = 0.25  # of a tick's height, by which its left arm ends lower than its right
ON_DIAGONALS, DIAGONAL_WIDTH = 0.9, 0.25  # shares: of a cross's ink, and of its side
OVERSHOOT = 0.08  # of the capitals' height, by which an icon passes both them and the baseline


def as_symbol(reading: Reading) -> Reading:
    """The same reading, unless the crop holds one mark of a known shape."""
    if len(reading.chars) > 1 or reading.crop.width > LONE_WIDTH:
        return reading
    ink = reading.crop.mask
    blobs = [blob for blob in blobs_of(ink) if blob.height < HEIGHT]  # not the walls of a cell
    if not blobs:
        return reading
    blob = max(blobs, key=lambda blob: blob.area)
    mark = ink[blob.top : blob.bottom, blob.left : blob.right]
    shape = shape_of(mark) if len(blobs) == 1 else None
    if shape != DASH and (blob.top == 0 or blob.bottom == HEIGHT):  # the end of a larger letter
        shape = None
    is_round = blob.width > ROUND * blob.height
    may_be_ring = reading.text == "0" or (reading.text in ("O", "o") and reading.confidence < SURE)
    if is_round and may_be_ring and mark.mean() < SOLID:  # only its page can tell if it is a hole
        return Reading(reading.crop, [Character(RING, blob.x, AS_RING, AS_RING, "shape")])
    if is_round and reading.text in tuple(LOOK_ALIKES[NOTHING]):
        shape = NOTHING
    if shape is None or (reading.confidence >= SURE and reading.text not in LOOK_ALIKES[shape]):
        return reading
    chars = [Character(text, blob.x, BY_SHAPE, BY_SHAPE, "shape") for text in shape]
    return Reading(reading.crop, chars)


def shape_of(mark: Pixels) -> str | None:
    """`mark` is 1 for ink, and has no margins."""
    height, width = mark.shape
    if width >= FLAT * height:
        return DASH if mark.mean() >= SOLID else None
    if min(width, height) < SQUARE_ENOUGH * max(width, height) or mark.mean() >= SOLID:
        return None
    rows, columns = np.nonzero(mark)
    x, y = (columns + 0.5) / width, (rows + 0.5) / height
    off_diagonals = np.minimum(abs(x - y), abs(x + y - 1))
    quarters = np.bincount(2 * (y > 0.5) + (x > 0.5), minlength=4) / len(x)
    if (off_diagonals < DIAGONAL_WIDTH).mean() > ON_DIAGONALS and quarters.min() > 1 / 8:
        return CROSS
    left, right, foot = x < 1 / 4, x > 3 / 4, y > 0.9
    if not (left.any() and right.any() and foot.any()):
        return None
    is_lopsided = y[left].min() > y[right].min() + SHORT_ARM and y[right].max() < 2 / 3
    return TICK if is_lopsided and 1 / 8 < x[foot].mean() < 1 / 2 else None


def starts_with_icon(reading: Reading) -> bool:
    """Whether a lone character before the words is square, and taller than any letter can be."""
    chars = reading.chars
    if len(chars) < 4 or chars[1].text != " ":
        return False
    is_letter_or_dash = unicodedata.category(chars[0].text[0]).startswith(("L", "Pd"))
    if chars[0].certainty >= SURE and not is_letter_or_dash:
        return False  # such as © or ①
    blobs, border = blobs_of(reading.crop.mask), (chars[0].x + chars[2].x) / 2
    own, rest = [b for b in blobs if b.x < border], [b for b in blobs if b.x >= border]
    if not own or not rest:
        return False
    icon, text = around(own), metrics_near(border, rest)
    overshoot = min(text.top - icon.top, icon.bottom - text.baseline)
    is_square = min(icon.width, icon.height) >= SQUARE_ENOUGH * max(icon.width, icon.height)
    return is_square and overshoot >= OVERSHOOT * text.height


def without_icon(reading: Reading) -> Reading:
    return replace(reading, chars=reading.chars[2:])
