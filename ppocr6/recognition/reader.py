"""One recognition network, reading a strip or a part of one."""

import math
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from ppocr6.geometry import heights
from ppocr6.model import RecognizerConfig
from ppocr6.recognition.ctc import Decoder, Glyph
from ppocr6.recognition.strip import HEIGHT, Strip
from ppocr6.runtime.network import Normalizer
from ppocr6.runtime.ranking import WIDEST, Ranker

STRIDE = 8  # input pixels to a step of the official networks
MIN_WIDTH = 32  # input pixels; a narrower line is padded
WINDOW = 40 * HEIGHT  # the most of a strip that is read at once, as attention is quadratic
CONTEXT = HEIGHT  # what the network is shown on each side of the part that it decides
# Time goes with width, and a character needs only about two steps. So a line is squeezed until
# its strokes are this many input pixels apart, but never further than these factors.
STROKE_PITCH = 11.0
MIN_STRETCH, MAX_STRETCH = 0.6, 1.3
COARSE, COARSE_STRETCH = 20, 0.8  # in a line under 20 pixels high, strokes merge and go uncounted
# Times all that, for the networks that it was measured on. Tiny is there for speed.
ROOM = {"PP-OCRv6_tiny_rec": 0.85, "PP-OCRv6_small_rec": 1.0, "PP-OCRv6_medium_rec": 1.0}
UNSQUEEZED = 1.5 * HEIGHT  # the least that a line is squeezed to: a lone 7 would become a 1


class Reader:
    """Each call is one line at its own width, so no line's result depends on another."""

    def __init__(self, ranker: Ranker, config: RecognizerConfig, name: str, label: str) -> None:
        self._name = name
        self.label = label
        self.characters = frozenset(config.characters)
        self.right_to_left = config.right_to_left
        self._rank = ranker
        self._height = config.height
        # Other networks read at the width that they were trained for.
        self._stretch = config.stretch or (None if name in ROOM else 1.0)
        self._decoder = Decoder(config.characters, label)
        self._classes_of = lru_cache(maxsize=16)(self._decoder.classes_of)
        self._normalize = Normalizer((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))

    def read(
        self, strip: Strip, allowed: str | None, start: float = 0, end: float = math.inf
    ) -> list[Glyph]:
        """The glyphs between two places along the strip, with no space at either end."""
        glyphs: list[Glyph] = []
        while True:
            left = max(0, round(start - CONTEXT))
            right = round(min(strip.width, end + CONTEXT))
            last = right - left <= WINDOW + HEIGHT
            found = self._read_window(strip, left, right if last else left + WINDOW, allowed)
            found = _trimmed([glyph for glyph in found if start <= glyph.x < end])
            if last:
                return _trimmed(glyphs + found)
            kept, start = _hand_over(found, left + WINDOW - CONTEXT)
            glyphs += kept

    def _read_window(self, strip: Strip, left: int, right: int, allowed: str | None) -> list[Glyph]:
        zoom = (self._stretch or _stretch_for(strip, ROOM[self._name])) * self._height / HEIGHT
        width = max(1, round((right - left) * zoom / STRIDE)) * STRIDE
        width = min(width, WIDEST * self._height)
        pixels = cv2.resize(strip.pixels[:, left:right], (width, self._height))
        batch = self._normalize(pixels)
        if width < MIN_WIDTH:  # with mid-grey, as in training
            batch = np.pad(batch, ((0, 0), (0, 0), (0, 0), (0, MIN_WIDTH - width)))
        ranking = self._rank(batch, self._classes_of(allowed) if allowed else None)
        pitch = batch.shape[3] / len(ranking.best) * (right - left) / width
        return self._decoder.decode(ranking, left, pitch)


def _stretch_for(strip: Strip, room: float) -> float:
    least = COARSE_STRETCH if heights(strip.quad) < COARSE else MIN_STRETCH
    stretch = room * min(max(STROKE_PITCH * strip.strokes / HEIGHT, least), MAX_STRETCH)
    return max(stretch, min(1.0, UNSQUEEZED / strip.width))


def _hand_over(glyphs: list[Glyph], limit: float) -> tuple[list[Glyph], float]:
    """What to keep of a window, and where the next takes over: the widest gap near `limit`."""
    letters = [glyph for glyph in glyphs if glyph.text != " "]
    earliest = limit - 4 * HEIGHT
    marks = [earliest, *(glyph.x for glyph in letters if earliest < glyph.x < limit), limit]
    before, after = max(pairwise(marks), key=lambda gap: gap[1] - gap[0])
    kept = [glyph for glyph in glyphs if glyph.x < after]
    if after == limit and kept and kept[-1].text != " " and after - before > 2 * HEIGHT:
        kept.append(kept[-1]._replace(text=" ", x=(before + after) / 2))  # the window ends in a gap
    return kept, (before + after) / 2


def _trimmed(glyphs: list[Glyph]) -> list[Glyph]:
    letters = [index for index, glyph in enumerate(glyphs) if glyph.text != " "]
    return glyphs[letters[0] : letters[-1] + 1] if letters else []
