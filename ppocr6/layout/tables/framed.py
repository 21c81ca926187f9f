"""Tables between horizontal rules of one length, as journals and reports set them."""

import math
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import Literal

from ppocr6.common.geometry import Box, around
from ppocr6.layout import wording
from ppocr6.layout.lines import TextLine
from ppocr6.layout.prose import is_wordy, split_bands
from ppocr6.layout.rows import group_rows, usual_height
from ppocr6.layout.rules import Rules
from ppocr6.layout.tables.aligned import (
    has_cells,
    is_overflow,
    is_ruled_under,
    is_under_inner_cell,
    read_aligned,
)
from ppocr6.layout.tables.headers import at_wide_gaps
from ppocr6.layout.tables.table import HEADER_ROWS, GridCell, Table

NEAR_LINES = 30  # beyond the first or last rule, that are looked at first
LABEL_ROWS = 2  # at most
CELL_ROWS = 0.3  # the least share of a band's rows that have cells
CONFIDENCE, CONFIDENCE_ALONE = 0.65, 0.45  # the least; less if the page has nothing else
TEXT = 0.4  # the most of its lines that may be prose across columns
CLEARLY = 0.1  # more confidence
SMALLEST_GRID = 5  # rows plus columns
END_SLACK = 0.02  # of a rule's length, by which its ends may differ beyond a line height
# In line heights.
SHORTEST_RULE = 6
INSIDE, AT_MARGIN = 0.5, 2  # from the rules' ends
ROW_STEP, STEP_IN_CELLS, STEP_IN_LABEL = 2.6, 4, 2  # the longest: beyond the rules, and between
TALLEST_ROW = 13
CAPTION_REACH = 3.5


def take_framed(lines: list[TextLine], rules: Rules) -> tuple[list[Table], list[TextLine]]:
    """The framed tables, and the lines outside them."""
    if not lines:
        return [], []
    size = usual_height(lines)
    lines = sorted(lines, key=lambda line: line.y)
    ys = [line.y for line in lines]
    taken: set[TextLine] = set()

    def between(top: float, bottom: float, sides: Box) -> list[TextLine]:
        return [
            line
            for line in lines[bisect(ys, top) : bisect(ys, bottom)]
            if line.right > sides.left + INSIDE * size
            and line.left < sides.right - INSIDE * size
            and line not in taken
        ]

    tables = []
    for stack in _stacks(rules.horizontal, size):
        sides = around(stack)
        # The first and last rule may be missing, or cropped off.
        edges = [-float("inf"), *(rule.y for rule in stack), float("inf")]
        bands = [between(top, bottom, sides) for top, bottom in pairwise(edges)]
        if not any(bands[1:-1]):  # a double rule
            continue
        above = group_rows(bands[0][-NEAR_LINES:])[::-1][:HEADER_ROWS]
        bands[0] = _adjoining(above, edges[1], sides, size)
        goes_on = _adjoining(group_rows(bands[-1][:NEAR_LINES]), edges[-2], sides, size)
        bands[-1] = _adjoining(group_rows(bands[-1]), edges[-2], sides, size) if goes_on else []
        for content in _runs(bands, edges, sides, size):
            near = rules.within(around(content), size)
            table = read_aligned(content, near)
            # What follows the last rule may be a footer in columns of its own.
            ruled = [line for line in content if line.y < stack[-1].y]
            short = read_aligned(ruled, near) if 0 < len(ruled) < len(content) else None
            if table and short and short.confidence > table.confidence + CLEARLY:
                table, content = short, ruled
            if table and _is_convincing(table, near, len(content) == len(lines)):
                tables.append(table)
                taken.update(content)
        for first, last in _captioned(stack, lines, size):
            content = between(first.y, last.y, sides)
            is_free = not any(first.y < p.y < last.y and p.gap_to(sides) < 0 for p in taken)
            near = rules.within(around([first, last]), size)
            if is_free and (table := _read_any(content, near, sides)):
                tables.append(table)
                taken.update(content)
    return tables, [line for line in lines if line not in taken]


def _captioned(
    stack: Sequence[Box], lines: Sequence[TextLine], size: float
) -> Iterator[tuple[Box, Box]]:
    """The first and last of the rules that follow "Table 2", or that come just before it."""
    sides = around(stack)
    captions = [
        line for line in lines if wording.CAPTION.match(line.text) and line.gap_to(sides) < 0
    ]
    prose = [line for line in lines if line.is_prose and line.gap_to(sides) < 0]
    fences = sorted(line.y for line in captions + prose)
    for _, group in groupby(stack, key=lambda rule: bisect(fences, rule.y)):
        first, *_, last = [*(run := list(group)), run[-1]]
        gaps = (max(first.y - p.y, p.y - last.y) for p in captions if wording.TABLE.match(p.text))
        if min(gaps, default=math.inf) < CAPTION_REACH * size:
            yield first, last


