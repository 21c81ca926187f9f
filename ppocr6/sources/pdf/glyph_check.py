"""Whether a text layer says what its page shows.

Each distinct glyph of a font is compared with its pixels once for the document. Words with a glyph
that reads otherwise are read again where they stand. A font with many such glyphs is left to OCR.
"""

import heapq
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from rapidfuzz.distance import Indel, Levenshtein

from ppocr6.common.arrays import Pixels
from ppocr6.common.scripts import has_right_to_left, is_wide
from ppocr6.common.word_list import is_word
from ppocr6.document import Line
from ppocr6.sources.page_input import Recognize
from ppocr6.sources.pdf.glyph import UNKNOWN, Glyph
from ppocr6.sources.pdf.words import PdfWord, quad_of

_Key: TypeAlias = tuple[str, str, int, int]  # font, text, and the ink's width and height
_Row: TypeAlias = list[PdfWord]

_SHAPE_STEPS = 50  # to the em
_MARGINS = (0.12, 0.25)  # ems round a sample: a glyph is doubted only if two crops read otherwise
_CONTEXT = 4  # glyphs; a shorter word is read with its neighbours
_FOREIGN_CONTEXT = 16  # it takes more to tell another script from Latin look-alikes
_LONGEST_SAMPLE = 60  # glyphs
_LEAST_SIZE = 12  # pixels to the em; smaller type reads too poorly to correct a file
_MOST_WIDE = 24  # Chinese characters of a font that are checked on a page
_MOST_WRONG = 8  # glyphs; a font with more, and few right ones, is refused
_SURE, _LEGIBLE, _CERTAIN = 0.9, 0.7, 0.97  # confidences
_ALIKE = 0.6  # similarity of two texts
_LATIN_END = "\u0250"  # every recogniser knows what the characters before it look like
_ONLY_LATIN = set("dfghijlqszDFGJLQSUVW")  # few letters of other scripts look like these
_IN_LIGATURES = set("fitlThkb")  # a ligature may pass for one of these
_LOOK_ALIKES = (
    "il1|!/ıí[]ł",
    "o0ø°º",
    "-–—−_‐‑~",
    "'‘’`′\"“”„″",
    ".,·•",
    ":;",
    "x×*∗",
    "uμv",
    "g9q",
)
_FOLD = {ord(character): group[0] for group in _LOOK_ALIKES for character in group}


class _Seen(NamedTuple):
    """What a reading has in the place of one glyph."""

    text: str
    confidence: float
    reader: str


@dataclass(frozen=True, slots=True)
class _Sample:
    word: PdfWord
    context: _Row  # the word and its neighbours

    @property
    def glyphs(self) -> list[Glyph]:
        return [glyph for word in self.context for glyph in word.glyphs]


