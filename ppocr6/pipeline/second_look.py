"""What the first reading of a picture passed over: print under a stamp, a form's boxes, and ink
that no line accounts for."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ppocr6.common.arrays import Floats, Pixels
from ppocr6.common.geometry import Box, around, as_tuples, extent, heights, lengths, moved, slices
from ppocr6.common.recognized_line import RecognizedLine
from ppocr6.common.scripts import SQUARE
from ppocr6.common.threads.workers import TaskGroup
from ppocr6.detection import Detector
from ppocr6.detection.fields import CheckBox, Comb, find_fields
from ppocr6.detection.initials import find_initial
from ppocr6.detection.leftovers import find_leftovers
from ppocr6.detection.overprint import find_overprints, without_colour
from ppocr6.detection.page_ink import PageInk
from ppocr6.document import Line, Word
from ppocr6.recognition import Recognizer
from ppocr6.recognition.legibility import is_text
from ppocr6.recognition.symbols import BY_SHAPE, DASH, SHAPES

KEPT = 0.5  # the confidence from which a line accounts for its ink
SURE = 0.9  # that every character of a leftover needs
SMALLEST_LINE = 10  # pixels; in smaller print, a digit is not told from a speck
# In line heights.
LABEL_REACH = 3  # from a check box to its label
SHORT, ROW_REACH, SIGN_REACH = 6, 3, 0.5  # a cell's width, to the next row, and to a sign
SHORTEST_REST = 0.8  # of a line, beside a box that is taken out of it

Lines = list[RecognizedLine]


class Survey(NamedTuple):
    overprints: list[Box]
    ink: PageInk | None
    fields: list[CheckBox | Comb]


@dataclass(frozen=True)
class SecondLook:
    pixels: Pixels  # upright
    detector: Detector
    recognizer: Recognizer
    allowed: str | None
    tasks: TaskGroup

    def survey(self, quads: Floats) -> Survey:
        """What needs only the detector's boxes, and so can be done while they are read."""
        size = float(np.median(np.minimum(heights(quads), lengths(quads)))) if len(quads) else 0
        overprints = list(find_overprints(self.pixels, quads))
        if size < SMALLEST_LINE:
            return Survey(overprints, None, [])
        ink = PageInk.of(self.pixels, size)
        return Survey(overprints, ink, list(find_fields(ink)))

    def improve(self, lines: Lines, survey: Survey) -> Lines:
        for zone in survey.overprints:
            lines = self._under_overprint(lines, zone)
        ink, kept, before = survey.ink, _kept(lines), lines
        if not (ink and kept) or 2 * sum(item.in_column for item in lines) > len(lines):
            return lines
        fields = []
        for field in survey.fields:
            place = extent(ink.quad(field.box).tolist())
            if (found := self._read_field(field, place, kept)) is not None:
                lines = self._cleared(lines, place) + found
                fields.append(field.box)
        for initial in self._initials(kept):
            place = _box(initial)
            lines = [item for item in lines if not place.holds(_box(item).middle)] + [initial]
        marks = self._leftovers(kept if lines is before else _kept(lines), ink, fields)
        return [item for item in lines if not _gives_way(item, marks)] + marks

    def _initials(self, lines: Lines) -> Lines:
        """The drop capitals of paragraphs that start with a small letter."""
        boxes = list(map(_box, lines))
        left, top = np.array([(box.left, box.y) for box in boxes]).reshape(-1, 2).T

        def is_under_line(box: Box) -> bool:
            is_above = (top < box.top) & (top > box.y - 2 * box.height)
            return bool((is_above & (abs(left - box.left) < box.height)).any())

        starts = [
            box
            for item, box in zip(lines, boxes, strict=True)
            if item.line.text[0].islower() and len(item.line.words) > 2 and not is_under_line(box)
        ]
        cutouts = [cutout for box in starts if (cutout := find_initial(self.pixels, box))]
        return self.recognizer.read_capitals(cutouts, self.tasks) if not self.allowed else []

    def _under_overprint(self, lines: Lines, zone: Box) -> Lines:
        """Read the lines that it touches again without it, and keep the better reading."""
        touched = [item for item in lines if _box(item).overlap(zone) > 0]
        if not touched:
            return lines
        height, width = self.pixels.shape[:2]
        size = float(np.median(heights(_quads(touched))))
        area = around([zone, *map(_box, touched)]).grown(size).within(Box(0, 0, width, height))
        part = without_colour(self.pixels, zone, area)
        corner = np.array((int(area.left), int(area.top)), np.float32)
        quads = self.detector.detect(part, self.tasks)
        near = [extent((quad + corner).tolist()).overlap(zone) > 0 for quad in quads]
        again = [
            replace(item, line=moved(item.line, lambda quads: quads + corner), bare_line=None)
            for item in self.recognizer.read_boxes(part, quads[near], 0, self.allowed, self.tasks)
        ]
        # The coloured ink's own words stay, where they stand clear of the print.
        covered = [a for a in touched if any(_box(a).overlap(_box(b)) > 1 / 3 for b in again)]
        if _evidence(again) <= _evidence(covered):
            return lines
        return [item for item in lines if item not in covered] + again

    def _read_field(self, field: CheckBox | Comb, place: Box, lines: Lines) -> Lines | None:
        """None if it is no field after all."""
        if isinstance(field, Comb):
            found = self.recognizer.read_cutouts([field.cutout], self.allowed, self.tasks)
            is_blank = field.cutout.pixels.min() == field.cutout.pixels.max()
            return _kept(found) or ([] if is_blank else None)
        row = [item for item in lines if _box(item).top < place.y < _box(item).bottom]
        labels = [item for item in row if _box(item).gap_to(place) < LABEL_REACH * place.height]
        words = [word for item in labels for word in item.line.words]
        own = [word.text for word in words if extent(word.quad).overlap(place) > 1 / 3]
        has_label = any(any(map(str.isalnum, word.text)) for word in words if word.text not in own)
        # In Chinese many characters are boxes, and the networks know a check box from them.
        is_character = own and sum(bool(SQUARE.match(word.text)) for word in words) > 1
        if self.allowed or not has_label or is_character or any(len(text) > 1 for text in own):
            return None
        [quad] = as_tuples(np.array([place.quad(0)]))
        word = Word(
            text=field.sign,
            confidence=BY_SHAPE,
            char_confidences=(BY_SHAPE,),
            quad=quad,
            reader="shape",
        )
        return [RecognizedLine(Line(words=(word,), quad=quad))]

    def _cleared(self, lines: Lines, place: Box) -> Lines:
        """Without what was read at a place. The rest of a line through it is read anew."""
        clear, rests = [], []
        for item in lines:
            box = _box(item)
            if box.overlap(place) < 1 / 2:
                clear.append(item)
                continue
            for left, right in (box.left, place.left - 1), (place.right + 1, box.right):
                if right - left >= SHORTEST_REST * box.height:
                    span = (np.array([(left, right)]) - box.left) / box.width
                    rests.append(slices(_quads([item])[0], span)[0])
        return clear + self.recognizer.read_parts(self.pixels, rests, self.allowed, self.tasks)

    def _leftovers(self, kept: Lines, ink: PageInk, fields: list[Box]) -> Lines:
        cutouts = list(find_leftovers(ink, _quads(kept), fields)) if kept else []
        found = self.recognizer.read_cutouts(cutouts, self.allowed, self.tasks)
        return [item for item in found if _is_sure_mark(item.line) and _has_company(item, kept)]


