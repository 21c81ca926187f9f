"""Accents: specks are not taken for them, and those over capitals are not lost."""

from functools import partial

import pytest

from ppocr6.common.recognized_line import RecognizedLine
from ppocr6.document import Line, Word
from ppocr6.recognition.accents import without_stray_accents
from tests.reading.drawing import EUROPEAN, draw

QUAD = ((0, 0), (90, 0), (90, 20), (0, 20))
ENGLISH, FRENCH, POLISH = "the last train " * 20, "le thé du matin " * 20, "mały stół tu " * 20


def line(text, confidence):
    word = partial(Word, confidence=confidence, quad=QUAD, reader="builtin")
    words = (word(text=w, char_confidences=(confidence,) * len(w)) for w in text.split())
    return RecognizedLine(Line(words=tuple(words), quad=QUAD))


@pytest.mark.parametrize(
    ("page", "word", "confidence", "expected"),
    [
        (ENGLISH, "èstablished", 0.6, "established"),
        (ENGLISH, "błoody", 0.6, "bloody"),
        (ENGLISH, "café", 0.99, "café"),
        (FRENCH, "đéjà", 0.6, "déjà"),
        (FRENCH, "cœur", 0.6, "cœur"),
        (FRENCH, "Wałęsa", 0.99, "Wałęsa"),
        (POLISH, "żółty", 0.6, "żółty"),
        ("a short note", "żółty", 0.6, "żółty"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_word_is_spelt_as_its_page_suggests(page, word, confidence, expected):
    found = without_stray_accents([line(page, 0.99), line(word, confidence)])
    assert [item.line.text for item in found] == [page.strip(), expected]


@pytest.mark.parametrize("size", [16, 22, 30])
@pytest.mark.parametrize(
    "lines",
    [
        ["Det var en MÖRK kväll under de sista", "MÅNADERNA av kriget, sade han till oss"],
        ["Voici le RELEVÉ de compte que vous", "avez demandé pour la SOCIÉTÉ du port"],
    ],
    ids=["Swedish", "French"],
)
def test_capitals_keep_their_accents(ocr, lines, size):
    assert ocr.read(draw(lines * 2, size, EUROPEAN)).text.split() == " ".join(lines * 2).split()
