"""Greedy CTC decoding, which also tells how close each character came to being another."""

from bisect import bisect
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ppocr6.runtime.ranking import SETTLED, Classes, Ranking

BLANK = 0


class Glyph(NamedTuple):
    """One character that was read, or a space."""

    text: str
    x: float  # about its middle, in pixels along the strip
    confidence: float  # the probability at its best step
    certainty: float  # lower than `confidence` if another character nearly appeared beside it
    reader: str


class Decoder:
    def __init__(self, characters: Sequence[str], reader: str) -> None:
        self.classes = ("", *characters, " ")
        self._reader = reader

    def classes_of(self, allowed: str) -> Classes:
        """The blank, the space, and the characters of `allowed` that the dictionary has."""
        wanted = {"", " ", *allowed}
        return np.flatnonzero([text in wanted for text in self.classes])

    def decode(self, ranking: Ranking, start: float, pitch: float) -> list[Glyph]:
        """Step i covers `pitch` pixels from `start + i * pitch`."""
        path, chances, rivals = (column.tolist() for column in ranking)
        glyphs = []
        first = 0
        for choice, run in groupby(path):
            stop = first + len(list(run))
            if choice != BLANK:
                confidence = max(chances[first:stop])
                x = start + (first + stop) / 2 * pitch
                glyphs.append(Glyph(self.classes[choice], x, confidence, confidence, self._reader))
            first = stop
        places = [glyph.x for glyph in glyphs]
        for step, chance in enumerate(chances):
            if chance < SETTLED and glyphs and _rival_changes_text(rivals[step], path, step):
                index = _nearest(places, start + (step + 0.5) * pitch)
                if chance < glyphs[index].certainty:
                    glyphs[index] = glyphs[index]._replace(certainty=chance)
        return glyphs


def _rival_changes_text(rival: int, path: list[int], step: int) -> bool:
    """A step's second choice may only move a character, or it may add one, such as a point."""
    before = path[step - 1] if step else BLANK
    after = path[step + 1] if step + 1 < len(path) else BLANK
    return _collapse(before, path[step], after) != _collapse(before, rival, after)


def _collapse(*path: int) -> list[int]:
    return [choice for choice, _ in groupby(path) if choice != BLANK]


def _nearest(places: list[float], x: float) -> int:
    after = min(bisect(places, x), len(places) - 1)
    return after - 1 if after and x - places[after - 1] <= places[after] - x else after
