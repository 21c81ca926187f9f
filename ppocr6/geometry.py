"""Quads as arrays, [4, 2] or [n, 4, 2], with corners in the order that `document.Quad` describes.

A pixel is the unit square whose top left corner has its coordinates.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ppocr6.arrays import Floats
from ppocr6.document import Line, Quad

NO_QUADS: Floats = np.zeros((0, 4, 2), np.float32)


def lengths(quads: Floats) -> Floats:
    """Along the text."""
    return np.hypot(*(quads[..., 1, :] - quads[..., 0, :]).T)


def heights(quads: Floats) -> Floats:
    """Across the text."""
    return np.hypot(*(quads[..., 3, :] - quads[..., 0, :]).T)


def box(width: float, height: float) -> Floats:
    """The quad round a whole picture."""
    return np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)


def redirect(quads: Floats, turns: int) -> Floats:
    """The same areas, for text that runs `turns` quarter turns further clockwise."""
    return np.roll(quads, -turns, axis=-2)


def grow(quad: Floats, ends: float, top: float) -> Floats:
    """Move both ends and the top edge outwards, by these multiples of the quad's height."""
    along = (quad[1] - quad[0]) * (ends * heights(quad) / lengths(quad))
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


def covers(line: Line, other: Line) -> bool:
    """Whether the middle of `other` lies within `line`."""
    return bool(contains(np.array(line.quad), np.mean(other.quad, axis=0)))
