"""Bullets that are drawn on the page but were not read, as the detector often passes them over."""

from collections.abc import Sequence

import cv2
import numpy as np

from ppocr6.layout import wording
from ppocr6.layout.frame import Piece
from ppocr6.layout.view import View


def mark_bullets(pieces: Sequence[Piece], view: View) -> None:
    """Set `has_bullet`. One mark on a page is taken for a speck."""
    found = [
        piece for piece in pieces if piece.width > 2 * piece.height and _is_marked(piece, view)
    ]
    if len(found) > 1:
        for piece in found:
            piece.has_bullet = True
            piece.follows = None


def _is_marked(piece: Piece, view: View) -> bool:
    """Whether a small solid shape stands alone before the line, at about half its height."""
    size = piece.height
    strip = view.grey[view.window(piece.left - 2.2 * size, piece.top, piece.left, piece.bottom)]
    if min(strip.shape) < 6:
        return False
    darkest, lightest, *_ = cv2.minMaxLoc(strip)
    if lightest - darkest < 80:
        return False
    ink = (strip < (darkest + lightest) / 2) ^ (strip[0, 0] < (darkest + lightest) / 2)
    x, y, width, height = cv2.boundingRect(ink.view(np.uint8))
    tall = len(strip)
    return (
        x > 0
        and max(2, 0.15 * tall) <= height < 0.65 * tall
        and abs(width - height) <= max(1, 0.25 * height)
        and abs(y + height / 2 - tall / 2) < 0.2 * tall
        and int(ink.sum()) > 0.55 * width * height
        and wording.count_words(piece.text) > 0
    )
