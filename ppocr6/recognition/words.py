"""From the characters of a crop to a Line, with a box for each word."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ppocr6.common.geometry import as_tuples, slices
from ppocr6.common.scripts import SQUARE, UNREADABLE, has_right_to_left
from ppocr6.document import Font, Line, Word, join_words
from ppocr6.recognition.confidence import word_confidence
from ppocr6.recognition.ctc import Character, text_of
from ppocr6.recognition.line_crop import HEIGHT, INK, PAPER, LineCrop, runs
from ppocr6.recognition.reading import REACH, Reading
from ppocr6.recognition.strikes import is_struck

JOINED_SCRIPTS = "\u0590"  # Latin, Greek and Cyrillic come before
WIDE_GAP = PAPER * (HEIGHT * 4 // 5)  # parts two words, even if no space was read


def split_words(chars: list[Character]) -> list[range]:
    """The indices of each word's characters."""
    words: list[range] = []
    is_open = False
    for index, char in enumerate(chars):
        if char.text.isspace():
            is_open = False
            continue
        alone = char.text > "\x7f" and bool(SQUARE.match(char.text))
        if is_open and not alone:
            words[-1] = range(words[-1].start, index + 1)
        else:
            words.append(range(index, index + 1))
        is_open = not alone
    return words


def boundaries(chars: list[Character], words: list[range], width: float) -> list[float]:
    """Places along the crop before, between and after the words."""
    between = [(chars[a[-1]].x + chars[b[0]].x) / 2 for a, b in pairwise(words)]
    return [0, *between, width] if words else []


def to_line(reading: Reading, right_to_left: bool, font: Font | None = None) -> Line:
    """`right_to_left` says that the reader gives such scripts as they stand, last letter first."""
    crop = reading.crop
    chars = _with_missed_spaces(crop, reading.chars)
    ranges = split_words(chars)
    bounds = [_in_paper(crop, x) for x in boundaries(chars, ranges, crop.width)]
    spans = [
        _inked_span(crop, *_reach(chars, r, left, right))
        for r, (left, right) in zip(ranges, pairwise(bounds), strict=True)
    ]
    fractions = np.array([(0, crop.width), *spans]) / crop.width
    quad, *quads = as_tuples(slices(crop.quad, fractions))
    line_confidence = reading.confidence
    words = []
    for place, box, span in zip(ranges, quads, spans, strict=True):
        own = chars[place.start : place.stop]
        text = text_of(own)
        word = Word(
            text=text,
            confidence=round(word_confidence(own, line_confidence, len(ranges) == 1), 4),
            char_confidences=tuple([round(char.confidence, 4) for char in own for _ in char.text]),
            quad=box,
            reader=own[0].reader,
            space_after=place.stop == len(chars) or chars[place.stop].text.isspace(),
            font=font,
            struck=_is_struck(text, crop, span),
        )
        words.append(word)
    if right_to_left and has_right_to_left(reading.text):
        words = _as_typed(words)
    return Line(words=tuple(words), quad=quad)


def _reach(chars: list[Character], word: range, left: float, right: float) -> tuple[float, float]:
    """The stretch that may hold a word's ink. One sign may stand for much that is unreadable."""
    before, first, last = chars[word.start - 1], chars[word.start], chars[word[-1]]
    if first.text != UNREADABLE or len(word) > 1:
        return max(left, first.x - REACH), min(right, last.x + REACH)
    start = before.x if word.start else 0  # it is in the middle of its stretch
    return start, 2 * first.x - start


def _is_struck(word: str, crop: LineCrop, span: tuple[float, float]) -> bool:
    """Only of scripts whose letters stand apart."""
    is_plain = len(word) > 1 and word < JOINED_SCRIPTS
    return is_plain and is_struck(crop, int(span[0]), int(span[1])) and any(map(str.isalnum, word))


def _as_typed(words: list[Word]) -> list[Word]:
    from ppocr6.common.bidi import as_typed  # few pages need its library

    places = [
        (w, c) for w, word in enumerate(words) for c in range(len(word.text) + word.space_after)
    ]
    typed: dict[int, list[tuple[str, float]]] = {}  # words as they first come up
    for index, character in as_typed(join_words(words)):
        w, c = places[index]
        if c < len(words[w].text):
            typed.setdefault(w, []).append((character, words[w].char_confidences[c]))
    return [
        replace(
            words[w],
            text="".join(character for character, _ in characters),
            char_confidences=tuple(confidence for _, confidence in characters),
        )
        for w, characters in typed.items()
    ]


def _with_missed_spaces(crop: LineCrop, chars: list[Character]) -> list[Character]:
    spaced = chars[:1]
    for before, after in pairwise(chars):
        may_be_parted = after.x - before.x > len(WIDE_GAP) or before.text in ".…"
        if (
            may_be_parted
            and after.text.isalnum()
            and (
                _ends_leader(crop, before)
                or (before.text.isalnum() and WIDE_GAP in crop.ink[int(before.x) : int(after.x)])
            )
        ):
            spaced.append(before._replace(text=" ", x=(before.x + after.x) / 2))
        spaced.append(after)
    return spaced


def _ends_leader(crop: LineCrop, char: Character) -> bool:
    """The last dot of a leader is no decimal point."""
    if char.text not in ".…":
        return False
    behind = slice(max(0, int(char.x) - 2 * HEIGHT), max(0, int(char.x) - HEIGHT // 6))
    return INK not in crop.letter_ink[behind] and len(runs(crop.ink[behind])) >= 3


def _in_paper(crop: LineCrop, x: float) -> float:
    """The nearest column without ink, if there is one close by."""
    sides = (crop.ink.rfind(PAPER, 0, int(x)), crop.ink.find(PAPER, int(x)))
    nearest = min(sides, key=lambda column: abs(column - x))
    return nearest if nearest >= 0 and abs(nearest - x) <= HEIGHT / 6 and 0 < x < crop.width else x


def _inked_span(crop: LineCrop, left: float, right: float) -> tuple[float, float]:
    first = crop.ink.find(INK, int(left), int(right))
    if first < 0:
        return min(left, right), right
    return first, crop.ink.rfind(INK, first, int(right)) + 1
