"""Running heads, footers and page numbers.

Markdown leaves them out, so a line is only marked on good evidence: it stands apart at the very top
or bottom of a page of text, in type no larger than the text's.
"""

from collections.abc import Sequence
from itertools import pairwise

from ppocr6.document import Block, BlockKind
from ppocr6.layout import wording
from ppocr6.layout.boxes import Box, around, group_rows, usual_height
from ppocr6.layout.frame import Piece
from ppocr6.layout.paragraphs import make_block
from ppocr6.layout.prose import prose_leading
from ppocr6.layout.rules import Rules


def split_margins(
    boxes: Sequence[Box], page: Box, rules: Rules
) -> tuple[list[Block], list[Box], list[Block]]:
    """The blocks at the head of the page, the boxes of its body, and the blocks at its foot."""
    pieces = [box for box in boxes if isinstance(box, Piece)]
    body = sorted(boxes, key=lambda box: box.y)
    if len(body) < 3 or not pieces or page.height < 20 * usual_height(pieces):
        return [], body, []
    head = _running_lines(body, page, rules, at_top=True)
    body = body[len(head) :]
    foot = _running_lines(body[::-1], page, rules, at_top=False)
    body = body[: len(body) - len(foot)]
    return _blocks(head, "page_header"), body, _blocks(foot, "page_footer")


def _blocks(pieces: Sequence[Piece], kind: BlockKind) -> list[Block]:
    ordered = (piece for row in group_rows(pieces) for piece in row)
    return [make_block("page_number" if _is_number(p) else kind, [[p]]) for p in ordered]


def _running_lines(boxes: Sequence[Box], page: Box, rules: Rules, at_top: bool) -> list[Piece]:
    """The first boxes, if they are a running line. Boxes are sorted from that edge inwards."""
    outer = _outer_row(boxes)
    inner = _outer_row(boxes[len(outer) :])
    # The page number may have a line of its own, on either side of the words.
    is_pair = any(len(row) == 1 and _is_number(row[0]) for row in (outer, inner))
    for lines in [outer + inner, outer] if is_pair else [outer]:
        rest = boxes[len(lines) :]
        if lines and len(rest) > 1 and _is_running(lines, rest, page, rules, at_top):
            return lines
    return []


def _is_running(
    lines: Sequence[Piece], rest: Sequence[Box], page: Box, rules: Rules, at_top: bool
) -> bool:
    box, body = around(lines), around(rest)
    size = usual_height([other for other in rest if isinstance(other, Piece)] or lines)
    upper, lower = (box, body) if at_top else (body, box)
    gap = (lower.top - upper.bottom - prose_leading(rest)) / size
    depth = (box.bottom - page.top if at_top else page.bottom - box.top) / page.height
    is_text = sum(isinstance(other, Piece) and other.is_prose for other in rest) > 4
    words = [piece for piece in lines if not _is_number(piece)]
    if not words and len(lines) == 1:
        return depth < 0.25 and gap > (-0.3 if is_text else 2.5)
    if depth > 0.2 or gap < 0.3 or not _may_be_running(words, size):
        return False
    if not is_text:  # on a form or a receipt a bare number proves nothing; "Page 2" does
        return len(lines) < 4 and any(_is_number(p) and wording.count_words(p.text) for p in lines)
    if _has_number(lines):
        return box.height < 2 * size or max((p.height for p in words), default=0) < size
    scale = max((piece.height for piece in words), default=size) / size
    is_ruled_off = any(
        upper.bottom < rule.y < lower.top and rule.width > 0.9 * body.width
        for rule in rules.horizontal
    )
    if is_ruled_off and depth < 0.12 and scale < 1.1:
        return True
    # A title is followed by the start of a sentence, a running head often by its middle.
    if at_top and any(piece.text[:1].islower() for piece in _outer_row(rest)[:1]):
        return True
    return depth < 0.09 and gap > 1 and scale < 0.9


def _is_number(piece: Piece) -> bool:
    return wording.PAGE_NUMBER.fullmatch(piece.text) is not None


def _outer_row(boxes: Sequence[Box]) -> list[Piece]:
    """The lines level with the first box, from left to right; none if a table is among them."""
    count = 1
    for previous, box in pairwise(boxes):
        if abs(box.y - previous.y) > 0.6 * min(box.height, previous.height):
            break
        count += 1
    row = [box for box in boxes[:count] if isinstance(box, Piece)]
    return sorted(row, key=lambda piece: piece.left) if len(row) == count else []


def _may_be_running(row: Sequence[Piece], size: float) -> bool:
    return len(row) <= 4 and not any(
        piece.follows
        or piece.height > 1.4 * size
        or (wording.ends_sentence(piece.text) and not piece.text.isupper())  # a footnote
        or wording.CAPTION.match(piece.text)
        or (wording.MARKER.match(piece.text) and wording.count_words(piece.text))
        for piece in row
    )


def _has_number(row: Sequence[Piece]) -> bool:
    """Whether a page number is at either end, on its own or well apart from the words."""
    if _is_number(row[0]) or _is_number(row[-1]):
        return True
    for piece, end in ((row[0], 0), (row[-1], -1)):
        gaps = piece.gaps(-piece.width)
        is_apart = bool(gaps) and gaps[end][1] - gaps[end][0] > 0.8 * piece.height
        if is_apart and piece.line.words[end].text.isdigit():
            return True
    return False
