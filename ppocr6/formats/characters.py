"""Keeps text from a page, or a file's name, from acting as anything but text."""

import re

_BREAKS = re.compile("[\t\n\v\f\r\x85\u2028\u2029]")
# Terminals obey control characters, UTF-8 cannot hold lone surrogates, and XML forbids both.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})


def printable(text: str) -> str:
    """The text on one line, with U+FFFD in place of each character that cannot be shown."""
    return text if text.isprintable() else _UNWRITABLE.sub("\ufffd", _BREAKS.sub(" ", text))


def xml_text(text: str) -> str:
    """Safe between XML or HTML tags, and in an attribute with double quotes."""
    return printable(text).translate(_ENTITIES)
