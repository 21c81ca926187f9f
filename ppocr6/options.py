"""Settings, as frozen values that are checked when they are made."""

from collections.abc import Iterable
from dataclasses import dataclass

from ppocr6.errors import OptionError


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The largest input that is accepted. Anything larger is refused before it is decoded."""

    max_pixels: int = 200_000_000  # a page; A0 at 300 dpi has 140 million
    max_bytes: int = 2_000_000_000  # a file
    max_pages: int = 10_000  # read from one file


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What may change from one call to the next."""

    pages: str | Iterable[int] | None = None
    password: str | None = None
    dpi: float | None = None
    force_ocr: bool = False
    allowed: str | None = None
    min_confidence: float = 0.5

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise OptionError(f"min_confidence must be from 0 to 1, not {self.min_confidence}")
        if self.allowed == "":
            raise OptionError("allowed must hold at least one character")
