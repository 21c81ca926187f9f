"""What stands for a line in a script that no recogniser has."""

from itertools import pairwise

from ppocr6.common.scripts import LATIN, UNREADABLE
from ppocr6.recognition.classifier import LineClassifier
from ppocr6.recognition.ctc import Character, least_certainty, text_of
from ppocr6.recognition.line_crop import HEIGHT, INK, LineCrop
from ppocr6.recognition.reading import Reading
from ppocr6.recognition.spelling import Spelling, spelling_of
from ppocr6.recognition.words import boundaries, split_words

SURE = 0.95  # that the recogniser and the classifier must both be of a word that stays
LEAST_INK = HEIGHT // 4  # columns; fewer are a mark of punctuation
READER = "none"


def as_unreadable(draft: Reading, classify: LineClassifier) -> Reading:
    """One sign for each stretch in the script. Latin words and numbers among them stay."""
    crop, words = draft.crop, split_words(draft.chars)
    bounds = pairwise(boundaries(draft.chars, words, crop.width))
    chars: list[Character] = []
    done = 0.0
    for word, (start, end) in zip(words, bounds, strict=True):
        own = draft.chars[word.start : word.stop]
        left, right = max(start, own[0].x - HEIGHT / 2), min(end, own[-1].x + HEIGHT / 2)
        if is_plain(own) and classify(crop, left, right).scripts[LATIN] > SURE:
            chars += [*_placeholder(crop, done, left), *own, _space(right)]
            done = right
    chars += _placeholder(crop, done, crop.width)
    return Reading(crop, chars[:-1] or [_sign(crop.width / 2)])


def is_plain(word: list[Character]) -> bool:
    """Whether it is a sure number, or a sure word of the list."""
    text = text_of(word)
    is_number = spelling_of(text) is Spelling.NUMBER and not any(map(str.isalpha, text))
    return (is_number or spelling_of(text) is Spelling.LISTED) and least_certainty(word) > SURE


def _placeholder(crop: LineCrop, left: float, right: float) -> list[Character]:
    has_letters = crop.letter_ink.count(INK, int(left), int(right)) > LEAST_INK
    return [_sign((left + right) / 2), _space(right)] if has_letters else []


def _sign(x: float) -> Character:
    return Character(UNREADABLE, x, 0, 0, READER)


def _space(x: float) -> Character:
    return Character(" ", x, 1, 1, READER)
