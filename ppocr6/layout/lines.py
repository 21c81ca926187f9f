"""A line of text in a frame, with the features that every pass goes by."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from ppocr6.common.geometry import Box
from ppocr6.document import Line, Word
from ppocr6.layout import wording
from ppocr6.layout.frame import Frame
from ppocr6.layout.rows import Element

LEAST_HEIGHT = 1  # pixel
SAME_SIZE, SAME_MEASURED_SIZE = 1.08, 1.25  # the larger over the smaller
NEARLY_ALL = 0.85  # of a line's characters
EM = 0.8  # of a line's height, where no font is known
TITLE_LINES = 3  # so many lines that run on may be only a title
BODY_SHARE = 0.2  # of a page's prose, that its body has at the least
SHOWS_SLOPE = 4  # line heights; the box of a shorter line does not


@dataclass(frozen=True, slots=True, eq=False)
class TextLine(Element):
    """`of` works out what the line alone shows, and `link_prose` what its neighbours do."""

    source: Line
    frame: Frame
    text: str
    word_count: int  # of words that have letters
    extents: tuple[tuple[float, float], ...]  # the left and right of each word, from left to right
    size: float  # of most of its type, in pixels to the em
    bold: bool  # these three hold for nearly all of it
    italic: bool
    monospace: bool
    bullet: float | None = None  # the left of one that is in the pixels, though not in its text
    starts_cell: bool = False  # however close it stands to the line before it

    @classmethod
    def of(cls, source: Line, frame: Frame, is_prose: bool = False) -> "TextLine":
        (x0, y0), (x1, y1), (x2, y2), (x3, y3) = map(frame.from_page, source.quad)
        run, rise = (x1 - x0 + x2 - x3) / 2, (y1 - y0 + y2 - y3) / 2
        upright = abs(rise) if abs(rise) > abs(run) else 0
        height = max(abs(y3 - y0 + y2 - y1) / 2, upright, LEAST_HEIGHT)
        slope = rise / run if abs(run) > max(SHOWS_SLOPE * height, abs(rise)) else 0.0
        y = (y0 + y1 + y2 + y3) / 4
        edges = min(x0, x1, x2, x3), y - height / 2, max(x0, x1, x2, x3), y + height / 2
        extents = list(map(frame.extent, source.words))
        for index, word in enumerate(source.words[:-1]):
            if word.text in wording.CURRENCY:  # it counts as part of its amount
                extents[index] = extents[index][0], max(extents[index][1], extents[index + 1][0])
        text = source.text
        features = (
            text,
            wording.count_words(text),
            tuple(sorted(extents)),
            *_type_of(source, height),
        )
        left, top, right, bottom = edges
        return cls(
            left, top, right, bottom, source, frame, *features, is_prose=is_prose, slope=slope
        )

    @property
    def is_stated(self) -> bool:
        """Whether its type is known from a PDF, and not only measured."""
        return self.source.words[0].reader == "pdf"

    def is_set_like(self, other: "TextLine") -> bool:
        small, large = sorted((self.size, other.size))
        slack = SAME_SIZE if self.is_stated and other.is_stated else SAME_MEASURED_SIZE
        styles = [(line.bold, line.italic, line.monospace) for line in (self, other)]
        return large <= slack * small and styles[0] == styles[1]

    @property
    def has_bullet(self) -> bool:
        return self.bullet is not None

    @property
    def continues(self) -> bool:
        """Whether it starts within a sentence, by its place or by a small letter."""
        return self.follows is not None or self.text[:1].islower()

    @property
    def first_word_width(self) -> float:
        left, right = self.frame.extent(self.source.words[0])
        return right - left

    def gaps(self, least: float) -> list[tuple[float, float]]:
        """The spaces between words that are at least this wide."""
        pairs = pairwise(self.extents)
        return [(end, start) for (_, end), (start, _) in pairs if start - end >= least]

    def cut(self, xs: Sequence[float], is_prose: bool = False) -> list["TextLine"]:
        """Its parts between the ascending xs. A word goes to the side where its centre is."""
        if bisect(xs, self.left) == bisect(xs, self.right):
            return [self]
        extent = self.frame.extent
        sides = groupby(self.source.words, key=lambda word: bisect(xs, sum(extent(word)) / 2))
        parts = [tuple(words) for _, words in sides]
        if len(parts) < 2:
            return [self]
        return sorted((self._part(words, is_prose) for words in parts), key=lambda line: line.left)

    def joined(self, other: "TextLine") -> "TextLine":
        """One line of this one's words and then the other's, at the other's height."""
        quad = self.frame.quad(Box(self.left, other.top, other.right, other.bottom))
        return self.of(Line(words=self.source.words + other.source.words, quad=quad), self.frame)

    def _part(self, words: tuple[Word, ...], is_prose: bool) -> "TextLine":
        along = sorted(words, key=self.frame.extent)[:: self.frame.mirror]
        first, last = along[0].quad, along[-1].quad
        quad = first[0], last[1], last[2], first[3]
        return self.of(Line(words=words, quad=quad), self.frame, is_prose)


def _type_of(line: Line, height: float) -> tuple[float, bool, bool, bool]:
    if (font := line.words[0].font) and all(word.font is font for word in line.words):
        return max(font.size, LEAST_HEIGHT), font.bold, font.italic, font.monospace
    fonts = [word.font for word in line.words if word.font for _ in word.text]
    if not fonts:
        return EM * height, False, False, False
    least = NEARLY_ALL * len(fonts)
    return (
        max(sorted([font.size for font in fonts])[len(fonts) // 2], LEAST_HEIGHT),
        sum([font.bold for font in fonts]) >= least,
        sum([font.italic for font in fonts]) >= least,
        sum([font.monospace for font in fonts]) >= least,
    )


def body_size(lines: Sequence[TextLine]) -> float:
    """Of the running text. Footnotes may outweigh it, so it is the largest size that is common."""
    prose = [line for line in lines if line.is_prose]
    is_text = 3 * sum(line.width for line in prose) > sum(line.width for line in lines)
    is_text &= len(prose) > TITLE_LINES
    sizes = sorted(line.size for line in (prose if is_text else lines) for _ in line.extents)
    usual = sizes[len(sizes) // 2]
    upper = sizes[int((1 - BODY_SHARE) * len(sizes))]
    return upper if is_text and len(prose) * BODY_SHARE > 3 and upper > SAME_SIZE * usual else usual
