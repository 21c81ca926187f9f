"""JSON: everything that a Document holds, on one line, and the way back.

Keys are the names of the fields. New keys may come within a version, so unknown ones are passed
over; `SCHEMA_VERSION` goes up only when a key changes its meaning or goes away.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any

import msgspec

from ppocr6.common.arrays import to_plain
from ppocr6.document import Block, Document, Line, Page, Word
from ppocr6.errors import InputError

SCHEMA_VERSION = 1

# Written for programs that have no Document to derive them from, and not read back.
_DERIVED: dict[type, tuple[str, ...]] = {
    Page: ("text",),
    Block: ("text",),
    Line: ("text", "confidence"),
}
# JSON allows these raw, but a terminal obeys them, or they end a line or cannot be UTF-8.
_TO_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def render(pages: Iterable[Page], name: str | None = None) -> Iterator[str]:
    head = f'{{"schema_version":{SCHEMA_VERSION},"source":{_dump(name)},"pages":['
    models: dict[str, None] = {}
    count = 0
    for count, page in enumerate(pages, 1):
        models.update(dict.fromkeys(page.models))
        yield (head if count == 1 else ",") + _dump(page)
    yield ("" if count else head) + f'],"models":{_dump(list(models))}}}\n'


def parse(text: str | bytes) -> Document:
    # msgspec's own parser refuses UTF-16, and the lone surrogates that `render` escapes.
    text = text.removeprefix("\ufeff") if isinstance(text, str) else text
    try:
        data = json.loads(text, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError) as error:
        several = isinstance(error, json.JSONDecodeError) and error.msg == "Extra data"
        hint = "; the output for several inputs has one document a line" if several else ""
        raise InputError(f"not valid JSON: {error}{hint}") from error
    version = data.get("schema_version") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise InputError("not a ppocr6 result: it has no valid schema_version")
    if version > SCHEMA_VERSION:
        raise InputError(
            f"this result has schema_version {version}, and this ppocr6 reads up to "
            f"{SCHEMA_VERSION}: upgrade ppocr6"
        )
    try:
        pages = msgspec.convert(data, Document).pages
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"malformed ppocr6 result: {error}") from error
    # A whole dpi stays an int, so that a result is saved again as the same bytes.
    stored = zip(pages, data["pages"], strict=True)
    return Document(pages=tuple(replace(page, dpi=raw.get("dpi")) for page, raw in stored))


def _finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise ValueError(f"{literal} is not a finite number")
    return number


def _dump(value: object) -> str:
    plain = _with_derived(value)
    try:
        text = _encode(plain).decode()
    except UnicodeEncodeError:  # a lone surrogate, as in a file's name, needs the slower encoder
        plain = msgspec.to_builtins(plain, enc_hook=to_plain)
        text = json.dumps(plain, ensure_ascii=False, separators=(",", ":"))
    return _TO_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


_encode = msgspec.json.Encoder(enc_hook=to_plain).encode


def _with_derived(value: Any) -> object:
    """Words and quads, which are most of a page, derive nothing and stay as they are."""
    kind: Any = type(value)
    if kind in (tuple, list):
        return value if value and type(value[0]) is Word else list(map(_with_derived, value))
    if not (keys := _keys(kind)):
        return value
    return {
        key: value.quad if key == "quad" else _with_derived(getattr(value, key)) for key in keys
    }


@cache
def _keys(record: Any) -> tuple[str, ...]:
    own = fields(record) if is_dataclass(record) else ()
    return (*_DERIVED.get(record, ()), *(field.name for field in own))
