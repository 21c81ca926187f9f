"""What recognition hands to the later stages."""

from dataclasses import dataclass
from typing import Literal

from ppocr6.document import Line


@dataclass(frozen=True, slots=True)
class RecognizedLine:
    """A line, with the signs of how well it was read."""

    line: Line
    unread: float = 0  # the share of it that could not be read
    strokes: float = 0  # how many a row of pixels crosses in a line height of text
    in_column: bool = False  # its characters stand upright, one below another
    contrast: int = 255  # grey levels from its paper to its ink
    size: float = 0  # of its em, in pixels; 0 if unknown
    stroke_width: float = 0
    is_mirrored: bool = False  # it reads better in a mirror
    bare_line: Line | None = None  # without its first character, if that looks like an icon
    model: str | None = None  # the recogniser that its script sent it to
    unreadable_script: str | None = None  # if none has it
    # A "dropped" line was read too poorly to be on the page. A "patchy" one is on it, but lacks
    # letters, however sure the rest of it is.
    status: Literal["read", "patchy", "dropped"] = "read"

    @property
    def evidence(self) -> float:
        """Sure characters count for a reading, and guesses against it."""
        return sum(2 * c - 1 for word in self.line.words for c in word.char_confidences)
