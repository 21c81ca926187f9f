"""A line cut from its page and straightened."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from ppocr6.arrays import Floats, Pixels

HEIGHT = 48  # pixels; also the unit in which distances along a strip are stated
MAX_WARP = 16_000  # OpenCV warps only pictures whose sides fit 16 bits


@dataclass(frozen=True, slots=True)
class Strip:
    pixels: Pixels  # HEIGHT rows, in the line's own proportions
    quad: Floats  # [4, 2], on the page
    ink: NDArray[np.bool_]  # for each column, whether a stroke crosses it

    @classmethod
    def cut(cls, page: Pixels, quad: Floats) -> "Strip":
        pixels = _straighten(page, quad)
        return cls(pixels, quad, _inked_columns(pixels))

    @property
    def width(self) -> int:
        return self.pixels.shape[1]

    def quads(self, spans: Floats) -> Floats:
        """From [n, 2] first and last columns to [n, 4, 2] on the page."""
        start, end, _, below = self.quad
        top = start + (spans / self.width)[:, :, None] * (end - start)
        return np.concatenate([top, top[:, ::-1] + (below - start)], axis=1)


def _straighten(page: Pixels, quad: Floats) -> Pixels:
    start, along, across = quad[0], quad[1] - quad[0], quad[3] - quad[0]
    length, height = math.hypot(*along), math.hypot(*across)
    width = max(1, round(HEIGHT * length / height))
    # A warp does not average, so large text is warped at its own size and then reduced.
    columns, rows = (width, HEIGHT) if height <= HEIGHT else (max(1, round(length)), round(height))
    right, down = along / columns, across / rows
    pieces = [
        _warp(page, start + first * right, right, down, min(MAX_WARP, columns - first), rows)
        for first in range(0, columns, MAX_WARP)
    ]
    pixels = pieces[0] if len(pieces) == 1 else np.hstack(pieces)
    return cv2.resize(pixels, (width, HEIGHT), interpolation=cv2.INTER_AREA)


def _warp(
    page: Pixels, start: Floats, right: Floats, down: Floats, columns: int, rows: int
) -> Pixels:
    """Sample a grid whose top left corner is `start` and whose steps are `right` and `down`."""
    corners = start + np.array([(0, 0), (columns, 0), (0, rows), (columns, rows)]) @ (right, down)
    size = np.array(page.shape[1::-1])
    low = np.minimum(np.maximum(corners.min(axis=0).astype(int) - 2, 0), size - 1)
    high = np.maximum(corners.max(axis=0).astype(int) + 3, low + 1)
    matrix = np.column_stack([right, down, start - low + (right + down - 1) / 2])
    return cv2.warpAffine(
        page[low[1] : high[1], low[0] : high[0]],
        matrix,
        (columns, rows),
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def _inked_columns(pixels: Pixels) -> NDArray[np.bool_]:
    """The outer rows are left out: they hold underlines and slivers of other lines."""
    grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    body = grey[HEIGHT // 6 : -HEIGHT // 6]
    contrast = body.max(axis=0) - body.min(axis=0)
    return contrast > 0.35 * contrast.max()
