"""A grid of cells, and the block that it becomes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from ppocr6.document import Block, Cell
from ppocr6.layout.boxes import Box, group_rows
from ppocr6.layout.frame import Piece


@dataclass(slots=True, eq=False)
class Entry:
    """A cell in the making."""

    rows: range
    columns: range
    pieces: list[Piece] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)


@dataclass(slots=True, eq=False)
class Table(Box):
    xs: Sequence[float]  # the edges of its columns
    ys: Sequence[float]  # the edges of its rows
    entries: Sequence[Entry]  # they do not overlap; what they leave is empty cells
    confidence: float

    @classmethod
    def of(
        cls, xs: Sequence[float], ys: Sequence[float], entries: Sequence[Entry], confidence: float
    ) -> "Table":
        return cls(xs[0], ys[0], xs[-1], ys[-1], xs, ys, entries, confidence)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ys) - 1, len(self.xs) - 1

    def to_block(self) -> Block:
        frame = next(piece.frame for entry in self.entries for piece in entry.pieces)
        taken = {slot for entry in self.entries for slot in product(entry.rows, entry.columns)}
        empty = [
            Entry(range(row, row + 1), range(column, column + 1))
            for row, column in product(*map(range, self.shape))
            if (row, column) not in taken
        ]
        cells = []
        for entry in sorted([*self.entries, *empty], key=lambda e: (e.rows[0], e.columns[0])):
            rows, columns = entry.rows, entry.columns
            left, right = self.xs[columns.start], self.xs[columns.stop]
            cells.append(
                Cell(
                    row=rows.start,
                    column=columns.start,
                    quad=frame.quad(Box(left, self.ys[rows.start], right, self.ys[rows.stop])),
                    lines=tuple(piece.line for row in group_rows(entry.pieces) for piece in row),
                    row_span=len(rows),
                    column_span=len(columns),
                )
            )
        confidence = round(float(self.confidence), 3)
        return Block(kind="table", quad=frame.quad(self), cells=tuple(cells), confidence=confidence)
