"""Tables whose cells are fenced by horizontal and vertical rules."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import compress, groupby, pairwise, product

import numpy as np

from ppocr6.common.geometry import Box, around
from ppocr6.common.scripts import is_numeric
from ppocr6.layout import wording
from ppocr6.layout.lines import TextLine
from ppocr6.layout.rows import group_rows, usual_height
from ppocr6.layout.rules import Rules
from ppocr6.layout.tables.aligned import read_aligned
from ppocr6.layout.tables.table import GridCell, Table

TOUCHING, DOUBLE_RULE = 0.5, 0.6  # line heights between rules
CELL_GAP = 0.5  # line heights between the texts of two cells
UNDER, AT_WALL = 0.3, 0.15  # line heights from a rule's ends to a line's corners, and to a wall
FEWEST_LINES = 4
ONE_COLUMN_ROWS = 4  # the fewest in a table of one column
SIDE_BY_SIDE = 0.25  # the least share of cells whose text is level with the one before
SPAN_DOUBT = 0.5  # what a span counts for against a grid, where a crowded cell counts 1
SMALL_GRID = 6  # cells; one of fewer must have more of them filled side by side
CONFIDENCE = 0.5  # the least, for a grid that is ruled only in part
FENCED = 0.4  # the share of a cell's side that must be drawn
FILLED = 0.15  # the least share of cells that hold text
LONG_PROSE, PAGE_OF_TEXT = 10, 0.4  # lines in one cell, and the share of all lines in such cells
STACK, STACK_SHARE = 3, 0.6  # rows of a cell that are numbers
APART = 0.3  # the share of a cell's rows that have fields side by side
PARTLY_RULED = 0.35  # the share of lines in crowded cells


def take_ruled(lines: list[TextLine], rules: Rules) -> tuple[list[Table], list[TextLine]]:
    """The ruled tables, and the lines outside them."""
    if not lines:
        return [], []
    tables = []
    size = usual_height(lines)
    free = np.ones(len(lines), bool)
    x, y = np.array([(line.x, line.y) for line in lines]).T
    for lattice in _lattices(rules, size):
        plumb, level = around(lattice.vertical), around(lattice.horizontal)
        area = Box(level.left, plumb.top, level.right, plumb.bottom)  # its sides may be open
        inside = free & (area.left < x) & (x < area.right) & (area.top < y) & (y < area.bottom)
        area = _without_title(area, list(compress(lines, inside)), lattice)
        inside &= (area.top < y) & (y < area.bottom)
        content = [lines[index] for index in np.flatnonzero(inside)]
        if (
            len(content) >= FEWEST_LINES
            and (table := _read_lattice(content, lattice, area))
            and not table.is_contents
        ):
            tables.append(table)
            free &= ~inside
    return tables, [lines[index] for index in np.flatnonzero(free)]


def _without_title(area: Box, lines: Sequence[TextLine], lattice: Rules) -> Box:
    """A frame may take in its table's caption, and the notes under it."""
    floors = [area.top, *(rule.y for rule in lattice.horizontal), area.bottom]
    bands = [
        list(band)
        for _, band in groupby(sorted(lines, key=lambda p: p.y), lambda p: bisect(floors, p.y))
    ]
    if len(bands) < 3:
        return area
    top, bottom = area.top, area.bottom
    if wording.CAPTION.match(bands[0][0].text) and len(group_rows(bands[0])) == len(bands[0]):
        top = floors[bisect(floors, bands[0][0].y)]
    if any(wording.NOTE.match(line.text) for line in bands[-1]) and len(
        group_rows(bands[-1])
    ) == len(bands[-1]):
        bottom = floors[bisect(floors, bands[-1][0].y) - 1]
    return Box(area.left, top, area.right, bottom)


def _lattices(rules: Rules, size: float) -> Iterator[Rules]:
    """Sets of rules that touch one another."""
    if not rules.horizontal or not rules.vertical:
        return
    left, right, y = np.array([(r.left, r.right, r.y) for r in rules.horizontal]).T[..., None]
    top, bottom, x = np.array([(r.top, r.bottom, r.x) for r in rules.vertical]).T
    slack = TOUCHING * size
    touches = (left - slack < x) & (x < right + slack) & (top - slack < y) & (y < bottom + slack)
    touches &= touches.sum(axis=0) > 1  # a stroke that only stands on a rule is no fence
    unseen = touches.any(axis=0)
    while unseen.any():
        plumb = np.arange(len(x)) == unseen.argmax()
        while True:
            level = touches[:, plumb].any(axis=1)
            grown = touches[level].any(axis=0)
            if grown.sum() == plumb.sum():
                break
            plumb = grown
        unseen &= ~plumb
        yield Rules(list(compress(rules.horizontal, level)), list(compress(rules.vertical, plumb)))


