"""The cheapest reader reads a whole line, and only its doubts go up to the next."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ppocr6.recognition.ctc import Glyph
from ppocr6.recognition.reader import CONTEXT, Reader
from ppocr6.recognition.reading import Reading
from ppocr6.recognition.scripts import hints_at_rarer_letters
from ppocr6.recognition.words import boundaries, split_words

SURE_WORD = 0.9  # a word with a glyph less certain than this is read again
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
    return replace(first, glyphs=glyphs, letters_seen=first.letters)


def _doubts(reading: Reading) -> list[Span]:
    """Stretches to read again, from left to right, which end between words."""
    glyphs = reading.glyphs
    words = split_words(glyphs)
    skipped = reading.skipped_columns()
    bounds = boundaries(glyphs, words, reading.strip.width)
    spans: list[Span] = []
    for word, (left, right) in zip(words, pairwise(bounds), strict=True):
        # A doubtful space puts the words on both sides in doubt.
        spaces = [g for g in glyphs[max(word.start - 1, 0) : word.stop + 1] if g.text == " "]
        certainty = min(glyph.certainty for glyph in glyphs[word.start : word.stop] + spaces)
        if certainty >= SURE_WORD and not skipped[int(left) : int(right)].any():
            continue
        if spans and left - spans[-1][1] < 2 * CONTEXT:  # their contexts would meet
            left = spans.pop()[0]
        spans.append((left, right))
    return spans


def _splice(glyphs: list[Glyph], span: Span, new: list[Glyph]) -> list[Glyph]:
    """Replace the words within `span`, but keep the spaces round them."""
    start, end = span
    old = [i for i, glyph in enumerate(glyphs) if start <= glyph.x < end and glyph.text != " "]
    return glyphs[: old[0]] + new + glyphs[old[-1] + 1 :] if old else glyphs + new
