"""The rows and columns of a table, from how its text lines up."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from statistics import median

import numpy as np

from ppocr6.common.geometry import Box, around
from ppocr6.common.scripts import is_numeric
from ppocr6.layout import wording
from ppocr6.layout.lines import TextLine
from ppocr6.layout.rows import group_rows, usual_height
from ppocr6.layout.rules import Rules
from ppocr6.layout.tables.spans import lengthen_stubs, widen_headers
from ppocr6.layout.tables.table import CELLS_PER_NUMBER, RULED, GridCell, Table
from ppocr6.layout.tables.wrapping import join_wrapped_rows

# In line heights.
FIELD_GAP, PHRASE_GAP = 0.6, 0.5  # between lines
SPACE, NUMBER_SPACE = 0.95, 0.6  # wide in a typewriter's font; numbers stand closer
STAGGER = 0.75  # the most that a cell centred in height is off its neighbour's row
CLEAR = 2  # from a stub with no heading to the first heading
OVERFLOW_INDENT, STUB_INDENT = 3, 2.5
OVERHANG = 0.3  # of a cell into a channel, and the narrowest gap at which a line is cut
# Shares.
OVERFLOW_WIDTH = 0.6  # of the table's width
CUT_GAP = 0.7  # of a channel's width
ROWS_PER_STRAY = 3  # in a table of more rows, a column that only one uses is stray
# What confidence is made of.
HEAP_COST, FIELD_COST = 1.5, 0.7  # by the share of cells that are heaps, and of rows with labels
HEADED_BASE, HEADED_GAIN, FULL = 0.55, 0.6, 0.95  # by the share of slots that are filled
SPANNING_ROW = 0.5  # cells that a label across columns counts as


def has_cells(rows: Sequence[list[TextLine]], index: int) -> bool:
    """Whether wide gaps part this row, or it is a cell that stands beside two others."""
    row = rows[index]
    if all(line.is_prose or len(line.source.words) == 1 for line in row):
        is_parted = any(b.left - a.right > FIELD_GAP * b.height for a, b in pairwise(row))
    else:
        is_parted = len(phrases_of(row, usual_height(row))) > 1
    return is_parted or (len(row) > 1 and row[1].starts_cell) or _is_staggered(rows, index)


def _is_staggered(rows: Sequence[list[TextLine]], index: int) -> bool:
    """Whether a row is half a line off its neighbour, as cells are that are centred in height."""
    box = around(rows[index])
    neighbours = (rows[i][0] for i in (index - 1, index + 1) if 0 <= i < len(rows))
    return any(
        abs(other.y - box.y) < STAGGER * box.height and box.gap_to(other) > box.height
        for other in neighbours
    )


def is_ruled_under(row: int, xs: Sequence[float], ys: Sequence[float], rules: Rules) -> bool:
    """Whether a rule, perhaps broken between columns, parts this row of a grid from the next."""
    if row + 2 >= len(ys):
        return False
    top, bottom = (ys[row] + ys[row + 1]) / 2, (ys[row + 1] + ys[row + 2]) / 2
    length = sum(rule.width for rule in rules.horizontal if top < rule.y < bottom)
    return length > RULED * (xs[-1] - xs[0])


def is_overflow(row: Sequence[TextLine], table: Box) -> bool:
    """Whether a row may be only the end of a cell in the row above."""
    box = around(row)
    is_indented = box.left > table.left + OVERFLOW_INDENT * box.height
    return row[0].continues and (is_indented or box.width < OVERFLOW_WIDTH * table.width)


def is_under_inner_cell(row: Sequence[TextLine], above: Sequence[TextLine]) -> bool:
    """Whether a row starts where a cell in the middle of a row of cells does."""
    starts = [left for left, _ in phrases_of(above, PHRASE_GAP * usual_height(above))[1:-1]]
    return any(abs(row[0].extents[0][0] - left) < OVERHANG * row[0].height for left in starts)


def read_aligned(lines: Sequence[TextLine], rules: Rules) -> Table | None:
    """None unless there are two rows and two columns."""
    size = usual_height(lines)
    printed = group_rows(lines)
    phrases = [phrases_of(row, PHRASE_GAP * size) for row in printed]
    # A line alone on its row may be a label across columns, unless it is between two others.
    split = [row for i, row in enumerate(phrases) if len(row) > 1 or _is_staggered(printed, i)]
    channels = _find_channels(split, size)
    if not channels or len(printed) < 2:
        return None
    placed = [_place_row(row, channels, size) for row in printed]
    box = around(lines)
    xs = [box.left, *((start + end) / 2 for start, end in channels), box.right]
    rows = join_wrapped_rows(placed, rules, xs, size)
    if len(rows) < 2:
        return None
    for index, row in enumerate(rows):
        for cell in row:
            cell.rows = range(index, index + 1)
    extents = [around([line for cell in row for line in cell.lines]) for row in rows]
    ys = sorted([box.top, *((a.bottom + b.top) / 2 for a, b in pairwise(extents)), box.bottom])
    numbers = sum(is_numeric(cell.text) for cell in rows[0])
    is_headed = CELLS_PER_NUMBER * numbers <= len(rows[0]) or is_ruled_under(0, xs, ys, rules)
    confidence = _confidence(rows, len(xs) - 1, is_headed, size)
    widen_headers(rows, rules, xs, ys, size)
    lengthen_stubs(rows)
    return Table.of(xs, ys, [cell for row in rows for cell in row], confidence)


def _widest_space(line: TextLine) -> float:
    return line.height * (NUMBER_SPACE if is_numeric(line.text) else SPACE)


def _between_amounts(line: TextLine) -> list[float]:
    """The left of each amount that follows another. No cell holds two, however close they are."""
    pairs = pairwise(line.source.words)
    amounts = (
        b for a, b in pairs if wording.AMOUNT.fullmatch(a.text) and wording.AMOUNT.fullmatch(b.text)
    )
    return [line.frame.extent(word)[0] for word in amounts]


def phrases_of(row: Sequence[TextLine], least: float) -> list[tuple[float, float]]:
    """The left and right of each run of words. Gaps that part them are at least `least` wide."""
    phrases: list[tuple[float, float]] = []
    for line in row:
        space = max(least, _widest_space(line)) if len(line.extents) > 1 else least
        apart = _between_amounts(line) + [line.extents[0][0]] * line.starts_cell
        for index, (left, right) in enumerate(line.extents):
            if (
                phrases
                and left not in apart
                and left - phrases[-1][1] < (space if index else least)
            ):
                phrases[-1] = phrases[-1][0], max(right, phrases[-1][1])
            else:
                phrases.append((left, right))
    return phrases


def _find_channels(
    split: Sequence[list[tuple[float, float]]], size: float
) -> list[tuple[float, float]]:
    """The left and right of the white space between each column and the next."""
    if not split:
        return []
    phrases = np.array([phrase for row in split for phrase in row])
    order = np.argsort(phrases.ravel(), kind="stable")
    xs = phrases.ravel()[order].tolist()
    depths = np.cumsum(np.where(order % 2, -1, 1)).tolist()  # rows with text from each x on
    channels = [(xs[first], xs[last + 1]) for first, last in _valleys(depths)]

    # A heading set left of its numbers, or an indent, makes two columns that no row uses both of.
    middles = [(start + end) / 2 for start, end in channels]
    used: list[set[int]] = [set() for _ in range(len(channels) + 1)]
    for index, row in enumerate(split):
        for left, right in row:
            used[bisect(middles, (left + right) / 2)].add(index)
    kept: list[tuple[float, float]] = []
    before = used[0]
    for (start, end), after in zip(channels, used[1:], strict=True):
        fewest = min(len(before), len(after))
        is_stray = fewest == 1 and len(split) > ROWS_PER_STRAY and end - start < size
        is_offset = fewest <= 1 and before.isdisjoint(after)
        # The stub may have no heading, but then the first heading stands well clear of it.
        if is_stray or (is_offset and (kept or after != {0} or end - start < CLEAR * size)):
            before = before | after
        else:
            kept.append((start, end))
            before = after
    return kept


def _valleys(depths: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The first and last index of each low point that is at most half as high as both sides."""
    peak, low, first, last = 0, None, 0, 0
    for index, depth in enumerate(depths):
        if low is None:
            peak = max(peak, depth)
            if 2 * depth <= peak - (depth > 0):
                low, first, last = depth, index, index
        elif depth < low:
            low, first, last = depth, index, index
        elif depth == low:
            last = index
        elif depth > 2 * low:
            yield first, last
            peak, low = depth, None