def _read_lattice(lines: list[TextLine], lattice: Rules, area: Box) -> Table | None:
    size = usual_height(lines)
    walls = [(rule.x, rule.top, rule.bottom) for rule in lattice.vertical]
    floors = [(rule.y, rule.left, rule.right) for rule in _floors(lattice, lines, size)]
    cut = [
        part
        for line in lines
        for part in line.cut([x for x, top, bottom in walls if top < line.y < bottom])
    ]
    xs = _edges([area.left, area.right, *(x for x, *_ in walls)], [p.x for p in cut], size)
    ys = _edges([area.top, area.bottom, *(y for y, *_ in floors)], [p.y for p in cut], size)
    if len(ys) < 2 or len(xs) < 2 or (len(xs) == 2 and len(ys) <= ONE_COLUMN_ROWS):
        return None
    cells = _merge_open_cells(_fences(walls, xs, ys, size).T, _fences(floors, ys, xs, size))
    home = {slot: cell for cell in cells for slot in product(cell.rows, cell.columns)}
    for line in cut:
        home[bisect(ys[1:-1], line.y), bisect(xs[1:-1], line.x)].lines.append(line)

    cells = [part for cell in cells for part in _split_by_text(cell, xs, size)]
    filled = [cell for cell in cells if cell.lines]
    if len(filled) < max(2, FILLED * len(cells)) or _is_page_of_text(filled):
        return None
    if _is_partly_ruled(filled) or _lacks_row_rules(filled):
        table = read_aligned(cut, lattice)
        return table if table and table.confidence > CONFIDENCE else None
    if not (_is_boxed_list(cells) if len(xs) == 2 else _has_rows(filled, len(cells))):
        return None
    # Several things in one cell, or a span below the header, may be a rule that was not seen.
    spans = sum(cell.rows.start > 0 and len(cell.rows) * len(cell.columns) > 1 for cell in filled)
    doubts = sum(map(_is_crowded, filled)) + SPAN_DOUBT * spans
    return Table.of(xs, ys, cells, max(1 - doubts / len(filled), 0))


def _floors(lattice: Rules, lines: Sequence[TextLine], size: float) -> Iterator[Box]:
    """Its level rules, less the underlines: those start and end with a line, and miss the walls."""
    walls = np.array([rule.x for rule in lattice.vertical])
    edges = np.array([(line.left, line.bottom, line.right) for line in lines])
    for rule in lattice.horizontal:
        is_under = (abs(edges - (rule.left, rule.y, rule.right)).max(axis=1) < UNDER * size).any()
        if (
            not is_under
            or max(abs(walls - x).min() for x in (rule.left, rule.right)) < AT_WALL * size
        ):
            yield rule


def _is_boxed_list(cells: Sequence[GridCell]) -> bool:
    """Whether one column has a short entry in each of its many rows, under a header."""
    is_even = all(1 <= len(cell.lines) <= 2 and not _is_crowded(cell) for cell in cells)
    if len(cells) < ONE_COLUMN_ROWS or not is_even:
        return False
    header = cells[0].lines[0]  # in a scan, bold type on a shaded band may go unseen
    return header.bold or (not header.is_stated and len(cells) > ONE_COLUMN_ROWS + 1)


def _has_rows(filled: Sequence[GridCell], cell_count: int) -> bool:
    """Whether texts stand side by side. In the frames of a chat or a dialog they take turns."""
    starts = [cell.rows.start for cell in filled]
    if len(set(starts)) < 2 or len(starts) - len(set(starts)) < 1 + (cell_count < SMALL_GRID):
        return False
    texts = sorted((around(cell.lines) for cell in filled), key=lambda box: box.top)
    beside = sum(b.top < a.bottom for a, b in pairwise(texts))
    return beside >= SIDE_BY_SIDE * len(texts)


