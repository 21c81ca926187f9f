"""A crop with what was read from it, and the signs of how well that went."""

from dataclasses import dataclass
from itertools import pairwise

import cv2

from ppocr6.common.scripts import UNREADABLE
from ppocr6.recognition.ctc import Character, text_of
from ppocr6.recognition.line_crop import HEIGHT, INK, LineCrop, runs
from ppocr6.recognition.model import RecognitionModel

SURE_LINE = 0.95  # a line whose mean confidence is lower is in doubt as a whole
REACH = round(0.7 * HEIGHT)  # ink further than this from a character's step is not that character's
LEGIBLE = 0.7  # a character of lower confidence is a guess


@dataclass(frozen=True, slots=True)
class Reading:
    crop: LineCrop
    chars: list[Character]  # from left to right
    letters_seen: int = 0  # by the model before this one
    dictionary: frozenset[str] = frozenset()  # of the model that read it first

    @classmethod
    def of(cls, model: RecognitionModel, crop: LineCrop, allowed: str | None = None) -> "Reading":
        return cls(crop, model.read(crop, allowed), dictionary=model.characters)

    @property
    def text(self) -> str:
        return text_of(self.chars)

    @property
    def letters(self) -> int:
        """Digits count too."""
        return sum([char.text.isalnum() for char in self.chars])

    @property
    def confidence(self) -> float:
        """The mean over all but spaces; 0 if nothing was read."""
        marks = [char.confidence for char in self.chars if char.text != " "]
        return sum(marks) / max(len(marks), 1)

    def skipped(self) -> list[tuple[int, int]]:
        """Stretches of the crop with ink but no character nearby.

        A network passes over letters that its dictionary lacks, and is sure of the rest.
        """
        places = [int(char.x) for char in self.chars if char.text != " "]
        return [
            (before + REACH + start, before + REACH + stop)
            for before, after in pairwise([-REACH, *places, self.crop.width + REACH])
            if after - before > 2 * REACH
            for start, stop in runs(self.crop.letter_ink[before + REACH : after - REACH])
            if stop - start >= HEIGHT // 8  # not a rule or a speck
        ]

    @property
    def skipped_share(self) -> float:
        """Of the line's ink."""
        return sum(b - a for a, b in self.skipped()) / max(self.crop.ink.count(INK), 1)

    @property
    def unread(self) -> float:
        """About what share of the line's letters is missing or guessed, from 0 to 1."""
        unknown = self.text.count(UNREADABLE)
        if not (letters := self.letters + unknown):
            is_rule = cv2.boundingRect(self.crop.mask)[3] < 0.45 * HEIGHT  # dots or dashes
            return 0.0 if is_rule else self.skipped_share
        guessed = sum([char.text.isalnum() for char in self.chars if char.confidence < LEGIBLE])
        lost = max(self.letters_seen - letters, 0)
        return min(1.0, self.skipped_share + (guessed + unknown + lost) / (letters + lost))

    @property
    def evidence(self) -> float:
        """Sure characters count for a reading, and guesses against it."""
        return sum(2 * char.confidence - 1 for char in self.chars if char.text != " ")
