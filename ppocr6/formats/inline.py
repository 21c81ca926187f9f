"""Words as Markdown within a line: escaped, with their emphasis, strikes and links."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from ppocr6.document import Word, join_words
from ppocr6.formats.characters import printable, xml_text

LEAST_EMPHASIS = 2  # letters or digits; one alone is a symbol or a marker

# Only what could be markup is escaped, so that snake_case, [1] and p<0.05 stay easy to read.
_MARKUP = re.compile(
    r"""
      [\\`*|~]
    | _(?<![^\W_]_) | _(?![^\W_])         # but not within a word
    | &(?=\#?\w+;)                        # an entity
    | [(:\[](?<=\].) | \[(?=[\[^])        # a link, its definition, a wiki link, a footnote
    | \$(?![0-9]|\s[0-9]|$)               # a formula, but not a price
    """,
    re.VERBOSE,
)
_TAG = re.compile(r"<(?=[A-Za-z/!?]|[^\s<>]*>)")
_BLOCK_START = re.compile(r"^(?:[0-9]+(?=[.)](?:\s|$))|(?=[#>=:]|[-+](?![\w.])|\[[ xX]\]|\[!))")
_ESCAPE_OR_BRACKET = re.compile(r"(\\.)|[\[\]]|^[!^]")
_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE | re.ASCII)
_DELIMITERS = {"b": "**", "i": "*", "del": "~~"}


class _Style(NamedTuple):
    link: str | None
    tags: tuple[str, ...]  # innermost first


def markdown(words: Sequence[Word], *, starts_line: bool = True, emphasis: bool = True) -> str:
    parts = []
    is_free = True  # no character stands right before the run
    runs = _runs(words, emphasis)
    for index, (style, run) in enumerate(runs, 1):
        text, is_spaced = _escape(join_words(run)), run[-1].space_after or index == len(runs)
        # Delimiters that touch other text are not always read as such.
        text = _delimited(text, style) if is_free and is_spaced else _tagged(text, style)
        parts.append(text + " " * is_spaced)
        is_free = is_spaced
    line = "".join(parts).strip()
    may_start_block = starts_line and runs and not runs[0][0].link
    return _BLOCK_START.sub(r"\g<0>\\", line) if may_start_block else line


def html(words: Sequence[Word]) -> str:
    """With strikes and links, but no emphasis."""
    return "".join(
        _tagged(xml_text(join_words(run)), style) + " " * run[-1].space_after
        for style, run in _runs(words, emphasis=False)
    ).strip()


def _runs(words: Sequence[Word], emphasis: bool) -> list[tuple[_Style, list[Word]]]:
    runs: list[tuple[_Style, list[Word]]] = []
    for _, group in groupby(words, key=_looks):
        run = list(group)
        style = _style(run[0], emphasis)
        if style.tags and sum(map(str.isalnum, join_words(run))) < LEAST_EMPHASIS:
            style = _style(run[0], emphasis=False)
        if runs and runs[-1][0] == style:
            runs[-1][1].extend(run)
        else:
            runs.append((style, run))
    return runs


def _looks(word: Word) -> tuple[str | None, bool, bool, bool]:
    font = word.font
    return word.link, word.struck, bool(font and font.bold), bool(font and font.italic)


def _style(word: Word, emphasis: bool) -> _Style:
    font = word.font if emphasis else None
    marks = {"i": font and font.italic, "b": font and font.bold, "del": word.struck}
    link = word.link if word.link and _SAFE_LINK.match(word.link) else None
    return _Style(link, tuple(tag for tag, is_set in marks.items() if is_set))


def _escape(text: str) -> str:
    return _TAG.sub("&lt;", _MARKUP.sub(r"\\\g<0>", printable(text).strip()))


def _delimited(text: str, style: _Style) -> str:
    if not text:
        return text
    for tag in style.tags:
        text = _DELIMITERS[tag] + text + _DELIMITERS[tag]
    if not style.link:
        return text
    address = _address(style.link)
    if text == address:
        return f"<{address}>"
    text = _ESCAPE_OR_BRACKET.sub(lambda match: match[1] or "\\" + match[0], text)
    address = re.sub(r"&(?=#?\w+;)", "&amp;", address)
    return f"[{text}]({address})"


def _tagged(text: str, style: _Style) -> str:
    for tag in style.tags:
        text = f"<{tag}>{text}</{tag}>"
    return f'<a href="{xml_text(_address(style.link))}">{text}</a>' if style.link else text


def _address(link: str) -> str:
    """With nothing left in it that could end a link or a table's cell."""
    return quote(printable(link), safe="%/:?#@!&+,;=")