class GlyphCheck:
    """For one document."""

    def __init__(self, recognize: Recognize | None) -> None:
        self._recognize = recognize
        self._agrees: dict[_Key, bool | None] = {}  # None if no reading could tell
        self._wrong: Counter[str] = Counter()  # glyphs, by font

    def refused_fonts(self, lines: Sequence[_Row], pixels: Pixels) -> frozenset[int]:
        """Checks the glyphs that are new, and gives the numbers of the fonts that are no use."""
        keys = {id(g): _key(g) for line in lines for word in line for g in word.glyphs}
        if self._recognize:
            self._check(lines, keys, pixels)
        fonts = defaultdict(set)
        for glyph in (glyph for line in lines for word in line for glyph in word.glyphs):
            fonts[glyph.font.number].add(keys[id(glyph)])
        verdicts = {n: Counter(map(self._agrees.get, its_keys)) for n, its_keys in fonts.items()}
        return frozenset(n for n, v in verdicts.items() if v[False] >= max(_MOST_WRONG, v[True]))

    def corrected(self, lines: Sequence[_Row], pixels: Pixels) -> list[_Row]:
        """With what the pixels show in place of each wrong or unknown glyph."""
        samples = [
            _sample(line, index)
            for line in lines
            for index, word in enumerate(line)
            if any(map(self._is_doubted, word.glyphs))
        ]
        firsts = {id(line[0]) for line in lines if len(line) > 1}
        mended = {}
        for sample, reading in zip(samples, self._read(samples, pixels, _MARGINS[0]), strict=True):
            seen = dict(zip(map(id, sample.glyphs), _aligned(sample.glyphs, reading), strict=True))
            mended[id(sample.word)] = self._mended(sample.word, seen, id(sample.word) in firsts)
        rows = ([mended.get(id(word), word) for word in line] for line in lines)
        return [kept for row in rows if (kept := [word for word in row if word.glyphs])]

    def _check(self, lines: Sequence[_Row], keys: dict[int, _Key], pixels: Pixels) -> None:
        waiting = _worth_checking([key for key in keys.values() if key not in self._agrees])
        doubts: Counter[_Key] = Counter()
        self._agrees |= dict.fromkeys(waiting)
        # The cheapest tier clears most glyphs, but its doubts prove nothing.
        samples = list(_covering(lines, keys, set(waiting)))
        for sample, reading in zip(
            samples, self._read(samples, pixels, _MARGINS[0], quick=True), strict=True
        ):
            if reading:
                agreed = waiting & {keys[id(glyph)] for glyph in _plainly_right(sample, reading)}
                self._agrees |= dict.fromkeys(agreed, True)
                waiting -= agreed
        for margin, rows in zip(_MARGINS, (lines, lines[::-1]), strict=True):
            samples = list(_covering(rows, keys, set(waiting)))
            doubted = set()
            for sample, reading in zip(samples, self._read(samples, pixels, margin), strict=True):
                for glyph, agrees in zip(sample.glyphs, _verdicts(sample, reading), strict=True):
                    if (key := keys[id(glyph)]) in waiting and agrees:
                        self._agrees[key] = True
                    elif key in waiting and agrees is False:
                        doubted.add(key)
            doubts.update(doubted)
            waiting = {key for key in doubted if not self._agrees[key]}
        for key in waiting:
            if doubts[key] == len(_MARGINS):
                self._agrees[key] = False
                self._wrong[key[0]] += 1

    def _is_doubted(self, glyph: Glyph) -> bool:
        """In a font with several wrong glyphs, one that could not be checked is doubted too."""
        if glyph.text == UNKNOWN or not self._wrong[glyph.font.name]:
            return glyph.text == UNKNOWN
        if (agrees := self._agrees.get(_key(glyph))) is None:
            return self._wrong[glyph.font.name] > 1 and glyph.text < _LATIN_END and glyph.is_drawn
        return not agrees

    def _mended(self, word: PdfWord, seen: dict[int, _Seen], starts_line: bool) -> PdfWord:
        doubted = {id(glyph): seen[id(glyph)] for glyph in word.glyphs if self._is_doubted(glyph)}
        worst = min(doubted.values(), key=lambda found: found.confidence)
        first = word.glyphs[0]
        if len(word.glyphs) == 1 and first.text == UNKNOWN:  # an icon, unless it reads as a sign
            if starts_line and not worst.text.isdigit():
                return replace(word, glyphs=[replace(first, text="•")])
            if worst.confidence < _SURE or worst.text.isalpha():
                return replace(word, glyphs=[])
        glyphs = [
            replace(g, text=doubted[id(g)].text or UNKNOWN) if id(g) in doubted else g
            for g in word.glyphs
        ]
        return replace(word, glyphs=glyphs, reader=worst.reader, confidence=worst.confidence)

    def _read(
        self, samples: list[_Sample], pixels: Pixels, margin: float, quick: bool = False
    ) -> Sequence[Line | None]:
        if not (samples and self._recognize):
            return [None] * len(samples)
        return self._recognize(
            [_crop(sample.context, pixels, margin) for sample in samples], quick=quick
        )


def _key(glyph: Glyph) -> _Key:
    left, top, right, bottom = glyph.ink
    scale = _SHAPE_STEPS / glyph.size
    return glyph.font.name, glyph.text, round((right - left) * scale), round((bottom - top) * scale)


