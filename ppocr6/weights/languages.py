"""What `lang` can be, and which recogniser each value needs."""

import difflib
import re
from dataclasses import dataclass

from ppocr6.errors import OptionError


@dataclass(frozen=True, slots=True)
class Language:
    name: str
    letters: str  # a dictionary without all of these cannot spell it
    recognizer: str | None = None  # a repository, if PP-OCRv6 does not know the script


def find_language(lang: str) -> Language:
    return Language(lang, "")
