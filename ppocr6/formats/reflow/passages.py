"""Joins the blocks that only the end of a column or page parts. What stood between follows them."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ppocr6.common.geometry import angle_of
from ppocr6.common.scripts import UNSPACED
from ppocr6.common.word_list import is_word
from ppocr6.document import Block, Line, Page
from ppocr6.formats.outline import merged
from ppocr6.formats.reflow.tables import continuation, says_continued
from ppocr6.formats.rejoin import is_split, vocabulary

MOST_HELD, MOST_LINES = 200, 2000  # blocks that wait for one to end, and lines of a paragraph
FULL_LINE = 0.9  # of the longest line of its paragraph
ASLANT = math.radians(10)

_MARGINAL = ("page_header", "page_footer", "page_number", "footnote")
_FLOATS = ("table", "caption", "figure")
_SENTENCE_END = re.compile(r"""[.!?:…。！？：؟।]["'”’»)\]）」』\s]*[\d⁰¹²³⁴-⁹*†]{0,3}$""")
_DECIMAL_END = re.compile(r"\d\.\d+$")


@dataclass(frozen=True, slots=True)
class PageStart:
    """It comes before the first block that starts on the page."""

    page: int


@dataclass(slots=True)
class Passage:
    """A block, with the lines of those that carry it on. A table has a part for each page."""

    block: Block
    page: int
    lines: list[Line]
    known: frozenset[str]  # the vocabulary of its pages
    last: Block  # the last of its blocks, but for a table the first of its parts
    last_page: int
    is_marginal: bool  # it stands beside the text's flow
    goes_on: bool = False  # the next passage is the table's next part


def join_blocks(pages: Iterable[Page]) -> Iterator[Passage | PageStart]:
    held: list[Passage] = []  # one that may yet run on, and those that have interrupted it
    next_page: list[PageStart] = []  # the starts of the pages since the last passage given out

    def release(count: int) -> Iterator[Passage | PageStart]:
        for passage in held[:count]:
            is_later_part = bool(passage.block.cells) and passage.last is not passage.block
            while next_page and next_page[0].page <= passage.page and not is_later_part:
                yield next_page.pop(0)
            yield passage
        del held[:count]

    for page in pages:
        next_page.append(PageStart(page.number))
        for passage in _passages(page):
            flow = [index for index, each in enumerate(held) if not each.is_marginal]
            if len(held) > MOST_HELD or not flow:
                yield from release(len(held))
            elif _carries_on_table(held[flow[-1]], passage):
                yield from release(flow[-1] + 1)
                held[:] = [passage, *(each for each in held if not says_continued(each.block))]
                continue
            elif open_ends := [each for each in (held[0], held[-1]) if _runs_on(each, passage)]:
                _extend(open_ends[0], passage)
                continue
            elif not (passage.is_marginal or passage.block.kind in _FLOATS):
                yield from release(len(held))
            held.append(passage)
        if held and held[0].last_page < page.number:
            yield from release(_before_open_table(held, page.number))
    yield from release(len(held))
    yield from next_page


def _passages(page: Page) -> Iterator[Passage]:
    texts = [(block, block.text) for block in page.blocks]
    known = vocabulary("\n".join(text for _, text in texts))
    blocks = [b for b, text in texts if b.kind != "annotation" and (text.strip() or not b.rows)]
    main = max(blocks, key=lambda block: len(block.rows) + len(block.cells), default=None)
    for block in blocks:
        turn = math.remainder(angle_of(block.quad) - angle_of((main or block).quad), math.tau)
        is_marginal = block.kind in _MARGINAL or says_continued(block) or abs(turn) > ASLANT
        if block.rows and block.kind != "paragraph":  # whose gaps come of justifying it
            rows = (list(filter(_has_text, row)) for row in block.rows)
            lines = [merged(row) for row in rows if row]
        else:
            lines = list(filter(_has_text, block.lines))
        if lines or block.kind == "figure":
            yield Passage(block, page.number, lines, known, block, page.number, is_marginal)


def _has_text(line: Line) -> bool:
    return any(word.text.strip() for word in line.words)


def _before_open_table(held: list[Passage], page: int) -> int:
    """How many can be given out, once the first has not gone on within a page."""
    flow = [index for index, each in enumerate(held) if not each.is_marginal]
    is_open = flow and held[flow[-1]].block.cells and held[flow[-1]].page == page
    return flow[-1] if is_open else len(held)


def _carries_on_table(before: Passage, passage: Passage) -> bool:
    """If it does, both are changed to say so."""
    if not (before.block.cells and passage.block.cells and passage.page == before.page + 1):
        return False
    part = continuation(before.last, before.block, passage.block)
    if part:
        before.goes_on, passage.block, passage.last = True, part, before.last
    return part is not None


def _extend(passage: Passage, more: Passage) -> None:
    if more.page != passage.last_page:
        passage.known |= more.known
    passage.lines += more.lines
    passage.last, passage.last_page = more.block, more.page


def _runs_on(before: Passage, passage: Passage) -> bool:
    """Whether only the end of a column or page parts the two."""
    kinds = before.block.kind, passage.block.kind
    is_text = kinds in (("paragraph", "paragraph"), ("list_item", "paragraph"))
    is_text = is_text and not (before.is_marginal or passage.is_marginal)
    if not (is_text or kinds == ("footnote", "footnote")) or len(before.lines) > MOST_LINES:
        return False
    end, start = before.lines[-1].text.rstrip(), passage.lines[0].text.lstrip()
    step = passage.page - before.last_page
    if step not in (0, 1) or (_SENTENCE_END.search(end) and not _DECIMAL_END.search(end)):
        return False
    if not (step or _is_beside(before.last, passage.block) or is_split(end)):
        return False
    if start[0].islower():
        return True
    # With no small letter to go by, the last line must be full, as a paragraph's last seldom is.
    lengths = [sum(len(line.text) for line in row) for row in before.last.rows]
    is_full = is_text and len(lengths) > 1 and lengths[-1] >= FULL_LINE * max(lengths)
    if UNSPACED.match(start) or (start[0].isalpha() and not start[0].isupper()):
        return is_full
    last_word = end.split()[-1]
    is_open = end.endswith(",") or is_split(end) or (last_word.islower() and is_word(last_word))
    return is_full and is_open and len(passage.block.rows) > 1


def _is_beside(first: Block, second: Block) -> bool:
    """Whether `second` starts before the last line of `first`, in the direction that lines go."""
    (x0, y0), _, _, (x3, y3) = first.lines[-1].quad
    x, y = second.lines[0].quad[0]
    return (x - x0) * (x3 - x0) + (y - y0) * (y3 - y0) < 0
