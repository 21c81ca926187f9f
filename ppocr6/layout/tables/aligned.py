"""The rows and columns of a table, from how its text lines up."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from statistics import median

import numpy as np

from ppocr6.layout import wording
from ppocr6.layout.boxes import Box, around, group_rows, usual_height
from ppocr6.layout.frame import Piece
from ppocr6.layout.rules import Rules
from ppocr6.layout.tables.spans import lengthen_stubs, widen_headers
from ppocr6.layout.tables.table import Entry, Table
from ppocr6.layout.tables.wrapping import join_wrapped_rows


def count_fields(row: Sequence[Piece]) -> int:
    """How many parts of a row wide gaps set apart."""
    if all(piece.is_prose or len(piece.line.words) == 1 for piece in row):
        return 1 + sum(b.left - a.right > 0.6 * b.height for a, b in pairwise(row))
    return len(_phrases(row, usual_height(row)))


def is_staggered(rows: Sequence[list[Piece]], index: int) -> bool:
    """Whether a row is half a line off its neighbour, as cells are that are centred in height."""
    box = around(rows[index])
    neighbours = (rows[i][0] for i in (index - 1, index + 1) if 0 <= i < len(rows))
    return any(
        abs(other.y - box.y) < 0.75 * box.height
        and max(other.left - box.right, box.left - other.right) > box.height
        for other in neighbours
    )


def is_ruled_under(row: int, xs: Sequence[float], ys: Sequence[float], rules: Rules) -> bool:
    """Whether a rule, perhaps broken between columns, parts this row of a grid from the next."""
    if row + 2 >= len(ys):
        return False
    top, bottom = (ys[row] + ys[row + 1]) / 2, (ys[row + 1] + ys[row + 2]) / 2
    length = sum(rule.width for rule in rules.horizontal if top < rule.y < bottom)
    return length > 0.7 * (xs[-1] - xs[0])


def is_overflow(row: Sequence[Piece], table: Box) -> bool:
    """Whether a row may be only the end of a cell in the row above."""
    box = around(row)
    is_inner = box.width < 0.6 * table.width or box.left > table.left + 3 * box.height
    return is_inner and (row[0].text[:1].islower() or row[0].follows is not None)


def read_aligned(pieces: Sequence[Piece], rules: Rules) -> Table | None:
    """None unless there are two rows and two columns."""
    size = usual_height(pieces)
    printed = group_rows(pieces)
    phrases = [_phrases(row, size / 2) for row in printed]
    # A line alone on its row may be a label across columns, unless it is between two others.
    split = [row for i, row in enumerate(phrases) if len(row) > 1 or is_staggered(printed, i)]
    channels = _find_channels(split, size)
    if not channels or len(printed) < 2:
        return None
    lines = [_place_row(row, channels, size) for row in printed]
    box = around(pieces)
    xs = [box.left, *((start + end) / 2 for start, end in channels), box.right]
    rows = join_wrapped_rows(lines, rules, xs, size)
    if len(rows) < 2:
        return None
    for index, row in enumerate(rows):
        for entry in row:
            entry.rows = range(index, index + 1)
    extents = [around([piece for entry in row for piece in entry.pieces]) for row in rows]
    ys = sorted([box.top, *((a.bottom + b.top) / 2 for a, b in pairwise(extents)), box.bottom])
    figures = sum(wording.is_figure(entry.text) for entry in rows[0])
    is_headed = 3 * figures <= len(rows[0]) or is_ruled_under(0, xs, ys, rules)
    confidence = _confidence(rows, len(xs) - 1, is_headed, size)
    widen_headers(rows, rules, xs, ys, size)
    lengthen_stubs(rows)
    return Table.of(xs, ys, [entry for row in rows for entry in row], confidence)


def _widest_space(piece: Piece) -> float:
    """Spaces are wide in a typewriter's font. Figures seldom have any, and stand closer."""
    return piece.height * (0.6 if wording.is_figure(piece.text) else 0.95)


