"""Cells that take more than one slot of the grid."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

from ppocr6.layout import wording
from ppocr6.layout.boxes import Box, around
from ppocr6.layout.rules import Rules
from ppocr6.layout.tables.table import Entry


def widen_headers(
    rows: Sequence[list[Entry]], rules: Rules, xs: Sequence[float], ys: Sequence[float], size: float
) -> None:
    """Stretch each heading over the columns that it heads, and down over empty slots."""
    depth = 0
    for index, (row, below) in enumerate(pairwise(rows[:4])):
        is_data = 2 * sum(wording.is_figure(entry.text) for entry in below[1:]) >= len(below) - 1
        has_figures = any(wording.is_figure(entry.text) for entry in row[1:])
        if len(below) < 2 or (is_data and (below[0].columns.start == 0 or (index and has_figures))):
            break
        under = [r for r in rules.horizontal if abs(r.y - ys[index + 1]) < 0.7 * size]
        for entry in row:
            _widen(entry, row, under, xs, size)
        if row[0].columns.start == 0 < below[0].columns.start and len(row) <= len(below):
            _adopt_orphans(row[1:], below)
        if all(len(entry.columns) == 1 for entry in row):
            break
        depth = index + 2
    taken = {(r, c) for r in range(depth) for entry in rows[r] for c in entry.columns}
    for entry in (entry for row in rows[:depth] for entry in row):
        start, stop = entry.rows.start, entry.rows.stop
        while stop < depth and taken.isdisjoint((stop, column) for column in entry.columns):
            stop += 1
        while start > 0 and taken.isdisjoint((start - 1, column) for column in entry.columns):
            start -= 1
        entry.rows = range(start, stop)
        taken.update((row, column) for row in entry.rows for column in entry.columns)


def _adopt_orphans(row: Sequence[Entry], below: Sequence[Entry]) -> None:
    """Where headings start at the top, any in the second row is under the one before it."""
    taken = {column for entry in row for column in entry.columns}
    for columns in (entry.columns for entry in below if row and taken.isdisjoint(entry.columns)):
        owner = next((e for e in reversed(row) if e.columns.start < columns.start), row[0])
        start, stop = owner.columns.start, owner.columns.stop
        owner.columns = range(min(start, columns.start), max(stop, columns.stop))


def _widen(
    entry: Entry, row: Sequence[Entry], under: Sequence[Box], xs: Sequence[float], size: float
) -> None:
    """To the short rule under it, or else to the widest free columns that it is centred on."""
    others = [other.columns for other in row if other is not entry]
    low = max((c.stop for c in others if c.stop <= entry.columns.start), default=0)
    high = min((c.start for c in others if c.start >= entry.columns.stop), default=len(xs) - 1)
    x = around(entry.pieces).x
    centres = [(left + right) / 2 for left, right in pairwise(xs)]
    for rule in under:
        start, stop = bisect(centres, rule.left), bisect(centres, rule.right)
        if low <= start <= entry.columns.start and entry.columns.stop <= stop <= high:
            is_stub = start == 0 < entry.columns.start and stop == len(centres)
            entry.columns = range(start + is_stub, stop)
            return
    options = [
        range(start, stop)
        for start in range(max(low, min(entry.columns.start, 1)), entry.columns.start + 1)
        for stop in range(entry.columns.stop, high + 1)
        if abs((xs[start] + xs[stop]) / 2 - x) < size + 0.08 * (xs[stop] - xs[start])
    ]
    entry.columns = max(options, key=len, default=entry.columns)


def lengthen_stubs(rows: Sequence[list[Entry]]) -> None:
    """Stretch each label of the first column over the rows that it groups, if it plainly does."""
    start = max(entry.rows.stop for entry in rows[0])
    bare = {
        i for i in range(start, len(rows)) if rows[i][0].columns.start == 1 and len(rows[i]) > 1
    }
    if len(bare) < max(2, 0.35 * (len(rows) - start)):
        return
    is_centred = start in bare
    labels = [index for index in range(start, len(rows)) if rows[index][0].columns.start == 0]
    spans = []
    for label in labels:
        first, stop = start if is_centred else label, label + 1
        while stop in bare and (not is_centred or stop - label <= label - first):
            stop += 1
        spans.append(range(first, stop))
        start = stop
    is_sound = all(
        i in bare or i == label for label, span in zip(labels, spans, strict=True) for i in span
    )
    if is_sound and (not is_centred or start == len(rows)):
        for label, span in zip(labels, spans, strict=True):
            if len(rows[label]) > 1 and len(rows[label][0].columns) == 1:
                rows[label][0].rows = span
