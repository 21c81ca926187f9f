"""Quads as arrays, [..., 4, 2], with corners in the order that `document.Quad` describes.

A pixel is the unit square whose top left corner has its coordinates.
"""

import numpy as np

from ppocr6.arrays import Floats
from ppocr6.document import Quad

NO_QUADS: Floats = np.zeros((0, 4, 2), np.float32)


def lengths(quads: Floats) -> Floats:
    """Along the text."""
    return np.linalg.norm(quads[..., 1, :] - quads[..., 0, :], axis=-1)


def heights(quads: Floats) -> Floats:
    """Across the text."""
    return np.linalg.norm(quads[..., 3, :] - quads[..., 0, :], axis=-1)


def box(width: float, height: float) -> Floats:
    """The quad round a whole picture."""
    return np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)


def redirect(quads: Floats, turns: int) -> Floats:
    """The same areas, for text that runs `turns` quarter turns further clockwise."""
    return np.roll(quads, -turns, axis=-2)


def as_tuples(quads: Floats) -> list[Quad]:
    """[n, 4, 2] as plain data, to a hundredth of a pixel."""
    rounded = quads.astype(np.float64).round(2).tolist()
    return [(tuple(a), tuple(b), tuple(c), tuple(d)) for a, b, c, d in rounded]