def _place_row(
    row: Sequence[TextLine], channels: Sequence[tuple[float, float]], size: float
) -> list[GridCell]:
    """The cells of one printed row. A line across a channel is cut there, or else spans it."""
    middles = [(start + end) / 2 for start, end in channels]
    cells: list[GridCell] = []
    for whole in row:
        for line in whole.cut(_cuts(whole, channels, size)):
            left, right = line.extents[0][0], line.extents[-1][1]
            # A cell may reach into the white space beside it, but not through it.
            first = bisect(channels, left + OVERHANG * size, key=lambda channel: channel[0])
            last = bisect(channels, right - OVERHANG * size, key=lambda channel: channel[1])
            if first >= last:
                first = last = first if first == last else bisect(middles, line.x)
            if cells and first < cells[-1].columns.stop:
                columns = cells[-1].columns
                cells[-1].columns = range(columns.start, max(columns.stop, last + 1))
                cells[-1].lines.append(line)
            else:
                cells.append(GridCell(range(0), range(first, last + 1), [line]))
    return cells


def _cuts(line: TextLine, channels: Sequence[tuple[float, float]], size: float) -> list[float]:
    """Where a line has a gap in a channel that is wider than a space, or about as wide as it."""
    first = bisect(channels, line.left, key=lambda channel: channel[1])
    last = bisect(channels, line.right, key=lambda channel: channel[0])
    cuts = []
    for start, end in channels[first:last]:
        gaps = [(b - a, (a + b) / 2) for a, b in line.gaps(0) if a <= end and b >= start]
        least = max(CUT_GAP * (end - start), OVERHANG * size)
        is_between = any(start <= left <= end + size for left in _between_amounts(line))
        if gaps and (is_between or max(gaps)[0] > min(_widest_space(line), least)):
            cuts.append(max(gaps)[1])
    return sorted(cuts)


