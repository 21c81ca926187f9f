"""Sending a reader's doubts up to a better one."""

from ppocr6.recognition.ctc import Glyph
from ppocr6.recognition.reader import CONTEXT, Reader
from ppocr6.recognition.strip import Strip
from ppocr6.recognition.words import boundaries, split_words

SURE_WORD = 0.9  # a word with a glyph less certain than this is read again
SURE_LINE = 0.85  # a line whose mean is lower is read again whole


def mean_confidence(glyphs: list[Glyph]) -> float:
    letters = [glyph.confidence for glyph in glyphs if glyph.text != " "]
    return sum(letters) / max(len(letters), 1)


def doubts(strip: Strip, glyphs: list[Glyph]) -> list[tuple[float, float]]:
    """Stretches of the strip to read again, from left to right, which end between words."""
    if mean_confidence(glyphs) < SURE_LINE:
        return [(0, strip.width)]
    words = split_words(glyphs)
    bounds = boundaries(glyphs, words, strip.width)
    spans: list[tuple[float, float]] = []
    for word, left, right in zip(words, bounds, bounds[1:], strict=False):
        # A doubtful space puts the words on both sides in doubt.
        beside = [g for g in glyphs[max(word.start - 1, 0) : word.stop + 1] if g.text == " "]
        if all(glyph.certainty >= SURE_WORD for glyph in glyphs[word.start : word.stop] + beside):
            continue
        if spans and left - spans[-1][1] < 2 * CONTEXT:  # their contexts would meet
            left = spans.pop()[0]
        spans.append((left, right))
    return spans


def revise(
    reader: Reader,
    strip: Strip,
    glyphs: list[Glyph],
    spans: list[tuple[float, float]],
    allowed: str | None,
) -> list[Glyph]:
    for start, end in spans:
        glyphs = _splice(glyphs, start, end, reader.read(strip, allowed, start, end))
    return glyphs


def _splice(glyphs: list[Glyph], start: float, end: float, new: list[Glyph]) -> list[Glyph]:
    """Replace the words between two places, but keep the spaces round them."""
    old = [i for i, glyph in enumerate(glyphs) if start <= glyph.x < end and glyph.text != " "]
    if not old:
        return sorted(glyphs + new, key=lambda glyph: glyph.x)
    return glyphs[: old[0]] + new + glyphs[old[-1] + 1 :]
