"""Undoes line breaks: a space, nothing between Chinese or Japanese, and split words made whole."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ppocr6.common.scripts import UNSPACED
from ppocr6.common.word_list import is_word
from ppocr6.document import Line, Word

TELLING_WORD = 4  # letters; shorter words are in every language's list
LISTED = 0.6  # the share of such words that shows the list to be in the text's language

_HYPHENS = "-\u2010"
_BREAK_MARKS = "\u00ad\u00ac\u2e17"  # only ever printed at a break: soft hyphen, ¬ and ⸗
_WORD = re.compile(rf"[^\W\d_]+(?:[{_HYPHENS}][^\W\d_]+)*")
_ADDRESS = re.compile(r"://|\w@\w|^\W*www\.|[a-z]{2}\.[a-z]{2}|\w_\w|^\W*/\w")  # or a file's name
_OPEN_LINK = re.compile(r"(?:://|^\W*www\.)\S*[_=&?#%]$|^\W*(?:https?:|(?:https?://)?www\.)$")

_CONJUNCTIONS = {"and", "or", "und", "oder", "sowie", "bzw", "et", "ou"}  # pre- and post-war
# These are in the word list, but are far more often part of a word than half of a compound.
_PREFIXES = {"un", "re", "dis", "mis", "con", "com", "pro"}
_SUFFIX = re.compile(r"abl[ey]|abilit.*|ally|ate[ds]?|ions?|is[mt]s?|less|ments?|ness|ship|..?")


def vocabulary(text: str) -> frozenset[str]:
    tokens = frozenset(text.casefold().split())
    words = frozenset(filter(str.isalpha, tokens))  # these need no search
    return words.union(_WORD.findall(" ".join(tokens - words)))


def rejoin(lines: Iterable[Line], known: frozenset[str] = frozenset()) -> list[Word]:
    """`known` is the page's vocabulary, which shows how it spells a word that is not split."""
    words: list[Word] = []
    before = ""
    for line in lines:
        if not (text := line.text.strip()):
            continue
        if words:
            cut, is_spaced = _joint(before, text, known)
            last = words[-1].text.rstrip()
            if cut or (last, is_spaced) != (words[-1].text, words[-1].space_after):
                words[-1] = replace(words[-1], text=last[: len(last) - cut], space_after=is_spaced)
        words += [word for word in line.words if word.text.strip()]
        before = text
    return words


def is_split(line: str) -> bool:
    """Whether the line ends within a word."""
    return line.endswith(tuple(_HYPHENS + _BREAK_MARKS)) and line[-2:-1].isalnum()


def _joint(line: str, following: str, known: frozenset[str]) -> tuple[int, bool]:
    """How many characters the line loses at its end, and whether a space comes after it."""
    if not is_split(line):
        is_closed = line[-1] in "–—/" and line[-2:-1].strip()
        is_unspaced = UNSPACED.match(line[-1]) or UNSPACED.match(following)
        return 0, not (is_closed or is_unspaced or _OPEN_LINK.search(line.split()[-1]))
    if line[-1] in _BREAK_MARKS:
        return 1, False
    stem, rest = line.split()[-1][:-1], following.split()[0]
    heads, tail = _WORD.findall(stem), _WORD.match(rest)
    if _ADDRESS.search(stem + rest) or not (stem[-1].isalpha() and heads and tail):
        return 0, False
    whole = heads[-1] + tail[0]
    if whole.casefold() in known:
        return 1, False
    if (heads[-1] + line[-1] + tail[0]).casefold() in known:
        return 0, False
    if tail[0] in _CONJUNCTIONS and not is_word(whole):
        return 0, True
    return int(not _is_compound(heads[-1], tail[0], f"{line[:-1]}{following}")), False


def _is_compound(head: str, tail: str, context: str) -> bool:
    """Whether the hyphen between the two is their own. Each may hold further hyphens."""
    left, right = re.split(f"[{_HYPHENS}]", head)[-1], re.split(f"[{_HYPHENS}]", tail)[0]
    if (
        len(left) == 1  # e-mail; typesetters leave at least two letters
        or right.isupper() != left.isupper()  # DNA-binding
        or right.istitle()  # Franco-Prussian
        or UNSPACED.match(right)
    ):
        return True
    if is_word(left + right):
        return False
    if left != head or is_word(f"{left}-{right}"):  # state-of-the-art, lui-même
        return True
    if left.casefold() in _PREFIXES or _SUFFIX.fullmatch(right.casefold()):
        return False
    # Two words that do not make a third: low-resolution.
    others = [w for w in re.findall(rf"[^\W\d_]{{{TELLING_WORD},}}", context) if w != left + right]
    return is_word(left) and is_word(right) and sum(map(is_word, others)) >= LISTED * len(others)
