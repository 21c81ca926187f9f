"""Specks over letters, which read as accents. A page that uses accents has sure ones too."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from ppocr6.common.recognized_line import RecognizedLine
from ppocr6.document import Word

SURE = 0.9  # the confidence of an accented letter that stands on any page
FEWEST_WORDS = 50  # from which the lack of accents on a page means something
RARE = 0.01  # of its words, that may have a sure accent, as a name may

# A French page has accents, but not those of Polish. So each group needs sure ones of its own.
_WESTERN, _EASTERN = re.compile("[À-ÖØ-öø-ÿŒœ]"), re.compile("[Ā-őŔ-ɏ]")
_STROKED = str.maketrans("ıłŁđĐħĦ", "ilLdDhH")  # Unicode does not take these apart


def without_stray_accents(found: Sequence[RecognizedLine]) -> list[RecognizedLine]:
    words = [word for item in found for word in item.line.words]
    if len(words) < FEWEST_WORDS:
        return list(found)
    accented = [word for word in words if _WESTERN.search(word.text) or _EASTERN.search(word.text)]
    unused = [
        letters
        for letters in (_WESTERN, _EASTERN)
        if sum(_has_sure(word, letters) for word in accented) <= RARE * len(words)
    ]
    if not accented or _EASTERN not in unused:  # Czech and Turkish have both kinds
        return list(found)
    bare = {word: _bare(word, unused) for word in accented}
    return [
        replace(item, line=replace(item.line, words=tuple(bare.get(w, w) for w in item.line.words)))
        for item in found
    ]


def _has_sure(word: Word, letters: re.Pattern[str]) -> bool:
    pairs = zip(word.text, word.char_confidences, strict=True)
    return any(confidence >= SURE and letters.match(letter) for letter, confidence in pairs)


def _bare(word: Word, unused: list[re.Pattern[str]]) -> Word:
    letters = (
        unicodedata.normalize("NFD", letter)[0].translate(_STROKED)
        if confidence < SURE and any(group.match(letter) for group in unused)
        else letter
        for letter, confidence in zip(word.text, word.char_confidences, strict=True)
    )
    return replace(word, text="".join(letters))
