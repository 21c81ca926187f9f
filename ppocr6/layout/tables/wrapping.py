"""Which printed rows of a table are one row, because its cells wrap."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from ppocr6.layout import wording
from ppocr6.layout.boxes import around
from ppocr6.layout.rules import Rules
from ppocr6.layout.tables.table import Entry


def join_wrapped_rows(
    lines: Sequence[list[Entry]], rules: Rules, xs: Sequence[float], size: float
) -> list[list[Entry]]:
    """From printed rows to the table's rows."""
    ys = [median(piece.y for entry in line for piece in entry.pieces) for line in lines]
    steps = [0.0, *(b - a for a, b in pairwise(ys))]
    drawn = [0.0] * (len(lines) + 1)  # the share of the table's width ruled above each line
    for rule in rules.horizontal:
        length = min(rule.right, xs[-1]) - max(rule.left, xs[0])
        drawn[bisect(ys, rule.y)] += length / (xs[-1] - xs[0])
    fences = [index for index in range(1, len(lines)) if drawn[index] > 0.7]
    header = fences[0] if fences and ys[fences[0] - 1] - ys[0] < 5 * size else 0
    labelled = sum(line[0].columns.start == 0 for line in lines[header:])
    each_row_ruled = len(fences) > 2 and labelled <= 3.5 * len(fences)

    wraps = [(a, b) for a, b in _wraps(lines, xs) if ys[b] - ys[a] < 2.2 * size]
    leading = median([ys[b] - ys[a] for a, b in wraps] or [0.0])
    wrapped = {i for a, b in wraps if ys[b] - ys[a] < 1.25 * leading for i in range(a + 1, b + 1)}
    pitch = _row_pitch(lines, steps, wrapped, header)
    # Rows usually stand further apart than the lines within a cell.
    tight = (leading + pitch) / 2 if 0 < 1.15 * leading < pitch else 0.8 * pitch

    rows = [list(lines[0])]
    for index, line in enumerate(lines[1:], 1):
        above, step = rows[-1], steps[index]
        if drawn[index] > 0.7 or not _fits_under(line, above):
            joins = False
        elif step < 0.6 * size:  # a cell centred beside two lines
            joins = True
        elif index < header:
            is_close = step < max(0.9 * pitch, 1.1 * size) or index in wrapped
            joins = is_close and drawn[index] < 0.05 and not _has_more_figures(line, above)
        elif _has_more_figures(line, above):
            joins = False
        else:
            is_full = len(line) >= len(above) > 1 and step > 0.9 * tight
            joins = index in wrapped or (step < tight and not is_full)
            joins |= each_row_ruled and (len(line) < len(above) or line[0].text[:1].islower())
        if joins:
            _absorb(above, line)
        else:
            rows.append(list(line))
    return rows


def _wraps(lines: Sequence[list[Entry]], xs: Sequence[float]) -> Iterator[tuple[int, int]]:
    """Pairs of printed rows where, in some column, the words of the first go on in the second."""
    columns: dict[int, list[tuple[int, Entry]]] = {}
    for index, line in enumerate(lines):
        for entry in line:
            columns.setdefault(entry.columns.start, []).append((index, entry))
    for cells in columns.values():
        extent = around([piece for _, entry in cells for piece in entry.pieces])
        # Where all cells start with a small letter, one more says nothing.
        has_capitals = sum(entry.text[:1].isupper() for _, entry in cells[1:]) >= 0.12 * len(cells)
        for (a, cell), (b, rest) in pairwise(cells):
            start = rest.text[:1]
            is_unlabelled = lines[b][0].columns.start > 0 and len(lines[b]) <= len(lines[a])
            is_full = (
                around(cell.pieces).width + rest.pieces[0].first_word_width > 0.9 * extent.width
            )
            is_fragment = len(lines[b]) < len(xs) - 1 and wording.count_words(cell.text) > 2
            if (
                (len(cell.text) > 3 and cell.text.endswith(("-", ",", "/", "&")))
                or (start in "(（[" and not cell.text.startswith(start))
                or (is_full and start.islower() and (has_capitals or is_fragment))
                or (is_full and is_fragment and is_unlabelled and start.isalpha())
            ):
                yield a, b


def _row_pitch(
    lines: Sequence[list[Entry]], steps: Sequence[float], wrapped: set[int], header: int
) -> float:
    """The usual step from the last line of one row to the first of the next."""
    starts = [index for index in range(header + 1, len(lines)) if index not in wrapped]
    sure = [steps[index] for index in starts if _has_more_figures(lines[index], lines[index - 1])]
    ranked = sorted([steps[index] for index in starts] or steps)
    return median(sure) if len(sure) > 1 else ranked[round(0.75 * (len(ranked) - 1))]


def _has_more_figures(line: Sequence[Entry], above: Sequence[Entry]) -> bool:
    """Whether figures stand under figures. One in brackets belongs to the one above it."""

    def columns(row: Sequence[Entry]) -> set[int]:
        figures = (e for e in row if wording.is_figure(e.text) and e.text[0] not in "([±")
        return {entry.columns.start for entry in figures}

    return 3 * len(columns(line) & columns(above)) >= len(line) - 0.5


def _fits_under(line: Sequence[Entry], above: Sequence[Entry]) -> bool:
    """Whether no cell above has two of this line's under it, nor the reverse."""
    for one, other in ((line, above), (above, line)):
        owner = {column: entry for entry in other for column in entry.columns}
        for entry in one:
            if len({owner[column] for column in entry.columns if column in owner}) > 1:
                return False
    return True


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