def _phrases(row: Sequence[Piece], least: float) -> list[tuple[float, float]]:
    """The left and right of each run of words. Gaps that part them are at least `least` wide."""
    phrases: list[tuple[float, float]] = []
    for piece in row:
        space = max(least, _widest_space(piece)) if len(piece.extents) > 1 else least
        for index, (left, right) in enumerate(piece.extents):
            if phrases and left - phrases[-1][1] < (space if index else least):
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

    # A heading set left of its figures, or an indent, makes two columns that no row uses both of.
    middles = [(start + end) / 2 for start, end in channels]
    used: list[set[int]] = [set() for _ in range(len(channels) + 1)]
    for index, row in enumerate(split):
        for left, right in row:
            used[bisect(middles, (left + right) / 2)].add(index)
    kept: list[tuple[float, float]] = []
    before = used[0]
    for (start, end), after in zip(channels, used[1:], strict=True):
        is_stray = min(len(before), len(after)) == 1 < len(split) / 3 and end - start < size
        is_offset = before.isdisjoint(after) and min(len(before), len(after)) <= 1
        if is_stray or (is_offset and (kept or after != {0})):  # the stub may have no heading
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
    row: Sequence[Piece], channels: Sequence[tuple[float, float]], size: float
) -> list[Entry]:
    """The cells of one printed row. A line across a channel is cut there, or else spans it."""
    middles = [(start + end) / 2 for start, end in channels]
    entries: list[Entry] = []
    for whole in row:
        for piece in whole.cut(_cuts(whole, channels, size)):
            left, right = piece.extents[0][0], piece.extents[-1][1]
            # A cell may reach into the white space beside it, but not through it.
            first = bisect(channels, left + 0.3 * size, key=lambda channel: channel[0])
            last = bisect(channels, right - 0.3 * size, key=lambda channel: channel[1])
            if first >= last:
                first = last = first if first == last else bisect(middles, piece.x)
            if entries and first < entries[-1].columns.stop:
                columns = entries[-1].columns
                entries[-1].columns = range(columns.start, max(columns.stop, last + 1))
                entries[-1].pieces.append(piece)
            else:
                entries.append(Entry(range(0), range(first, last + 1), [piece]))
    return entries


def _cuts(piece: Piece, channels: Sequence[tuple[float, float]], size: float) -> list[float]:
    """Where a line has a gap in a channel that is wider than a space, or about as wide as it."""
    first = bisect(channels, piece.left, key=lambda channel: channel[1])
    last = bisect(channels, piece.right, key=lambda channel: channel[0])
    cuts = []
    for start, end in channels[first:last]:
        gaps = [(b - a, (a + b) / 2) for a, b in piece.gaps(0) if a <= end and b >= start]
        if gaps and max(gaps)[0] > min(_widest_space(piece), max(0.7 * (end - start), 0.3 * size)):
            cuts.append(max(gaps)[1])
    return sorted(cuts)


def _confidence(rows: Sequence[list[Entry]], columns: int, is_headed: bool, size: float) -> float:
    """The share of cells that line up with their column, less for signs of a form or a formula."""
    body = rows[1:] if len(rows) > 2 else rows  # headings are often set otherwise
    cells: list[list[Box]] = [[] for _ in range(columns)]
    for entry in chain(*body):
        if len(entry.columns) == 1:
            cells[entry.columns.start].append(around(entry.pieces))
    aligned = 0
    for index, column in enumerate(cells):
        slack = size if index else 2.5 * size  # labels are indented to show their rank
        edges = zip(*((box.left, box.x, box.right) for box in column), strict=True)
        aligned += max((_count_near(xs, median(xs), slack) for xs in edges), default=0)
    count = sum(len(row) if len(row) > 1 or len(row[0].columns) == 1 else 0.5 for row in body)

    filled = sum(len(entry.columns) for entry in chain(*rows)) / (len(rows) * columns)
    fields = sum(len(row) > 1 and any(wording.LABEL.search(e.text) for e in row) for row in rows)
    heaps = sum(map(_is_heap, chain(*rows))) / sum(map(len, rows))
    return (
        max(1 - 1.5 * heaps, 0)
        * min(aligned / count, 1)
        * min(0.55 + 0.6 * filled if is_headed else filled / 0.95, 1)
        * (1 - 0.7 * max(fields - 1, 0) / len(rows))
    )


def _is_heap(entry: Entry) -> bool:
    """Whether a cell is heaped up from scraps, as a formula is, and not a wrapped phrase."""
    texts = [piece.text for piece in entry.pieces]
    has_scrap = any(len(text) <= 1 + text.isascii() for text in texts)
    return len(texts) > 1 and has_scrap


def _count_near(xs: Sequence[float], target: float, slack: float) -> int:
    return sum(abs(x - target) < slack for x in xs)
