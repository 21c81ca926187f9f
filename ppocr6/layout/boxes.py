"""Upright rectangles, and the rows that they form."""

from bisect import bisect, insort
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from statistics import median
from typing import TypeVar


@dataclass(slots=True, eq=False)
class Box:
    """In pixels of a `Frame`: text runs from left to right, and lines from top to bottom."""

    left: float
    top: float
    right: float
    bottom: float
    width: float = field(init=False)
    height: float = field(init=False)
    x: float = field(init=False)  # of its centre
    y: float = field(init=False)

    def __post_init__(self) -> None:
        self.width, self.height = self.right - self.left, self.bottom - self.top
        self.x, self.y = (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def y_at(self, x: float) -> float:
        """The height of its centre line near x."""
        return self.y

    def grown(self, margin: float, limit: "Box") -> "Box":
        """With a margin all round, but no further than the limit."""
        return Box(
            max(self.left - margin, limit.left),
            max(self.top - margin, limit.top),
            min(self.right + margin, limit.right),
            min(self.bottom + margin, limit.bottom),
        )


B = TypeVar("B", bound=Box)
_EDGES = attrgetter("left", "top", "right", "bottom")


def around(boxes: Sequence[Box]) -> Box:
    if len(boxes) == 1:
        return boxes[0]
    lefts, tops, rights, bottoms = zip(*map(_EDGES, boxes), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def usual_height(boxes: Iterable[Box]) -> float:
    return median(box.height for box in boxes)


def group_rows(boxes: Iterable[B]) -> list[list[B]]:
    """Rows from top to bottom, each from left to right.

    A box is compared with its nearest neighbour only, so a row may bend, as on curled paper.
    """
    rows: list[list[B]] = []
    floors: list[float] = []  # how far down each row reaches
    for box in sorted(boxes, key=lambda box: box.y):
        recent = range(max(len(rows) - 3, 0), len(rows))
        near = [(_misfit(box, rows[i]), i) for i in recent if floors[i] > box.y - box.height / 4]
        misfit, index = min(near, default=(1.0, 0))
        if misfit < 0.5:
            insort(rows[index], box, key=lambda box: box.x)
            floors[index] = max(floors[index], box.bottom)
        else:
            rows.append([box])
            floors.append(box.bottom)
    return rows


def _misfit(box: Box, row: Sequence[Box]) -> float:
    """How far the box lies above or below the row, in heights; 1 if its place is taken."""
    place = bisect(row, box.x, key=lambda box: box.x)
    nearest, misfit = float("inf"), 1.0
    for other in row[max(place - 1, 0) : place + 1]:
        gap = max(box.left - other.right, other.left - box.right)
        small, large = sorted((box.height, other.height))
        offset = abs(box.y_at(other.x) - other.y_at(box.x))
        if -gap > min(box.width, other.width) / 2 and offset > small / 4:
            return 1.0
        if gap < nearest:
            nearest, misfit = gap, offset / min((small + large) / 2, 1.5 * small)
    return misfit
