"""Settings, as frozen values that are checked when they are made."""

import math
import os
import re
import sys
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, fields
from numbers import Integral, Real
from urllib.parse import urlsplit

from ppocr6.errors import InputError, OptionError

BACKENDS = ("onnxruntime", "tensorrt", "openvino", "torch")
VLM_KEY_VARIABLE = "PPOCR6_VLM_KEY"
_PAGE_RANGE = re.compile(r"\s*(\d{1,18})\s*(?:([-–])\s*(\d{1,18})?\s*)?")


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The largest input that is accepted. Anything larger is refused before it is decoded."""

    max_pixels: int = 200_000_000  # a page; A0 at 300 dpi has 140 million
    max_bytes: int = 2_000_000_000  # a file
    max_pages: int = 10_000  # read from one file

    def __post_init__(self) -> None:
        for limit in fields(self):
            value = getattr(self, limit.name)
            if not (_is_number(value) and value >= 1):
                raise OptionError(f"{limit.name} must be a number of 1 or more, not {value!r}")


@dataclass(frozen=True)
class VLM:
    """A server with OpenAI's chat protocol, whose vision-language model re-reads hard regions."""

    url: str  # the base, such as http://127.0.0.1:8000/v1
    _: KW_ONLY
    model: str | None = None  # by default, the one that the server lists
    profile: str | None = None  # its prompts and output grammar; by default, from the model's id
    api_key: str | None = field(default_factory=lambda: os.getenv(VLM_KEY_VARIABLE), repr=False)
    budget: int = 8  # the most regions sent from one page
    timeout: float = 120  # seconds for one answer
    concurrency: int = 8  # requests under way at once

    def __post_init__(self) -> None:
        _check_base_url(self.url)
        for name in ("budget", "concurrency"):
            value = getattr(self, name)
            if not (_is_number(value) and isinstance(value, Integral) and int(value) >= 1):
                raise OptionError(f"the VLM's {name} must be 1 or more, and whole, not {value!r}")
        if not (_is_number(self.timeout) and 0 < self.timeout < math.inf):
            raise OptionError(f"the VLM's timeout must be above 0 seconds, not {self.timeout!r}")
        # A key from a file or a clipboard often ends in a line break.
        object.__setattr__(self, "api_key", (self.api_key or "").strip() or None)
        if self.api_key and not (self.api_key.isascii() and self.api_key.isprintable()):
            raise OptionError("the VLM's API key must be printable ASCII")


def _check_base_url(url: str) -> None:
    """Its messages never repeat the URL, which may hold a secret."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except (ValueError, AttributeError):
        is_sound = False
    if not is_sound:
        raise OptionError("vlm must be a base URL, such as http://127.0.0.1:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise OptionError(
            f"the VLM's URL takes no login and no query; put an API key in {VLM_KEY_VARIABLE}"
        )


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What may change from one call to the next."""

    pages: str | int | Iterable[int] | None = None  # "1-3,7,10-" or numbers, counted from 1
    password: str | None = field(default=None, repr=False)
    dpi: float | None = None
    force_ocr: bool = False
    allowed: str | None = None
    min_confidence: float = 0.5

    def __post_init__(self) -> None:
        if not (_is_number(self.min_confidence) and 0 <= self.min_confidence <= 1):
            raise OptionError(f"min_confidence must be from 0 to 1, not {self.min_confidence!r}")
        if self.allowed == "" or not isinstance(self.allowed, str | None):
            raise OptionError("allowed must be a string of at least one character")
        if self.dpi is not None and not (_is_number(self.dpi) and 0 < self.dpi < math.inf):
            raise OptionError(f"dpi must be a number above 0, not {self.dpi!r}")
        if not isinstance(self.password, str | None):
            raise OptionError(f"password must be a str, not {type(self.password).__name__}")
        if isinstance(self.pages, Iterable) and not isinstance(self.pages, str | bytes | range):
            object.__setattr__(self, "pages", tuple(self.pages))  # an iterator runs only once
        _page_ranges(self.pages)

    @property
    def last_page(self) -> int:
        """No page after this one is asked for."""
        return max(pages.stop for pages in _page_ranges(self.pages)) - 1

    def select_pages(self, count: int) -> list[int]:
        """The numbers asked for in a file of `count` pages, in rising order and once each.

        A range may run past the end of the file, but it must start inside it.
        """
        ranges = _page_ranges(self.pages)
        for pages in ranges:
            if pages.start > count:
                raise InputError(f"there is no page {pages.start}; the last page is {count}")
        numbers: list[int] = []
        for pages in ranges:
            start = max(pages.start, numbers[-1] + 1 if numbers else 1)
            numbers += range(start, min(pages.stop, count + 1))
        return numbers


def _page_ranges(pages: str | int | Iterable[int] | None) -> list[range]:
    """Sorted by their starts."""
    if pages is None:
        return [range(1, sys.maxsize)]
    if isinstance(pages, str):
        ranges = [_parse_range(part, pages) for part in pages.split(",")]
    elif isinstance(pages, range) and pages.step == 1:
        ranges = [pages] if pages else []
    else:
        numbers = pages if isinstance(pages, tuple | range) else (pages,)
        ranges = [_one_page(number) for number in numbers]
    if not ranges:
        raise OptionError("pages must name at least one page")
    ranges.sort(key=lambda pages: pages.start)
    if ranges[0].start < 1:
        raise OptionError(f"pages are counted from 1, so there is no page {ranges[0].start}")
    return ranges


def _parse_range(part: str, whole: str) -> range:
    match = _PAGE_RANGE.fullmatch(part)
    if not match:
        raise OptionError(f"pages must look like 1-3,7,10- and not like {whole!r}")
    first, dash, last = match.groups()
    pages = range(int(first), sys.maxsize if dash and not last else int(last or first) + 1)
    if not pages:
        raise OptionError(f"the page range {part.strip()} runs backwards")
    return pages


def _one_page(number: object) -> range:
    if not isinstance(number, Integral) or isinstance(number, bool):
        raise OptionError(f"pages must be whole numbers or a string like '1-3,7', not {number!r}")
    return range(int(number), int(number) + 1)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
