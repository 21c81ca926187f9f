"""Bullets that are drawn on the page but were not read, as the detector often passes them over."""

from collections.abc import Sequence

import cv2
import numpy as np

from ppocr6.layout import wording
from ppocr6.layout.frame import Piece
from ppocr6.layout.view import View


def mark_bullets(pieces: Sequence[Piece], view: View) -> None:
    """Set `bullet`. One mark on a page is taken for a speck."""
    found = [
        (piece, left)
        for piece in pieces
        if piece.width > 2 * piece.height and (left := _find_mark(piece, view)) is not None
    ]
    if len(found) > 1:
        for piece, left in found:
            piece.bullet = left
            piece.follows = None


def _find_mark(piece: Piece, view: View) -> float | None:
    """The left of a small solid shape that stands alone before the line, at half its height."""
    size = piece.height
    # The line's box may take in all or part of a bullet that was not read.
    end = max(piece.left, piece.extents[0][0] - 0.3 * size)
    rows, columns = view.window(end - 2.2 * size, piece.top, end, piece.bottom)
    strip = view.grey[rows, columns]
    if min(strip.shape) < 6:
        return None
    darkest, lightest, *_ = cv2.minMaxLoc(strip)
    if lightest - darkest < 80:
        return None
    ink = (strip < (darkest + lightest) / 2) ^ (strip[0, 0] < (darkest + lightest) / 2)
    x, y, width, height = cv2.boundingRect(ink.view(np.uint8))
    tall = len(strip)
    is_bullet = (
        x > 0
        and max(2, 0.15 * tall) <= height < 0.65 * tall
        and abs(width - height) <= max(1, 0.25 * height)
        and abs(y + height / 2 - tall / 2) < 0.2 * tall
        and int(ink.sum()) > 0.55 * width * height
        and wording.count_words(piece.text) > 0
    )
    return view.box(columns.start + x, rows.start + y, width, height).left if is_bullet else None
