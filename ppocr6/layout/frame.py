"""Coordinates in which the page's text is upright, however it lies on the page.

Skew, quarter turns and vertical Chinese are a rotation, and right-to-left scripts a mirror image,
so the rest of the package knows only text that runs rightwards in lines that go down.
"""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median

import numpy as np

from ppocr6.document import Line, Point, Quad, Word
from ppocr6.layout import wording
from ppocr6.layout.boxes import Box

SIDEWAYS = math.radians(35)  # a line turned further than this from the rest is read apart


@dataclass(frozen=True, slots=True)
class Frame:
    cos: float
    sin: float
    mirror: int = 1  # -1 for right-to-left text

    @classmethod
    def of(cls, lines: Sequence[Line]) -> "Frame":
        """The frame of the direction in which most of the text runs."""
        quads = np.array([line.quad for line in lines], dtype=float) @ np.array([1, 1j])
        runs = quads[:, 1] - quads[:, 0] + quads[:, 2] - quads[:, 3]
        texts = [line.text for line in lines]
        characters = np.array([len(text) for text in texts])
        sectors = np.round(np.angle(runs) / (np.pi / 6)).astype(int) % 12
        votes = np.bincount(sectors, np.where(characters > 1, characters, 0.01), minlength=12)
        rough = np.argmax(1.01 * votes + np.roll(votes, 1) + np.roll(votes, -1)) * np.pi / 6
        offsets = np.angle(runs * np.exp(-1j * rough))
        # The longer a line, the better its box shows its slant.
        weights = (np.abs(runs) + 1) ** 2 * np.where(np.abs(offsets) <= np.pi / 4, 1, 1e-9)
        order = offsets.argsort()
        angle = rough + offsets[order[weights[order].cumsum().searchsorted(weights.sum() / 2)]]
        angle += _residual_skew(quads * np.exp(-1j * angle))
        backwards = wording.is_mostly_right_to_left("".join(texts))
        return cls(math.cos(angle), math.sin(angle), -1 if backwards else 1)

    def fits(self, line: Line) -> bool:
        """Whether the line runs this way. The box of one or two letters shows no direction."""
        (x0, y0), (x1, y1) = line.quad[:2]
        along = (x1 - x0) * self.cos + (y1 - y0) * self.sin
        return along >= math.cos(SIDEWAYS) * math.hypot(x1 - x0, y1 - y0) or len(line.text) < 3

    def from_page(self, point: Point) -> Point:
        x, y = point
        return self.mirror * (x * self.cos + y * self.sin), y * self.cos - x * self.sin

    def to_page(self, x: float, y: float) -> Point:
        x *= self.mirror
        return float(x * self.cos - y * self.sin), float(x * self.sin + y * self.cos)

    def box(self, points: Sequence[Point]) -> Box:
        xs, ys = zip(*map(self.from_page, points), strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))

    def quad(self, box: Box) -> Quad:
        start, end = (box.left, box.right)[:: self.mirror]
        return (
            self.to_page(start, box.top),
            self.to_page(end, box.top),
            self.to_page(end, box.bottom),
            self.to_page(start, box.bottom),
        )

    def place(self, line: Line) -> "Piece":
        (x0, y0), (x1, y1), (x2, y2), (x3, y3) = map(self.from_page, line.quad)
        run, rise = x1 - x0 + x2 - x3, y1 - y0 + y2 - y3
        y = (y0 + y1 + y2 + y3) / 4
        half = max(abs(y3 - y0 + y2 - y1), abs(rise) if abs(rise) > abs(run) else 0, 2) / 4
        slope = rise / run if abs(run) > max(16 * half, abs(rise)) else 0.0
        left, right = min(x0, x1, x2, x3), max(x0, x1, x2, x3)
        return Piece(left, y - half, right, y + half, line, line.text, self, slope)