def _worth_checking(keys: list[_Key]) -> set[_Key]:
    """Of Chinese, where thousands of glyphs are right or wrong together, only a sample."""
    wide: Counter[str] = Counter()
    chosen = set()
    for key in dict.fromkeys(keys):
        font, text, _, _ = key
        wide[font] += is_wide(text[0])
        if font and text != UNKNOWN and (wide[font] <= _MOST_WIDE or not is_wide(text[0])):
            chosen.add(key)
    return chosen


def _covering(lines: Sequence[_Row], keys: dict[int, _Key], wanted: set[_Key]) -> Iterator[_Sample]:
    """Few samples that together show each of the `wanted` glyphs.

    The word that shows the most for its length is taken next. Earlier lines win a tie.
    """
    words = [(line, i) for line in lines for i in range(len(line))]
    shown = [wanted.intersection([keys[id(g)] for g in line[i].glyphs]) for line, i in words]

    def rank(place: int) -> tuple[float, int]:
        line, index = words[place]
        return -len(shown[place] & wanted) / (len(line[index].glyphs) + _CONTEXT), place

    queue = sorted(rank(place) for place in range(len(words)) if shown[place])
    while queue and wanted:
        _, place = heapq.heappop(queue)
        line, index = words[place]
        if wanted.isdisjoint(shown[place]) or not _is_legible(line[index]):
            continue
        if queue and rank(place) > queue[0]:  # others have shown some of its glyphs since
            heapq.heappush(queue, rank(place))
            continue
        sample = _sample(line, index)
        wanted -= {keys[id(glyph)] for glyph in sample.glyphs}
        yield sample


def _sample(line: _Row, index: int) -> _Sample:
    word = line[index]
    wanted = _CONTEXT if _is_latin(word.text) else _FOREIGN_CONTEXT
    first, last = index, index + 1
    for _ in range(wanted):
        if sum(len(other.glyphs) for other in line[first:last]) >= wanted:
            break
        first -= first > 0 and _is_legible(line[first - 1])
        last += last < len(line) and _is_legible(line[last])
    return _Sample(word, line[first:last])


def _is_latin(text: str) -> bool:
    return all(character < _LATIN_END or not character.isalpha() for character in text)


def _is_legible(word: PdfWord) -> bool:
    return (
        word.size >= _LEAST_SIZE
        and len(word.glyphs) <= _LONGEST_SAMPLE
        and not word.struck
        and all(glyph.is_drawn and not glyph.upright_in_column for glyph in word.glyphs)
    )


def _aligned(glyphs: list[Glyph], reading: Line | None) -> list[_Seen]:
    """A character that was read between two glyphs goes to the wider, which may be a ligature."""
    characters = [
        _Seen(character, confidence, word.reader)
        for word in (reading.words if reading else ())
        for character, confidence in zip(
            word.text, word.char_confidences or [word.confidence] * len(word.text), strict=True
        )
    ]
    owners = [index for index, glyph in enumerate(glyphs) for _ in _fold(glyph.text)]
    claimed = "".join(_fold(glyph.text) for glyph in glyphs)
    read = "".join(_fold(character.text)[0] for character in characters)
    found: list[list[_Seen]] = [[] for _ in glyphs]
    steps = [("replace", 0, len(read), 0, len(read))]  # a shifted font's digits keep their places
    if len(claimed) != len(read):
        steps = Levenshtein.opcodes(claimed, read).as_list()
    previous = None
    for position, (kind, start, _, first, last) in enumerate(steps):
        for offset, character in enumerate(characters[first:last]):
            near = owners[max(start - 1, 0) : start + 1]
            if kind != "insert":
                owner = owners[start + offset]
            elif previous == "replace" or not near:
                owner = owners[start - 1]
            elif position + 1 < len(steps) and steps[position + 1][0] == "replace":
                owner = near[-1]
            else:
                owner = max(near, key=lambda index: glyphs[index].end - glyphs[index].start)
            found[owner].append(character)
        previous = kind
    reader = characters[0].reader if characters else "pdf"
    return [
        _Seen("".join(c.text for c in seen), min((c.confidence for c in seen), default=0), reader)
        for seen in found
    ]


