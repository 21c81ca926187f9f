"""Which lines count as text, and telling the user of those that could not be read."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from statistics import median

import numpy as np

from ppocr6.common.geometry import Box, around, contains, extent, heights, lengths
from ppocr6.common.recognized_line import RecognizedLine
from ppocr6.common.scripts import SQUARE, looks_vietnamese
from ppocr6.document import Line
from ppocr6.recognition.accents import without_stray_accents
from ppocr6.recognition.spelling import Spelling, spelling_of
from ppocr6.recognition.symbols import RING
from ppocr6.recognition.typeface import with_bold

MUCH = 0.2  # of a page's text
PRINT = 2.4  # strokes to a line height; smudges and rows of ===== have fewer
# In line heights.
LINE_LIKE = 3  # shorter boxes that read as nothing are mostly not text
PHRASE = 4  # a word or two
ADVICE = "if it is in another script, name its language with --lang (lang= in Python)"
DAMAGE = "it may be faded, blurred, written over or handwritten"
PATCHY = 0.15  # the unread share of a line from which another model should see it
LATIN = 0.25  # the share of listed words in such lines that shows their script to be ours
SCRAP = 2  # characters; specks, icons and holes are read as no more
LARGEST_RING = 1.3  # times the height of its row
PICTURE = 4  # times the height of the page's lines
FAINT = 1.5  # times the contrast of the lines that show through
LEGIBLE = 0.9  # the confidence at which a faint line or a scrap is kept all the same
NO_ICON = 0.97  # the confidence of a lone Chinese character that is one
LATIN_PAGE = 20  # characters, from which the lack of Chinese on a page means something


def assess(
    found: Sequence[RecognizedLine], min_confidence: float, text_layer: Sequence[Line] = ()
) -> tuple[list[RecognizedLine], tuple[str, ...]]:
    """A page's lines, each with its status, and the page's warnings."""
    found = with_bold(_without_icons(_without_holes(_without_show_through(found))))
    found = without_stray_accents(_without_scraps(found, text_layer))
    warnings = warnings_for([item for item in found if not item.unreadable_script])
    warnings += _unreadable_scripts(found)

    def with_status(item: RecognizedLine) -> RecognizedLine:
        if item.unreadable_script:
            return replace(item, status="patchy")
        if not is_text(item, min_confidence):
            return replace(item, status="dropped")
        return replace(item, status="patchy") if warnings and item.unread >= PATCHY else item

    return list(map(with_status, found)), warnings


def is_text(item: RecognizedLine, min_confidence: float) -> bool:
    text, confidence = item.line.text, item.line.confidence
    if item.unreadable_script:
        return True
    if not text or (not any(map(str.isalnum, text)) and item.unread > 0.5):  # a lost line's stop
        return False
    if len(text) <= SCRAP and not text.isdigit():  # a mean over so few says too little
        confidence = min(word.confidence for word in item.line.words)
    return confidence >= min_confidence


def without_fragments(found: list[RecognizedLine], picture: Box) -> list[RecognizedLine]:
    """A doubtful lone character is a piece of something else if the picture's edge cuts it off, or
    if it lies within a line."""

    lone = [x for x in found if len(x.line.text) == 1 and 0 < x.line.words[0].confidence < LEGIBLE]
    longer = [item.line.quad for item in found if len(item.line.text) > SCRAP]
    if not (lone and longer):
        return found
    corners = np.array([item.line.quad for item in lone], np.float32)
    is_piece = np.array([sum(map(picture.holds, item.line.quad)) < 2 for item in lone])
    for quad in np.array(longer, np.float32):
        is_piece |= contains(quad, corners.mean(axis=1))
    pieces = {id(item) for item in compress(lone, is_piece)}
    return [item for item in found if id(item) not in pieces]


def _without_scraps(
    found: list[RecognizedLine], text_layer: Sequence[Line]
) -> list[RecognizedLine]:
    """A doubtful scrap is a picture if it is far larger than the text.

    Beside a text layer it is one at any size: a bullet or an arrow that was left.
    """
    lines = [*text_layer, *(item.line for item in found if len(item.line.text) > 2 * SCRAP)]
    if not lines:
        return found
    largest = PICTURE * median(math.dist(line.quad[0], line.quad[3]) for line in lines)

    def is_scrap(line: Line) -> bool:
        if not 0 < len(line.text) <= 2 * SCRAP:
            return False
        is_large = math.dist(line.quad[0], line.quad[3]) > largest
        is_sure = min(word.confidence for word in line.words) >= LEGIBLE
        return (is_large or (bool(text_layer) and len(line.text) <= SCRAP)) and not is_sure

    return [item for item in found if item.unreadable_script or not is_scrap(item.line)]


def _without_show_through(found: Sequence[RecognizedLine]) -> list[RecognizedLine]:
    """Lines that read better in a mirror are on the back of the sheet, and so are their like."""
    mirrored = [item.contrast for item in found if item.is_mirrored]
    faint = FAINT * float(np.median(mirrored)) if mirrored else 0
    return [
        item
        for item in found
        if not item.is_mirrored and (item.contrast >= faint or item.line.confidence >= LEGIBLE)
    ]


def _without_holes(found: list[RecognizedLine]) -> list[RecognizedLine]:
    """A ring in a row of text is a letter or a table's mark. Any other is a hole or an ornament."""
    rings = [x for x in found if x.line.text == RING and x.line.words[0].reader == "shape"]
    if not rings:
        return found
    boxes = [extent(item.line.quad) for item in found if len(item.line.text) > SCRAP]
    middles, sizes = np.array([(box.y, box.height) for box in boxes]).reshape(-1, 2).T
    text = around(boxes) if boxes else None

    def is_mark(ring: Box) -> bool:
        is_level = (abs(middles - ring.y) < sizes / 3) & (ring.height < LARGEST_RING * sizes)
        return bool(text and text.holds(ring.middle) and is_level.any())

    holes = {id(ring) for ring in rings if not is_mark(extent(ring.line.quad))}
    return [item for item in found if id(item) not in holes]


