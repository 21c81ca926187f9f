"""Words → the drawing commands that lay them, invisibly, over their place on a page."""

import math
import re
import secrets
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from pikepdf import Name, Pdf

from ppocr6.document import Line, Point
from ppocr6.formats.characters import printable
from ppocr6.formats.geometry import angle_of, extent, turn
from ppocr6.formats.pdf.font import DESCENT, WIDTH, BlankFont

Transform: TypeAlias = tuple[float, float, float, float, float, float]
"""From pixels to page space, as in `Page.transform`."""

_NUMBER_OR_LATIN = re.compile(r"[0-9A-Za-z٠-٩۰-۹]+(?:[.,:/-][0-9A-Za-z٠-٩۰-۹]+)*|.")


class Layers:
    """The text for each page, kept small until all is known and the font can be made."""

    def __init__(self) -> None:
        self._font = BlankFont()
        self._font_name = f"/OCR-{secrets.token_hex(4)}"  # an earlier run's font may still be there
        self._drawings: dict[int, bytes] = {}

    def add(self, number: int, lines: Iterable[Line], transform: Transform) -> None:
        commands = [
            command
            for line in lines
            if line.words
            for command in _line(line, transform, self._font, self._font_name)
        ]
        if commands:
            drawing = "\n".join(["q BT 3 Tr", *commands, "ET Q\n"])
            self._drawings[number] = zlib.compress(drawing.encode())

    def attach(self, pdf: Pdf) -> None:
        if not self._drawings:
            return
        font, pages = self._font.embed(pdf), list(pdf.pages)
        for number, drawing in self._drawings.items():
            page = pages[number - 1]
            page.add_resource(font, Name.Font, Name(self._font_name))
            # Ours goes first, as a page's own content may leave any transform or clip behind.
            page.contents_add(pdf.make_stream(drawing, Filter=Name.FlateDecode), prepend=True)


def apply(transform: Transform, point: Point) -> Point:
    a, b, c, d, e, f = transform
    return a * point[0] + c * point[1] + e, b * point[0] + d * point[1] + f


def _line(line: Line, transform: Transform, font: BlankFont, font_name: str) -> Iterator[str]:
    angle = angle_of(line.quad)
    whole = extent(line.quad, angle)
    a, b, c, d, _, _ = transform
    scale = math.hypot(a, b)  # points in a pixel
    size = max(whole.height, 1) * scale

    # Poppler knows only four directions, and cuts a slanting word into pieces. So each word is
    # level, and those of a slanting line form stairs.
    level = round(angle / (math.pi / 2)) * math.pi / 2
    is_flat = abs(math.sin(angle - level)) * whole.width < 0.25 * whole.height
    axes = [
        value / scale
        for x, y in (turn((1, 0), level), turn((0, -1), level))
        for value in (a * x + c * y, b * x + d * y)
    ]
    line_y = turn(turn(whole.middle, angle), -level)[1]

    placed = []
    for index, word in enumerate(line.words):
        box = extent(word.quad, angle)
        x, y = turn(turn((box.middle[0], whole.middle[1]), angle), -level)
        half = max(box.width, 1) * math.cos(angle - level) / 2
        placed.append((x - half, x + half, line_y if is_flat else y, index))
    placed.sort()  # readers expect the order on the page, and restore right-to-left themselves

    yield f"{font_name} {size:.2f} Tf"
    for (left, right, y, index), after in zip(placed, [*placed[1:], None], strict=True):
        if after:
            spaced = line.words[min(index, after[3])].space_after
            gap = 0.12 * whole.height if spaced else 0
            # With no space to come, a reader must not find a gap either.
            right = max(min(right, after[0] - gap) if spaced else after[0], left + 0.5)
            runs = [(right - left, line.words[index].text), (after[0] - right, " " * spaced)]
        else:
            runs = [(right - left, line.words[index].text)]
        baseline = y + (0.5 - DESCENT / 1000) * whole.height
        origin = apply(transform, turn((left, baseline), level))
        yield " ".join(f"{value:z.4f}" for value in (*axes, *origin)) + " Tm"
        for width, text in runs:
            if text:
                stretch = 100 * max(width, 0.5) * scale / (len(text) * size * WIDTH / 1000)
                yield f"{stretch:.2f} Tz {font.encode(_as_seen(printable(text)))} Tj"


def _as_seen(word: str) -> str:
    """Its characters from left to right."""
    if word.isascii() or not any(unicodedata.bidirectional(c) in ("R", "AL") for c in word):
        return word
    return "".join(reversed(_NUMBER_OR_LATIN.findall(word)))
