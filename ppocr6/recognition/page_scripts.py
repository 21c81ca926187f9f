"""Which scripts to expect on a page, from a sample of its lines and then from all of them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppocr6.common.arrays import Floats, Pixels
from ppocr6.common.geometry import heights, lengths, redirect, slices
from ppocr6.common.recognized_line import RecognizedLine
from ppocr6.common.scripts import CYRILLIC, GREEK, HAN, LATIN, VIETNAMESE, script_of
from ppocr6.common.threads.workers import TaskGroup
from ppocr6.recognition.classifier import CERTAIN, LIKELY, WINDOW, LineClass, LineClassifier
from ppocr6.recognition.line_crop import HEIGHT, LineCrop
from ppocr6.recognition.spelling import Spelling, spelling_of

FIRST_SAMPLES, ALL_SAMPLES = 3, 12  # the rest are asked about only if one is not Latin
SAMPLE_LENGTH = 2.5  # line heights, at least
MANY = 0.2  # of a page's lines
GOLDEN = 0.618  # steps of this share never come back to the same place
BUILT_IN = (CYRILLIC, GREEK, VIETNAMESE)  # the built-in recogniser can confirm these


class PageScripts(NamedTuple):
    names: tuple[str, ...] = ()  # the commonest first
    turns: int = 0  # as `PageOrientation` has them, by the lines of the first script

    @property
    def main(self) -> str:
        return self.names[0] if self.names else LATIN

    def revised(self, lines: Sequence[RecognizedLine]) -> "PageScripts":
        """With any further script that many of the lines have turned out to be in."""
        counts = Counter(filter(None, map(_evident_script, lines)))
        missed = [
            name
            for name, count in counts.items()
            if name not in (LATIN, HAN, *self.names)
            and count >= max(1 if name in BUILT_IN else 2, MANY * len(lines))
        ]
        if not missed:
            return self
        names = dict.fromkeys([*missed, *self.names, LATIN])
        return PageScripts(tuple(sorted(names, key=lambda name: -counts[name])))


def sample_scripts(
    picture: Pixels, quads: Floats, classify: LineClassifier, tasks: TaskGroup
) -> PageScripts:
    aspects = lengths(quads) / heights(quads)
    across, down = quads[aspects > SAMPLE_LENGTH], quads[1 / aspects > SAMPLE_LENGTH]
    turns = int(len(down) > len(across))
    lines = _spread(redirect(down, 1) if turns else across)

    def ask(quad: Floats) -> LineClass:
        half = min(0.5, WINDOW / HEIGHT * float(heights(quad) / lengths(quad)) / 2)
        [middle] = slices(quad, np.array([(0.5 - half, 0.5 + half)]))
        return classify(LineCrop.cut(picture, middle))

    answers = tasks.map(ask, lines[:FIRST_SAMPLES])
    if all(answer.script == LATIN for answer in answers):
        return PageScripts((LATIN,) if len(answers) == FIRST_SAMPLES else ())
    answers += tasks.map(ask, lines[FIRST_SAMPLES:])
    names = _agreed(answers)
    flipped = [answer.flipped for answer in answers if answer.script in names[:1]]
    return PageScripts(names, turns + 2 * (sum(flipped) > len(flipped) / 2))


def _spread(lines: Floats) -> list[Floats]:
    """Some of the longer ones. However few are taken from the start, they lie all over the page."""
    if len(lines) > ALL_SAMPLES:
        lines = lines[lengths(lines) >= np.median(lengths(lines))]
    return list(lines[np.argsort((np.arange(len(lines)) * GOLDEN + 0.5) % 1)[:ALL_SAMPLES]])


def _agreed(answers: Sequence[LineClass]) -> tuple[str, ...]:
    likely = Counter(answer.script for answer in answers if answer.probability > LIKELY)
    certain = Counter(answer.script for answer in answers if answer.probability > CERTAIN)
    if likely[VIETNAMESE] > 1:  # many of its lines have no letter of their own
        likely[VIETNAMESE] += likely.pop(LATIN, 0)

    def is_agreed(name: str) -> bool:
        is_most = 2 * likely[name] > len(answers)
        will_be_confirmed = name in (LATIN, *BUILT_IN) and likely[name] > 1
        return certain[name] > 1 or (is_most and (certain[name] > 0 or will_be_confirmed))

    return tuple(name for name, _ in likely.most_common() if is_agreed(name))


def _evident_script(item: RecognizedLine) -> str | None:
    """Latin letters may be look-alikes, unless they make a word."""
    script = item.unreadable_script or script_of(item.line.text)
    is_evident = script != LATIN or any(
        spelling_of(word.text) is Spelling.LISTED for word in item.line.words
    )
    return script if is_evident else None
