"""Sending each line to a recogniser that can spell it.

A recogniser passes over letters that it lacks, or gives look-alikes, and may be sure of both. So
the classifier is asked about a sample of each page's lines, and about those that read oddly.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ppocr6.common.arrays import Floats, Pixels
from ppocr6.common.geometry import heights, lengths, redirect, slices
from ppocr6.common.scripts import (
    CYRILLIC,
    GREEK,
    HAN,
    LATIN,
    SCRIPTS,
    UNREADABLE,
    VIETNAMESE,
    script_of,
    script_of_letter,
)
from ppocr6.common.threads.workers import TaskGroup
from ppocr6.recognition.alphabets import in_one_alphabet
from ppocr6.recognition.classifier import WINDOW, LineClass, LineClassifier
from ppocr6.recognition.ctc import Character, least_certainty, text_of
from ppocr6.recognition.line_crop import HEIGHT, LineCrop
from ppocr6.recognition.model import RecognitionModel
from ppocr6.recognition.reading import Reading
from ppocr6.recognition.spelling import Spelling, spelling_of
from ppocr6.recognition.words import boundaries, split_words

FIRST_SAMPLES, ALL_SAMPLES = 3, 12  # the rest are asked about only if one is not Latin
SAMPLE_LENGTH = 2.5  # line heights, at least
# Probabilities of a script, from the classifier.
FAINT = 0.15  # enough for a closer look
LIKELY = 0.5  # enough to have the line read by its recogniser, or to count for the page
CERTAIN = 0.98  # enough for a download, and with a second such line, to expect it on the page
ALONE = 0.999  # enough to give up on a line, though its page is in another script
# Confidences.
SURE_LINE = 0.95  # such a line is in doubt only if it is made of look-alikes
SURE_LETTER = 0.8  # of a letter that shows its script
LEGIBLE = 0.8  # the least for a line from another recogniser, unless it beats the first
SURE_WORD = 0.95  # of a Latin word or a number, to stay in a line that cannot be read
PATCHY = 0.15  # the unread share from which a line is not of the script that it was read in
FEWEST_LETTERS = 3  # a line with fewer is a number
MANY = 0.2  # of a page's lines
EUROPEAN = (CYRILLIC, GREEK, VIETNAMESE)
CONFIRMED = (LATIN, *EUROPEAN)
SHORTEST = 3 * HEIGHT  # a shorter line is too little to go by, but for a script of its page

# What Cyrillic, Greek and Armenian come out as, where a recogniser is sure of them.
_LOOK_ALIKES = re.compile(r"\b[ABCEHIJKMNOPRTWXYZabcehkmnoprtuxy036\u0391-\u03c9]{3,}\b")


class PageScripts(NamedTuple):
    names: tuple[str, ...] = ()  # the commonest first
    turns: int = 0  # as `PageOrientation` has them, by the lines of the first script

    @property
    def main(self) -> str:
        return self.names[0] if self.names else LATIN


class Routed(NamedTuple):
    reading: Reading
    script: str
    model: RecognitionModel | None  # None if no recogniser has the script


@dataclass(frozen=True)
class Router:
    classify: LineClassifier
    spelt: frozenset[str]  # the scripts that the page's own tiers have
    recognizer_for: Callable[[str, bool], RecognitionModel | None]  # a script, and `may_download`
    may_download: bool = True
    page: PageScripts = PageScripts()  # noqa: RUF009

    def for_page(self, picture: Pixels, quads: Floats, tasks: TaskGroup) -> "Router":
        """With the scripts of some lines from all over the page."""
        aspects = lengths(quads) / heights(quads)
        across, down = (np.flatnonzero(ratio > SAMPLE_LENGTH) for ratio in (aspects, 1 / aspects))
        turns = int(len(down) > len(across))
        lines = redirect(quads[down], 1) if turns else quads[across]
        # The longer half, in an order whose every start is spread over the page.
        lines = (
            lines[lengths(lines) >= np.median(lengths(lines))]
            if len(lines) > ALL_SAMPLES
            else lines
        )
        lines = lines[np.argsort((np.arange(len(lines)) * 0.618 + 0.5) % 1)[:ALL_SAMPLES]]

        def ask(quad: Floats) -> LineClass:
            half = min(0.5, WINDOW / HEIGHT * float(heights(quad) / lengths(quad)) / 2)
            [middle] = slices(quad, np.array([(0.5 - half, 0.5 + half)]))
            return self.classify(LineCrop.cut(picture, middle))

        answers = tasks.map(ask, list(lines[:FIRST_SAMPLES]))
        if all(answer.script == LATIN for answer in answers):
            return self
        answers += tasks.map(ask, list(lines[FIRST_SAMPLES:]))
        return replace(self, page=self._summary(answers, turns))

    def _summary(self, answers: Sequence[LineClass], turns: int) -> PageScripts:
        likely = [answer for answer in answers if answer.scripts[answer.script] > LIKELY]
        counts = Counter(answer.script for answer in likely)
        if counts[VIETNAMESE] > 1:  # many of its lines have no letter of their own
            counts[VIETNAMESE] += counts.pop(LATIN, 0)
        # A recogniser that has the script will confirm it. For the others, this is all we have.
        sure = Counter(a.script for a in likely if a.scripts[a.script] > CERTAIN)
        names = tuple(
            name
            for name, count in counts.most_common()
            if sure[name] > 1
            or (2 * count > len(answers) and (sure[name] or (name in CONFIRMED and count > 1)))
        )
        flipped = [answer.flipped for answer in likely if answer.script in names[:1]]
        return PageScripts(names, turns + 2 * (sum(flipped) > len(flipped) / 2))

    def revised(self, found: Sequence[str]) -> "Router":
        """With any further script that many of the page's lines have turned out to be in."""
        counts = Counter(found).most_common()
        missed = [
            name
            for name, count in counts
            if name not in (LATIN, HAN, *self.page.names)
            and count >= max(1 if name in EUROPEAN else 2, MANY * len(found))
        ]
        return replace(self, page=PageScripts((*missed, *self.page.names))) if missed else self

    def route(self, draft: Reading) -> Routed | None:
        """None if the line stays with the tiers that drafted it."""
        expected = [name for name in self.page.names if name not in self.spelt]
        for script in expected:
            if routed := self._read_as(draft, script, is_expected=True):
                return routed
        unreadable = [script for script in expected if not self.recognizer(script)]
        span = _doubt(draft)
        if unreadable and (span or draft.crop.width < SHORTEST) and not _is_plain_line(draft):
            answer = self.classify(draft.crop)
            if answer.no_text < LIKELY and (draft.unread > PATCHY or self._foreign(answer) > FAINT):
                return self._unreadable(draft, max(unreadable, key=answer.scripts.__getitem__))
        if not span or draft.crop.width < SHORTEST or _is_mostly_words(draft, span):
            return None
        answer = self.classify(draft.crop, *span)
        script, probability = answer.script, answer.scripts[answer.script]
        if script in (*self.spelt, *EUROPEAN) or probability < LIKELY:
            european = sum(answer.scripts[name] for name in EUROPEAN if name not in self.spelt)
            script = self._by_reading(draft) if european > FAINT else LATIN
        if script in (*self.spelt, *expected):
            return None
        if self.recognizer(script, is_worth_download=answer.scripts[script] > CERTAIN):
            return self._read_as(draft, script, is_expected=False)
        return self._unreadable(draft, script) if answer.scripts[script] > ALONE else None

    def _by_reading(self, draft: Reading) -> str:
        """The built-in recogniser tells its own scripts apart better than the classifier does."""
        model = self.recognizer_for(VIETNAMESE, False)  # no other has that
        if not model or (reading := Reading.of(model, draft.crop)).confidence < LEGIBLE:
            return LATIN
        return script_of(in_one_alphabet(reading, model, LATIN, None).text)

    def _foreign(self, answer: LineClass) -> float:
        return sum(p for script, p in answer.scripts.items() if script not in self.spelt)

    def recognizer(self, script: str, is_worth_download: bool = False) -> RecognitionModel | None:
        is_worth_download |= script in self.page.names
        return self.recognizer_for(script, self.may_download and is_worth_download)

    def _read_as(self, draft: Reading, script: str, is_expected: bool) -> Routed | None:
        """The other recogniser has to find the script's own letters there."""
        if not (model := self.recognizer(script)):
            return None
        page = script if is_expected else LATIN
        reading = in_one_alphabet(Reading.of(model, draft.crop), model, page, None)
        found = [
            _letters_in(script, reading.chars[w.start : w.stop]) for w in split_words(reading.chars)
        ]
        if is_expected:
            is_right = any(found) and (reading.confidence > LEGIBLE or not _is_mostly_words(draft))
        elif script == VIETNAMESE:
            is_right = sum(found) > 1 and reading.confidence > max(LEGIBLE, draft.confidence - 0.05)
        else:  # a formula has Greek letters too, but no words of them
            is_right = max(found, default=0) > 2 and reading.confidence > LEGIBLE
            is_right &= reading.evidence > draft.evidence - 1
        return Routed(reading, script, model) if is_right else None

    def _unreadable(self, draft: Reading, script: str) -> Routed:
        """One sign for each stretch in the script. Latin words and numbers among them stay."""
        words = split_words(draft.chars)
        chars: list[Character] = []
        done = 0.0
        for word, span in zip(
            words, pairwise(boundaries(draft.chars, words, draft.crop.width)), strict=True
        ):
            own = draft.chars[word.start : word.stop]
            left, right = max(span[0], own[0].x - HEIGHT / 2), min(span[1], own[-1].x + HEIGHT / 2)
            if _is_plain(own) and self.classify(draft.crop, left, right).scripts[LATIN] > SURE_WORD:
                chars += [*_placeholder(draft.crop, done, left), *own, _space(right)]
                done = right
        chars += _placeholder(draft.crop, done, draft.crop.width)
        return Routed(
            Reading(draft.crop, chars[:-1] or [_sign(draft.crop.width / 2)]), script, None
        )


