"""Accents on capitals, which a detector's box may leave out."""

import re
from collections.abc import Callable

from ppocr6.common.arrays import Floats, Pixels
from ppocr6.common.geometry import grow
from ppocr6.recognition.accents import SURE
from ppocr6.recognition.ctc import Character
from ppocr6.recognition.line_crop import HEIGHT, LineCrop
from ppocr6.recognition.reading import Reading

HEADROOM = 0.3  # line heights; an accent and the gap under it take less
# In pixels of a crop.
TIGHT = 8  # rows; a capital that starts lower has its accent inside the crop
HALF_LETTER = 8
ADDED = round(HEIGHT * HEADROOM / (1 + HEADROOM))  # the rows that a higher crop gains
CLEAR = 3  # rows at its top, which a descender of the line above would cross

_BASES = frozenset("ACDEGINORSTUYZ")
_ACCENTED = re.compile("[À-ÖÙ-ÝĀĂĆČĎĒĖĚĞĪİŃŇŐŘŚŠŤŪŮŰŹŻŽ]")


def with_headroom(reading: Reading, picture: Pixels, draft: Callable[[Floats], Reading]) -> Reading:
    """Read from a higher box, if a loose mark stands over a capital and reads as its accent."""
    crop = reading.crop
    capitals = [c.x for c in reading.chars if _is_open(c) and _has_ink(crop, c.x, 0, TIGHT)]
    if not capitals:
        return reading
    higher = LineCrop.cut(picture, grow(crop.quad, 0, HEADROOM))
    if not any(_has_mark(higher, x * higher.width / crop.width) for x in capitals):
        return reading
    other = draft(higher.quad)
    is_better = _accents(other) > _accents(reading) and other.evidence > reading.evidence - 1
    return other if is_better else reading


def _is_open(char: Character) -> bool:
    """Whether it is a capital that may have an accent, or whose accent is in doubt."""
    return char.text in _BASES or (char.confidence < SURE and bool(_ACCENTED.match(char.text)))


def _accents(reading: Reading) -> float:
    return sum(char.confidence for char in reading.chars if _ACCENTED.match(char.text))


def _has_mark(higher: LineCrop, x: float) -> bool:
    is_loose = not all(_has_ink(higher, x, row, row + 1) for row in range(CLEAR))
    return is_loose and _has_ink(higher, x, CLEAR, ADDED)


def _has_ink(crop: LineCrop, x: float, top: int, bottom: int) -> bool:
    window = crop.levels[top:bottom, max(int(x) - HALF_LETTER, 0) : int(x) + HALF_LETTER]
    return bool(window.size and window.min() <= crop.threshold)