def _split_by_text(cell: GridCell, xs: Sequence[float], size: float) -> list[GridCell]:
    """Rules do not show on a dark band, but a header's words still keep to their columns."""
    inner = xs[cell.columns.start + 1 : cell.columns.stop]
    if len(inner) < 2 or len(cell.rows) > 1:
        return [cell]
    parts = [GridCell(cell.rows, range(column, column + 1)) for column in cell.columns]
    for line in (part for whole in cell.lines for part in whole.cut(inner)):
        parts[bisect(inner, line.x)].lines.append(line)
    if not all(part.lines for part in parts):
        return [cell]
    texts = [[extent for line in part.lines for extent in line.extents] for part in parts]
    gaps = [min(b)[0] - max(right for _, right in a) for a, b in pairwise(texts)]
    return parts if min(gaps) > CELL_GAP * size else [cell]


def _lacks_row_rules(cells: Sequence[GridCell]) -> bool:
    """Whether most lines lie in one ruled row, whose cells have as many lines as its numbers."""
    for _, group in groupby(cells, key=lambda cell: cell.rows):
        row = list(group)
        counts = [len(group_rows(cell.lines)) for cell in row]
        holds_most = 2 * sum(len(c.lines) for c in row) > sum(len(c.lines) for c in cells)
        if holds_most and len(row) > 1 and min(counts) >= STACK and any(map(_is_crowded, row)):
            return True
    return False


def _edges(positions: list[float], centres: list[float], size: float) -> list[float]:
    """Ascending grid lines. Double rules count once, and empty margins not at all."""
    groups: list[list[float]] = []
    for position in sorted(positions):
        if not groups or position - groups[-1][-1] > DOUBLE_RULE * size:
            groups.append([])
        groups[-1].append(position)
    edges = [(group[0] + group[-1]) / 2 for group in groups]
    first = max(bisect(edges, min(centres)) - 1, 0)
    return edges[first : bisect(edges, max(centres)) + 1]


def _fences(
    rules: Sequence[tuple[float, float, float]], at: list[float], along: list[float], size: float
) -> np.ndarray:
    """[inner grid line, slot along it]: whether a rule is drawn there."""
    starts, ends = np.array(along[:-1]), np.array(along[1:])
    drawn, places = np.zeros((len(at), len(starts))), np.array(at)
    for position, start, end in rules:
        line = int(np.abs(places - position).argmin())
        if abs(at[line] - position) < size:
            drawn[line] += np.maximum(np.minimum(ends, end) - np.maximum(starts, start), 0)
    return drawn[1:-1] > FENCED * (ends - starts)


def _merge_open_cells(walls: np.ndarray, floors: np.ndarray) -> list[GridCell]:
    """Cover the grid with the largest rectangles that have no rule inside."""
    height, width = walls.shape[0], floors.shape[1]
    free = np.ones((height, width), bool)
    cells = []
    for row, column in product(range(height), range(width)):
        if not free[row, column]:
            continue
        right, bottom = column + 1, row + 1
        while right < width and free[row, right] and not walls[row, right - 1]:
            right += 1
        while bottom < height and not (
            floors[bottom - 1, column:right].any() or walls[bottom, column : right - 1].any()
        ):
            bottom += 1
        free[row:bottom, column:right] = False
        cells.append(GridCell(range(row, bottom), range(column, right)))
    return cells


def _is_page_of_text(cells: Sequence[GridCell]) -> bool:
    """Whether the rules only part a newspaper's columns, or frame a page."""
    prose = [sum(line.is_prose for line in cell.lines) for cell in cells]
    lines = sum(len(cell.lines) for cell in cells)
    return sum(count for count in prose if count > LONG_PROSE) > PAGE_OF_TEXT * lines


def _is_crowded(cell: GridCell) -> bool:
    """Whether a cell holds what looks like several: fields side by side, or a stack of numbers."""
    if len(cell.lines) < 2:
        return False
    rows = group_rows(cell.lines)
    apart = sum(any(b.left - a.right > a.height for a, b in pairwise(row)) for row in rows)
    numbers = sum(is_numeric(row[0].text) for row in rows)
    return APART * len(rows) < apart or (numbers >= STACK and numbers > STACK_SHARE * len(rows))


def _is_partly_ruled(cells: Sequence[GridCell]) -> bool:
    """Whether many of the rows or columns are parted by white space only."""
    crowded = sum(len(cell.lines) for cell in cells if _is_crowded(cell))
    return crowded > PARTLY_RULED * sum(len(cell.lines) for cell in cells)
