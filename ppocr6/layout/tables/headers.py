"""Headers whose cells stand so close that they were found as one line."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from ppocr6.layout import wording
from ppocr6.layout.lines import TextLine
from ppocr6.layout.tables.aligned import PHRASE_GAP, phrases_of

TAB = 0.25  # line heights between two texts that start at one tab stop
ROW_STEP = 2  # line heights from a header to its first row, at most
FEWEST_COLUMNS = 3  # two may line up by chance
WIDER = 2  # than the usual space of its line


def with_tabbed_headers(rows: Sequence[list[TextLine]]) -> list[list[TextLine]]:
    """A line is cut into cells if it has a capital just over the start of each cell below it."""
    return [*(_at_tabs(row, below) or row for row, below in pairwise(rows)), *rows[-1:]]


def _at_tabs(row: Sequence[TextLine], below: Sequence[TextLine]) -> list[TextLine] | None:
    line = row[0]
    if len(row) > 1 or len(below) < 2 or wording.ends_sentence(line.text):
        return None
    starts = [left for left, _ in line.extents]
    stops = [left for left, _ in phrases_of(below, PHRASE_GAP * line.height)]
    is_aligned = all(any(abs(x - stop) < TAB * line.height for x in starts) for stop in stops)
    if (
        len(stops) < FEWEST_COLUMNS
        or not is_aligned
        or below[0].y - line.y > ROW_STEP * line.height
    ):
        return None
    cells = _as_cells(line, [stop - TAB * line.height for stop in stops[1:]])
    return cells if all(cell.text[0].isupper() for cell in cells) else None


def at_wide_gaps(line: TextLine) -> list[TextLine]:
    """For a line that is known to head a table, with no cells under it to show the columns."""
    gaps = line.gaps(0)
    usual = median([end - start for start, end in gaps] or [0])
    return _as_cells(line, [(a + b) / 2 for a, b in gaps if b - a > WIDER * usual])


def _as_cells(line: TextLine, xs: Sequence[float]) -> list[TextLine]:
    return [replace(part, starts_cell=True) for part in line.cut(xs)]
