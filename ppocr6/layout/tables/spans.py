"""Cells that take more than one printed line, or more than one slot of the grid."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from ppocr6.layout import wording
from ppocr6.layout.boxes import Box, around
from ppocr6.layout.rules import Rules
from ppocr6.layout.tables.table import Entry


def join_wrapped_rows(
    lines: Sequence[list[Entry]], rules: Rules, xs: Sequence[float], size: float
) -> list[list[Entry]]:
    """From printed rows to the table's rows."""
    ys = [median(piece.y for entry in line for piece in entry.pieces) for line in lines]
    drawn = [0.0] * (len(lines) + 1)  # the share of the table's width ruled above each line
    for rule in rules.horizontal:
        length = min(rule.right, xs[-1]) - max(rule.left, xs[0])
        drawn[bisect(ys, rule.y)] += length / (xs[-1] - xs[0])
    fences = [index for index in range(1, len(lines)) if drawn[index] > 0.7]
    header = fences[0] if fences and fences[0] <= min(4, len(lines) - 1) else 0
    bands = list(pairwise([0, *fences, len(lines)]))
    each_row_ruled = len(fences) > 2 and not any(_has_rows(lines[a:b]) for a, b in bands[1:])
    steps = [0.0, *(b - a for a, b in pairwise(ys))]
    full = [step for step, line in zip(steps[1:], lines[1:], strict=True) if _is_row(line)]
    body = sorted(steps[header + 1 :] or steps)
    pitch = median(full) if len(full) > 1 else body[int(0.8 * (len(body) - 1) + 0.5)]

    rows = [list(lines[0])]
    for index, line in enumerate(lines[1:], 1):
        above, step = rows[-1], steps[index]
        if drawn[index] > 0.7 or not _fits_under(line, above):
            joins = False
        elif step < 0.6 * size:  # a cell centred beside two lines
            joins = True
        elif index < header:
            is_close = step < max(0.9 * pitch, 1.1 * size) or _is_wrapped(line, above, xs, 1)
            joins = is_close and drawn[index] < 0.05 and not _has_rows(lines[:header])
        elif each_row_ruled:
            joins = True
        else:
            joins = _is_wrapped(line, above, xs, step / pitch)
        if joins:
            _absorb(above, line)
        else:
            rows.append(list(line))
    return rows


def widen_headers(
    rows: Sequence[list[Entry]], rules: Rules, xs: Sequence[float], ys: Sequence[float], size: float
) -> None:
    """Stretch each heading over the columns that it heads, and down over empty slots."""
    depth = 0
    for index, (row, below) in enumerate(pairwise(rows[:4])):
        if len(below) <= 1 or _is_row(below):
            break
        under = [r for r in rules.horizontal if abs(r.y - ys[index + 1]) < 0.7 * size]
        for entry in row:
            _widen(entry, row, under, xs, size)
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


def _is_row(line: Sequence[Entry]) -> bool:
    """Whether a printed row is plainly a row of data."""
    return len(line) > 1 and 2 * sum(wording.is_figure(e.text) for e in line[1:]) >= len(line) - 1


def _has_rows(lines: Sequence[list[Entry]]) -> bool:
    """Whether these printed rows are several rows of data, each with its own label."""
    return sum(_is_row(line) and line[0].columns.start == 0 for line in lines) > 1


def _fits_under(line: Sequence[Entry], above: Sequence[Entry]) -> bool:
    """Whether no cell above has two of this line's under it, nor the reverse."""
    for one, other in ((line, above), (above, line)):
        owner = {column: entry for entry in other for column in entry.columns}
        for entry in one:
            if len({owner[column] for column in entry.columns if column in owner}) > 1:
                return False
    return True


def _is_wrapped(
    line: Sequence[Entry], above: Sequence[Entry], xs: Sequence[float], spacing: float
) -> bool:
    """Whether the line only finishes cells above. `spacing` is 1 from one row to the next."""
    owner = {column: entry for entry in above for column in entry.columns}
    if any(entry.columns.start not in owner for entry in line):
        # A label may wrap before the figures, which then stand beside its last line.
        return len(above) == 1 and line[0].columns.start == 0 and _goes_on(above[0], line[0])
    if len(line) >= len(above) > 1:
        return spacing < 0.75 and not _is_row(line)
    pairs = [(owner[entry.columns.start], entry) for entry in line]
    if spacing < 0.85 or all(_goes_on(*pair) for pair in pairs):
        return True
    has_label = line[0].columns.start == 0
    return (
        not has_label
        and not any(wording.is_figure(entry.text) for entry in line)
        and all(_is_full(cell, entry, xs) for cell, entry in pairs)
    )


def _goes_on(cell: Entry, rest: Entry) -> bool:
    first = cell.text[:1]
    return (cell.text.endswith(("-", ",", "/", "&")) and len(cell.text) > 1) or (
        not first.islower() and (rest.text[:1].islower() or rest.text[:1] in "(（[")
    )


def _is_full(cell: Entry, rest: Entry, xs: Sequence[float]) -> bool:
    """Whether the next line's first word would not have fitted after the cell's last."""
    room = xs[cell.columns.stop] - xs[cell.columns.start]
    needed = cell.pieces[-1].width + rest.pieces[0].first_word_width
    return wording.count_words(cell.text) > 1 and needed > 0.75 * room


def _absorb(row: list[Entry], line: Sequence[Entry]) -> None:
    owner = {column: entry for entry in row for column in entry.columns}
    for entry in line:
        cell = next((owner[column] for column in entry.columns if column in owner), None)
        if cell is None:
            row.append(entry)
        else:
            cell.pieces += entry.pieces
            start = min(cell.columns.start, entry.columns.start)
            cell.columns = range(start, max(cell.columns.stop, entry.columns.stop))
    row.sort(key=lambda entry: entry.columns.start)
