"""Letters that share a class are settled by the word round them."""

from types import SimpleNamespace

import pytest

from ppocr6.common import look_alikes
from ppocr6.common.scripts import script_of
from ppocr6.recognition.alphabets import in_one_alphabet
from ppocr6.recognition.ctc import Character
from ppocr6.recognition.reading import Reading

TWINS = look_alikes.CYRILLIC | look_alikes.GREEK | look_alikes.VIETNAMESE


class Model:
    twins = TWINS
    characters = frozenset("abc")


def settled(text, page):
    chars = [Character(TWINS.get(c, c), 20 * i, 1, 1, "toy") for i, c in enumerate(text)]
    return in_one_alphabet(Reading(SimpleNamespace(), chars), Model(), page, None).text


@pytest.mark.parametrize(
    ("text", "page"),
    [
        ("Мост через реку, а сор на берегу", "latin"),
        ("ТОРТ 120", "cyrillic"),
        ("TOPT 120", "latin"),
        ("CASH 120", "cyrillic"),
        ("Сервер шлёт HTTP-запрос в XIX веке", "cyrillic"),
        ("Нажмите Save a copy first", "cyrillic"),
        ("Їжак і яблуко", "latin"),
        ("Үлкен қала", "latin"),
        ("ΠΡΟΣΟΧΗ ΣΤΟ ΚΕΝΟ", "latin"),
        ("Το καλό νερό", "latin"),
        ("ΠΟΤΟ", "greek"),
        ("Đường đến Đà Nẵng", "latin"),
        ("VERÐ Í DAG", "latin"),
        ("a dose of 20 μg per café", "latin"),
    ],
)
def test_words_get_their_own_letters_back(text, page):
    assert settled(text, page) == text


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("12.50", "latin"),
        ("a dose of 20 μg", "latin"),
        ("ТОРТ", "latin"),
        ("Порт 8080", "cyrillic"),
        ("Hà Nội", "vietnamese"),
        ("カレー", "han"),
        ("שלום", "hebrew"),
    ],
)
def test_a_line_has_the_script_that_its_recogniser_needs(text, script):
    assert script_of(text) == script


def test_only_a_dictionary_that_has_the_alphabet_shares_classes():
    assert look_alikes.shared_by("oO") == {}
    assert look_alikes.shared_by("oOжО") == {"о": "o"}
