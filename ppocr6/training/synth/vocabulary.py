"""Where words come from: running text, word lists, and word lists with counts."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from ppocr6.common.scripts import UNSPACED
from ppocr6.common.text_files import read_text
from ppocr6.errors import InputError
from ppocr6.training.synth.rng import Rng

_COUNTED = re.compile(r"(\S+)\t(\d+(?:\.\d+)?(?:e-?\d+)?)")
_WORD = re.compile(r"\S{1,30}")  # scripts without spaces come in pieces
_FLATTENING = 0.8  # on counts: common words stay common, and rare ones are seen at all
_BY_LETTER = 0.12  # the share of words that are picked for a letter, so that each is practised
_FEW = 20  # words; a letter in fewer is a stray from another language
_COMMON = """
the of and to in a is that for it as was with be by on not he this are or his from at which but
have an had they you were their one all we can her has there been if more when will would who so
no she other its may these what them than some him time into only do such first new about out my
any up over after most made also did many before must through back years where much your way well
down should because each just those people how too little state good very make world still own see
work long get here between both life being under never day same another know while last might great
old year off come since against go came right used take three number total date name amount order
price quantity invoice account street office company report page table figure zero box quick jump
"""


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]
    running: bool = False  # the words are in order and carry their own punctuation
    cumulative_weights: list[float] | None = None

    def word(self, rng: Rng) -> str:
        if self._by_letter and rng.chance(_BY_LETTER):
            words = rng.choice(self._by_letter)
            return words[int(len(words) * rng.random() ** 3)]  # mostly a common one
        return rng.choices(self.words, cum_weights=self.cumulative_weights)[0]

    @cached_property
    def is_unspaced(self) -> bool:
        return bool(UNSPACED.match(self.words[len(self.words) // 2]))

    @cached_property
    def elides(self) -> bool:
        """Whether it is French or Italian, which join articles to words with an apostrophe."""
        return not {"être", "essere"}.isdisjoint(self.words)

    @cached_property
    def _by_letter(self) -> list[list[str]]:
        """For each letter, the words that have it. Only a list with counts is evened out."""
        found = defaultdict(list)
        for word in self.words if self.cumulative_weights else ():
            for letter in dict.fromkeys(word):
                found[letter].append(word)
        return [words for words in found.values() if len(words) >= _FEW]

    def passage(self, rng: Rng, length: int) -> str:
        """Consecutive words, of `length` characters or a little more."""
        index = rng.randrange(len(self.words))
        text = self.words[index]
        while len(text) < length:
            index = (index + 1) % len(self.words)
            text += " " + self.words[index]
        return text


def load_vocabularies(path: Path) -> list[Vocabulary]:
    """The vocabulary of a file, or of each `.txt` and `.tsv` file under a folder."""
    if not path.is_dir():
        return [_load(path)]
    files = [file for file in sorted(path.rglob("*")) if file.suffix.lower() in (".txt", ".tsv")]
    if not files:
        raise InputError(f"{path} holds no .txt or .tsv file")
    return [_load(file) for file in files]


def installed_vocabularies() -> list[Vocabulary]:
    """Common English words, and the system's spelling list where there is one."""
    system = Path("/usr/share/dict/words")
    return [Vocabulary(_COMMON.split()), *([_load(system)] if system.is_file() else [])]


def _load(path: Path) -> Vocabulary:
    text = unicodedata.normalize("NFC", read_text(path))
    rows = [row.strip() for row in text.splitlines() if row.strip()]
    if not rows:
        raise InputError(f"{path} holds no text")
    counted = [match for row in rows if (match := _COUNTED.fullmatch(row))]
    if len(counted) > 0.9 * len(rows):  # a header does not make it prose
        weights = list(accumulate(float(match[2]) ** _FLATTENING for match in counted))
        return Vocabulary([match[1] for match in counted], False, weights if weights[-1] else None)
    words = _WORD.findall(text)
    return Vocabulary(words, running=len(words) > 1.5 * len(rows))
