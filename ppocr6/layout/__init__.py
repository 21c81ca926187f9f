"""From loose lines to blocks in reading order."""

from collections.abc import Sequence

import numpy as np

from ppocr6.arrays import Pixels
from ppocr6.document import Block, Line


def arrange(lines: Sequence[Line], pixels: Pixels) -> tuple[Block, ...]:
    """Group a page's lines into rows, from top to bottom."""
    if not lines:
        return ()
    quads = np.array([line.quad for line in lines])
    along = (quads[:, 1] - quads[:, 0]).sum(axis=0)
    along = along / (np.hypot(*along) or 1)
    turn = np.array([along, [-along[1], along[0]]])
    upright = quads @ turn.T
    low, high = upright.min(axis=1), upright.max(axis=1)
    rows: list[list[int]] = []
    for index in np.argsort(low[:, 1] + high[:, 1]):
        if not rows or (low[index, 1] + high[index, 1]) / 2 > high[rows[-1][0], 1]:
            rows.append([])
        rows[-1].append(index)
    (left, top), (right, bottom) = low.min(axis=0), high.max(axis=0)
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) @ turn
    a, b, c, d = ((float(x), float(y)) for x, y in corners)
    ordered = tuple(tuple(lines[i] for i in sorted(row, key=lambda i: low[i, 0])) for row in rows)
    return (Block(kind="rows", quad=(a, b, c, d), rows=ordered),)
