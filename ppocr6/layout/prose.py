"""Running text: lines whose sentence goes on in the line below.

This is what tells columns of prose, read downwards, from the columns of a table or a receipt,
read across.
"""

from collections.abc import Iterable, Sequence
from statistics import median

from ppocr6.layout import wording
from ppocr6.layout.boxes import Box, around, group_rows, usual_height
from ppocr6.layout.frame import Piece


def link_prose(pieces: Sequence[Piece]) -> None:
    """Set `follows` and `is_prose`."""
    if not pieces:
        return
    whole = around(pieces)
    step = max(usual_height(pieces), whole.width / 1000)
    lowest: list[Piece | None] = [None] * (int(whole.width / step) + 1)  # so far, at each x
    for piece in sorted(pieces, key=lambda piece: piece.y):
        first, last = (int((x - whole.left) / step) for x in (piece.left, piece.right))
        above = lowest[min((first + last) // 2, first + 4)] or lowest[min(first + 3, last)]
        if above and _runs_on(above, piece):
            piece.follows = above
            piece.is_prose = above.is_prose = True
        lowest[first : last + 1] = [piece] * (last + 1 - first)


def prose_leading(boxes: Iterable[Box]) -> float:
    """The usual white space between two lines of a paragraph; 0 if there is none."""
    gaps = [b.top - b.follows.bottom for b in boxes if isinstance(b, Piece) and b.follows]
    return median(gaps or [0.0])


def tie_passages(boxes: Sequence[Box]) -> list[list[Box]]:
    """Cut the boxes into bands, where the text of every column starts afresh.

    That takes white space right across, or a label. In a table of text it happens at every row; in
    columns of prose only by chance.
    """
    blank = prose_leading(boxes) + 0.25 * usual_height(boxes)
    groups: list[list[Box]] = []
    rows = group_rows(boxes)
    for index, row in enumerate(rows):
        gap = around(row).top - around(rows[index - 1]).bottom
        is_labelled = len(row) > 1 and not is_prose(row[0]) and gap > -0.3 * row[0].height
        runs_on = any(isinstance(box, Piece) and box.follows for box in row)
        if not groups or (not runs_on and (gap > blank or is_labelled)):
            groups.append([])
        groups[-1] += row
    return groups


def is_prose(box: Box) -> bool:
    return isinstance(box, Piece) and box.is_prose


def is_wordy(piece: Piece) -> bool:
    """Whether it is long enough to be a sentence, and not only a label."""
    return piece.width > 7 * piece.height and wording.count_words(piece.text) >= 4


def attach_markers(pieces: Sequence[Piece]) -> list[Piece]:
    """Join each bullet or item number that was found on its own to the text after it."""
    if not any(wording.MARKER.fullmatch(piece.text) for piece in pieces):
        return list(pieces)
    joined: list[Piece] = []
    for first, *rest in group_rows(pieces):
        joined.append(first)
        for piece in rest:
            marker = joined[-1]
            if (
                wording.MARKER.fullmatch(marker.text)
                and piece.left - marker.right < 2 * piece.height
                and wording.count_words(piece.text)
            ):
                joined[-1] = marker.joined(piece)
            else:
                joined.append(piece)
    return joined


def attach_signs(pieces: Sequence[Piece]) -> list[Piece]:
    """Join each currency sign to its amount. Accounts set it far left, by the column before."""
    if not any(piece.line.words[-1].text in wording.CURRENCY for piece in pieces):
        return list(pieces)
    joined: list[Piece] = []
    for first, *rest in group_rows(pieces):
        joined.append(first)
        for piece in rest:
            before = joined[-1]
            if before.line.words[-1].text in wording.CURRENCY and wording.is_figure(piece.text):
                *own, sign = joined.pop().cut([before.extents[-1][0]])
                joined += [*own, sign.joined(piece)]
            else:
                joined.append(piece)
    return joined


def _runs_on(above: Piece, piece: Piece) -> bool:
    size = above.height
    if (
        above.width < 5 * size
        or not 0.6 < piece.height / size < 1.6
        or not 0.4 * size < piece.y - above.y < 2.8 * size
        or abs(piece.left - above.left) > 3.5 * size
        or piece.right - above.right > max(0.3 * above.width, 3 * size)  # `above` ended early
    ):
        return False
    words = wording.count_words(above.text)
    if words < 3 or wording.LEADER.search(above.text):
        return False
    if piece.text[:1].islower():
        return True
    # Without a small letter to go by, only lines that fill the same measure count.
    slack = 0.6 * size if piece.text[:1].isupper() else 1.2 * size
    is_full = above.follows is not None and abs(above.right - above.follows.right) < slack
    is_flush = abs(piece.right - above.right) < slack and wording.count_words(piece.text) >= 4
    if wording.ends_sentence(above.text):
        return is_full and is_flush and abs(piece.left - above.left) < size / 2
    return words >= 4 and (is_flush or (is_full and piece.left < above.left + size / 2))
