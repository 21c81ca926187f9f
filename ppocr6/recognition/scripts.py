"""What recognition has to know about writing systems."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")

_HAN = re.compile("[\u4e00-\u9fff]")
_ROMANIAN = re.compile("[ăĂşŞţŢ]")
_HORNED = re.compile("[ơƠưƯ]")
_TONED = re.compile("[àáãâèéêìíòóõôùúý]")


def hints_at_rarer_letters(text: str) -> bool:
    """Whether the line seems to be in a language that tiny's dictionary covers only in part.

    Tiny is often sure of a look-alike: ş or t for Romanian's ș and ț, 力 for the kana カ. Han
    characters outside the simplified set point to Japanese or to traditional Chinese.
    """
    han = "".join(_HAN.findall(text))
    return bool(_ROMANIAN.search(text)) or b"?" in han.encode("gb2312", "replace")


def looks_vietnamese(text: str) -> bool:
    """By the few of its letters that PP-OCRv6 has. Croatian has đ too, but no such accents."""
    return len(_HORNED.findall(text)) >= 2 or ("đ" in text and bool(_TONED.search(text)))


def logical_order(items: Sequence[Item], text_of: Callable[[Item], str]) -> list[Item]:
    """From as they stand on a right-to-left line to as they are typed.

    Numbers and Latin words inside such a line still run from left to right.
    """
    kinds = "".join(_kind(text_of(item)) for item in items)
    ordered = list(items)
    for run in re.finditer(r"L(?:[LD._]*[LD])?|D(?:\.?D)*", kinds):
        ordered[run.start() : run.end()] = ordered[run.start() : run.end()][::-1]
    return ordered[::-1]


def _kind(character: str) -> str:
    """L(eft to right), D(igit), R(ight to left), `.` inside numbers, `_` for what has no side."""
    kinds = {"L": "L", "EN": "D", "AN": "D", "R": "R", "AL": "R", "NSM": "R", "CS": ".", "ES": "."}
    return kinds.get(unicodedata.bidirectional(character[0]), "_")
