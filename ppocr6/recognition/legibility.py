"""Telling the user when text was found but could not be read."""

from collections.abc import Sequence

import numpy as np

from ppocr6.geometry import heights, lengths
from ppocr6.recognition.recognizer import Found
from ppocr6.recognition.scripts import VIETNAMESE

MUCH = 0.2  # of a page's text
LEAST_UNREAD = 4  # line heights, which is a word or two
LINE_LIKE = 3  # length over height; shorter boxes that read as nothing are mostly not text


def warnings_for(found: Sequence[Found]) -> tuple[str, ...]:
    if len(VIETNAMESE.findall("".join(item.line.text for item in found))) >= 2:
        return (
            "the text looks Vietnamese, which no model or --lang can spell: "
            "letters with tone marks are missing or wrong",
        )
    share = unread_share(found)
    if share < MUCH:
        return ()
    return (
        f"about {share:.0%} of the text that was found could not be read; "
        "if it is in another script, name its language with --lang (lang= in Python)",
    )


def unread_share(found: Sequence[Found]) -> float:
    quads = np.array([item.line.quad for item in found], np.float32).reshape(-1, 4, 2)
    aspects = lengths(quads) / heights(quads)
    weights = np.where(aspects >= LINE_LIKE, aspects, 0)
    unread = float(weights @ [item.unread for item in found])
    return unread / weights.sum() if unread >= LEAST_UNREAD else 0
