"""A strip with what was read from it, and the signs of how well that went."""

from dataclasses import dataclass
from itertools import pairwise

from ppocr6.recognition.ctc import Glyph
from ppocr6.recognition.reader import Reader
from ppocr6.recognition.strip import HEIGHT, INK, Strip, runs

REACH = round(0.7 * HEIGHT)  # ink further than this from a glyph's step is not that glyph's
LEGIBLE = 0.7  # a glyph of lower confidence is a guess


@dataclass(frozen=True, slots=True)
class Reading:
    strip: Strip
    glyphs: list[Glyph]  # from left to right
    letters_seen: int = 0  # by the reader before this one

    @classmethod
    def of(cls, reader: Reader, strip: Strip, allowed: str | None = None) -> "Reading":
        return cls(strip, reader.read(strip, allowed))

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

    def skipped(self) -> list[tuple[int, int]]:
        """Stretches of the strip with ink but no glyph nearby.

        A network passes over letters that its dictionary lacks, and is sure of the rest.
        """
        places = [int(glyph.x) for glyph in self.glyphs if glyph.text != " "]
        return [
            (before + REACH + start, before + REACH + stop)
            for before, after in pairwise([-REACH, *places, self.strip.width + REACH])
            if after - before > 2 * REACH
            for start, stop in runs(self.strip.letter_ink[before + REACH : after - REACH])
            if stop - start >= HEIGHT // 8  # not a rule or a speck
        ]

    @property
    def skipped_share(self) -> float:
        """Of the line's ink."""
        return sum(b - a for a, b in self.skipped()) / max(self.strip.ink.count(INK), 1)

    @property
    def unread(self) -> float:
        """About what share of the line's letters is missing or guessed, from 0 to 1."""
        if not self.letters:
            is_rule = self.strip.ink_size()[1] < 0.45 * HEIGHT  # dots or dashes
            return 0.0 if is_rule else self.skipped_share
        guessed = sum(g.text.isalnum() and g.confidence < LEGIBLE for g in self.glyphs)
        lost = max(self.letters_seen - self.letters, 0)
        return min(1.0, self.skipped_share + (guessed + lost) / (self.letters + lost))

    @property
    def is_ring(self) -> bool:
        """A punch hole or an empty tick box reads as a sure 0, but a 0 is higher than wide."""
        if self.text not in ("0", "口"):
            return False
        width, height = self.strip.ink_size()
        return width > 0.9 * height
