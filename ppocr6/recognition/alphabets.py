"""Which alphabet each word is in, for a recogniser whose look-alike letters share a class.

A word's own letters decide. If it has none, its neighbours do, then its line, then its page.
"""

import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from ppocr6.common import look_alikes
from ppocr6.common.scripts import CYRILLIC, GREEK, LATIN, VIETNAMESE, script_of_letter
from ppocr6.recognition.ctc import Character, text_of
from ppocr6.recognition.model import RecognitionModel
from ppocr6.recognition.reading import Reading

# A letter of one alphabet alone counts for it by its confidence.
LINE, PAGE = 0.9, 1.5  # what the line's alphabet counts for in a word, and the page's in a line
LEGIBLE = 0.8  # the confidence of a line that may be in another alphabet than its page
SURE = 0.97  # a letter this sure stays in a word of another alphabet, as in μg
VIETNAMESE_LINE = 1.5  # on other pages, fewer tone marks than this are specks

# From a class to the letter that it stands for.
_SPELLINGS = {
    LATIN: {},
    CYRILLIC: {twin: letter for letter, twin in look_alikes.CYRILLIC.items()} | {"Y": "У"},
    GREEK: {twin: letter for letter, twin in look_alikes.GREEK.items()},
}
_SELDOM_CYRILLIC = ("S", "s", "h")  # their twins are rare even in Macedonian and Kazakh
_KAZAKH = re.compile("[әғқңөұүӘҒҚҢӨҰ]")  # it has a letter that is just like Y
_ABBREVIATION = re.compile("[B-DF-HJ-NP-TV-XZ]{3,}|[IVX][IVXLC]+")  # HTTP and XII stay Latin
_FIRST_D = {twin: letter for letter, twin in look_alikes.VIETNAMESE.items()}  # none starts with Ð


def in_one_alphabet(
    reading: Reading, model: RecognitionModel, page: str, allowed: str | None
) -> Reading:
    """`page` is the script that most of the page is in."""
    is_latin = page not in (CYRILLIC, GREEK) and reading.text.isascii()
    if not model.twins or (is_latin and not allowed):
        return reading
    if allowed and (meant := _only_meanings(model, allowed)):
        chars = [char._replace(text=meant.get(char.text, char.text)) for char in reading.chars]
        return replace(reading, chars=chars)
    chars = list(reading.chars)
    words = _letter_runs(chars)
    line = page if page in _SPELLINGS else LATIN
    is_legible = reading.confidence > LEGIBLE  # or its letters may be of any alphabet by chance
    line = _likeliest(_votes(chars), line, PAGE) if is_legible else line
    toned = sum(c.confidence for c in chars if script_of_letter(c.text[0]) == VIETNAMESE)
    has_tones = page == VIETNAMESE or (is_legible and toned >= VIETNAMESE_LINE)
    votes = [_votes(chars[word]) if is_legible or line != LATIN else {} for word in words]
    own = [_likeliest(vote, line, LINE) if vote else None for vote in votes]
    for index, word in enumerate(words):
        script = own[index] or _by_company(text_of(chars[word]), reading.text, own, index, line)
        letters = _letters_of(model.characters, script, has_tones)
        if not allowed and any(c.text not in letters and c.certainty < SURE for c in chars[word]):
            chars[word] = _read_again(reading, word, model, letters)
        chars[word] = _spelt(chars[word], script, reading.text)
    return replace(reading, chars=chars)


def _only_meanings(model: RecognitionModel, allowed: str) -> dict[str, str]:
    """The classes whose own letter is not allowed, and their twins that are."""
    twins = model.twins.items()
    return {twin: letter for letter, twin in twins if letter in allowed and twin not in allowed}


def _letter_runs(chars: list[Character]) -> list[slice]:
    runs = groupby(range(len(chars)), lambda index: chars[index].text.isalpha())
    places = (list(run) for is_letter, run in runs if is_letter)
    return [slice(run[0], run[-1] + 1) for run in places]


@lru_cache(maxsize=1024)
def _alphabets_with(letter: str) -> frozenset[str]:
    script = script_of_letter(letter[0])
    own = {LATIN if script == VIETNAMESE else script} & _SPELLINGS.keys()
    return frozenset(name for name, twins in _SPELLINGS.items() if letter in twins or name in own)


def _votes(chars: list[Character]) -> dict[str, float]:
    """A class that two alphabets share counts only if it rules out Latin."""
    votes: dict[str, float] = defaultdict(float)
    for char in chars:
        alphabets = {LATIN} if char.text in _SELDOM_CYRILLIC else _alphabets_with(char.text)
        for name in alphabets if len(alphabets) == 1 or LATIN not in alphabets else ():
            votes[name] += char.confidence
    return votes


def _likeliest(votes: dict[str, float], favoured: str, lead: float) -> str:
    return max(_SPELLINGS, key=lambda name: votes.get(name, 0) + lead * (name == favoured))


def _by_company(word: str, text: str, own: list[str | None], index: int, line: str) -> str:
    """For a word of look-alikes alone."""
    sides = own[:index][::-1], own[index + 1 :]
    near = {next(filter(None, side), line) for side in sides}
    script = near.pop() if len(near) == 1 else line
    is_latin = _ABBREVIATION.fullmatch(word) and not text.isupper()
    return LATIN if is_latin or any(script not in _alphabets_with(c) for c in word) else script


@lru_cache(maxsize=16)
def _letters_of(dictionary: frozenset[str], script: str, has_tones: bool) -> str:
    """The classes that a word of the script may have."""
    return "".join(
        letter
        for letter in sorted(dictionary)
        if script in _alphabets_with(letter)
        and (has_tones or script_of_letter(letter) != VIETNAMESE)
    )


def _read_again(
    reading: Reading, word: slice, model: RecognitionModel, letters: str
) -> list[Character]:
    chars = reading.chars
    start = (chars[word.start - 1].x + chars[word.start].x) / 2 if word.start else 0
    is_last = word.stop == len(chars)
    end = reading.crop.width if is_last else (chars[word.stop - 1].x + chars[word.stop].x) / 2
    again = [c for c in model.read(reading.crop, letters, start, end) if c.text != " "]
    return again if len(again) == len(chars[word]) else chars[word]


def _spelt(word: list[Character], script: str, line: str) -> list[Character]:
    letters = _SPELLINGS[script]
    if script == CYRILLIC and _KAZAKH.search(line):
        letters = letters | {"Y": "Ү"}
    first, *rest = (char._replace(text=letters.get(char.text, char.text)) for char in word)
    return [first._replace(text=_FIRST_D.get(first.text, first.text)), *rest]
