"""Settings, as frozen values that are checked when they are made.

Each is declared here and nowhere else. The keywords of `OCR`, the command line's flags and the
server's fields are made from these classes.
"""

import math
import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, field, fields
from numbers import Integral, Real
from typing import Any, NamedTuple, get_args
from urllib.parse import urlsplit

from ppocr6.errors import InputError, OptionError

BACKENDS = ("auto", "native", "onnxruntime", "tensorrt", "openvino", "torch")
VLM_KEY_VARIABLE = "PPOCR6_VLM_KEY"
_PAGE_RANGE = re.compile(r"\s*(\d{1,18})\s*(?:([-–])\s*(\d{1,18})?\s*)?")


class TextOption(NamedTuple):
    """A setting that can be typed, as a flag or in a form."""

    name: str
    type: type
    default: Any
    metavar: str | None
    help: str


def option(default: Any, metavar: str | None, help: str, **details: Any) -> Any:
    """A field that can be typed as text, which then has the first type of its annotation."""
    return field(default=default, metadata={"metavar": metavar, "help": help}, **details)


def text_options(settings: Any) -> Iterator[TextOption]:
    """Those of a class of settings. An instance gives its own values as the defaults."""
    for each in fields(settings):
        if each.metadata:
            kind: Any = next(iter(get_args(each.type)), each.type)
            yield TextOption(each.name, kind, getattr(settings, each.name), **each.metadata)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The largest input that is accepted. Anything larger is refused."""

    max_pixels: int = option(200_000_000, "N", "Most pixels on a page.")  # A0 at 300 dpi has 140 M
    max_bytes: int = option(2_000_000_000, "N", "Most bytes in a file.")
    max_pages: int = option(10_000, "N", "Most pages read from a file.")
    max_drawing_seconds: float = option(30, "SECONDS", "Most CPU time to draw a page of a PDF.")
    max_drawing_bytes: int = option(2_000_000_000, "N", "Most memory to draw a page of a PDF.")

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
    model: str | None = option(None, "ID", "Default: the one that the server lists.")
    profile: str | None = option(None, "NAME", "Its prompts. Default: from the model's id.")
    api_key: str | None = field(default_factory=lambda: os.getenv(VLM_KEY_VARIABLE), repr=False)
    budget: int = option(8, "N", "Most regions sent from a page.")
    timeout: float = option(120, "SECONDS", "For one answer.")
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
class OCROptions:
    """What an `OCR` is made with."""

    model: str | os.PathLike[str] = option(
        "auto", "NAME", "auto, tiny, small, medium, builtin, or a folder of models."
    )
    lang: str | None = option(None, "CODE", "The language. Default: found for each line.")
    device: str = option("cpu", "cpu|cuda[:N]", "Where the networks run.")
    backend: str = option(BACKENDS[0], "NAME", f"What runs them: {', '.join(BACKENDS)}.")
    threads: int | None = option(None, "N", "Cores for each worker. Default: its share of all.")
    workers: int | None = option(
        None, "N", "Processes that read. Default: one in Python; read and serve go by the machine."
    )
    vlm: str | VLM | None = option(
        None, "URL", "Send hard regions to this server, such as http://127.0.0.1:8000/v1."
    )
    limits: Limits = field(default_factory=Limits)  # the largest input to accept
    fallback: bool = True  # whether `auto` may use the built-in model if it has no official ones

    def __post_init__(self) -> None:
        for name in ("threads", "workers"):
            if (value := getattr(self, name)) is not None and not (
                isinstance(value, int) and value >= 1
            ):
                raise OptionError(f"{name} must be a whole number of 1 or more, not {value!r}")
        if self.backend not in BACKENDS:
            raise OptionError(f"backend must be one of {', '.join(BACKENDS)}, not {self.backend!r}")
        object.__setattr__(self, "limits", self.limits or Limits())


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What may change from one call to the next."""

    pages: str | int | Iterable[int] | None = option(
        None, "LIST", "Such as 1-3,7,10-. Default: all."
    )
    password: str | None = option(None, "TEXT", "Of a locked PDF.", repr=False)
    dpi: float | None = option(None, "N", "Resolution at which PDF pages are read.")
    force_ocr: bool = option(False, None, "Ignore the text that a PDF already has.")
    allowed: str | None = option(None, "CHARACTERS", "Read only these characters, and spaces.")
    min_confidence: float = option(0.5, "0..1", "Drop lines that are less sure, from 0 to 1.")
    download: bool = True  # whether `auto` may fetch a recogniser for a script that it meets
    cancel: threading.Event | None = None  # once it is set, the call soon raises `CancelledError`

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
    if pages is None or (isinstance(pages, str) and pages.strip().lower() == "all"):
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
        raise OptionError(f"pages must be all or look like 1-3,7,10- and not like {whole!r}")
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
