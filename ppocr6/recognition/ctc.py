"""Greedy CTC decoding, which also tells how close each character came to being another."""

from bisect import bisect
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ppocr6.common.scripts import UNREADABLE
from ppocr6.inference.backend import SETTLED, Classes, Top2

BLANK = 0


class Character(NamedTuple):
    """One character that was read, or a space."""

    text: str
    x: float  # about its middle, in pixels along the crop
    confidence: float  # the probability at its best step
    certainty: float  # lower than `confidence` if another character nearly appeared beside it
    reader: str
    agreed: bool = False  # two tiers read its word alike
    rival: float = 0  # the certainty of another tier's different reading of its word


def text_of(chars: Sequence[Character]) -> str:
    return "".join([char.text for char in chars])


def least_certainty(chars: Sequence[Character]) -> float:
    """Of a word's letters. Its punctuation counts in a number, or if that is all that it has."""
    text = text_of(chars)
    if UNREADABLE in text:
        return 0
    if text.isalpha() or any(map(str.isdigit, text)) or not any(map(str.isalnum, text)):
        return min([char.certainty for char in chars])
    return min([char.certainty for char in chars if char.text.isalnum()], default=1)


class Decoder:
    def __init__(self, characters: Sequence[str], reader: str) -> None:
        self.classes = ("", *characters, " ")
        self._reader = reader

    def classes_of(self, allowed: str) -> Classes:
        """The blank, the space, and the characters of `allowed` that the dictionary has."""
        wanted = {"", " ", *allowed}
        return np.flatnonzero([text in wanted for text in self.classes])

    def decode(self, top2: Top2, start: float, pitch: float) -> list[Character]:
        """Step i covers `pitch` pixels from `start + i * pitch`."""
        path, probabilities, runners_up, _ = (column.tolist() for column in top2)
        chars = []
        first = 0
        for choice, run in groupby(path):
            stop = first + len(list(run))
            if choice != BLANK:
                text, x = self.classes[choice], start + (first + stop) / 2 * pitch
                confidence = 0.0 if text == UNREADABLE else max(probabilities[first:stop])
                chars.append(Character(text, x, confidence, confidence, self._reader))
            first = stop
        places = [char.x for char in chars]
        for step in [i for i, each in enumerate(probabilities) if each < SETTLED] if chars else []:
            probability = probabilities[step]
            if _runner_up_changes_text(runners_up[step], path, step):
                index = _nearest(places, start + (step + 0.5) * pitch)
                if probability < chars[index].certainty:
                    chars[index] = chars[index]._replace(certainty=probability)
        return chars


def _runner_up_changes_text(runner_up: int, path: list[int], step: int) -> bool:
    """A step's second choice may only move a character, or it may add one, such as a point."""
    before = path[step - 1] if step else BLANK
    after = path[step + 1] if step + 1 < len(path) else BLANK
    return _collapse(before, path[step], after) != _collapse(before, runner_up, after)


def _collapse(*path: int) -> list[int]:
    return [choice for choice, _ in groupby(path) if choice != BLANK]


def _nearest(places: list[float], x: float) -> int:
    after = min(bisect(places, x), len(places) - 1)
    return after - 1 if after and x - places[after - 1] <= places[after] - x else after