def _without_icons(found: Sequence[RecognizedLine]) -> list[RecognizedLine]:
    """Icons are mostly read as Chinese characters, but not surely, and with no others near."""
    texts = [item.line.text for item in found]
    is_latin = sum(map(len, texts)) >= LATIN_PAGE
    is_latin = is_latin and all(len(SQUARE.findall(text)) < 2 for text in texts)
    kept = []
    for item, text in zip(found, texts, strict=True):
        is_square = bool(SQUARE.match(text)) and text[0].isalpha()
        if is_latin and is_square and len(text) == 1 and item.line.confidence < NO_ICON:
            continue
        if item.bare_line and (is_latin or not is_square):
            item = replace(item, line=item.bare_line)
        kept.append(item)
    return kept


def warnings_for(found: Sequence[RecognizedLine]) -> tuple[str, ...]:
    if looks_vietnamese(" ".join(item.line.text for item in found)):
        return (f"the text looks Vietnamese, and letters with tone marks are missing; {ADVICE}",)
    quads = np.array([item.line.quad for item in found], np.float32).reshape(-1, 4, 2)
    aspects = lengths(quads) / heights(quads)
    aspects[aspects < LINE_LIKE] = 0
    shares = np.array([item.unread for item in found])
    unread = aspects * shares
    if unread.sum() >= max(PHRASE, MUCH * aspects.sum()):
        share, cause = unread.sum() / aspects.sum(), _cause(found, shares >= PATCHY)
        return (f"about {share:.0%} of the text that was found could not be read; {cause}",)
    like_print = np.array([item.strokes >= PRINT for item in found], bool)
    is_lost = (unread >= PHRASE) & (shares >= 0.5) & like_print
    if lost := int(is_lost.sum()):
        lines = f"{lost} line{'s' * (lost > 1)}"
        return (f"most of the text in {lines} could not be read; {_cause(found, is_lost)}",)
    return ()


def _unreadable_scripts(found: Sequence[RecognizedLine]) -> tuple[str, ...]:
    counts = Counter(item.unreadable_script for item in found if item.unreadable_script)
    return tuple(
        f"{count} line{'s are' if count > 1 else ' is'} in the {script.title()} script, "
        f"which no model at hand can read, so U+FFFD stands for the text"
        for script, count in counts.most_common()
    )


def _cause(found: Sequence[RecognizedLine], is_poor: np.ndarray) -> str:
    """Another script gives look-alikes, which seldom make words."""
    if any(item.model for item in found):  # its script is known
        return DAMAGE
    lines = (item.line for item, poor in zip(found, is_poor, strict=True) if poor)
    spellings = [spelling_of(word.text) for line in lines for word in line.words]
    listed = spellings.count(Spelling.LISTED)
    return DAMAGE if listed and listed >= LATIN * len(spellings) else ADVICE
