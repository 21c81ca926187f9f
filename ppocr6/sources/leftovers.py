"""The parts of a page that may hold text once its text layer is painted out."""

import cv2
import numpy as np

from ppocr6.arrays import Pixels
from ppocr6.sources.sheet import Picture

_CONTRAST = 12  # grey levels across an edge; faded ink has about 25
_CELL = 8  # pixels; regions are gathered on a grid of these
_MOST_PICTURES = 4  # each costs a run of the detector


def find_pictures(pixels: Pixels, dpi: float) -> tuple[Picture, ...]:
    """Everything but plain fills, rules and frames. `pixels` is RGB."""
    square = np.ones((3, 3), np.uint8)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    edges = cv2.threshold(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, square), _CONTRAST, 255, 0)[1]
    left, top, width, height = cv2.boundingRect(edges)
    if not width:
        return ()
    marks = np.zeros_like(edges)
    used = np.s_[top : top + height, left : left + width]
    marks[used] = _without_rules(edges[used], grey[used], length=max(round(dpi / 16), 4) * 2 + 1)
    marked = _coarse(marks) > 0
    if not marked.any():
        return ()

    # Straight strokes belong to a region too, once something in it is not straight.
    margin = max(round(dpi / 6 / _CELL), 1)
    spread = cv2.dilate(_coarse(edges), np.ones((2 * margin + 1,) * 2, np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(spread)
    boxes = [(x, y, x + w, y + h) for x, y, w, h, _ in stats[np.unique(labels[marked])].tolist()]
    return tuple(
        Picture(
            np.ascontiguousarray(pixels[y0 * _CELL : y1 * _CELL, x0 * _CELL : x1 * _CELL]),
            x0 * _CELL,
            y0 * _CELL,
        )
        for x0, y0, x1, y1 in _apart(boxes)
    )


def _without_rules(edges: Pixels, grey: Pixels, length: int) -> Pixels:
    """The edges that are not part of a level or plumb line of `length` pixels."""
    straight = np.zeros_like(edges)
    for shape in ((1, length), (length, 1)):
        kernel = np.ones(shape, np.uint8)
        # Dense print is one solid run of edges too, but only a rule keeps its shade all along.
        change = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, kernel)
        straight |= cv2.dilate(cv2.erode(edges, kernel) & cv2.inRange(change, 0, _CONTRAST), kernel)
    marks = edges & ~cv2.dilate(straight, np.ones((5, 5), np.uint8))
    return cv2.erode(marks, np.ones((4, 4), np.uint8))  # drops the ends of bars, and specks


def _coarse(mask: Pixels) -> Pixels:
    """Which cells have any pixel set."""
    return cv2.dilate(mask, np.ones((_CELL, _CELL), np.uint8), anchor=(0, 0))[::_CELL, ::_CELL]


def _apart(boxes: list[tuple[int, int, int, int]]) -> list[tuple[int, int, int, int]]:
    """The boxes, or one around them all if they are many or overlap."""
    if len(boxes) <= _MOST_PICTURES and not any(
        a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
        for index, a in enumerate(boxes)
        for b in boxes[:index]
    ):
        return boxes
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return [(min(lefts), min(tops), max(rights), max(bottoms))]
