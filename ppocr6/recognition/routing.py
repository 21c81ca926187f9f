"""Sending each line to a recogniser that can spell it.

A recogniser passes over letters that it lacks, or gives look-alikes, and may be sure of both. So a
line is tried in the scripts of its page, and the classifier is asked about any that reads oddly.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ppocr6.common.scripts import LATIN, SCRIPTS, VIETNAMESE, script_of, script_of_letter
from ppocr6.recognition.alphabets import LEGIBLE, in_one_alphabet
from ppocr6.recognition.classifier import CERTAIN, LIKELY, WINDOW, LineClassifier
from ppocr6.recognition.ctc import Character, text_of
from ppocr6.recognition.line_crop import HEIGHT
from ppocr6.recognition.model import RecognitionModel
from ppocr6.recognition.page_scripts import BUILT_IN, PageScripts
from ppocr6.recognition.reading import SURE_LINE, Reading
from ppocr6.recognition.spelling import Spelling, spelling_of
from ppocr6.recognition.unreadable import as_unreadable, is_plain
from ppocr6.recognition.words import split_words

# Probabilities of a script, from the classifier.
FAINT = 0.15  # enough for a closer look
ALONE = 0.999  # enough to give up on a line, though its page is in another script
# Confidences.
SURE_LETTER = 0.8  # of a letter that shows its script
SLACK = 0.05  # by which a Vietnamese reading may be less sure than one that drops the tone marks

PATCHY = 0.15  # the unread share from which a line is not of the script that it was read in
FEWEST_LETTERS = 3  # of a word; a line with fewer is a number, and a formula's Greek has fewer
SHORTEST = 3 * HEIGHT  # a shorter line is too little to go by, but for a script of its page
LETTER_WIDTH = HEIGHT / 2

# What Cyrillic, Greek and Armenian come out as, where a recogniser is sure of them.
_LOOK_ALIKES = re.compile(r"\b[ABCEHIJKMNOPRTWXYZabcehkmnoprtuxy036\u0391-\u03c9]{3,}\b")

Span = tuple[float, float]  # pixels along a crop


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
    page: PageScripts = field(default_factory=PageScripts)

    def route(self, draft: Reading) -> Routed | None:
        """None if the line stays with the tiers that drafted it."""
        expected = [name for name in self.page.names if name not in self.spelt]
        for script in expected:
            if routed := self._read_as(draft, script):
                return routed
        span = _doubt(draft)
        is_short = draft.crop.width < SHORTEST
        unreadable = [script for script in expected if not self.recognizer(script)]
        if unreadable and (span or is_short) and (routed := self._give_up(draft, unreadable)):
            return routed
        if not span or is_short or _is_mostly_words(draft, span):
            return None
        return self._route_unexpected(draft, span)

    def recognizer(self, script: str, is_certain: bool = False) -> RecognitionModel | None:
        """A download takes a script that is certain, or that the page is known to have."""
        is_worth_it = is_certain or script in self.page.names
        return self.recognizer_for(script, self.may_download and is_worth_it)

    def _route_unexpected(self, draft: Reading, span: Span) -> Routed | None:
        answer = self.classify(draft.crop, *span)
        script = answer.script
        if script in (*self.spelt, *BUILT_IN) or answer.probability < LIKELY:
            others = sum(answer.scripts[name] for name in BUILT_IN if name not in self.spelt)
            script = self._script_by_reading(draft) if others > FAINT else LATIN
        if script in (*self.spelt, *self.page.names):
            return None
        if self.recognizer(script, answer.scripts[script] > CERTAIN):
            return self._read_as(draft, script)
        if answer.scripts[script] > ALONE:
            return Routed(as_unreadable(draft, self.classify), script, None)
        return None

    def _script_by_reading(self, draft: Reading) -> str:
        """The built-in recogniser tells its own scripts apart better than the classifier does."""
        model = self.recognizer(VIETNAMESE)  # no other has that
        if not model or (reading := Reading.of(model, draft.crop)).confidence < LEGIBLE:
            return LATIN
        return script_of(in_one_alphabet(reading, model, LATIN, None).text)

    def _read_as(self, draft: Reading, script: str) -> Routed | None:
        """The other recogniser has to find the script's own letters there."""
        if not (model := self.recognizer(script)):
            return None
        reading = in_one_alphabet(Reading.of(model, draft.crop), model, self.page.main, None)
        found = [_letters_in(script, word) for word in _words(reading)]
        is_legible = reading.confidence > LEGIBLE
        if script in self.page.names:
            is_right = any(found) and (is_legible or not _is_mostly_words(draft))
        elif script == VIETNAMESE:
            is_right = (
                is_legible and sum(found) > 1 and reading.confidence > draft.confidence - SLACK
            )
        else:
            has_word = max(found, default=0) >= FEWEST_LETTERS
            is_right = is_legible and has_word and reading.evidence > draft.evidence - 1
        return Routed(reading, script, model) if is_right else None

    def _give_up(self, draft: Reading, scripts: list[str]) -> Routed | None:
        """On a page with unreadable `scripts`, a line stays only if it is plainly in another."""
        words = _words(draft)
        if _is_mostly_words(draft) or (words and all(map(is_plain, words)) and not draft.skipped()):
            return None
        answer = self.classify(draft.crop)
        foreign = sum(share for name, share in answer.scripts.items() if name not in self.spelt)
        if answer.no_text > LIKELY or (draft.unread <= PATCHY and foreign <= FAINT):
            return None
        script = max(scripts, key=answer.scripts.__getitem__)
        return Routed(as_unreadable(draft, self.classify), script, None)