def _read_any(lines: Sequence[TextLine], rules: Rules, sides: Box) -> Table | None:
    """What a caption says is a table, though it may have one column, or be left to fill in."""
    rows = group_rows(lines)
    if len(rows) < 2:
        return None
    parted = [*at_wide_gaps(rows[0][0]), *chain(rows[0][1:], *rows[1:])]
    if table := read_aligned(lines, rules) or read_aligned(parted, rules):
        return table
    boxes = list(map(around, rows))
    ys = [boxes[0].top, *((a.y + b.y) / 2 for a, b in pairwise(boxes)), boxes[-1].bottom]
    cells = [GridCell(range(i, i + 1), range(1), row) for i, row in enumerate(rows)]
    return Table.of([sides.left, sides.right], ys, cells, CONFIDENCE)


def _stacks(rules: Sequence[Box], size: float) -> list[list[Box]]:
    """Rules that start and end together, from top to bottom; the longest first."""
    stacks: list[list[Box]] = []
    for rule in rules:
        if rule.width < SHORTEST_RULE * size:
            continue
        slack = size + END_SLACK * rule.width
        for stack in stacks:
            if max(abs(rule.left - stack[0].left), abs(rule.right - stack[0].right)) < slack:
                stack.append(rule)
                break
        else:
            stacks.append([rule])
    return sorted((stack for stack in stacks if len(stack) > 1), key=lambda s: -s[0].width)


def _adjoining(rows: Iterable[list[TextLine]], y: float, sides: Box, size: float) -> list[TextLine]:
    """The rows of cells that lead away from the rule at y, with any labels between them."""
    found: list[TextLine] = []
    labels: list[list[TextLine]] = []
    for row in rows:
        kind, step = _classify(row, sides, size), row[0].y - y
        overflows = (bool(found) or step < 0) and not labels and is_overflow(row, sides)
        is_text = all(line.is_prose or is_wordy(line) for line in row)
        if kind == "other" or abs(step) > ROW_STEP * size or (is_text and not overflows):
            break
        labels.append(row)
        if kind == "cells" or overflows:
            found += chain(*labels)
            labels = []
        elif len(labels) > 1 or step < 0:
            break
        y = row[0].y
    return found if _classify(found, sides, size) == "cells" else []


def _runs(
    bands: Sequence[list[TextLine]], edges: Sequence[float], sides: Box, size: float
) -> Iterator[list[TextLine]]:
    """The lines of each run of bands that may be one table."""
    kinds = [_classify(band, sides, size) for band in bands]
    for index, (band, (top, bottom)) in enumerate(zip(bands, pairwise(edges), strict=True)):
        if 0 < index < len(bands) - 1:
            ys = [top, *(line.y for line in band), bottom]
            longest = STEP_IN_CELLS if kinds[index] == "cells" else STEP_IN_LABEL
            if max(b - a for a, b in pairwise(ys)) > longest * size:
                kinds[index] = "other"
    for is_other, group in groupby(range(len(bands)), key=lambda index: kinds[index] == "other"):
        run = [index for index in group if bands[index] and not is_other]
        while run and kinds[run[-1]] == "label":
            run.pop()
        # A label above the first cells heads some columns, unless it starts at the margin.
        margin = sides.left + AT_MARGIN * size
        while run and kinds[run[0]] == "label" and around(bands[run[0]]).left < margin:
            run.pop(0)
        if run:
            yield [line for index in run for line in bands[index]]


def _classify(band: list[TextLine], sides: Box, size: float) -> Literal["cells", "label", "other"]:
    if not band:
        return "label"
    box = around(band)
    if box.left < sides.left - size or box.right > sides.right + size:
        return "other"
    rows = group_rows(band)
    if _is_running_text(band) or any(wording.CAPTION.match(row[0].text) for row in rows):
        return "other"
    split, others = [], 0
    for index, row in enumerate(rows):
        if has_cells(rows, index):
            split.append(row)
        elif not row[0].follows and not (split and is_under_inner_cell(row, split[-1])):
            others += 1
    if split and len(split) >= CELL_ROWS * (others + sum(not row[0].follows for row in split)):
        return "cells"
    return "label" if len(rows) <= LABEL_ROWS else "other"


def _is_running_text(band: Sequence[TextLine]) -> bool:
    """Whether most of the lines are in stretches of prose too long for a row of cells."""
    tallest = TALLEST_ROW * usual_height(band)
    long = (
        group
        for group in split_bands(band)
        if around(group).height > tallest and any(p.is_prose for p in group)
    )
    return 2 * sum(map(len, long)) > len(band)


def _is_convincing(table: Table, rules: Rules, is_all_there_is: bool) -> bool:
    """Rules at the top and bottom may frame a form or a page. A ruled-off header shows a table."""
    least = CONFIDENCE_ALONE if is_all_there_is else CONFIDENCE
    has_header = any(is_ruled_under(row, table.xs, table.ys, rules) for row in range(HEADER_ROWS))
    is_comb = all(len(cell.text) == 1 for cell in table.cells)  # a form's boxes
    across = [line for cell in table.cells if len(cell.columns) > 1 for line in cell.lines]
    is_text = sum(p.is_prose for p in across) > TEXT * sum(len(cell.lines) for cell in table.cells)
    return (
        not (is_comb or is_text or table.is_contents)
        and has_header
        and sum(table.shape) >= SMALLEST_GRID
        and table.confidence > least
    )
