"""Which printed rows of a table are one row, because its cells wrap."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from ppocr6.common.geometry import around
from ppocr6.common.scripts import is_numeric
from ppocr6.layout import wording
from ppocr6.layout.rules import Rules
from ppocr6.layout.tables.table import CELLS_PER_NUMBER, RULED, GridCell

# In line heights. A step is from one printed row to the next.
TALLEST_HEADER = 5
WRAP_STEP, HEADER_STEP, CENTRED_STEP, BESIDE_STEP = 2.2, 1.1, 0.6, 0.8
LOOSE_WRAP, DISTINCT_PITCH = 1.25, 1.15  # times the usual step within a cell
TIGHT, NEARLY = 0.8, 0.9  # times the usual step between rows, or the limit of a tight one
PITCH_QUANTILE = 0.75
FEWEST_RULES, LABELS_PER_RULE = 3, 3.5  # if each row is ruled
UNRULED = 0.05  # of the table's width
FULL = 0.9  # of a column's width
CAPITALS = 0.12  # of a column's cells; if fewer start with one, a small letter says nothing
FRAGMENT_WORDS, BROKEN_CHARACTERS = 2, 3  # a cell that goes on has more


def join_wrapped_rows(
    printed: Sequence[list[GridCell]], rules: Rules, xs: Sequence[float], size: float
) -> list[list[GridCell]]:
    """From printed rows to the table's rows."""
    ys = [median(line.y for cell in row for line in cell.lines) for row in printed]
    steps = [0.0, *(b - a for a, b in pairwise(ys))]
    drawn = [0.0] * (len(printed) + 1)  # the share of the table's width ruled above each row
    for rule in rules.horizontal:
        length = min(rule.right, xs[-1]) - max(rule.left, xs[0])
        drawn[bisect(ys, rule.y)] += length / (xs[-1] - xs[0])
    fences = [index for index in range(1, len(printed)) if drawn[index] > RULED]
    header = fences[0] if fences and ys[fences[0] - 1] - ys[0] < TALLEST_HEADER * size else 0
    labelled = sum(row[0].columns.start == 0 for row in printed[header:])
    each_row_ruled = len(fences) >= FEWEST_RULES and labelled <= LABELS_PER_RULE * len(fences)

    wraps = [(a, b) for a, b in _wraps(printed, xs) if ys[b] - ys[a] < WRAP_STEP * size]
    leading = median([ys[b] - ys[a] for a, b in wraps] or [0.0])
    loosest = LOOSE_WRAP * leading
    wrapped = {i for a, b in wraps if ys[b] - ys[a] < loosest for i in range(a + 1, b + 1)}
    pitch = _row_pitch(printed, steps, wrapped, header)
    # Rows usually stand further apart than the lines within a cell.
    tight = (leading + pitch) / 2 if 0 < DISTINCT_PITCH * leading < pitch else TIGHT * pitch

    rows = [list(printed[0])]
    for index, row in enumerate(printed[1:], 1):
        above, step = rows[-1], steps[index]
        if drawn[index] > RULED or not _fits_under(row, above):
            joins = False
        elif _describes_item(row, above) or step < _level_step(row, above) * size:
            joins = True
        elif index < header:
            is_close = step < max(NEARLY * pitch, HEADER_STEP * size) or index in wrapped
            joins = is_close and drawn[index] < UNRULED and not _has_more_numbers(row, above)
        elif _has_more_numbers(row, above) or _starts_item(row):
            joins = False
        else:
            is_full = len(row) >= len(above) > 1 and step > NEARLY * tight
            joins = index in wrapped or (step < tight and not is_full)
            joins |= each_row_ruled and (len(row) < len(above) or row[0].text[:1].islower())
        if joins:
            _absorb(above, row)
        else:
            rows.append(list(row))
    return rows


def _level_step(row: Sequence[GridCell], above: Sequence[GridCell]) -> float:
    """Within which two printed rows are one. Cells in different columns need only overlap."""
    taken = {column for cell in above for column in cell.columns}
    return CENTRED_STEP if any(taken.intersection(cell.columns) for cell in row) else BESIDE_STEP