def scripts_of(tiers: Iterable[RecognitionModel]) -> frozenset[str]:
    dictionaries = [model.characters for model in tiers]
    spelt = (name for name, letter in SCRIPTS.items() if any(letter in d for d in dictionaries))
    return frozenset([LATIN, *spelt])


def _doubt(draft: Reading) -> Span | None:
    """The stretch of the crop to ask about, if the line does not read like one of our scripts."""
    chars, width, text, confidence = draft.chars, draft.crop.width, draft.text, draft.confidence
    if skipped := [(a, b) for a, b in draft.skipped() if b - a > HEIGHT]:
        middle = sum(max(skipped, key=lambda span: span[1] - span[0])) / 2
    elif sum(map(str.isalpha, text)) < FEWEST_LETTERS and confidence > LEGIBLE:
        return None
    elif confidence < SURE_LINE:
        weak = [char.x for char in chars if char.confidence < SURE_LETTER]
        middle = weak[len(weak) // 2] if weak else width / 2
    elif odd := [word for word in _LOOK_ALIKES.finditer(text) if _is_odd(word[0])]:
        middle = chars[min(sum(odd[len(odd) // 2].span()) // 2, len(chars) - 1)].x
    else:
        return None
    start = max(min(middle - WINDOW / 2, width - WINDOW), 0)
    return start, min(start + WINDOW, width)


def _is_odd(word: str) -> bool:
    has_letters = sum(map(str.isalpha, word)) >= FEWEST_LETTERS
    return has_letters and spelling_of(word) is not Spelling.LISTED


def _words(reading: Reading) -> list[list[Character]]:
    return [reading.chars[word.start : word.stop] for word in split_words(reading.chars)]


def _letters_in(script: str, word: list[Character]) -> int:
    scripts = (script_of_letter(char.text[0]) for char in word if char.confidence > SURE_LETTER)
    return sum(name == script for name in scripts)


def _is_mostly_words(draft: Reading, span: Span | None = None) -> bool:
    """Whether words of the list fill half of the stretch."""
    start, end = span or (0, draft.crop.width)
    words = text_of([char for char in draft.chars if start <= char.x <= end]).split()
    letters = sum(len(word) for word in words if spelling_of(word) is Spelling.LISTED)
    return 2 * letters * LETTER_WIDTH > end - start
