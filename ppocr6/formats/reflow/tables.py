"""Whether a table goes on in the one at the top of the next page."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from ppocr6.common.geometry import angle_of, extent
from ppocr6.document import Block, Cell

# As shares of the table's width.
SAME_COLUMN = 0.02  # how far a column may lie clear of the one that it continues
SAME_WIDTH = 0.2
FIGURES = 0.8  # the share of a column's cells that make it one of numbers
LABEL_WORDS = 5  # the most in a line that only says that the table goes on

_CONTINUED = re.compile(
    r"(?i)\bcont(?:inued|inuation|inuación|inua|['’]?d|\.)|\(suite\)|fortsetzung|продолжение|[续續続]"
)


def says_continued(block: Block) -> bool:
    """Whether it is a line such as "Table 2 (continued)"."""
    if len(block.rows) != 1 or not _CONTINUED.search(text := block.text):
        return False
    return block.kind == "caption" or len(text.split()) <= LABEL_WORDS


def continuation(first: Block, last: Block, table: Block) -> Block | None:
    """`table` as the next part of one whose parts so far run from `first` to `last`, if it is.

    Its rows are numbered on from those of `last`, and a header that it repeats is left out.
    """
    if _column_count(table) != _column_count(first):
        return None
    repeated = _repeated_rows(first, table)
    if not repeated and (not _lines_up(last, table) or _has_own_header(last, table)):
        return None
    shift = max(cell.row + cell.row_span for cell in last.cells) - repeated
    cells = tuple(replace(c, row=c.row + shift) for c in table.cells if c.row >= repeated)
    return replace(table, cells=cells) if cells else None


def _column_count(table: Block) -> int:
    return max(cell.column + cell.column_span for cell in table.cells)


def _text(cell: Cell) -> str:
    return "".join(word.text for line in cell.lines for word in line.words).casefold()


def _repeated_rows(first: Block, table: Block) -> int:
    """How many rows its header has, if that is the first part's too."""

    def row(block: Block, index: int) -> list[tuple[int, int, str]]:
        return [(c.column, c.row_span, _text(c)) for c in block.cells if c.row == index]

    if not any(character.isalpha() for *_, text in row(table, 0) for character in text):
        return 0
    count, depth = 0, 1
    while count < depth and row(first, count) == row(table, count):
        # A cell over several columns has their names under it.
        cells = [cell for cell in table.cells if cell.row == count]
        depth = max([depth, *(count + c.row_span + (c.column_span > 1) for c in cells)])
        count += 1
    is_cut = any(cell.row < count < cell.row + cell.row_span for cell in table.cells)
    return 0 if is_cut else count


def _lines_up(last: Block, table: Block) -> bool:
    """Whether each column has its text where the other has. Facing pages differ in margins."""
    (width, columns), (other_width, others) = _columns(last), _columns(table)
    return abs(math.log(width / other_width)) < SAME_WIDTH and all(
        max(left, others[index][0]) - min(right, others[index][1]) < SAME_COLUMN * width
        for index, (left, right) in columns.items()
        if index in others
    )


def _columns(table: Block) -> tuple[float, dict[int, tuple[float, float]]]:
    """Its width, and the left and right of each column's text, from the table's left."""
    angle = angle_of(table.quad)
    whole = extent(table.quad, angle)
    columns: dict[int, tuple[float, float]] = {}
    for cell in table.cells:
        if cell.lines and cell.column_span == 1:
            box = extent((corner for line in cell.lines for corner in line.quad), angle)
            left, right = columns.get(cell.column, (math.inf, -math.inf))
            columns[cell.column] = (
                min(left, box.left - whole.left),
                max(right, box.right - whole.left),
            )
    return max(whole.width, 1), columns


def _has_own_header(last: Block, table: Block) -> bool:
    """Whether its first row has words over columns of numbers, or is the only one in bold."""
    top = [cell for cell in table.cells if cell.row == 0 and cell.lines]
    over_figures = [
        cell
        for cell in top
        if cell.column_span == 1
        and any(_is_figures(part.cells, cell.column) for part in (last, table))
    ]
    if over_figures:
        return all(_text(cell)[:1].isalpha() and not _is_figure(cell) for cell in over_figures)
    rest = [cell for cell in table.cells if cell.row > 0 and cell.lines]
    return len(top) > 1 and all(map(_is_bold, top)) and not all(map(_is_bold, rest))


def _is_figures(cells: Sequence[Cell], column: int) -> bool:
    filled = [cell for cell in cells if cell.column == column and cell.row and cell.lines]
    return sum(map(_is_figure, filled)) > FIGURES * len(filled)


def _is_figure(cell: Cell) -> bool:
    text = _text(cell)
    return sum(map(str.isdigit, text)) >= sum(map(str.isalpha, text))


def _is_bold(cell: Cell) -> bool:
    return all(word.font and word.font.bold for line in cell.lines for word in line.words)