def _confidence(
    rows: Sequence[list[GridCell]], columns: int, is_headed: bool, size: float
) -> float:
    """The share of cells that line up with their column, less for signs of a form or a formula."""
    body = rows[1:] if len(rows) > 2 else rows  # headings are often set otherwise
    boxes: list[list[Box]] = [[] for _ in range(columns)]
    for cell in chain(*body):
        if len(cell.columns) == 1:
            boxes[cell.columns.start].append(around(cell.lines))
    aligned = 0
    for index, column in enumerate(boxes):
        slack = size if index else STUB_INDENT * size  # labels are indented to show their rank
        edges = zip(*((box.left, box.x, box.right) for box in column), strict=True)
        aligned += max((_count_near(xs, median(xs), slack) for xs in edges), default=0)
    count = sum(SPANNING_ROW if len(row) == 1 < len(row[0].columns) else len(row) for row in body)

    filled = sum(len(cell.columns) for cell in chain(*rows)) / (len(rows) * columns)
    fields = sum(
        len(row) > 1 and any(wording.LABEL.search(c.lines[0].text) for c in row) for row in rows
    )
    heaps = sum(map(_is_heap, chain(*rows))) / sum(map(len, rows))
    return (
        max(1 - HEAP_COST * heaps, 0)
        * min(aligned / count, 1)
        * min(HEADED_BASE + HEADED_GAIN * filled if is_headed else filled / FULL, 1)
        * (1 - FIELD_COST * max(fields - 1, 0) / len(rows))
    )


def _is_heap(cell: GridCell) -> bool:
    """Whether a cell is heaped up from scraps, as a formula is, and not a wrapped phrase."""
    texts = [line.text for line in cell.lines]
    has_scrap = any(len(text) <= 1 + text.isascii() for text in texts)
    return len(texts) > 1 and has_scrap


def _count_near(xs: Sequence[float], target: float, slack: float) -> int:
    return sum(abs(x - target) < slack for x in xs)
