"""A strip with what was read from it, and the signs of how well that went."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from ppocr6.recognition.ctc import Glyph
from ppocr6.recognition.strip import HEIGHT, Strip

REACH = round(0.7 * HEIGHT)  # ink further than this from a glyph's step is not that glyph's
LEGIBLE = 0.7  # a glyph of lower confidence is a guess


@dataclass(frozen=True, slots=True)
class Reading:
    strip: Strip
    glyphs: list[Glyph]  # from left to right
    letters_seen: int = 0  # by the reader before this one

    @property
    def text(self) -> str:
        return "".join(glyph.text for glyph in self.glyphs)

    @property
    def letters(self) -> int:
        """Digits count too."""
        return sum(glyph.text.isalnum() for glyph in self.glyphs)

    @property
    def confidence(self) -> float:
        """The mean over all but spaces; 0 if nothing was read."""
        marks = [glyph.confidence for glyph in self.glyphs if glyph.text != " "]
        return sum(marks) / max(len(marks), 1)

    def skipped_columns(self) -> NDArray[np.bool_]:
        """Columns with ink but no glyph nearby.

        A network passes over letters that its dictionary lacks, and is sure of the rest.
        """
        skipped = self.strip.letter_ink.copy()
        for glyph in self.glyphs:
            if glyph.text != " ":
                skipped[max(0, int(glyph.x) - REACH) : int(glyph.x) + REACH] = False
        wide_enough = np.ones((1, HEIGHT // 8), np.uint8)  # not a rule or a speck
        return cv2.morphologyEx(skipped[None].view(np.uint8), cv2.MORPH_OPEN, wide_enough)[0] > 0

    @property
    def unread(self) -> float:
        """About what share of the line's letters is missing or guessed, from 0 to 1."""
        if not self.letters:
            return 1.0 if self.letters_seen or not self.glyphs else 0.0
        skipped = self.skipped_columns().sum() / max(self.strip.ink.sum(), 1)
        guessed = sum(g.text.isalnum() and g.confidence < LEGIBLE for g in self.glyphs)
        lost = max(self.letters_seen - self.letters, 0)
        return min(1.0, float(skipped) + (guessed + lost) / (self.letters + lost))
