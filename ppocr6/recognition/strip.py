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
    letter_ink: NDArray[np.bool_]  # the same half way up, above points and leaders
    strokes: float  # how many a row crosses in HEIGHT pixels of text: about 3, or 5 if dense

    @classmethod
    def cut(cls, page: Pixels, quad: Floats) -> "Strip":
        return cls.of(_straighten(page, quad), quad)

    @classmethod
    def of(cls, pixels: Pixels, quad: Floats) -> "Strip":
        # The outer rows hold underlines and slivers of other lines.
        body = dark_on_light(pixels)[HEIGHT // 6 : -HEIGHT // 6]
        paper = cv2.dilate(body.max(axis=0)[None], np.ones((1, HEIGHT), np.uint8))[0]
        darkness = paper - body.min(axis=0)
        least = 0.35 * darkness.max()
        ink = darkness > least
        letters = paper - body[HEIGHT // 6 : HEIGHT * 5 // 12].min(axis=0) > least
        return cls(pixels, quad, ink, letters, _stroke_rate(body, ink))

    @property
    def width(self) -> int:
        return self.pixels.shape[1]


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
        # The networks were trained on bilinear enlargements, and read sharper ones worse.
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def dark_on_light(pixels: Pixels) -> Pixels:
    """A strip in grey, inverted if its text is lighter than its upper and lower edges."""
    levels = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    edges = np.sort(levels[[0, 2, -3, -1], ::4], axis=None)
    return 255 - levels if cv2.mean(levels)[0] > edges[len(edges) // 2] else levels


def runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """[n, 2]: where each run of true values starts and stops."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def _stroke_rate(body: Pixels, ink: NDArray[np.bool_]) -> float:
    _, dark = cv2.threshold(body, 0, 1, cv2.THRESH_OTSU)
    edges = cv2.reduce(
        cv2.absdiff(dark, np.roll(dark, 1, axis=1)), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S
    )
    busiest = np.sort(edges[:, 0])[-len(body) // 4 :].mean() / 2
    text = cv2.dilate(ink[None].view(np.uint8), np.ones((1, HEIGHT // 3), np.uint8))  # no wide gaps
    return float(busiest * HEIGHT / max(cv2.countNonZero(text), HEIGHT / 2))