def _gives_way(item: RecognizedLine, marks: Lines) -> bool:
    """Whether it is a failed reading of the same ink."""
    return any(_box(item).overlap(_box(mark)) > 1 / 2 for mark in marks) and not is_text(item, KEPT)


def _is_sure_mark(line: Line) -> bool:
    """A number, a word or a known shape. Lone letters and signs are what specks read as."""
    text = line.text
    is_likely = text in SHAPES or any(map(str.isdecimal, text)) or sum(map(str.isalpha, text)) > 1
    return is_likely and min(min(word.char_confidences) for word in line.words) >= SURE


def _has_company(mark: RecognizedLine, lines: Lines) -> bool:
    """Any scratch is a dash or a 1, so those need a column of numbers, or a short line close by."""
    if mark.line.text not in (DASH, "1"):
        return True
    box = _box(mark)
    for item in lines:
        other = _box(item)
        if other.width > SHORT * other.height:
            continue
        steps, gap = abs(other.y - box.y) / other.height, box.gap_to(other) / other.height
        in_column = gap < 0 and steps < ROW_REACH and any(map(str.isdigit, item.line.text))
        if in_column or (mark.line.text == DASH and steps < 1 / 2 and gap < SIGN_REACH):
            return True
    return False


def _kept(lines: Lines) -> Lines:
    return [item for item in lines if is_text(item, KEPT) and not item.is_mirrored]


def _quads(lines: Lines) -> Floats:
    return np.array([item.line.quad for item in lines], np.float32).reshape(-1, 4, 2)


def _box(item: RecognizedLine) -> Box:
    return extent(item.line.quad)


def _evidence(lines: Lines) -> float:
    return sum(item.evidence for item in lines)
