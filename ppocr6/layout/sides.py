"""Whether the two sides of a channel of white space are columns, or halves of the same rows.

Each side is sorted from top to bottom.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ppocr6.layout import wording
from ppocr6.layout.boxes import Box, around, group_rows, usual_height
from ppocr6.layout.frame import Piece
from ppocr6.layout.prose import is_prose, is_wordy, tie_passages


def is_item(line: Piece) -> bool:
    return line.has_bullet or wording.MARKER.match(line.text) is not None


def names_party(box: Box) -> bool:
    return isinstance(box, Piece) and wording.PARTY.fullmatch(box.text) is not None


def are_addresses(left: list[Box], right: list[Box]) -> bool:
    """Whether they are like "Bill to" and "Ship to", which by their boxes alone are a form."""
    return all(len(side) > 2 and names_party(side[0]) for side in (left, right))


def _count_running_on(boxes: Sequence[Box]) -> int:
    return sum(isinstance(box, Piece) and box.follows is not None for box in boxes)


def reads_across(left: list[Box], right: list[Box], is_outer: bool) -> bool:
    """Whether a band between blank lines is a table, or a line of fields at either end."""
    boxes = left + right
    if not left or not right or sum(map(is_prose, boxes)) > 0.4 * len(boxes):
        return False
    if len(_level_with(right, left)) < 0.8 * len(right):
        return False
    if not all(isinstance(box, Piece) for box in boxes):
        return False
    rows = group_rows(boxes)
    cells = len(boxes) / len(rows)
    return (is_outer and cells > 2) or (len(rows) > 2 and cells > 2.5)


def are_independent(left: list[Box], right: list[Box]) -> bool:
    """Whether two sides are read one after the other, and not row by row."""
    if not left or not right:
        return False
    if are_addresses(left, right):
        return True
    if _take_turns(left, right):
        return False
    gap = around(right).left - around(left).right
    if gap < usual_height(left) / 2 and min(len(left), len(right)) < 6:
        return False  # spaces that happen to be one above another
    flows = [_count_running_on(side) for side in (left, right)]
    if max(flows) >= 2 and are_cells(left, right):
        return False
    if min(flows) >= 2 or (min(flows) and all(map(is_prose, left + right))):
        return True
    (_, minor), (flow, major) = sorted(
        zip(flows, (left, right), strict=True), key=lambda pair: pair[0]
    )
    if _has_table_beside(left, right) or _has_table_beside(right, left):
        return True
    level, size = _level_with(minor, major), usual_height(major)
    if flow >= 2:
        texts = [box.text for box in minor if isinstance(box, Piece)]
        fields = sum(wording.is_figure(text) or bool(wording.LABEL.search(text)) for text in texts)
        if around(minor).width < 3 * size or fields > 0.7 * len(minor):  # or line numbers
            return len(level) < 0.7 * len(minor)
        # Labels and cells stand beside the first line of their text; a sidebar stands anywhere.
        starts = sum(isinstance(box, Piece) and not box.follows for box in level)
        return len(minor) > 1 and starts < 0.7 * len(minor) - _count_running_on(minor)
    if min(len(left), len(right)) < 3 or gap < size:
        return False
    if _is_list(left) and _is_list(right):
        return True
    return len(level) < 0.4 * min(len(minor), len(major)) and not are_cells(left, right)


def _take_turns(left: list[Box], right: list[Box]) -> bool:
    """Whether each side is blank wherever the other has a passage, as in a chat."""
    on_left = set(left)
    boxes = sorted(left + right, key=lambda box: box.y)
    turns = [(a, b) for a, b in pairwise(boxes) if (a in on_left) != (b in on_left)]
    # Two long passages may be columns that have pictures at opposite ends.
    return (len(turns) > 1 or len(boxes) < 16) and all(
        a.bottom < b.top and not (isinstance(b, Piece) and b.follows) for a, b in turns
    )


def _has_table_beside(side: list[Box], others: list[Box]) -> bool:
    tables = (box for box in side if not isinstance(box, Piece))
    return any(table.top < other.y < table.bottom for table in tables for other in others)


def are_cells(left: list[Box], right: list[Box]) -> bool:
    """Whether short passages stand side by side and end together, time after time."""
    flows = [_count_running_on(side) for side in (left, right)]
    if min(flows) > 12 and sum(flows) > 0.75 * (len(left) + len(right)):
        return False  # plain prose
    on_left, size = set(left), usual_height(left)
    rows = []
    for group in tie_passages(left + right):
        sides = [[box for box in group if (box in on_left) == side] for side in (True, False)]
        if all(sides):
            a, b = map(around, sides)
            is_level = min(abs(a.top - b.top), abs(a.y - b.y)) < 0.3 * size
            if is_level and max(a.height, b.height) < 8 * size:
                rows.append(group)
    return len(rows) > 2 and sum(map(len, rows)) > 0.75 * (len(left) + len(right))


def _is_list(boxes: list[Box]) -> bool:
    """Whether most of the lines are sentences or list items in their own right."""
    lines = [box for box in boxes if isinstance(box, Piece)]
    items = sum(is_item(line) or is_wordy(line) or line.follows is not None for line in lines)
    return items >= 0.6 * len(lines)


def _level_with(boxes: list[Box], others: list[Box]) -> list[Box]:
    """For each box that has one, the other box that is on its line. Both are sorted by y."""
    if not boxes or not others:
        return []
    ys = np.array([other.y for other in others])
    nearest = np.searchsorted((ys[1:] + ys[:-1]) / 2, [box.y for box in boxes])
    pairs = zip(boxes, (others[index] for index in nearest), strict=True)
    return [other for box, other in pairs if abs(box.y - other.y) < 0.3 * other.height]