def scripts_of(tiers: Iterable[RecognitionModel]) -> frozenset[str]:
    letters = frozenset().union(*(model.characters for model in tiers))
    return frozenset(name for name, letter in SCRIPTS.items() if letter in letters) | {LATIN}


def _doubt(draft: Reading) -> tuple[float, float] | None:
    """The stretch of the crop to ask about, if the line does not read like one of our scripts."""
    chars, width = draft.chars, draft.crop.width
    if skipped := [(a, b) for a, b in draft.skipped() if b - a > HEIGHT]:
        middle = sum(max(skipped, key=lambda span: span[1] - span[0])) / 2
    elif sum(map(str.isalpha, draft.text)) < FEWEST_LETTERS and draft.confidence > LEGIBLE:
        return None
    elif draft.confidence < SURE_LINE:
        weak = [char.x for char in chars if char.confidence < SURE_LETTER]
        middle = weak[len(weak) // 2] if weak else width / 2
    elif odd := [m for m in _LOOK_ALIKES.finditer(draft.text) if _is_odd(m[0])]:
        middle = chars[min(sum(odd[len(odd) // 2].span()) // 2, len(chars) - 1)].x
    else:
        return None
    start = max(min(middle - WINDOW / 2, width - WINDOW), 0)
    return start, min(start + WINDOW, width)


def _is_odd(word: str) -> bool:
    return (
        sum(map(str.isalpha, word)) >= FEWEST_LETTERS and spelling_of(word) is not Spelling.LISTED
    )


def _letters_in(script: str, word: list[Character]) -> int:
    scripts = (script_of_letter(char.text[0]) for char in word if char.confidence > SURE_LETTER)
    return sum(name == script for name in scripts)


def _is_plain(word: list[Character]) -> bool:
    text = text_of(word)
    is_number = spelling_of(text) is Spelling.NUMBER and not any(map(str.isalpha, text))
    is_known = spelling_of(text) is Spelling.LISTED or is_number
    return is_known and least_certainty(word) > SURE_WORD


def _is_plain_line(draft: Reading) -> bool:
    """Words of the list, or nothing but sure numbers."""
    words = [draft.chars[word.start : word.stop] for word in split_words(draft.chars)]
    is_whole = bool(words) and not draft.skipped()
    return _is_mostly_words(draft) or (is_whole and all(map(_is_plain, words)))


def _is_mostly_words(draft: Reading, span: tuple[float, float] | None = None) -> bool:
    start, end = span or (0, draft.crop.width)
    words = text_of([char for char in draft.chars if start <= char.x <= end]).split()
    listed = [word for word in words if spelling_of(word) is Spelling.LISTED]
    return 2 * sum(map(len, listed)) > (end - start) / (HEIGHT / 2)  # letters that would fit


def _placeholder(crop: LineCrop, left: float, right: float) -> list[Character]:
    has_letters = crop.letter_ink[int(left) : int(right)].count(1) > HEIGHT / 4
    return [_sign((left + right) / 2), _space(right)] if has_letters else []


def _sign(x: float) -> Character:
    return Character(UNREADABLE, x, 0, 0, "none")


def _space(x: float) -> Character:
    return Character(" ", x, 1, 1, "none")
