"""Telling the user when text was found but could not be read."""

from collections.abc import Sequence

import numpy as np

from ppocr6.document import Line
from ppocr6.geometry import heights, lengths
from ppocr6.recognition.recognizer import Found
from ppocr6.recognition.scripts import looks_vietnamese

MUCH = 0.2  # of a page's text
PRINT = 2.4  # strokes to a line height; smudges and rows of ===== have fewer
# In line heights.
LINE_LIKE = 3  # shorter boxes that read as nothing are mostly not text
PHRASE = 4  # a word or two
ADVICE = "if it is in another script, name its language with --lang (lang= in Python)"
PATCHY = 0.15  # the unread share of a line from which another reader should see it


def warnings_for(found: Sequence[Found]) -> tuple[str, ...]:
    if looks_vietnamese(" ".join(item.line.text for item in found)):
        return (
            "the text looks Vietnamese, which no model or --lang can spell: "
            "letters with tone marks are missing or wrong",
        )
    quads = np.array([item.line.quad for item in found], np.float32).reshape(-1, 4, 2)
    aspects = lengths(quads) / heights(quads)
    aspects[aspects < LINE_LIKE] = 0
    shares = np.array([item.unread for item in found])
    unread = aspects * shares
    if unread.sum() >= max(PHRASE, MUCH * aspects.sum()):
        share = unread.sum() / aspects.sum()
        return (f"about {share:.0%} of the text that was found could not be read; {ADVICE}",)
    like_print = np.array([item.strokes >= PRINT for item in found], bool)
    if lost := int(((unread >= PHRASE) & (shares >= 0.5) & like_print).sum()):
        return (f"most of the text in {lost} line{'s' * (lost > 1)} could not be read; {ADVICE}",)
    return ()


def patchy_lines(found: Sequence[Found]) -> list[Line]:
    """On a page that is warned of, those that lack letters, however sure the rest of them is."""
    return [item.line for item in found if item.unread >= PATCHY] if warnings_for(found) else []
