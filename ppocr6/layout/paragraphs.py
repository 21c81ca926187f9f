"""From the rows of one column to paragraphs, list items, captions and runs of plain rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from ppocr6.document import Block, BlockKind
from ppocr6.layout import wording
from ppocr6.layout.boxes import Box, around
from ppocr6.layout.frame import Piece


@dataclass(slots=True, eq=False)
class Row(Box):
    pieces: list[Piece]
    text: str
    size: float  # the height of its type
    has_fields: bool  # a label and a value, an entry and its page number

    @classmethod
    def of(cls, pieces: list[Piece]) -> "Row":
        box, longest = around(pieces), max(pieces, key=lambda piece: piece.width)
        text = " ".join(piece.text for piece in pieces)
        has_fields = bool(wording.LEADER.search(text)) or any(
            after.left - before.right > (3 if longest.is_prose else 1.5) * longest.height
            for before, after in pairwise(pieces)
        )
        top, bottom = longest.top, longest.bottom
        return cls(box.left, top, box.right, bottom, pieces, text, longest.height, has_fields)

    @property
    def runs_on(self) -> bool:
        return self.pieces[0].follows is not None


@dataclass(slots=True)
class Passage:
    """A block in the making."""

    kind: BlockKind
    rows: list[Row]
    level: int = 0

    def to_block(self) -> Block:
        return make_block(self.kind, [row.pieces for row in self.rows], self.level)


def make_block(kind: BlockKind, rows: Sequence[Sequence[Piece]], level: int = 0) -> Block:
    pieces = [piece for row in rows for piece in row]
    frame = pieces[0].frame
    box = frame.box([corner for piece in pieces for corner in piece.line.quad])
    lines = tuple(tuple(piece.line for piece in _in_reading_order(row)) for row in rows)
    return Block(kind=kind, quad=frame.quad(box), rows=lines, level=level)


def split_passages(printed: Sequence[list[Piece]]) -> list[Passage]:
    rows = [Row.of(pieces) for pieces in printed]
    if not rows:
        return []
    leading, column = _usual_leading(rows), around(rows)
    passages = []
    for stanza in _split_stanzas(rows, leading):
        if _is_code(stanza) or _is_verse(stanza):
            passages.append(Passage("rows", stanza))
        else:
            passages += _join_loose_rows(list(_split_stanza(stanza, column)))
    _number_list_levels(passages)
    return passages


def _in_reading_order(row: Sequence[Piece]) -> Sequence[Piece]:
    """A row of Arabic on an English page, or the reverse, runs against its frame."""
    if len(row) == 1:
        return row
    text = "".join(piece.text for piece in row)
    is_against = wording.is_mostly_right_to_left(text) != (row[0].frame.mirror < 0)
    has_words = sum(wording.count_words(piece.text) > 0 for piece in row) > 1
    return row[::-1] if is_against and has_words else row


def _usual_leading(rows: Sequence[Row]) -> float:
    """The distance from line to line within a paragraph, in heights."""
    steps = [((b.y - a.y) / min(a.size, b.size), b.runs_on) for a, b in pairwise(rows)]
    running = [step for step, runs_on in steps if runs_on]
    return median(running) if running else min(median([step for step, _ in steps] or [1]), 1.7)


def _split_stanzas(rows: Sequence[Row], leading: float) -> Iterator[list[Row]]:
    """Cut at blank space and where the size of the type changes."""
    stanza = [rows[0]]
    for above, row, below in zip(rows, rows[1:], [*rows[2:], None], strict=False):
        small, large = sorted((above.size, row.size))
        step = (row.y - above.y) / ((small + large) / 2)
        runs_on = row.runs_on or row.text[:1].islower()
        # Boxes' heights waver more than their places, so a heading shows best by the next step.
        is_set_off = (
            len(stanza) == 1
            and not row.text[:1].islower()
            and below is not None
            and below.runs_on
            and row.y - above.y > 1.25 * (below.y - row.y)
        )
        if (
            is_set_off
            or step > leading + (0.9 if runs_on else 0.35)
            or large > (1.8 if runs_on else 1.4) * small
        ):
            yield stanza
            stanza = []
        stanza.append(row)
    yield stanza


def _is_code(rows: Sequence[Row]) -> bool:
    return len(rows) > 1 and 2 * sum(bool(wording.CODE.search(r.text)) for r in rows) > len(rows)


def _is_verse(rows: Sequence[Row]) -> bool:
    """Whether nearly every line starts with a capital, as wrapped lines seldom do."""
    capitals = sum(row.text[:1].isupper() and not row.text.isupper() for row in rows)
    return capitals >= max(4, 0.8 * len(rows)) and all(_kind(row) == "paragraph" for row in rows)


def _split_stanza(rows: list[Row], column: Box) -> Iterator[Passage]:
    passage = Passage(_kind(rows[0]), [rows[0]])
    for index, row in enumerate(rows[1:], 1):
        near = rows[max(index - 3, 0) : index + 2]  # text may narrow to flow round a picture
        is_flowing = len(rows) > 2 and any(other.pieces[0].is_prose for other in near)
        measure = around(near) if is_flowing else column
        if _starts_anew(passage, row, measure):
            yield passage
            passage = Passage(_kind(row), [])
        passage.rows.append(row)
    yield passage


def _kind(first: Row) -> BlockKind:
    if wording.CAPTION.match(first.text):
        return "caption"
    if first.has_fields:
        return "rows"
    is_item = wording.MARKER.match(first.text) and not wording.MARKER.fullmatch(first.text)
    return "list_item" if is_item or first.pieces[0].has_bullet else "paragraph"


def _starts_anew(passage: Passage, row: Row, measure: Box) -> bool:
    above, size = passage.rows[-1], row.size
    if row.has_fields or above.has_fields:
        return passage.kind != "caption" or row.has_fields
    if row.pieces[0].has_bullet:
        return True
    is_closed = wording.ends_sentence(above.text)
    room = measure.right - above.right - 1.5 * size
    is_centred = abs(row.x - above.x) < 0.5 * size and abs(row.left - above.left) > size
    ended_early = not is_centred and room > 0 and room > row.pieces[0].first_word_width
    indent = row.left - above.left
    if _kind(row) != "paragraph":  # a full line may break before a dash or a number by chance
        return (
            is_closed
            or ended_early
            or abs(indent) > 0.6 * size
            or not above.pieces[0].is_prose
            or passage.kind == "list_item"
        )
    if row.text[:1].islower() and (row.runs_on or not ended_early):
        return False
    if passage.kind == "caption" and len(passage.rows) == 1:
        return is_closed and ended_early
    if ended_early or (above.width < 6 * size and not is_centred):
        return True
    if passage.kind == "list_item" and len(passage.rows) == 1:
        return False  # its text may hang
    if is_centred:
        return is_closed
    hangs = len(passage.rows) > 1 and indent < -0.6 * size
    return is_closed and (indent > 0.6 * size or hangs)


def _join_loose_rows(passages: list[Passage]) -> list[Passage]:
    """Single lines set close together are an address, verse or a form: their breaks matter."""

    def is_loose(passage: Passage) -> bool:
        is_single = passage.kind == "paragraph" and (
            len(passage.rows) == 1 or _is_display(passage.rows)
        )
        section = wording.SECTION.match(passage.rows[0].text)
        is_heading = section and not section[0].strip().isdigit()  # that may be a house number
        return passage.kind == "rows" or (is_single and not is_heading)

    joined = []
    for are_loose, group in groupby(passages, key=is_loose):
        run = list(group)
        rows = [row for passage in run for row in passage.rows]
        joined += [Passage("rows", rows)] if are_loose and len(rows) > 1 else run
    return joined


def _is_display(rows: Sequence[Row]) -> bool:
    """Whether lines show no sign of being one sentence that was wrapped."""
    flows = any(row.runs_on or row.text[:1].islower() for row in rows[1:])
    return not flows and not wording.ends_sentence(rows[-1].text)


def _number_list_levels(passages: Sequence[Passage]) -> None:
    indents: list[float] = []  # of the lists that are open
    for passage in passages:
        first = passage.rows[0]
        piece = first.pieces[0]
        left = piece.extents[0][0] if piece.bullet is None else piece.bullet
        indents = [indent for indent in indents if indent < left - 0.6 * first.size]
        if passage.kind == "list_item":
            indents.append(left)
            passage.level = len(indents)
