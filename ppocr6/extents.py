"""Quads seen along their text, and as the upright boxes that most formats want."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ppocr6.document import Page, Point, Quad


class Extent(NamedTuple):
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
    def middle(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def grown(self, margin: float) -> "Extent":
        left, top, right, bottom = self
        return Extent(left - margin, top - margin, right + margin, bottom + margin)

    def within(self, other: "Extent") -> "Extent":
        """What the two share. If that is nothing, its width or its height is below 0."""
        return Extent(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def quad(self, angle: float) -> Quad:
        """Back on the page, where its text runs at `angle`."""
        left, top, right, bottom = self
        a, b, c, d = (left, top), (right, top), (right, bottom), (left, bottom)
        return turn(a, angle), turn(b, angle), turn(c, angle), turn(d, angle)


def angle_of(quad: Quad) -> float:
    """The way that its text runs: radians, clockwise from the x axis."""
    (x0, y0), (x1, y1), _, _ = quad
    return math.atan2(y1 - y0, x1 - x0)


def turn(point: Point, angle: float) -> Point:
    """Clockwise about the origin."""
    cos, sin = math.cos(angle), math.sin(angle)
    return point[0] * cos - point[1] * sin, point[0] * sin + point[1] * cos


def extent(points: Iterable[Point], angle: float = 0) -> Extent:
    """The box around `points` once the page is turned so that text at `angle` is level."""
    xs, ys = zip(*((turn(point, -angle) for point in points) if angle else points), strict=True)
    return Extent(min(xs), min(ys), max(xs), max(ys))


def enclose(quads: list[Quad]) -> Quad:
    """The quad around them all that runs like the longest."""
    angle = angle_of(max(quads, key=lambda quad: math.dist(quad[0], quad[1])))
    return extent((point for quad in quads for point in quad), angle).quad(angle)


def pixel_box(points: Iterable[Point], page: Page) -> Extent:
    """An upright box in whole pixels, within the page and never empty."""
    box = extent(points)
    left = min(max(round(box.left), 0), page.width - 1)
    top = min(max(round(box.top), 0), page.height - 1)
    right = min(max(round(box.right), left + 1), page.width)
    return Extent(left, top, right, min(max(round(box.bottom), top + 1), page.height))
