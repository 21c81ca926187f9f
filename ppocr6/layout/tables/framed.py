"""Tables between horizontal rules of one length, as journals and reports set them."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import Literal

from ppocr6.layout import wording
from ppocr6.layout.boxes import Box, around, group_rows, usual_height
from ppocr6.layout.frame import Piece
from ppocr6.layout.prose import is_wordy, tie_passages
from ppocr6.layout.rules import Rules
from ppocr6.layout.tables.aligned import (
    count_fields,
    is_overflow,
    is_ruled_under,
    is_staggered,
    read_aligned,
)
from ppocr6.layout.tables.table import Table


def take_framed(pieces: list[Piece], rules: Rules) -> tuple[list[Table], list[Piece]]:
    """The framed tables, and the lines outside them."""
    if not pieces:
        return [], []
    size = usual_height(pieces)
    pieces = sorted(pieces, key=lambda piece: piece.y)
    ys = [piece.y for piece in pieces]
    taken: set[Piece] = set()

    def between(top: float, bottom: float, sides: Box) -> list[Piece]:
        return [
            piece
            for piece in pieces[bisect(ys, top) : bisect(ys, bottom)]
            if piece.right > sides.left + size / 2
            and piece.left < sides.right - size / 2
            and piece not in taken
        ]

    tables = []
    for stack in _stacks(rules.horizontal, size):
        sides = around(stack)
        # The first and last rule may be missing, or cropped off.
        edges = [-float("inf"), *(rule.y for rule in stack), float("inf")]
        bands = [between(top, bottom, sides) for top, bottom in pairwise(edges)]
        if not any(bands[1:-1]):  # a double rule
            continue
        bands[0] = _adjoining(group_rows(bands[0][-30:])[::-1][:4], edges[1], sides, size)
        goes_on = _adjoining(group_rows(bands[-1][:30]), edges[-2], sides, size)
        bands[-1] = _adjoining(group_rows(bands[-1]), edges[-2], sides, size) if goes_on else []
        for content in _runs(bands, edges, sides, size):
            near = rules.within(around(content), size)
            table = read_aligned(content, near)
            if table and _is_convincing(table, near, len(content) == len(pieces)):
                tables.append(table)
                taken.update(content)
    return tables, [piece for piece in pieces if piece not in taken]


def _stacks(rules: Sequence[Box], size: float) -> list[list[Box]]:
    """Rules that start and end together, from top to bottom; the longest first."""
    stacks: list[list[Box]] = []
    for rule in rules:
        if rule.width < 6 * size:
            continue
        slack = size + 0.02 * rule.width
        for stack in stacks:
            if max(abs(rule.left - stack[0].left), abs(rule.right - stack[0].right)) < slack:
                stack.append(rule)
                break
        else:
            stacks.append([rule])
    return sorted((stack for stack in stacks if len(stack) > 1), key=lambda s: -s[0].width)


def _adjoining(rows: Iterable[list[Piece]], y: float, sides: Box, size: float) -> list[Piece]:
    """The rows of cells that lead away from the rule at y, with any labels between them."""
    found: list[Piece] = []
    labels: list[list[Piece]] = []
    for row in rows:
        kind, step = _classify(row, sides, size), row[0].y - y
        overflows = (bool(found) or step < 0) and not labels and is_overflow(row, sides)
        is_text = all(piece.is_prose or is_wordy(piece) for piece in row)
        if kind == "other" or abs(step) > 2.6 * size or (is_text and not overflows):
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
    bands: Sequence[list[Piece]], edges: Sequence[float], sides: Box, size: float
) -> Iterator[list[Piece]]:
    """The lines of each run of bands that may be one table."""
    kinds = [_classify(band, sides, size) for band in bands]
    for index, (band, (top, bottom)) in enumerate(zip(bands, pairwise(edges), strict=True)):
        if 0 < index < len(bands) - 1:
            ys = [top, *(piece.y for piece in band), bottom]
            if max(b - a for a, b in pairwise(ys)) > (4 if kinds[index] == "cells" else 2) * size:
                kinds[index] = "other"
    for is_other, group in groupby(range(len(bands)), key=lambda index: kinds[index] == "other"):
        run = [index for index in group if bands[index] and not is_other]
        while run and kinds[run[-1]] == "label":
            run.pop()
        # A label above the first cells heads some columns, unless it starts at the margin.
        while (
            run and kinds[run[0]] == "label" and around(bands[run[0]]).left < sides.left + 2 * size
        ):
            run.pop(0)
        if run:
            yield [piece for index in run for piece in bands[index]]


def _classify(band: list[Piece], sides: Box, size: float) -> Literal["cells", "label", "other"]:
    if not band:
        return "label"
    box = around(band)
    if box.left < sides.left - size or box.right > sides.right + size:
        return "other"
    rows = group_rows(band)
    if _is_running_text(band) or any(wording.CAPTION.match(row[0].text) for row in rows):
        return "other"
    split = sum(count_fields(row) > 1 or is_staggered(rows, i) for i, row in enumerate(rows))
    if split >= 0.3 * sum(not row[0].follows for row in rows) and split:
        return "cells"
    return "label" if len(rows) <= 2 else "other"


def _is_running_text(band: Sequence[Piece]) -> bool:
    """Whether most of the lines are in stretches of prose too long for a row of cells."""
    size = usual_height(band)
    groups = tie_passages(band)
    return 2 * sum(len(group) for group in groups if around(group).height > 13 * size) > len(band)


def _is_convincing(table: Table, rules: Rules, is_all_there_is: bool) -> bool:
    """Rules at the top and bottom may frame a form or a page. A ruled-off header shows a table."""
    least = 0.45 if is_all_there_is else 0.65
    has_header = any(is_ruled_under(row, table.xs, table.ys, rules) for row in range(4))
    return has_header and sum(table.shape) > 4 and table.confidence > least
