"""Greedy CTC decoding, which also tells how close each character came to being another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppocr6.arrays import Floats

BLANK = 0
SETTLED = 0.97  # a step this sure has no rival worth looking for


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

    def classes_of(self, allowed: str) -> NDArray[np.intp]:
        """The blank, the space, and the characters of `allowed` that the dictionary has."""
        wanted = {"", " ", *allowed}
        return np.flatnonzero([text in wanted for text in self.classes])

    def decode(
        self, steps: Floats, start: float, pitch: float, allowed: NDArray[np.intp] | None = None
    ) -> list[Glyph]:
        """`steps` is [steps, classes]; step i covers `pitch` pixels from `start + i * pitch`."""
        if allowed is not None:
            steps = steps[:, allowed]
        best = steps.argmax(axis=1)
        chances = steps[np.arange(len(best)), best]
        changes = np.flatnonzero(np.diff(best, prepend=-1))
        is_glyph = best[changes] != BLANK
        if not is_glyph.any():
            return []
        firsts = changes[is_glyph]
        middles = (firsts + np.append(changes[1:], len(best))[is_glyph]) / 2
        confidences = np.maximum.reduceat(chances, changes)[is_glyph]
        certainties = confidences.copy()
        for step in np.flatnonzero(chances < SETTLED):
            if _rival_changes_text(steps[step], best, step):
                nearest = np.abs(middles - step - 0.5).argmin()
                certainties[nearest] = min(certainties[nearest], chances[step])
        ids = best[firsts] if allowed is None else allowed[best[firsts]]
        return [
            Glyph(self.classes[index], x, confidence, certainty, self._reader)
            for index, x, confidence, certainty in zip(
                ids.tolist(),
                (start + middles * pitch).tolist(),
                confidences.tolist(),
                certainties.tolist(),
                strict=True,
            )
        ]


def _rival_changes_text(chances: Floats, best: NDArray[np.intp], step: int) -> bool:
    """A step's second choice may only move a character, or it may add one, such as a point."""
    others = chances.copy()
    others[best[step]] = -1
    before = best[step - 1] if step else BLANK
    after = best[step + 1] if step + 1 < len(best) else BLANK
    return _collapse(before, best[step], after) != _collapse(before, others.argmax(), after)


def _collapse(*path: int | np.intp) -> list[int | np.intp]:
    return [
        c for c, previous in zip(path, (BLANK, *path), strict=False) if c not in (BLANK, previous)
    ]
