"""What was read: Document → Page → Block → Line → Word. Plain data, without pixels.

Coordinates are pixels of the page as a viewer shows it, from its top left corner.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, TypeAlias

Point: TypeAlias = tuple[float, float]

Quad: TypeAlias = tuple[Point, Point, Point, Point]
"""Corners, clockwise. The first edge runs the way the text does, and the next line lies beyond
the third: upright text starts at the top left, a column of vertical Chinese at the top right."""

Transform: TypeAlias = tuple[float, float, float, float, float, float]
"""(a, b, c, d, e, f): pixel (x, y) is (ax + cy + e, bx + dy + f) in a PDF's page space."""

BlockKind: TypeAlias = Literal[
    "paragraph",
    "heading",
    "list_item",
    "caption",
    "table",
    "figure",  # a picture, chart or diagram; its rows hold the text within it
    "formula",  # only a VLM makes these
    "rows",  # a form, a receipt, code: text whose line breaks matter
    "footnote",
    "annotation",  # beside the text and no part of it: line numbers, furigana
    "page_header",
    "page_footer",
    "page_number",
]

FALLBACK_WARNING = "the default models are unavailable"  # how that warning of a `Page` starts


@dataclass(frozen=True, slots=True, kw_only=True)
class Font:
    """The type that a word is set in: as its PDF says, or as estimated from the pixels."""

    size: float  # of the em, in pixels
    bold: bool = False
    italic: bool = False
    monospace: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Word:
    """Text between spaces. Chinese and Japanese have none, so each character is a word."""

    text: str
    confidence: float  # 0 to 1, an estimate of the chance that all of it is right
    quad: Quad
    reader: str  # who read it: "builtin", "small", "pdf" for a text layer, …
    char_confidences: tuple[float, ...] = ()  # one a character; empty if the reader gives none
    space_after: bool = True
    estimated: bool = False  # its quad is a guess: a VLM gave the text, and no place for it
    font: Font | None = None
    link: str | None = None  # the http, https or mailto address that a PDF links it to
    struck: bool = False  # a line is drawn through it


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    """One run of text. A wide gap, as between two table cells, ends it."""

    words: tuple[Word, ...]
    quad: Quad

    @property
    def text(self) -> str:
        return join_words(self.words)

    @property
    def confidence(self) -> float:
        """The mean over its characters; 0 if it has none."""
        total = sum(sum(w.char_confidences) or w.confidence * len(w.text) for w in self.words)
        return total / max(sum(len(word.text) for word in self.words), 1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Cell:
    """One cell of a table. Rows and columns count from 0."""

    row: int
    column: int
    quad: Quad
    lines: tuple[Line, ...] = ()  # in reading order
    row_span: int = 1
    column_span: int = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Block:
    """Lines that belong together. A table keeps them in `cells`, all other kinds in `rows`."""

    kind: BlockKind
    quad: Quad
    rows: tuple[tuple[Line, ...], ...] = ()  # each holds the lines that stand side by side
    cells: tuple[Cell, ...] = ()  # by row, then column; they cover the grid, empty ones too
    level: int = 0  # of a heading or list item, from 1
    confidence: float | None = None  # of a table's grid, 0 to 1
    latex: str | None = None  # of a formula, with no delimiters; `rows` has its signs as text

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for row in self._all_rows() for line in row)

    @property
    def text(self) -> str:
        """A line of text for each row."""
        return "\n".join(" ".join(line.text for line in row) for row in self._all_rows() if row)

    def to_rows(self) -> list[list[str]]:
        """A table's text, by row and column. A merged cell's stands at its top left."""
        height = max((cell.row + cell.row_span for cell in self.cells), default=0)
        width = max((cell.column + cell.column_span for cell in self.cells), default=0)
        rows = [[""] * width for _ in range(height)]
        for cell in self.cells:
            rows[cell.row][cell.column] = " ".join(line.text for line in cell.lines)
        return rows

    def _all_rows(self) -> Iterator[tuple[Line, ...]]:
        yield from self.rows
        for _, cells in groupby(self.cells, key=lambda cell: cell.row):
            yield tuple(line for cell in cells for line in cell.lines)


@dataclass(frozen=True, slots=True, kw_only=True)
class Referral:
    """A part of a page that was sent to a VLM, and what came of it."""

    kind: Literal["table", "formula", "text"]
    quad: Quad
    reason: str
    # "confirmed": the answer changed nothing. "kept": there was no answer that could be used.
    outcome: Literal["replaced", "confirmed", "kept"]
    problem: str | None = None  # why it was kept
    local: Block | None = None  # the reading that was replaced


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    """What a VLM did for one page. A count is None if the server does not give it."""

    referrals: tuple[Referral, ...]  # worst first
    model: str | None = None  # None if the server never said
    profile: str | None = None
    tokens: int | None = None  # in all its answers
    accepted_tokens: int | None = None  # of drafts, ours or the server's own
    rejected_tokens: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    number: int  # from 1, as in the source file
    width: int
    height: int
    blocks: tuple[Block, ...] = ()  # in reading order
    dpi: float | None = None
    rotation: int = 0  # turning the page this many degrees clockwise makes its text upright
    warnings: tuple[str, ...] = ()
    models: tuple[str, ...] = ()  # names of the networks that the engine read it with
    scripts: tuple[str, ...] = ()  # such as "latin" or "hebrew", the commonest first
    transform: Transform | None = None  # only for a PDF
    vlm: Review | None = None  # None if nothing was sent to one

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for block in self.blocks for line in block.lines)

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks if block.rows or block.cells)


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    pages: tuple[Page, ...]

    @property
    def models(self) -> tuple[str, ...]:
        """Names of the networks behind any of its pages."""
        return tuple(dict.fromkeys(name for page in self.pages for name in page.models))

    @property
    def text(self) -> str:
        """All text in reading order, with a form feed between pages."""
        return "\f".join(page.text for page in self.pages)

    @property
    def tables(self) -> tuple[Block, ...]:
        """Each table whole, with one header, even if it runs over several pages."""
        from ppocr6.formats.reflow import join_tables

        return tuple(table for _, table in join_tables(self.pages))

    def to_markdown(self) -> str:
        from ppocr6.formats import md

        return "".join(md.render(self.pages))

    def to_json(self) -> str:
        from ppocr6.formats import json

        return "".join(json.render(self.pages))

    @staticmethod
    def from_json(text: str | bytes) -> "Document":
        """The inverse of `to_json`. Raises `InputError` for a malformed or newer result."""
        from ppocr6.formats import json

        return json.parse(text)


def join_words(words: Iterable[Word]) -> str:
    spaced = [word.text + " " if word.space_after else word.text for word in words]
    return "".join(spaced).removesuffix(" ")
