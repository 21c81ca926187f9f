"""Pictures, charts and diagrams, with the text that is part of them.

A figure is a stretch of ink that is no text, and that rules and shaded cells do not explain: it
has curves, grain or bars. It is taken out first, so that its labels make no table or heading.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ppocr6.common.arrays import Pixels
from ppocr6.common.geometry import Box, around
from ppocr6.common.scripts import is_numeric
from ppocr6.document import Block
from ppocr6.layout import wording
from ppocr6.layout.frame import Frame
from ppocr6.layout.image import UprightImage
from ppocr6.layout.lines import TextLine
from ppocr6.layout.prose import is_wordy
from ppocr6.layout.rows import Element, group_rows
from ppocr6.layout.rules import Rules
from ppocr6.layout.sides import is_item
from ppocr6.layout.tables.aligned import read_aligned

# Grey levels.
EDGE, CURVE = 24, 70  # across any edge, and across one that is darker than a watermark's
FILL, TONE = 45, 8  # from the paper to a bar, and within one tone
# In line heights.
TEXT_MARGIN = 0.3
STRAIGHT = 1.0  # an edge that is level or plumb for so long is a rule's
JOINED = 1.0  # ink that lies nearer is one figure
SMALLEST, SMALLEST_PART = 3.5, 1.5  # the width and height of a figure, and of a part of one
CAPTION_REACH, PARTS_APART = 5, 4  # from a caption to its figure, and between the parts of that
CURVES = 12  # the least length of its other edges
BAR = 0.45  # the least thickness
LABEL_REACH, LABEL_OVERHANG = 1.3, 4
# Shares of a figure's box.
CURVED, GRAINY = 0.003, 0.06  # that edges cover which are not straight
MOST_TEXT, MOST_TEXT_IN_GRAIN, MOST_TEXT_IN_CHART, MOST_TEXT_IN_PHOTO = 0.2, 0.4, 0.14, 0.04
SHADED = 0.3  # that lies outside its few commonest tones, in a photograph
BARS, SPREAD = 0.04, 0.25  # that bars cover, and that the curves are spread over
GRID_LINES, GRID = 8, 0.8  # lines, and the confidence at which they are a table
WHOLE_PAGE = 0.6  # of the page; a picture that holds nearly all of the text is its ground
LABEL_WORDS, PROSE_LINES, LABEL_ROUNDS = 4, 3, 3
FLAT_TONES, FEWEST_BARS = 4, 3
LABEL_TYPE = 1.1  # times the body's size


@dataclass(frozen=True, slots=True, eq=False)
class Figure(Element):
    frame: Frame
    lines: Sequence[TextLine]

    def to_block(self) -> Block:
        rows = tuple(tuple(line.source for line in row) for row in group_rows(self.lines))
        return Block(kind="figure", quad=self.frame.quad(self), rows=rows)


def take_figures(
    lines: Sequence[TextLine], image: UprightImage, images: Sequence[Box], size: float
) -> tuple[list[Figure], list[TextLine]]:
    """The figures, and the lines outside them.

    `images` are the bitmaps that a PDF places on the page, and `size` is the body's line height.
    """
    areas = [area for area in images if _is_placed_picture(area, lines, image, size)]
    ink = _Graphics(image, lines, areas, size)
    areas += ink.figures(lines)
    areas += _captioned(lines, [*areas, *ink.drawings], size)
    figures, rest = [], list(lines)
    for area in _merged(areas, [line for line in lines if _is_sentence(line)]):
        own = _with_labels(area, rest, size)
        left, top, right, bottom = around([area, *own])
        figures.append(Figure(left, top, right, bottom, image.frame, own))
        taken = set(own)
        rest = [line for line in rest if line not in taken]
    return figures, rest


def _inside(area: Box, lines: Sequence[TextLine]) -> list[TextLine]:
    return [line for line in lines if area.holds(line.middle)]


def _share(parts: Sequence[Box], whole: Box) -> float:
    return sum(part.width * part.height for part in parts) / (whole.width * whole.height)


def _is_placed_picture(
    area: Box, lines: Sequence[TextLine], image: UprightImage, size: float
) -> bool:
    """A bitmap may also be a scan of text, a plain patch, or the ground of the text layer."""
    own, inner = _inside(area, lines), image.grey[image.window(*area.grown(-size))]
    return (
        min(area.width, area.height) >= SMALLEST * size
        and _share([area], image.area) < WHOLE_PAGE
        and inner.size > 0
        and np.ptp(inner) > FILL
        and _share(own, area) < MOST_TEXT
        and sum(line.is_prose and line.is_stated for line in own) < PROSE_LINES
        and any(line.is_stated for line in lines)
    )


class _Graphics:
    """What is drawn on the page, less its text and the pictures that are already known."""

    def __init__(
        self, image: UprightImage, lines: Sequence[TextLine], known: Sequence[Box], size: float
    ) -> None:
        self.image, self.line = image, size / image.shrink
        grey = image.grey
        free = np.ones_like(grey)
        for box in [line.grown(TEXT_MARGIN * line.height) for line in lines] + list(known):
            free[image.window(*box.grown(image.shrink))] = 0
        steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        edges = (steps > EDGE).view(np.uint8)
        straight = np.zeros_like(edges)
        is_bare = cv2.countNonZero(edges & free) < SMALLEST * self.line  # as most pages are
        for shape in [] if is_bare else [(1, self._odd(STRAIGHT)), (self._odd(STRAIGHT), 1)]:
            kernel = np.ones(shape, np.uint8)
            even = (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, kernel) <= EDGE).view(np.uint8)
            middles = cv2.bitwise_and(cv2.erode(edges, kernel), even)
            straight[cv2.dilate(middles, kernel) > 0] = 1
        strong = (steps > CURVE).view(np.uint8)
        self.curves = cv2.subtract(strong, cv2.dilate(straight, np.ones((5, 5), np.uint8))) & free
        self.paper = int(np.bincount(grey[::4, ::4].ravel()).argmax())
        self.ink = (edges & free) | straight
        for box in known:
            self.ink[image.window(*box.grown(image.shrink))] = 0
        pieces = self._pieces(self.ink, np.s_[0:, 0:], SMALLEST_PART)
        self.drawings = [box for box in pieces if free[image.window(*box)].mean() > 1 / 4]

    def _odd(self, line_heights: float) -> int:
        return int(line_heights * self.line) | 1

    def _square(self, line_heights: float) -> Pixels:
        return np.ones((self._odd(line_heights),) * 2, np.uint8)

    def _pieces(self, mask: Pixels, place: tuple[slice, slice], least: float) -> Iterator[Box]:
        joined = cv2.morphologyEx(mask[place], cv2.MORPH_CLOSE, self._square(JOINED))
        corner = place[1].start, place[0].start
        outlines, _ = cv2.findContours(
            joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=corner
        )
        for x, y, width, height in map(cv2.boundingRect, outlines):
            if min(width, height) >= least * self.line:
                yield self.image.box(x, y, width, height)

    def figures(self, lines: Sequence[TextLine]) -> Iterator[Box]:
        """A frame that is no figure as a whole, such as a form's, may hold one."""
        for area in self.drawings:
            if min(area.width, area.height) < SMALLEST * self.line * self.image.shrink:
                continue
            if self._is_figure(area, lines):
                yield area
            else:
                inner = self._pieces(self.curves, self.image.window(*area), SMALLEST)
                yield from (box for box in inner if self._is_figure(box, lines, is_part=True))

    def _is_figure(self, area: Box, lines: Sequence[TextLine], is_part: bool = False) -> bool:
        own, place = _inside(area, lines), self.image.window(*area)
        if _share([area], self.image.area) > WHOLE_PAGE and 2 * len(own) > len(lines):
            return False
        curves = self.curves[place]
        text, density = _share(own, area), float(curves.mean())
        is_long = curves.sum() > 2 * CURVES * self.line  # an edge is two pixels wide
        if is_long and density > GRAINY and text < MOST_TEXT_IN_GRAIN:
            return 2 * len(own) <= len(lines) or not any(line.is_prose for line in own)
        if not is_part and text < MOST_TEXT_IN_PHOTO and self._has_many_tones(place):
            return True
        is_text = sum(line.is_prose for line in own) > max(PROSE_LINES, len(own) / 3)
        if is_text or text > MOST_TEXT or is_part or (text > MOST_TEXT_IN_PHOTO and _is_grid(own)):
            return False
        if is_long and density > max(CURVED, text / 20):
            rows, columns = np.nonzero(curves)
            if 12 * rows.std() * columns.std() > SPREAD * curves.size:  # as a box would have them
                return True
        return text < MOST_TEXT_IN_CHART and self._has_bars(place, own)

    def _has_many_tones(self, place: tuple[slice, slice]) -> bool:
        counts = np.sort(np.bincount(self.image.grey[place][::2, ::2].ravel() // TONE))
        return bool(counts[:-FLAT_TONES].sum() > SHADED * counts.sum())

    def _has_bars(self, place: tuple[slice, slice], own: Sequence[TextLine]) -> bool:
        """Shaded cells are as long as their table, and bars are not, or stand upright."""
        if 4 * sum(is_numeric(line.text) for line in own) < len(own):
            return False
        ground = cv2.medianBlur(self.image.grey[place], self._odd(2 * BAR))
        fills = (abs(ground.astype(np.int16) - self.paper) > FILL).view(np.uint8)
        if fills.mean() < BARS:
            return False
        stats = cv2.connectedComponentsWithStats(fills)[2][1:]
        widths, heights = stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT]
        is_large = np.maximum(widths, heights) > SMALLEST * self.line / 2
        lengths = (
            np.bincount((fills.sum(axis) / self.line).round().astype(int))[1:] for axis in (0, 1)
        )
        different = max(int((counts > BAR * self.line).sum()) for counts in lengths)
        return bool((is_large & (heights > widths)).sum() > 1 or different >= FEWEST_BARS)


def _captioned(lines: Sequence[TextLine], drawings: Sequence[Box], size: float) -> Iterator[Box]:
    """Whatever is drawn next to "Figure 2", as far as the text on that side."""
    captions = [line for line in lines if wording.CAPTION.match(line.text)]
    of_figures = [line for line in captions if wording.FIGURE.match(line.text)]
    if not (of_figures and drawings):
        return
    fences = [line for line in lines if _is_sentence(line)] + captions
    labels = [line for line in lines if _may_be_label(line, lines, size)]
    for caption in of_figures:

        def is_clear(area: Box, caption: TextLine = caption) -> bool:
            whole = Box(
                area.left, min(area.top, caption.y), area.right, max(area.bottom, caption.y)
            )
            return not any(
                caption not in (line, _first_line(line)) and whole.holds(line.middle)
                for line in fences
            )

        near = [
            box
            for box in drawings
            if box.gap_to(caption) < 0 and not box.holds(caption.middle) and is_clear(box)
        ]
        area = min(near, key=lambda box: _distance(box, caption), default=None)
        if area is None or _distance(area, caption) > CAPTION_REACH * size:
            continue
        # A caption that wraps shows how wide its column is.
        parts = [
            box for box in [*drawings, *labels] if not caption.is_prose or box.gap_to(caption) < 0
        ]
        for box in 2 * sorted(parts, key=lambda box: _distance(box, caption)):
            whole = around([area, box])
            is_same_side = not whole.top < caption.y < whole.bottom
            if is_same_side and _distance(box, area) < PARTS_APART * size and is_clear(whole):
                area = whole
        own = _inside(area, lines)
        is_large = min(area.width, area.height) >= SMALLEST * size
        if is_large and (_share(own, area) < MOST_TEXT_IN_PHOTO or not _is_grid(own)):
            yield area


def _first_line(line: TextLine) -> TextLine:
    """Of the sentence that runs on into it."""
    while isinstance(line.follows, TextLine):
        line = line.follows
    return line


def _distance(one: Box, other: Box) -> float:
    return max(one.gap_to(other), one.top - other.bottom, other.top - one.bottom)


def _is_grid(lines: Sequence[TextLine]) -> bool:
    """Whether they are the cells of a table, whatever is drawn behind them."""
    table = read_aligned(lines, Rules()) if len(lines) >= GRID_LINES else None
    return bool(table and table.shape[0] > 2 and table.confidence > GRID)


def _merged(areas: Sequence[Box], prose: Sequence[TextLine]) -> list[Box]:
    """Boxes that overlap become one, unless that would take in text that is in neither."""

    def are_one(a: Box, b: Box) -> bool:
        covered = _inside(around([a, b]), prose) if a.overlap(b) else None
        return covered is not None and all(a.holds(p.middle) or b.holds(p.middle) for p in covered)

    merged: list[Box] = []
    for area in areas:
        while touching := next((box for box in merged if are_one(box, area)), None):
            merged.remove(touching)
            area = around([area, touching])
        merged.append(area)
    return merged


def _is_sentence(line: TextLine) -> bool:
    return line.is_prose and is_wordy(line)


def _with_labels(area: Box, lines: Sequence[TextLine], size: float) -> list[TextLine]:
    """The lines within it, and those round it that are the ticks and titles of its axes."""
    own = [line for line in _inside(area, lines) if not _is_text(line, area, size)]
    if not own and not any(is_numeric(line.text) for line in _inside(area.grown(2 * size), lines)):
        return []  # a photograph has no labels
    bounds = area.grown(LABEL_OVERHANG * size)
    labels = [
        line
        for line in _inside(bounds, lines)
        if not area.holds(line.middle)
        and _may_be_label(line, lines, size)
        and not (line.word_count and line.bold)
    ]
    for _ in range(LABEL_ROUNDS):
        reach = around([area, *own]).grown(LABEL_REACH * size)
        own += [line for line in labels if line.overlap(reach)]
        labels = [line for line in labels if not line.overlap(reach)]
    return own


def _may_be_label(line: TextLine, lines: Sequence[TextLine], size: float) -> bool:
    """Whether it is a short line that is no part of a paragraph, a caption or a note."""
    return (
        line.word_count <= LABEL_WORDS
        and line.size <= LABEL_TYPE * size
        and not (line.is_prose or wording.CAPTION.match(line.text) or wording.NOTE.match(line.text))
        and not (line.word_count and wording.ends_sentence(line.text))
        and not any(
            abs(other.left - line.left) < size and abs(other.y - line.y) < 3 * size
            for other in lines
            if other.is_prose and line.word_count
        )
    )


def _is_text(line: TextLine, area: Box, size: float) -> bool:
    """Captions, lists, and prose that flows round a picture, may lie within its box."""
    juts_out = line.left < area.left - size or line.right > area.right + size
    if is_item(line) and wording.ends_sentence(line.text):
        return True
    first = _first_line(line)
    return bool(wording.CAPTION.match(first.text) or wording.NOTE.match(first.text)) or (
        line.is_prose and (juts_out or not area.holds(first.middle))
    )
