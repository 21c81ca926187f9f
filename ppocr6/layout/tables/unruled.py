"""Tables that only white space shapes. Two columns are usually a form, and stay rows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ppocr6.common.geometry import Box, around
from ppocr6.common.scripts import is_numeric
from ppocr6.layout import wording
from ppocr6.layout.lines import TextLine
from ppocr6.layout.rules import Rules
from ppocr6.layout.tables.aligned import has_cells, is_overflow, is_under_inner_cell, read_aligned
from ppocr6.layout.tables.headers import with_tabbed_headers
from ppocr6.layout.tables.table import Table

FEWEST_ROWS = 3
LONGEST_SKIP = 4  # rows from one with cells to the next
CONFIDENCE = 0.75  # the least
ROW_STEP, AT_MARGIN = 3.2, 2  # line heights: the most to the next row, and from the table's left
APART = 2  # times the longest step between the other rows
WIDE = 0.7  # of the table's width; a row so wide with no cells is text
NUMERIC = 0.7  # the least share of numbers in the second of only two columns
LETTERS, LETTER_LABELS = 0.4, 0.2  # shares of single letters, in all and in the first column


def split_unruled(
    rows: Sequence[list[TextLine]], rules: Rules
) -> Iterator[Table | Sequence[list[TextLine]]]:
    """A column's tables and the runs of rows between them, from top to bottom."""
    done, parted = 0, with_tabbed_headers(rows)
    for start, stop in _runs(parted):
        if stop - start < FEWEST_ROWS and not parted[start][0].starts_cell:
            continue
        start += _stands_apart(parted[start:stop])
        lines = [line for row in parted[start:stop] for line in row]
        table = read_aligned(lines, rules.within(around(lines), lines[0].height))
        if table and _is_convincing(table):
            yield rows[done:start]
            yield table
            done = stop
    yield rows[done:]


def _runs(rows: Sequence[list[TextLine]]) -> Iterator[tuple[int, int]]:
    """Stretches of rows with several fields each, and the labels and overflow between them."""
    run: list[int] = []
    cells: list[TextLine] = []  # the last row that had several
    span = around(rows[0]) if rows else Box(0, 0, 0, 0)
    for index, row in enumerate(rows):
        box = around(row)
        is_split = has_cells(rows, index) and not wording.CAPTION.match(row[0].text)
        if run:
            above, first = rows[index - 1][0], row[0]
            is_far = first.y - above.y > ROW_STEP * min(above.height, first.height)
            is_wide = box.width > WIDE * span.width
            is_wide &= box.left < span.left + AT_MARGIN * first.height
            if is_far or (is_wide and not is_split) or index - run[-1] > LONGEST_SKIP:
                if len(run) > 1:
                    yield run[0], run[-1] + 1
                run = []
        is_next = bool(run) and run[-1] == index - 1
        if is_split or (is_next and (is_overflow(row, span) or is_under_inner_cell(row, cells))):
            cells = row if is_split else cells
            span = around([span, box]) if run else box
            run.append(index)
    if len(run) > 1:
        yield run[0], run[-1] + 1


def _stands_apart(rows: Sequence[list[TextLine]]) -> bool:
    """Whether the first row is something else, such as a running head: far off, in fewer parts."""
    first, *steps = (below[0].y - row[0].y for row, below in pairwise(rows))
    return bool(steps) and first > APART * max(steps) and len(rows[0]) < len(rows[1])


def _is_convincing(table: Table) -> bool:
    rows, columns = table.shape
    header = [line for cell in table.cells if cell.rows.start == 0 for line in cell.lines]
    if rows == 2 and all(line.starts_cell for line in header):  # tab stops are evidence enough
        return sum(any(map(str.isdigit, cell.text)) for cell in table.cells) > 1
    if rows < FEWEST_ROWS or table.confidence < CONFIDENCE or table.is_contents:
        return False
    texts: list[list[str]] = [[] for _ in range(columns)]
    for cell in table.cells:
        if any(map(str.isalnum, cell.text)) and not wording.MARKER.fullmatch(cell.text):
            texts[cell.columns.start].append(cell.text)
    full = [column for column in texts if len(column) >= max(FEWEST_ROWS, rows / 2)]
    if len(full) != 2:
        return len(full) > 2 and not _has_spaced_letters(table)
    heading, *values = full[1]
    is_headed = sum(cell.rows.start == 0 for cell in table.cells) > 1
    is_headed &= wording.count_words(heading) > 0 and not is_numeric(heading)
    numbers = sum(map(is_numeric, values))
    return is_headed and numbers >= max(FEWEST_ROWS, NUMERIC * len(values))


def _has_spaced_letters(table: Table) -> bool:
    """Whether it is largely single letters with no labels, as in spaced type or an exercise."""
    lines = [line for cell in table.cells for line in cell.lines]
    labels = [cell.lines[0] for cell in table.cells if cell.columns.start == 0]

    def share(group: Sequence[TextLine]) -> float:
        return sum(len(p.text) == 1 and p.text.isalpha() for p in group) / max(len(group), 1)

    return share(lines) > LETTERS and share(labels) > LETTER_LABELS
