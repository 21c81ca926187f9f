"""Short ways to set a page and to ask what layout made of it."""

from dataclasses import replace

from benchmarks.typeset import Proof
from ppocr6.evaluation.tables import from_block
from ppocr6.layout import arrange


def blank(width=1240, height=1750, seed=0):
    return Proof(width, height, seed=seed, inked=False)


def blocks_of(proof, degrees=0):
    return arrange(*proof.scan(degrees, jitter=0.05))


def text_of(blocks):
    return "\n".join(block.text for block in blocks)


def kinds_of(blocks):
    return [block.kind for block in blocks]


def grids_of(blocks):
    """The text of each table, by row and cell."""
    tables = (from_block(block) for block in blocks if block.kind == "table")
    return [[[cell.text for cell in row] for row in table] for table in tables]


def put_rows(proof, rows, xs, top=80, step=34):
    for index, row in enumerate(rows):
        for text, x in zip(row, xs, strict=False):
            proof.put(text, x, top + step * index)


def run_together(proof, first, second):
    """Make one line of two, as the detector does across a narrow gap."""
    a, b = (next(line for line in proof.lines if line.text == text) for text in (first, second))
    proof.lines.remove(b)
    quad = (a.quad[0], b.quad[1], b.quad[2], a.quad[3])
    proof.lines[proof.lines.index(a)] = replace(a, words=a.words + b.words, quad=quad)
