"""JSON: everything that a Document holds, on one line, and the way back.

Keys are the names of the fields. New keys may come within a version, so unknown ones are passed
over; `SCHEMA_VERSION` goes up only when a key changes its meaning or goes away.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from ppocr6.document import Block, Document, Line, Page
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
_JSON_NAMES = {str: "a string", bool: "true or false", int: "a whole number", float: "a number"}


def render(pages: Iterable[Page], name: str | None = None) -> Iterator[str]:
    head = f'{{"schema_version":{SCHEMA_VERSION},"source":{_dump(name)},"pages":['
    models: dict[str, None] = {}
    count = 0
    for count, page in enumerate(pages, 1):
        models.update(dict.fromkeys(page.models))
        yield (head if count == 1 else ",") + _dump(page)
    yield ("" if count else head) + f'],"models":{_dump(list(models))}}}\n'


def parse(text: str | bytes) -> Document:
    try:
        data = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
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
    return _load(Document, data, "$")


def _dump(value: object) -> str:
    text = json.dumps(
        value, default=_as_plain, ensure_ascii=False, allow_nan=False, separators=(",", ":")
    )
    return _TO_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _as_plain(value: Any) -> object:
    if not is_dataclass(value):
        return value.tolist()  # a NumPy number
    record: Any = type(value)
    return {key: getattr(value, key) for key in (*_DERIVED.get(record, ()), *_fields(record))}


@cache
def _fields(record: Any) -> dict[str, tuple[Any, bool]]:
    """The type of each field of a dataclass, and whether it must be given."""
    types = get_type_hints(record)
    return {field.name: (types[field.name], field.default is MISSING) for field in fields(record)}


def _load(kind: Any, value: Any, where: str) -> Any:
    """`value` as the type `kind`. `where` is its JSON path, for the message if it is not one."""

    def malformed(expected: str) -> InputError:
        return InputError(f"malformed ppocr6 result: {where} should be {expected}")

    if kind in _JSON_NAMES:
        fits = type(value) is kind or (kind is float and type(value) is int)
        if not fits or (type(value) is float and not math.isfinite(value)):
            raise malformed(_JSON_NAMES[kind])
        return value

    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        assert parts[1:] == (NoneType,)
        return None if value is None else _load(parts[0], value, where)
    if origin is Literal:
        if value not in parts:
            raise malformed(f"one of {', '.join(map(str, parts))}")
        return value
    if origin is tuple:
        if not isinstance(value, list):
            raise malformed("a list")
        kinds = parts[:1] * len(value) if parts[-1] is ... else parts
        if len(kinds) != len(value):
            raise malformed(f"a list of {len(kinds)}")
        return tuple(_load(kinds[i], item, f"{where}[{i}]") for i, item in enumerate(value))

    if not isinstance(value, dict):
        raise malformed("an object")
    given = {}
    for key, (field_kind, required) in _fields(kind).items():
        if key in value:
            given[key] = _load(field_kind, value[key], f"{where}.{key}")
        elif required:
            raise malformed(f'an object with "{key}"')
    return kind(**given)
