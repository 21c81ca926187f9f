"""Facts about writing systems."""

import re
import unicodedata
from collections import Counter
from functools import cache

from ppocr6.common import look_alikes

LATIN, VIETNAMESE, CYRILLIC, GREEK, HAN = "latin", "vietnamese", "cyrillic", "greek", "han"
SCRIPTS = {
    LATIN: "g",
    VIETNAMESE: "ợ",
    CYRILLIC: "ж",
    GREEK: "ά",
    HAN: "的",
    "hangul": "가",
    "arabic": "ب",
    "hebrew": "ש",
    "devanagari": "क",
    "thai": "ก",
    "tamil": "க",
    "telugu": "క",
    "georgian": "ა",
    "armenian": "ա",
}
"""Each with a letter by which a font or a dictionary is known to have it.

Han includes kana. Vietnamese stands apart from Latin, as few recognisers have its letters.
"""

UNREADABLE = "\N{REPLACEMENT CHARACTER}"  # stands for text in a script that no model has

# Ranges for a character class. The first has letters only, the second their punctuation too.
KANA_AND_HAN = "\u3040-\u30ff\u3400-\u9fff"
_SQUARE = "\u2e80-\u312f\u31c0-\u9fff\uf900-\ufaff\ufe10-\ufe4f\uff00-\uff9f\U00020000-\U0003ffff"
_THAI_AND_LAO, _KHMER = "\u0e00-\u0eff", "\u1780-\u17ff"

SQUARE = re.compile(f"[{_SQUARE}]")
"""Chinese and Japanese, with their punctuation and full-width forms. Each character is a `Word`."""

UNSPACED = re.compile(f"[{_SQUARE}{_THAI_AND_LAO}{_KHMER}]")
"""Scripts with no spaces between their words."""

UNSPACED_WORD = re.compile(f"[{KANA_AND_HAN}]{{2}}|[{_THAI_AND_LAO}]{{4}}")
"""About a word's worth of such letters."""

_RAISED = str.maketrans("0123456789+-−–()=n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾⁼ⁿ")
_CAN_BE_RAISED = re.compile("[-0-9+−–()=n,.*∗†‡]+")
_DOUBLE_WIDTH = re.compile("[^\0-\u2e7f]")
_HAN = re.compile("[\u4e00-\u9fff]")
_ROMANIAN = re.compile("[ăĂşŞţŢ]")
_HORNED = re.compile("[ơƠưƯ]")
_TONED = re.compile("[àáãâèéêìíòóõôùúý]")
_BEYOND_PP_OCR = re.compile("[\u1ea1-\u1ed2\u1ed4-\u1ef9]")
_VIETNAMESE_ONLY = re.compile("[ơƠưƯ\u1ea0-\u1ef9]")
# Ð is left out, as it may stand for Đ.
_PLAIN_LATIN = re.compile("[ -~À-ÏÑ-ÖØ-öø-žȘ-ț¡¿«»‘’“”„–—•§©®€£¥₹₽]*")
_LIKE_LATIN = {
    letter for letter, twin in (look_alikes.CYRILLIC | look_alikes.GREEK).items() if twin < "ɐ"
}
_IN_UNICODE_NAMES = {"cjk": HAN, "hiragana": HAN, "katakana": HAN}


@cache
def script_of_letter(character: str) -> str | None:
    """None for digits and signs, and for the letters of scripts other than `SCRIPTS`."""
    if _VIETNAMESE_ONLY.match(character):
        return VIETNAMESE
    name = unicodedata.name(character, "").partition(" ")[0].lower()
    script = _IN_UNICODE_NAMES.get(name, name)
    return script if character.isalpha() and script in SCRIPTS else None


def script_of(text: str) -> str:
    """The script that a recogniser needs for a line. Each of them has the English alphabet.

    Letters with a Latin twin do not count, and nor does one Greek letter among Latin ones.
    """
    if text.isascii():
        return LATIN
    counts = Counter(script_of_letter(letter) for letter in text if letter not in _LIKE_LATIN)
    others = [(count, name) for name, count in counts.items() if name and name != LATIN]
    count, script = max(others, default=(0, LATIN))
    return LATIN if (count, script) == (1, GREEK) and counts[LATIN] else script


def is_plain_latin(text: str) -> bool:
    """Whether it has only ASCII, the letters of European languages and the signs of prose."""
    return bool(_PLAIN_LATIN.fullmatch(text))


def needs_shaping(character: str) -> bool:
    """Whether it belongs to a script whose letters join, stack or run from right to left."""
    return "\u0590" <= character <= "\u109f" or character in "\u200c\u200d"


def width_in_letters(text: str) -> int:
    """A character beyond the alphabets, as of Chinese or Korean, is as wide as two letters."""
    return len(text) + len(_DOUBLE_WIDTH.findall(text))


def has_right_to_left(text: str) -> bool:
    kinds = map(unicodedata.bidirectional, "" if text.isascii() else set(text))
    return not {"R", "AL"}.isdisjoint(kinds)


def is_wide(character: str) -> bool:
    """Chinese or Japanese, which is written without spaces. Korean has them."""
    return (
        character >= "\u2e80"
        and unicodedata.east_asian_width(character) in "WF"
        and not unicodedata.name(character, "").startswith("HANGUL")
        and unicodedata.category(character) != "So"
    )


def hints_at_rarer_letters(text: str) -> bool:
    """Whether the line seems to be in a language that tiny's dictionary covers only in part.

    Tiny is often sure of a look-alike: ş or t for Romanian's ș and ț, 力 for the kana カ. Han
    characters outside the simplified set point to Japanese or to traditional Chinese.
    """
    han = "".join(_HAN.findall(text))
    return bool(_ROMANIAN.search(text)) or b"?" in han.encode("gb2312", "replace")


def looks_vietnamese(text: str) -> bool:
    """As PP-OCRv6 reads it, with few of its letters. Croatian has đ too, but no such accents."""
    if _BEYOND_PP_OCR.search(text):
        return False
    return len(_HORNED.findall(text)) >= 2 or ("đ" in text and bool(_TONED.search(text)))


def raised(text: str) -> str | None:
    """In Unicode's superscripts; None if it has a character for which there is none."""
    return text.translate(_RAISED) if _CAN_BE_RAISED.fullmatch(text) else None


def is_numeric(text: str) -> bool:
    """Whether it is a number, perhaps with a unit, a range or a sign."""
    digits = sum(map(str.isdigit, text))
    return digits > 0 and digits > sum(map(str.isalpha, text))
