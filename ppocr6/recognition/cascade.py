"""The cheapest reader reads a whole line, and only its doubts go up to the next."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ppocr6.recognition.ctc import Glyph
from ppocr6.recognition.reader import CONTEXT, Reader
from ppocr6.recognition.reading import Reading
from ppocr6.recognition.scripts import hints_at_rarer_letters
from ppocr6.recognition.words import boundaries, split_words

# A word with a glyph less certain than this is read again. Spaces and punctuation are seldom
# wrong even when unsure, but within a number every mark counts.
SURE_LETTER, SURE_MARK = 0.9, 0.7
SURE_LINE = 0.85  # a line whose mean confidence is lower is read again whole

Span = tuple[float, float]  # pixels along a strip


def escalate(reading: Reading, readers: Sequence[Reader], allowed: str | None) -> Reading:
    """Improve the reading of `readers[0]` with each of the others."""
    for lower, upper in pairwise(readers):
        reading = _revise(reading, lower, upper, allowed)
    return reading


def _revise(first: Reading, lower: Reader, upper: Reader, allowed: str | None) -> Reading:
    whole = (0.0, float(first.strip.width))
    in_doubt = first.confidence < SURE_LINE or hints_at_rarer_letters(first.text)
    glyphs = first.glyphs
    for span in [whole] if in_doubt else _doubts(first):
        new = upper.read(first.strip, allowed, *span)
        if span != whole and any(g.text.isalpha() and g.text not in lower.characters for g in new):
            # Elsewhere in the line, such letters will have been taken for look-alikes.
            glyphs = upper.read(first.strip, allowed)
            break
        glyphs = _splice(glyphs, span, new)
    revised = replace(first, glyphs=glyphs, letters_seen=first.letters)
    # Small knows many more rare characters, and with no context it takes a dotted 0 for 日.
    if first.text.isdigit() and len(glyphs) == 1 and not revised.text.isascii():
        return first if first.confidence > 0.5 else revised
    return revised


def _doubts(reading: Reading) -> list[Span]:
    """Stretches to read again, from left to right, which end between words."""
    glyphs = reading.glyphs
    words = split_words(glyphs)
    skipped = reading.skipped()
    bounds = boundaries(glyphs, words, reading.strip.width)
    spans: list[Span] = []
    for word, (left, right) in zip(words, pairwise(bounds), strict=True):
        if _is_sure(glyphs, word) and not any(a < right and left < b for a, b in skipped):
            continue
        if spans and left - spans[-1][1] < 2 * CONTEXT:  # their contexts would meet
            left = spans.pop()[0]
        spans.append((left, right))
    return spans


def _is_sure(glyphs: list[Glyph], word: range) -> bool:
    """A doubtful space puts the words on both sides in doubt."""
    own = glyphs[word.start : word.stop]
    is_number = any(glyph.text.isdigit() for glyph in own)
    return all(
        glyph.certainty >= (SURE_LETTER if is_number or glyph.text.isalnum() else SURE_MARK)
        for glyph in own
    ) and all(
        glyph.certainty >= SURE_MARK
        for glyph in glyphs[max(word.start - 1, 0) : word.stop + 1]
        if glyph.text == " "
    )


def _splice(glyphs: list[Glyph], span: Span, new: list[Glyph]) -> list[Glyph]:
    """Replace the words within `span`, but keep the spaces round them."""
    start, end = span
    old = [i for i, glyph in enumerate(glyphs) if start <= glyph.x < end and glyph.text != " "]
    return glyphs[: old[0]] + new + glyphs[old[-1] + 1 :] if old else glyphs + new