def _starts_item(row: Sequence[GridCell]) -> bool:
    marker = wording.MARKER.match(row[0].text)
    return row[0].columns.start == 0 and len(row) > 1 and marker is not None


def _describes_item(row: Sequence[GridCell], above: Sequence[GridCell]) -> bool:
    """Whether it is one more line of a description, which stands between an item's figures."""
    inner = [
        cell
        for cell in above[1:-1]
        if wording.count_words(cell.text) and not is_numeric(cell.lines[0].text)
    ]
    is_priced = bool(wording.PRICED.search(above[-1].text))
    return len(row) == 1 and is_priced and any(cell.columns == row[0].columns for cell in inner)


def _wraps(printed: Sequence[list[GridCell]], xs: Sequence[float]) -> Iterator[tuple[int, int]]:
    """Pairs of printed rows where, in some column, the words of the first go on in the second."""
    columns: dict[int, list[tuple[int, GridCell]]] = {}
    for index, row in enumerate(printed):
        for cell in row:
            columns.setdefault(cell.columns.start, []).append((index, cell))
    for cells in columns.values():
        extent = around([line for _, cell in cells for line in cell.lines])
        capitals = sum(cell.text[:1].isupper() for _, cell in cells[1:])
        has_capitals = capitals >= CAPITALS * len(cells)
        for (a, cell), (b, rest) in pairwise(cells):
            start = rest.text[:1]
            is_unlabelled = printed[b][0].columns.start > 0 and len(printed[b]) <= len(printed[a])
            width = around(cell.lines).width + rest.lines[0].first_word_width
            is_full = width > FULL * extent.width
            is_sparse = len(printed[b]) < len(xs) - 1
            is_fragment = is_sparse and wording.count_words(cell.text) > FRAGMENT_WORDS
            if (
                (len(cell.text) > BROKEN_CHARACTERS and cell.text.endswith(("-", ",", "/", "&")))
                or (start in "(（[" and not cell.text.startswith(start))
                or (is_full and start.islower() and (has_capitals or is_fragment))
                or (is_full and is_fragment and is_unlabelled and start.isalpha())
            ):
                yield a, b


def _row_pitch(
    printed: Sequence[list[GridCell]], steps: Sequence[float], wrapped: set[int], header: int
) -> float:
    """The usual step from the last line of one row to the first of the next."""
    starts = [index for index in range(header + 1, len(printed)) if index not in wrapped]
    sure = [steps[i] for i in starts if _has_more_numbers(printed[i], printed[i - 1])]
    ranked = sorted([steps[index] for index in starts] or steps)
    return median(sure) if len(sure) > 1 else ranked[round(PITCH_QUANTILE * (len(ranked) - 1))]


def _has_more_numbers(row: Sequence[GridCell], above: Sequence[GridCell]) -> bool:
    """Whether numbers stand under numbers. One in brackets belongs to the one above it."""

    def columns(cells: Sequence[GridCell]) -> set[int]:
        numbers = (c for c in cells if is_numeric(c.text) and c.text[0] not in "([±")
        return {cell.columns.start for cell in numbers}

    return CELLS_PER_NUMBER * len(columns(row) & columns(above)) >= len(row)


def _fits_under(row: Sequence[GridCell], above: Sequence[GridCell]) -> bool:
    """Whether no cell above has two of this row's under it, nor the reverse."""
    for one, other in ((row, above), (above, row)):
        owner = {column: cell for cell in other for column in cell.columns}
        for cell in one:
            if len({owner[column] for column in cell.columns if column in owner}) > 1:
                return False
    return True


def _absorb(above: list[GridCell], row: Sequence[GridCell]) -> None:
    owners = {column: cell for cell in above for column in cell.columns}
    for cell in row:
        owner = next((owners[column] for column in cell.columns if column in owners), None)
        if owner is None:
            above.append(cell)
        else:
            owner.lines += cell.lines
            owner.cover(cell.columns)
    above.sort(key=lambda cell: cell.columns.start)
