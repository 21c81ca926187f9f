"""A box that takes in the last dots of a leader, which would read as a decimal point."""

import re
from collections.abc import Callable
from itertools import takewhile

import numpy as np

from ppocr6.common.arrays import Floats, Pixels
from ppocr6.common.geometry import grow, slices
from ppocr6.recognition.blobs import Blob, blobs_of
from ppocr6.recognition.line_crop import HEIGHT, INK, LineCrop, runs
from ppocr6.recognition.reading import Reading

LOOK = 1.5  # line heights beyond each end of the box
DOT = HEIGHT // 4  # pixels; the largest
LEAST_DOTS = 4  # an ellipsis has three

_STRAY_DOTS = re.compile(r"^[.…·]{1,3}(?![.…·])|(?: |[.…·])[.…·]$")


def without_leaders(draft: Reading, page: Pixels, read: Callable[[Floats], Reading]) -> Reading:
    """The same, or a reading of its box cut short. `read` adds no margin to a quad."""
    if not draft.letters or not (_STRAY_DOTS.search(draft.text) or _has_dotted_end(draft.crop)):
        return draft
    wide = LineCrop.cut(page, grow(draft.crop.quad, LOOK, 0))
    blobs = blobs_of(wide.mask)
    before, after = _dots(blobs), _dots(blobs[::-1])
    if len(before) == len(blobs):
        return draft
    start, stop = LOOK * HEIGHT, wide.width - LOOK * HEIGHT
    if len(before) >= LEAST_DOTS:
        start = max(start, before[-1].right + 1)
    if len(after) >= LEAST_DOTS:
        stop = min(stop, after[-1].left - 1)
    if not HEIGHT / 3 < stop - start < draft.crop.width - 1:
        return draft
    return read(slices(wide.quad, np.array([(start, stop)]) / wide.width)[0])


def _has_dotted_end(crop: LineCrop) -> bool:
    """One tier may pass over such dots, and the next read them. A lone one may be a full stop."""
    first, last = crop.letter_ink.find(INK), crop.letter_ink.rfind(INK)
    before, after = runs(crop.ink[: first + 1]), runs(crop.ink[last:])  # each with a letter's edge
    return first >= 0 and (len(before) > 1 or len(after) > 2)


def _dots(blobs: list[Blob]) -> list[Blob]:
    return list(takewhile(lambda blob: max(blob.width, blob.height) <= DOT, blobs))
