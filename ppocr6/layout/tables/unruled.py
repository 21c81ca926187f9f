"""Tables that only white space shapes. Two columns are usually a form, and stay rows."""

from collections.abc import Iterator, Sequence

from ppocr6.layout import wording
from ppocr6.layout.boxes import Box, around
from ppocr6.layout.frame import Piece
from ppocr6.layout.rules import Rules
from ppocr6.layout.tables.aligned import count_fields, is_overflow, is_staggered, read_aligned
from ppocr6.layout.tables.table import Table


def split_unruled(
    rows: Sequence[list[Piece]], rules: Rules
) -> Iterator[Table | Sequence[list[Piece]]]:
    """A column's tables and the runs of rows between them, from top to bottom."""
    done = 0
    for start, stop in _runs(rows):
        pieces = [piece for row in rows[start:stop] for piece in row]
        table = read_aligned(pieces, rules.within(around(pieces), pieces[0].height))
        if table and _is_convincing(table):
            yield rows[done:start]
            yield table
            done = stop
    yield rows[done:]


def _runs(rows: Sequence[list[Piece]]) -> Iterator[tuple[int, int]]:
    """Stretches of rows with several fields each, and the labels and overflow between them."""
    run: list[int] = []
    span = around(rows[0]) if rows else Box(0, 0, 0, 0)
    for index, row in enumerate(rows):
        box = around(row)
        is_split = count_fields(row) > 1 or is_staggered(rows, index)
        is_split &= not wording.CAPTION.match(row[0].text)
        if run:
            is_far = row[0].y - rows[index - 1][0].y > 3.2 * min(
                rows[index - 1][0].height, row[0].height
            )
            is_wide = box.width > 0.7 * span.width and box.left < span.left + 2 * row[0].height
            if is_far or (is_wide and not is_split) or index - run[-1] > 4:
                if len(run) > 2:
                    yield run[0], run[-1] + 1
                run = []
        if is_split or (run and run[-1] == index - 1 and is_overflow(row, span)):
            span = around([span, box]) if run else box
            run.append(index)
    if len(run) > 2:
        yield run[0], run[-1] + 1


def _is_convincing(table: Table) -> bool:
    rows, columns = table.shape
    if rows < 3 or table.confidence < 0.75:
        return False
    texts: list[list[str]] = [[] for _ in range(columns)]
    for entry in table.entries:
        if any(map(str.isalnum, entry.text)) and not wording.MARKER.fullmatch(entry.text):
            texts[entry.columns.start].append(entry.text)
    full = [column for column in texts if len(column) >= max(3, rows / 2)]
    if len(full) != 2:
        return len(full) > 2 and not _has_spaced_letters(table)
    heading, *values = full[1]
    is_headed = sum(entry.rows.start == 0 for entry in table.entries) > 1
    is_headed &= wording.count_words(heading) > 0 and not wording.is_figure(heading)
    return is_headed and sum(map(wording.is_figure, values)) >= max(3, 0.7 * len(values))


def _has_spaced_letters(table: Table) -> bool:
    """Whether it is largely single letters with no labels, as in spaced type or an exercise."""
    pieces = [piece for entry in table.entries for piece in entry.pieces]
    labels = [entry.pieces[0] for entry in table.entries if entry.columns.start == 0]

    def share(group: Sequence[Piece]) -> float:
        return sum(len(p.text) == 1 and p.text.isalpha() for p in group) / max(len(group), 1)

    return share(pieces) > 0.4 and share(labels) > 0.2
