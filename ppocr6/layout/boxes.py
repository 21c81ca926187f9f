"""Upright rectangles, and the rows that they form."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TypeVar


@dataclass(slots=True, eq=False)
class Box:
    """In pixels of a `Frame`: text runs from left to right, and lines from top to bottom."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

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


def around(boxes: Sequence[Box]) -> Box:
    return Box(
        min(box.left for box in boxes),
        min(box.top for box in boxes),
        max(box.right for box in boxes),
        max(box.bottom for box in boxes),
    )


def usual_height(boxes: Iterable[Box]) -> float:
    return median(box.height for box in boxes)


def group_rows(boxes: Iterable[B]) -> list[list[B]]:
    """Rows from top to bottom, each from left to right.

    A box is compared with its nearest neighbour only, so a row may bend, as on curled paper.
    """
    rows: list[list[B]] = []
    for box in sorted(boxes, key=lambda box: box.y):
        misfit, row = min(
            ((_misfit(box, row), row) for row in rows[-3:]),
            key=lambda pair: pair[0],
            default=(1.0, []),
        )
        if misfit < 0.5:
            row.insert(bisect(row, box.x, key=lambda box: box.x), box)
        else:
            rows.append([box])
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