def _plainly_right(sample: _Sample, reading: Line) -> list[Glyph]:
    """The glyphs that read as claimed, but not those of an odd word that may be ligatures."""
    claim = "".join(word.text for word in sample.context)
    if has_right_to_left(claim) or re.search(r"[a-z]\d|\d[a-z]{3}", claim):
        return []
    is_sound = all(map(is_word, re.findall(r"[^\W\d_]{3,}", reading.text)))
    is_same = _fold(claim) == _fold("".join(word.text for word in reading.words))
    if is_same and is_sound:
        return sample.glyphs
    return [
        glyph
        for glyph, seen in zip(sample.glyphs, _aligned(sample.glyphs, reading), strict=True)
        if glyph.text == seen.text
        and seen.confidence > _CERTAIN
        and glyph.text not in _IN_LIGATURES
    ]


def _verdicts(sample: _Sample, reading: Line | None) -> Iterator[bool | None]:
    """For each glyph, whether the reading agrees with it; None if it cannot tell."""
    assert reading
    glyphs = sample.glyphs
    claim = " ".join(word.text for word in sample.context)
    is_other_text = _is_other_text(claim, reading)
    is_sound = all(is_word(word.text.strip(".,;:()")) for word in sample.context) and len(claim) > 3
    is_mended = all(is_word(word.text.strip(".,;:()")) for word in reading.words)
    for glyph, seen in zip(glyphs, _aligned(glyphs, reading), strict=True):
        claimed, read = _fold(glyph.text), _fold(seen.text) if seen.text else ""
        if claimed == read and not has_right_to_left(claim):
            yield True
        elif is_other_text:
            yield False
        elif not _is_latin(claim) or glyph.text >= _LATIN_END or seen.confidence < _SURE:
            yield None
        elif len(read) > len(claimed):  # a ligature, or the ink of a neighbour
            yield False if is_mended and not is_sound and read.isalpha() else None
        else:
            yield None if is_sound and not is_mended else False


def _is_other_text(claim: str, reading: Line) -> bool:
    """Whether the reading is nothing like the claim, and a lack of its script cannot be why."""
    claimed, seen = _fold(claim.replace(" ", "")), _fold(reading.text.replace(" ", ""))
    if len(seen) < _CONTEXT or Indel.normalized_similarity(claimed, seen) >= _ALIKE:
        return False
    if _is_latin(claimed):
        return reading.confidence >= _LEGIBLE and claimed.isalnum() and seen not in claimed
    # A reader that lacks the script drops its letters or sees Latin ones, and is sure of it:
    # МОСКВА reads as MOCKBA. Only a full reading that no such script could give counts.
    is_latin = len(set(reading.text) & _ONLY_LATIN - set(claim)) >= 3
    is_chinese = sum(map(is_wide, seen)) > len(seen) / 2
    is_full = reading.confidence >= _CERTAIN and len(seen) >= 0.8 * len(claimed)
    return is_full and (is_latin or is_chinese)


def _fold(text: str) -> str:
    """Without what a reader may fairly see differently: case, accents and look-alikes."""
    letters = unicodedata.normalize("NFKD", text).lower()
    return ("".join(c for c in letters if not unicodedata.combining(c)) or text).translate(_FOLD)


def _crop(run: _Row, pixels: Pixels, margin: float) -> Pixels:
    corners = np.array(quad_of(run, margin), np.float32)
    width, height = np.linalg.norm(corners[[1, 3]] - corners[0], axis=1)
    rows = int(np.clip(height, 8, 150))
    columns = int(np.clip(width / height, 0.5, 60) * rows)
    target = np.array([(0, 0), (columns, 0), (0, rows)], np.float32)
    matrix = cv2.getAffineTransform(corners[[0, 1, 3]] - 0.5, target - 0.5)
    crop = cv2.warpAffine(pixels, matrix, (columns, rows), borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(crop, np.uint8)
