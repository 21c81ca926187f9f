"""Which words go up a tier, whose reading wins, and how sure the result is."""

import numpy as np
import pytest

from ppocr6.common.geometry import Box, box
from ppocr6.common.recognized_line import RecognizedLine
from ppocr6.document import Line, Word
from ppocr6.recognition.cascade import escalate
from ppocr6.recognition.confidence import word_confidence
from ppocr6.recognition.ctc import Character
from ppocr6.recognition.legibility import without_fragments
from ppocr6.recognition.line_crop import HEIGHT, LineCrop
from ppocr6.recognition.patterns import by_pattern
from ppocr6.recognition.reading import Reading
from ppocr6.recognition.recognizer import Recognizer

PITCH = 20


def characters(text, doubts=None, reader="first"):
    """`doubts` has the certainty of some characters, by index."""
    sure = [(doubts or {}).get(index, 0.999) for index in range(len(text))]
    return [Character(c, PITCH * (i + 0.5), sure[i], sure[i], reader) for i, c in enumerate(text)]


def reading(text, doubts=None):
    width = PITCH * len(text)
    crop = LineCrop.of(np.full((HEIGHT, width), 255, np.uint8), box(width, HEIGHT))
    return Reading(crop, characters(text, doubts), dictionary=Tier.characters)


class Tier:
    characters = frozenset(map(chr, range(0x250)))

    def __init__(self, text="", doubts=None):
        self.chars, self.calls = characters(text, doubts, "second"), 0

    def read(self, crop, allowed, start=0, end=np.inf, context=0):
        self.calls += 1
        found = [char for char in self.chars if start <= char.x < end]
        letters = [index for index, char in enumerate(found) if char.text != " "]
        return found[letters[0] : letters[-1] + 1]


@pytest.mark.parametrize(
    ("word", "certainty", "goes_up"),
    [
        ("garden", 0.7, False),
        ("garden", 0.4, True),
        ("gardcn", 0.97, True),
        ("104.72", 0.85, True),
    ],
)
def test_a_listed_word_is_spared_but_never_a_number(word, certainty, goes_up):
    text = f"down by the old {word} wall once more"
    second = Tier(text)
    escalate(reading(text, {18: certainty}), [Tier(), second], None)
    assert second.calls == goes_up


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (("genus", 0.55), ("genıs", 0.8), "genus"),
        (("Kelda", 0.85), ("Kelba", 0.4), "Kelda"),
        (("Kelda", 0.85), ("Kelba", 0.8), "Kelba"),
        (("genus", 0.4), ("genos", 0.99), "genos"),
        (("1,200", 0.5), ("1,20", 0.8), "1,200"),
    ],
)
def test_the_tiers_are_weighed(first, second, expected):
    draft, upper = reading(first[0], {3: first[1]}), Tier(second[0], {3: second[1]})
    assert escalate(draft, [Tier(), upper], None).text == expected


def test_a_word_is_as_sure_as_its_weakest_character_and_its_second_reading():
    weak = characters("1284067.50", {4: 0.86})
    alone = word_confidence(weak, 0.99)
    assert alone < 0.9 < word_confidence(characters("1284067.50"), 0.99)
    assert word_confidence([char._replace(agreed=True) for char in weak], 0.99) > alone
    assert word_confidence([char._replace(rival=0.8) for char in weak], 0.99) < alone


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[INF0] F00D 0FFICE", "[INFO] FOOD OFFICE"),
        ("1O5 RMO.50", "105 RM0.50"),
        ("GB00 INV0001 RM0.00 A0", "GB00 INV0001 RM0.00 A0"),
        (
            "L898902C36UT074O8122F1204159ZE184226B<<<<<10",
            "L898902C36UTO7408122F1204159ZE184226B<<<<<10",
        ),
    ],
)
def test_the_pattern_settles_a_doubtful_o_or_zero(text, expected):
    assert by_pattern(reading(text, dict.fromkeys(range(len(text)), 0.8)), None).text == expected


@pytest.mark.parametrize(
    ("text", "certainty", "expected"),
    [("INVoICE", 0.5, "INVOICE"), ("INVoICE", 0.95, "INVoICE"), ("McDONALD", 0.5, "McDONALD")],
)
def test_a_doubtful_small_letter_among_capitals_is_one(text, certainty, expected):
    doubts = dict.fromkeys(range(len(text)), certainty)
    assert by_pattern(reading(text, doubts), None).text == expected


def test_a_sure_zero_stands():
    assert by_pattern(reading("F00D"), None).text == "F00D"


def test_one_line_that_cannot_be_read_still_counts_as_text():
    paper = np.full((100, 500), 255, np.uint8)
    assert Recognizer([Tier()]).has_text(paper, box(400, 30)[None], tasks=None)


def test_a_doubtful_lone_character_is_dropped_only_off_the_edge_or_within_a_line():
    def line(text, confidence, *edges):
        quad = Box(*edges).quad(0)
        word = Word(text=text, confidence=confidence, quad=quad, reader="toy")
        return RecognizedLine(Line(words=(word,), quad=quad))

    kept = [line("EXIT", 0.7, 0, 40, 90, 70), line("4", 0.7, 40, 5, 55, 30)]
    kept.append(line("7", 0.95, 90, -3, 105, 20))
    pieces = [line("1", 0.7, -4, -3, 10, 12), line("S", 0.7, 30, 45, 45, 65)]
    assert without_fragments([*kept, *pieces], Box(0, 0, 100, 100)) == kept


@pytest.mark.parametrize(
    ("again", "doubts", "is_lone", "text"),
    [
        ("HARBOUR", {}, True, "HARBOUR"),
        ("HARBOUR", {2: 0.5}, True, "HAPBOUR"),
        ("HAKBOUR", {}, True, "HAPBOUR"),
        ("HARBOUR", {}, False, "HAPBOUR"),
    ],
)
def test_a_sign_is_read_at_other_scales_and_only_a_surer_word_wins(again, doubts, is_lone, text):
    first = reading("HAPBOUR", {2: 0.6})
    assert escalate(first, [Tier(again, doubts)], None, is_lone).text == text
