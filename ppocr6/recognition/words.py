"""From the glyphs of a strip to a Line, with a box for each word."""

import re
from itertools import pairwise

import numpy as np

from ppocr6.document import Line, Word
from ppocr6.geometry import as_tuples
from ppocr6.recognition.ctc import Glyph
from ppocr6.recognition.strip import HEIGHT, Strip

# Han, kana, and the punctuation and full-width forms that go with them.
UNSPACED = re.compile(
    "[\u2e80-\u312f\u31f0-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff9f\U00020000-\U0003ffff]"
)
REACH = 0.7 * HEIGHT  # ink further than this from a glyph's step is not that glyph's
WIDE_GAP = 0.8 * HEIGHT  # this much paper parts two words, even if no space was read


def split_words(glyphs: list[Glyph]) -> list[range]:
    """The indices of each word's glyphs."""
    words: list[range] = []
    is_open = False
    for index, glyph in enumerate(glyphs):
        if glyph.text.isspace():
            is_open = False
            continue
        alone = glyph.text >= "\u2e80" and bool(UNSPACED.match(glyph.text))
        if is_open and not alone:
            words[-1] = range(words[-1].start, index + 1)
        else:
            words.append(range(index, index + 1))
        is_open = not alone
    return words


def boundaries(glyphs: list[Glyph], words: list[range], width: float) -> list[float]:
    """Places along the strip before, between and after the words."""
    return [0, *((glyphs[a[-1]].x + glyphs[b[0]].x) / 2 for a, b in pairwise(words)), width]


def to_line(strip: Strip, glyphs: list[Glyph]) -> Line:
    glyphs = _space_wide_gaps(strip, glyphs)
    words = split_words(glyphs)
    bounds = [_in_paper(strip, x) for x in boundaries(glyphs, words, strip.width)]
    spans = [
        _inked_span(
            strip, max(left, glyphs[word[0]].x - REACH), min(right, glyphs[word[-1]].x + REACH)
        )
        for word, (left, right) in zip(words, pairwise(bounds), strict=False)
    ]
    quad, *quads = as_tuples(strip.quads(np.array([(0, strip.width), *spans], np.float32)))
    return Line(
        quad=quad,
        words=tuple(
            Word(
                text="".join(glyphs[index].text for index in word),
                confidence=round(sum(glyphs[index].confidence for index in word) / len(word), 4),
                char_confidences=tuple(round(glyphs[index].confidence, 4) for index in word),
                quad=word_quad,
                reader=glyphs[word[0]].reader,
                space_after=word.stop == len(glyphs) or glyphs[word.stop].text.isspace(),
            )
            for word, word_quad in zip(words, quads, strict=True)
        ),
    )


def _space_wide_gaps(strip: Strip, glyphs: list[Glyph]) -> list[Glyph]:
    spaced = glyphs[:1]
    for before, after in pairwise(glyphs):
        if after.x - before.x > WIDE_GAP and (before.text + after.text).isalnum():
            edges = np.flatnonzero(np.r_[True, strip.ink[int(before.x) : int(after.x)], True])
            if np.diff(edges).max() > WIDE_GAP:
                spaced.append(before._replace(text=" ", x=(before.x + after.x) / 2))
        spaced.append(after)
    return spaced


def _in_paper(strip: Strip, x: float) -> float:
    """The nearest column without ink, if there is one close by."""
    column = min(int(x), strip.width - 1)
    if not strip.ink[column] or not 0 < x < strip.width:
        return x
    first = max(0, column - HEIGHT // 6)
    clear = first + np.flatnonzero(~strip.ink[first : column + HEIGHT // 6])
    return float(clear[np.abs(clear - x).argmin()]) if len(clear) else x


def _inked_span(strip: Strip, left: float, right: float) -> tuple[float, float]:
    inked = strip.ink[int(left) : int(right)].nonzero()[0]
    if not len(inked):
        return min(left, right), right
    return int(left) + int(inked[0]), int(left) + int(inked[-1]) + 1
