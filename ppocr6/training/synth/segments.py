"""The seven-segment digits of meters, scales and clocks."""

import cv2
import numpy as np

from ppocr6.training.synth.fonts import CAP
from ppocr6.training.synth.rng import Rng
from ppocr6.training.synth.typeset import TextRun, crop_to_ink

# From one corner of a digit to another, as shares of its width and height.
_BARS = {
    "a": (0, 0, 1, 0),
    "b": (1, 0, 1, 0.5),
    "c": (1, 0.5, 1, 1),
    "d": (0, 1, 1, 1),
    "e": (0, 0.5, 0, 1),
    "f": (0, 0, 0, 0.5),
    "g": (0, 0.5, 1, 0.5),
}
_LIT = ("abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg")
_DOTS = {".": (1.0,), ":": (0.3, 0.7)}
_FINE = 16  # OpenCV's steps to a pixel, with a shift of 4


def draw_display(rng: Rng, text: str) -> TextRun:
    """`text` holds digits, points, colons and minus signs."""
    width, gap = CAP * rng.uniform(0.42, 0.6), CAP * rng.uniform(0.24, 0.42)
    half, lean = CAP * rng.uniform(0.04, 0.09), rng.choice((0, 0.1, 0.15))
    joint = rng.uniform(0.3, 1.3)  # pixels between a bar's point and the corner
    ink = np.zeros((CAP + 8, round(len(text) * (width + gap)) + CAP), np.uint8)

    def fill(points: list[complex]) -> None:
        leaning = [(4 + p.real + lean * (CAP - p.imag), 4 + p.imag) for p in points]
        corners = (np.array(leaning) * _FINE).astype(np.int32)
        cv2.fillConvexPoly(ink, corners, (255,), cv2.LINE_AA, 4)

    pen = 0.0
    for character in text:
        for y in _DOTS.get(character, ()):
            middle = complex(pen - gap / 4, y * CAP)
            fill([middle + half * corner for corner in (1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j)])
        if character in _DOTS:
            pen += gap / 2
            continue
        for x0, y0, x1, y1 in map(_BARS.__getitem__, _bars_of(character)):
            start, end = complex(pen + x0 * width, y0 * CAP), complex(pen + x1 * width, y1 * CAP)
            along = (end - start) / abs(end - start)
            start, end = start + joint * along, end - joint * along
            left, right = half * along * (1 + 1j), half * along * (1 - 1j)
            fill([start, start + left, end - right, end, end - left, start + right])
        pen += width + gap
    return crop_to_ink(TextRun(ink, CAP + 4, text))


def _bars_of(character: str) -> str:
    return "g" if character == "-" else _LIT[int(character)]
