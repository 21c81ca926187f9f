"""Upright boxes, and quads with corners in the order that `document.Quad` describes.

Quads come as plain data or as arrays, [4, 2] or [n, 4, 2].
A pixel is the unit square whose top left corner has its coordinates.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from ppocr6.common.arrays import Floats
from ppocr6.document import Block, Line, Page, Point, Quad

NO_QUADS: Floats = np.zeros((0, 4, 2), np.float32)

_EDGES = attrgetter("left", "top", "right", "bottom")


@dataclass(frozen=True, slots=True)
class Box:
    """An upright rectangle, which unpacks to its four edges."""

    left: float
    top: float
    right: float
    bottom: float
    # Layout reads these far more often than it makes a box, so they are worked out once.
    width: float = field(init=False, repr=False)
    height: float = field(init=False, repr=False)
    x: float = field(init=False, repr=False)  # of its middle
    y: float = field(init=False, repr=False)

    def __post_init__(self) -> None:
        put = object.__setattr__
        put(self, "width", self.right - self.left)
        put(self, "height", self.bottom - self.top)
        put(self, "x", (self.left + self.right) / 2)
        put(self, "y", (self.top + self.bottom) / 2)

    def __iter__(self) -> Iterator[float]:
        return iter(_EDGES(self))

    @property
    def middle(self) -> Point:
        return self.x, self.y

    def gap_to(self, other: "Box") -> float:
        """The horizontal space between the two; below 0 if they overlap."""
        return max(self.left - other.right, other.left - self.right)

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def grown(self, margin: float) -> "Box":
        left, top, right, bottom = self
        return Box(left - margin, top - margin, right + margin, bottom + margin)

    def within(self, other: "Box") -> "Box":
        """What the two share. If that is nothing, its width or its height is below 0."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Box(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def overlap(self, other: "Box") -> float:
        """The area that the two share, as a share of the smaller."""
        shared = self.within(other)
        smaller = min(self.width * self.height, other.width * other.height)
        return max(shared.width, 0) * max(shared.height, 0) / max(smaller, 1)

    def quad(self, angle: float) -> Quad:
        """Back on the page, where its text runs at `angle`."""
        left, top, right, bottom = _EDGES(self)
        a, b, c, d = (left, top), (right, top), (right, bottom), (left, bottom)
        return turn(a, angle), turn(b, angle), turn(c, angle), turn(d, angle)


def around(boxes: Sequence[Box]) -> Box:
    """The smallest box that holds them all."""
    if len(boxes) == 1:
        return boxes[0]
    lefts, tops, rights, bottoms = zip(*map(_EDGES, boxes), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def angle_of(quad: Quad) -> float:
    """The way that its text runs: radians, clockwise from the x axis."""
    (x0, y0), (x1, y1), _, _ = quad
    return math.atan2(y1 - y0, x1 - x0)


def turn(point: Point, angle: float) -> Point:
    """Clockwise about the origin."""
    cos, sin = math.cos(angle), math.sin(angle)
    return point[0] * cos - point[1] * sin, point[0] * sin + point[1] * cos


def extent(points: Iterable[Point], angle: float = 0) -> Box:
    """The box around `points` once the page is turned so that text at `angle` is level."""
    xs, ys = zip(*([turn(point, -angle) for point in points] if angle else points), strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def enclose(quads: list[Quad]) -> Quad:
    """The quad around them all that runs like the longest."""
    angle = angle_of(max(quads, key=lambda quad: math.dist(quad[0], quad[1])))
    return extent((point for quad in quads for point in quad), angle).quad(angle)


def pixel_box(points: Iterable[Point], page: Page) -> Box:
    """An upright box in whole pixels, within the page and never empty."""
    box = extent(points)
    left = min(max(round(box.left), 0), page.width - 1)
    top = min(max(round(box.top), 0), page.height - 1)
    right = min(max(round(box.right), left + 1), page.width)
    return Box(left, top, right, min(max(round(box.bottom), top + 1), page.height))


def lengths(quads: Floats) -> Floats:
    """Along the text."""
    return np.hypot(*(quads[..., 1, :] - quads[..., 0, :]).T)


def heights(quads: Floats) -> Floats:
    """Across the text."""
    return np.hypot(*(quads[..., 3, :] - quads[..., 0, :]).T)


def aspect_of(quad: Floats) -> float:
    """Length over height. For one quad, plain numbers are many times faster than arrays."""
    start, end, _, below = quad.tolist()
    return math.dist(start, end) / math.dist(start, below)


def box(width: float, height: float) -> Floats:
    """The quad round a whole picture."""
    return np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)


def redirect(quads: Floats, turns: int) -> Floats:
    """The same areas, for text that runs `turns` quarter turns further clockwise."""
    return np.roll(quads, -turns, axis=-2)


def grow(quad: Floats, ends: float, top: float) -> Floats:
    """Move both ends and the top edge outwards, by these multiples of the quad's height."""
    along = (quad[1] - quad[0]) * (ends / aspect_of(quad))
    up = (quad[0] - quad[3]) * top
    return quad + np.array([up - along, up + along, along, -along], np.float32)


def unturn(quads: Floats, turns: int, width: int, height: int) -> Floats:
    """From `np.rot90(picture, turns)` back to the picture, whose size is given."""
    x, y = quads[..., 0], quads[..., 1]
    back = ((x, y), (width - y, x), (width - x, height - y), (y, height - x))
    return np.stack(back[turns % 4], axis=-1)


def slices(quad: Floats, spans: Floats) -> Floats:
    """[n, 4, 2] parts of a quad, from [n, 2] starts and ends as fractions of its length."""
    start, end, _, below = quad
    top = start + spans[:, :, None] * (end - start)
    return np.concatenate([top, top[:, ::-1] + (below - start)], axis=1).astype(np.float32)


def contains(quad: Floats, points: Floats) -> NDArray[np.bool_]:
    """Which of [..., 2] points lie within a rectangle."""
    edges = quad[[1, 3]] - quad[0]
    along = (points - quad[0]) @ edges.T
    return ((along >= 0) & (along <= (edges**2).sum(axis=1))).all(axis=-1)


def as_tuples(quads: Floats) -> list[Quad]:
    """[n, 4, 2] as plain data, to a hundredth of a pixel."""
    rounded = quads.astype(np.float64).round(2).tolist()
    return [(tuple(a), tuple(b), tuple(c), tuple(d)) for a, b, c, d in rounded]


def moved(line: Line, move: Callable[[Floats], Floats]) -> Line:
    """`move` takes and gives [n, 4, 2]."""
    quad, *boxes = as_tuples(move(np.array([line.quad, *(word.quad for word in line.words)])))
    words = (replace(word, quad=box) for word, box in zip(line.words, boxes, strict=True))
    return Line(words=tuple(words), quad=quad)


def moved_block(block: Block, move: Callable[[Floats], Floats]) -> Block:
    def quad(old: Quad) -> Quad:
        return as_tuples(move(np.array([old])))[0]

    def lines(old: Iterable[Line]) -> tuple[Line, ...]:
        return tuple(moved(line, move) for line in old)

    cells = (replace(cell, quad=quad(cell.quad), lines=lines(cell.lines)) for cell in block.cells)
    return replace(
        block, quad=quad(block.quad), rows=tuple(map(lines, block.rows)), cells=tuple(cells)
    )


def covers(line: Line, other: Line) -> bool:
    """Whether the middle of `other` lies within `line`."""
    return bool(contains(np.array(line.quad), np.mean(other.quad, axis=0)))
