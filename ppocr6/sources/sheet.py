"""A page as it comes out of its file, before anything is read from its pixels."""

from dataclasses import dataclass

from ppocr6.arrays import Pixels
from ppocr6.document import Line, Page


@dataclass(frozen=True, slots=True)
class Picture:
    """A part of a page that needs OCR, with its top left corner in page pixels."""

    pixels: Pixels
    left: int = 0
    top: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Sheet:
    page: Page  # number, size, dpi, transform and warnings, but no blocks yet
    pixels: Pixels  # the whole page as a viewer shows it
    pictures: tuple[Picture, ...]  # for a scan, the whole page; none if a text layer has it all
    lines: tuple[Line, ...] = ()  # from a sound text layer
