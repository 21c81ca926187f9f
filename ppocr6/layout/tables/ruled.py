"""Tables whose cells are fenced by horizontal and vertical rules."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise, product

import numpy as np

from ppocr6.layout import wording
from ppocr6.layout.boxes import Box, around, group_rows, usual_height
from ppocr6.layout.frame import Piece
from ppocr6.layout.rules import Rules
from ppocr6.layout.tables.aligned import read_aligned
from ppocr6.layout.tables.table import Entry, Table


def take_ruled(pieces: list[Piece], rules: Rules) -> tuple[list[Table], list[Piece]]:
    """The ruled tables, and the lines outside them."""
    tables = []
    size = usual_height(pieces)
    free = np.ones(len(pieces), bool)
    x, y = np.array([(piece.x, piece.y) for piece in pieces]).T
    for mesh in _meshes(rules, size):
        plumb, level = around(mesh.vertical), around(mesh.horizontal)
        area = Box(level.left, plumb.top, level.right, plumb.bottom)  # its sides may be open
        inside = free & (area.left < x) & (x < area.right) & (area.top < y) & (y < area.bottom)
        content = [pieces[index] for index in np.flatnonzero(inside)]
        if len(content) > 3 and (table := _read_mesh(content, mesh, area)):
            tables.append(table)
            free &= ~inside
    return tables, [pieces[index] for index in np.flatnonzero(free)]


def _meshes(rules: Rules, size: float) -> Iterator[Rules]:
    """Sets of rules that touch one another."""
    if not rules.horizontal or not rules.vertical:
        return
    left, right, y = np.array([(r.left, r.right, r.y) for r in rules.horizontal]).T[..., None]
    top, bottom, x = np.array([(r.top, r.bottom, r.x) for r in rules.vertical]).T
    slack = size / 2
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


def _read_mesh(pieces: list[Piece], mesh: Rules, area: Box) -> Table | None:
    size = usual_height(pieces)
    walls = [(rule.x, rule.top, rule.bottom) for rule in mesh.vertical]
    floors = [(rule.y, rule.left, rule.right) for rule in mesh.horizontal]
    cut = [
        part
        for piece in pieces
        for part in piece.cut([x for x, top, bottom in walls if top < piece.y < bottom])
    ]
    xs = _edges([area.left, area.right, *(x for x, *_ in walls)], [p.x for p in cut], size)
    ys = _edges([area.top, area.bottom, *(y for y, *_ in floors)], [p.y for p in cut], size)
    if len(xs) < 3 or len(ys) < 2:
        return None
    entries = _merge_open_cells(_fences(walls, xs, ys, size).T, _fences(floors, ys, xs, size))
    home = {slot: entry for entry in entries for slot in product(entry.rows, entry.columns)}
    for piece in cut:
        home[bisect(ys[1:-1], piece.y), bisect(xs[1:-1], piece.x)].pieces.append(piece)

    filled = [entry for entry in entries if entry.pieces]
    if len(filled) < max(2, 0.15 * len(entries)) or _is_page_of_text(filled):
        return None
    if _is_partly_ruled(filled):
        table = read_aligned(cut, mesh)
        return table if table and table.confidence > 0.5 else None
    starts = [entry.rows.start for entry in filled]
    if len(set(starts)) < 2 or len(starts) - len(set(starts)) < 1 + (len(entries) < 6):
        return None
    crowded = sum(_is_crowded(entry) for entry in filled)
    return Table.of(xs, ys, entries, 1 - crowded / len(filled))


def _edges(positions: list[float], centres: list[float], size: float) -> list[float]:
    """Ascending grid lines. Double rules count once, and empty margins not at all."""
    groups: list[list[float]] = []
    for position in sorted(positions):
        if not groups or position - groups[-1][-1] > 0.6 * size:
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
    drawn = np.zeros((len(at), len(starts)))
    for position, start, end in rules:
        line = int(np.abs(np.array(at) - position).argmin())
        if abs(at[line] - position) < size:
            drawn[line] += np.maximum(np.minimum(ends, end) - np.maximum(starts, start), 0)
    return drawn[1:-1] > 0.4 * (ends - starts)


def _merge_open_cells(walls: np.ndarray, floors: np.ndarray) -> list[Entry]:
    """Cover the grid with the largest rectangles that have no rule inside."""
    height, width = walls.shape[0], floors.shape[1]
    free = np.ones((height, width), bool)
    entries = []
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
        entries.append(Entry(range(row, bottom), range(column, right)))
    return entries


def _is_page_of_text(entries: Sequence[Entry]) -> bool:
    """Whether the rules only part a newspaper's columns, or frame a page."""
    prose = [sum(piece.is_prose for piece in entry.pieces) for entry in entries]
    lines = sum(len(entry.pieces) for entry in entries)
    return sum(count for count in prose if count > 10) > 0.4 * lines


def _is_crowded(entry: Entry) -> bool:
    """Whether a cell holds what looks like several: fields side by side, or a stack of figures."""
    if len(entry.pieces) < 2:
        return False
    rows = group_rows(entry.pieces)
    apart = sum(any(b.left - a.right > a.height for a, b in pairwise(row)) for row in rows)
    figures = sum(wording.is_figure(row[0].text) for row in rows)
    return 2 * apart > len(rows) or (figures > 2 and figures > 0.6 * len(rows))


def _is_partly_ruled(entries: Sequence[Entry]) -> bool:
    """Whether many of the rows or columns are parted by white space only."""
    crowded = sum(len(entry.pieces) for entry in entries if _is_crowded(entry))
    return crowded > 0.35 * sum(len(entry.pieces) for entry in entries)
