"""The cheapest model reads a whole line, and only its doubts go up to the next."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import cv2

from ppocr6.common.scripts import SQUARE, hints_at_rarer_letters, is_numeric
from ppocr6.recognition.ctc import Character, least_certainty, text_of
from ppocr6.recognition.line_crop import HEIGHT, LineCrop
from ppocr6.recognition.model import RecognitionModel
from ppocr6.recognition.reading import SURE_LINE, Reading
from ppocr6.recognition.spelling import Spelling, spelling_of
from ppocr6.recognition.words import boundaries, split_words

# A word with a letter or digit less certain than this is read again. Above these, the next tier
# mends about as many words as it spoils.
SURE = {Spelling.LISTED: 0.5, Spelling.UNLISTED: 0.9, Spelling.NUMBER: 0.9, Spelling.OTHER: 0.9}
SURE_AMONG_LISTED = 0.99  # for an unlisted word, in a line whose language the word list has
SURE_MARK = 0.6  # spaces and punctuation are seldom wrong, but within a number every mark counts
SURE_END = 0.85  # for a line's last character
SURE_SIGN = 0.8  # for an unlisted word that is alone on its picture
ZOOM = HEIGHT // 8  # rows taken off or added, above and below
# Pixels shown on each side of the words that are read again. A third as many would save a fifth of
# the re-reading, but cost forms and receipts 0.5 points of word F1.
CONTEXT = HEIGHT * 3 // 2
LEAD = 0.15  # of certainty, that a cheaper tier needs to win against a better one
LISTED_LEAD = 0.35  # and that the better one needs against a word of the list
SAME_SPACE = 0.4 * HEIGHT  # pixels between two tiers' places for one space

Interval = tuple[float, float]  # pixels along a crop


def escalate(
    reading: Reading, tiers: Sequence[RecognitionModel], allowed: str | None, is_lone: bool = False
) -> Reading:
    """Improve a first reading with each tier but the first.

    A number that `is_lone` on its page, as on a meter, is worth a second reading however sure.
    """
    for upper in tiers[1:]:
        reading = _revise(reading, upper, allowed, is_lone)
    return _at_other_scales(reading, tiers[-1], allowed) if is_lone else reading


def _at_other_scales(first: Reading, model: RecognitionModel, allowed: str | None) -> Reading:
    """A doubtful word on a sign may read better with less margin round it, or with more."""
    doubt = least_certainty(first.chars) if first.chars else 1
    if doubt > SURE_SIGN or " " in first.text or spelling_of(first.text) is not Spelling.UNLISTED:
        return first
    pixels, size = first.crop.pixels, (first.crop.width, HEIGHT)
    closer = pixels[ZOOM:-ZOOM]
    further = cv2.copyMakeBorder(pixels, ZOOM, ZOOM, 0, 0, cv2.BORDER_REPLICATE)
    crops = (LineCrop.of(cv2.resize(view, size), first.crop.quad) for view in (closer, further))
    readings = (model.read(crop, allowed) for crop in crops)
    listed = [chars for chars in readings if spelling_of(text_of(chars)) is Spelling.LISTED]
    best = max(listed, key=least_certainty, default=first.chars)
    if least_certainty(best) <= doubt:
        return first
    return replace(first, chars=[char._replace(rival=doubt) for char in best])


def _revise(first: Reading, upper: RecognitionModel, allowed: str | None, is_lone: bool) -> Reading:
    whole = (0.0, float(first.crop.width))
    in_doubt = first.confidence < SURE_LINE or hints_at_rarer_letters(first.text)
    in_doubt |= is_lone and any(map(str.isdigit, first.text))
    chars = first.chars
    for span in [whole] if in_doubt else _doubts(first):
        new = upper.read(first.crop, allowed, *span, context=CONTEXT)
        is_new_script = any(c.text.isalpha() and c.text not in first.dictionary for c in new)
        if is_new_script and len(new) > 1:  # the lower tier is sure of look-alikes all along
            chars = new if span == whole else upper.read(first.crop, allowed)
            break
        chars = _splice(chars, span, new)
    return replace(first, chars=chars, letters_seen=first.letters)


def _doubts(reading: Reading) -> list[Interval]:
    """Stretches to read again, from left to right, which end between words."""
    chars = reading.chars
    words = split_words(chars)
    spellings = [spelling_of(text_of(chars[word.start : word.stop])) for word in words]
    bars = SURE
    if spellings.count(Spelling.LISTED) >= spellings.count(Spelling.UNLISTED):
        bars = SURE | {Spelling.UNLISTED: SURE_AMONG_LISTED}
    skipped = reading.skipped()
    bounds = boundaries(chars, words, reading.crop.width)
    spans: list[Interval] = []
    for word, spelling, (left, right) in zip(words, spellings, pairwise(bounds), strict=True):
        is_whole = not any(a < right and left < b for a, b in skipped)
        if is_whole and _is_sure(chars, word, bars[spelling], spelling is Spelling.NUMBER):
            continue
        if spans and left - spans[-1][1] < 2 * CONTEXT:  # their contexts would meet
            left = spans.pop()[0]
        spans.append((left, right))
    return spans


def _is_sure(chars: list[Character], word: range, bar: float, is_number: bool) -> bool:
    """A doubtful space puts the words on both sides in doubt."""
    mark_bar = min(bar, SURE_MARK)
    if word.stop == len(chars) and chars[-1].certainty < SURE_END:  # a stop may have been missed
        return False
    return all(
        char.certainty >= (bar if is_number or char.text.isalnum() else mark_bar)
        for char in chars[word.start : word.stop]
    ) and all(
        char.certainty >= mark_bar
        for char in chars[max(word.start - 1, 0) : word.stop + 1]
        if char.text == " "
    )


def _splice(chars: list[Character], span: Interval, new: list[Character]) -> list[Character]:
    """Weigh `new` against the words within `span`, but keep the spaces round them."""
    start, end = span
    old = [i for i, char in enumerate(chars) if start <= char.x < end and char.text != " "]
    if not old:
        return chars + new
    first, stop = old[0], old[-1] + 1
    weighed = [char for pair in _pairs(chars[first:stop], new) for char in _weigh(*pair)]
    return chars[:first] + weighed + chars[stop:]


def _pairs(
    old: list[Character], new: list[Character]
) -> Iterator[tuple[list[Character], list[Character]]]:
    """Two readings of the same pixels, cut on both sides of each space that they share."""
    spaces = [index for index, char in enumerate(new) if char.text == " "]
    done_old = done_new = 0
    for i, char in enumerate(old):
        near = (j for j in spaces if j >= done_new and abs(new[j].x - char.x) < SAME_SPACE)
        if char.text == " " and (j := next(near, None)) is not None:
            yield old[done_old:i], new[done_new:j]
            yield [char], [new[j]]
            done_old, done_new = i + 1, j + 1
    yield old[done_old:], new[done_new:]


def _weigh(old: list[Character], new: list[Character]) -> list[Character]:
    """The likelier reading, marked with what the other tier made of it."""
    first, second = text_of(old), text_of(new)
    if first == second:
        return [
            b._replace(certainty=max(a.certainty, b.certainty), agreed=True)
            for a, b in zip(old, new, strict=False)
        ]
    if not old or not new or (SQUARE.search(first + second) and max(len(old), len(new)) > 1):
        return new  # with no spaces to cut at, one weak character would decide for all
    lead = LEAD
    if first.isdigit() and SQUARE.match(second):  # a digit is likelier than a rare character
        lead = -1 / 2
    elif is_numeric(first) and _without_repeats(first) == _without_repeats(second):
        lead = -1 if len(first) > len(second) else 1  # CTC loses a repeat sooner than adds one
    elif _is_plain(first) and spelling_of(second) is not Spelling.OTHER and not _is_plain(second):
        lead = -LISTED_LEAD
    elif _is_plain(second) and not _is_plain(first):
        lead = 1
    keeps = least_certainty(old) > least_certainty(new) + lead
    winner, loser = (old, new) if keeps else (new, old)
    return [char._replace(rival=least_certainty(loser)) for char in winner]


def _without_repeats(number: str) -> str:
    return re.sub(r"(\d)\1+", r"\1", number)


def _is_plain(text: str) -> bool:
    """Whether it has a listed word, and nothing else that could be looked up."""
    return set(map(spelling_of, text.split())) - {Spelling.OTHER} == {Spelling.LISTED}
