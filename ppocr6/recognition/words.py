"""From the glyphs of a strip to a Line, with a box for each word."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ppocr6.document import Line, Quad, Word
from ppocr6.geometry import as_tuples, slices
from ppocr6.recognition.ctc import Glyph
from ppocr6.recognition.reading import REACH, Reading
from ppocr6.recognition.scripts import logical_order
from ppocr6.recognition.strip import HEIGHT, INK, PAPER, Strip, runs
from ppocr6.scripts import SQUARE, has_right_to_left

WIDE_GAP = PAPER * (HEIGHT * 4 // 5)  # parts two words, even if no space was read


def split_words(glyphs: list[Glyph]) -> list[range]:
    """The indices of each word's glyphs."""
    words: list[range] = []
    is_open = False
    for index, glyph in enumerate(glyphs):
        if glyph.text.isspace():
            is_open = False
            continue
        alone = not glyph.text.isascii() and bool(SQUARE.match(glyph.text))
        if is_open and not alone:
            words[-1] = range(words[-1].start, index + 1)
        else:
            words.append(range(index, index + 1))
        is_open = not alone
    return words


def boundaries(glyphs: list[Glyph], words: list[range], width: float) -> list[float]:
    """Places along the strip before, between and after the words."""
    between = [(glyphs[a[-1]].x + glyphs[b[0]].x) / 2 for a, b in pairwise(words)]
    return [0, *between, width] if words else []


def to_line(reading: Reading, right_to_left: bool) -> Line:
    """`right_to_left` says that the reader gives such scripts as they stand, last letter first."""
    strip = reading.strip
    glyphs = _with_missed_spaces(strip, reading.glyphs)
    ranges = split_words(glyphs)
    bounds = [_in_paper(strip, x) for x in boundaries(glyphs, ranges, strip.width)]
    spans = [
        _inked_span(strip, max(left, glyphs[r[0]].x - REACH), min(right, glyphs[r[-1]].x + REACH))
        for r, (left, right) in zip(ranges, pairwise(bounds), strict=True)
    ]
    fractions = np.array([(0, strip.width), *spans]) / strip.width
    quad, *quads = as_tuples(slices(strip.quad, fractions))
    words = [
        _word(glyphs[r.start : r.stop], box, r.stop == len(glyphs) or glyphs[r.stop].text.isspace())
        for r, box in zip(ranges, quads, strict=True)
    ]
    if right_to_left and has_right_to_left(reading.text):
        words = _as_typed(words)
    return Line(words=tuple(words), quad=quad)


def _word(glyphs: list[Glyph], quad: Quad, space_after: bool) -> Word:
    return Word(
        text="".join(glyph.text for glyph in glyphs),
        confidence=round(sum(glyph.confidence for glyph in glyphs) / len(glyphs), 4),
        char_confidences=tuple(round(glyph.confidence, 4) for glyph in glyphs for _ in glyph.text),
        quad=quad,
        reader=glyphs[0].reader,
        space_after=space_after,
    )


def _as_typed(words: list[Word]) -> list[Word]:
    places = [(w, c) for w, word in enumerate(words) for c in range(len(word.text) + 1)]
    orders: dict[int, list[int]] = {}  # words as they first come up, each with its characters
    for w, c in logical_order(places, lambda place: f"{words[place[0]].text} "[place[1]]):
        if c < len(words[w].text):
            orders.setdefault(w, []).append(c)
    return [
        replace(
            words[w],
            text="".join(words[w].text[c] for c in order),
            char_confidences=tuple(words[w].char_confidences[c] for c in order),
        )
        for w, order in orders.items()
    ]


def _with_missed_spaces(strip: Strip, glyphs: list[Glyph]) -> list[Glyph]:
    spaced = glyphs[:1]
    for before, after in pairwise(glyphs):
        if after.text.isalnum() and (
            _ends_leader(strip, before)
            or (before.text.isalnum() and WIDE_GAP in strip.ink[int(before.x) : int(after.x)])
        ):
            spaced.append(before._replace(text=" ", x=(before.x + after.x) / 2))
        spaced.append(after)
    return spaced


def _ends_leader(strip: Strip, glyph: Glyph) -> bool:
    """The last dot of a leader is no decimal point."""
    if glyph.text not in ".…":
        return False
    behind = slice(max(0, int(glyph.x) - 2 * HEIGHT), max(0, int(glyph.x) - HEIGHT // 6))
    return INK not in strip.letter_ink[behind] and len(runs(strip.ink[behind])) >= 3


def _in_paper(strip: Strip, x: float) -> float:
    """The nearest column without ink, if there is one close by."""
    sides = (strip.ink.rfind(PAPER, 0, int(x)), strip.ink.find(PAPER, int(x)))
    nearest = min(sides, key=lambda column: abs(column - x))
    return nearest if nearest >= 0 and abs(nearest - x) <= HEIGHT / 6 and 0 < x < strip.width else x


def _inked_span(strip: Strip, left: float, right: float) -> tuple[float, float]:
    first = strip.ink.find(INK, int(left), int(right))
    if first < 0:
        return min(left, right), right
    return first, strip.ink.rfind(INK, first, int(right)) + 1