@dataclass(slots=True, eq=False)
class Piece(Box):
    """A line of text, placed in a frame."""

    line: Line
    text: str
    frame: Frame
    slope: float = 0.0
    follows: "Piece | None" = None  # the line above, if its sentence runs on into this one
    is_prose: bool = False  # follows a line, or is followed
    bullet: float | None = None  # the left of one that is in the pixels, though not in its text
    _extents: list[tuple[float, float]] | None = None

    @property
    def has_bullet(self) -> bool:
        return self.bullet is not None

    def y_at(self, x: float) -> float:
        if not self.slope:
            return self.y
        return self.y + self.slope * (min(max(x, self.left), self.right) - self.x)

    @property
    def extents(self) -> list[tuple[float, float]]:
        """The left and right of each word, from left to right."""
        if self._extents is None:
            extents = list(map(self._extent, self.line.words))
            for index, word in enumerate(self.line.words[:-1]):
                if word.text in wording.CURRENCY:  # it counts as part of its amount
                    extents[index] = (
                        extents[index][0],
                        max(extents[index][1], extents[index + 1][0]),
                    )
            self._extents = sorted(extents)
        return self._extents

    @property
    def first_word_width(self) -> float:
        left, right = self._extent(self.line.words[0])
        return right - left

    def gaps(self, least: float) -> list[tuple[float, float]]:
        """The spaces between words that are at least this wide."""
        pairs = zip(self.extents, self.extents[1:], strict=False)
        return [(end, start) for (_, end), (start, _) in pairs if start - end >= least]

    def cut(self, xs: Sequence[float]) -> list["Piece"]:
        """Its parts between the ascending xs. A word goes to the side where its centre is."""
        if bisect(xs, self.left) == bisect(xs, self.right):
            return [self]
        sides = groupby(self.line.words, key=lambda word: bisect(xs, sum(self._extent(word)) / 2))
        parts = [tuple(words) for _, words in sides]
        if len(parts) < 2:
            return [self]
        return sorted(map(self._part, parts), key=lambda piece: piece.left)

    def joined(self, other: "Piece") -> "Piece":
        """One line of this one's words and then the other's, at the other's height."""
        box = Box(self.left, other.top, other.right, other.bottom)
        words = self.line.words + other.line.words
        return self.frame.place(Line(words=words, quad=self.frame.quad(box)))

    def _extent(self, word: Word) -> tuple[float, float]:
        (x0, y0), _, (x2, y2), _ = word.quad
        cos, sin = self.frame.mirror * self.frame.cos, self.frame.mirror * self.frame.sin
        a, b = x0 * cos + y0 * sin, x2 * cos + y2 * sin
        return (a, b) if a < b else (b, a)

    def _part(self, words: tuple[Word, ...]) -> "Piece":
        along = sorted(words, key=self._extent)[:: self.frame.mirror]
        first, last = along[0].quad, along[-1].quad
        return self.frame.place(Line(words=words, quad=(first[0], last[1], last[2], first[3])))


def _residual_skew(quads: np.ndarray) -> float:
    """The small turn that best lines short boxes up with one another. Corners are x + iy."""
    size = median(np.abs(quads[:, 3] - quads[:, 0]).tolist())
    lengths = np.abs(quads[:, 1] - quads[:, 0])
    if len(quads) < 6 or size == 0 or np.count_nonzero(lengths > 15 * size) > 3:
        return 0.0
    turns = np.radians(np.arange(-25, 26) / 10)
    centres = quads.mean(axis=1) * np.exp(-1j * turns[:, None])
    starts = (quads[:, 0] + quads[:, 3]) / 2 * np.exp(-1j * turns[:, None])
    steps = np.diff(np.sort([centres.imag, starts.real]))
    # The root rewards a few large steps, from row to row, over many small ones.
    disorder = np.sqrt(steps / size + 0.05).sum(axis=(0, 2)) + 10 * np.abs(turns)
    return float(turns[disorder.argmin()])
