"""Reading the lines of a picture, each on a worker of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from string import ascii_uppercase, digits

import cv2
import numpy as np

from ppocr6.common.arrays import Floats, Pixels
from ppocr6.common.cutout import Cutout
from ppocr6.common.geometry import Box, aspect_of, box, grow, heights, lengths
from ppocr6.common.recognized_line import RecognizedLine
from ppocr6.common.scripts import LATIN, is_numeric, is_plain_latin
from ppocr6.common.threads.workers import TaskGroup
from ppocr6.document import Font, Line
from ppocr6.recognition.alphabets import in_one_alphabet
from ppocr6.recognition.capitals import with_case_doubt
from ppocr6.recognition.cascade import escalate
from ppocr6.recognition.columns import may_be_column, stand_up
from ppocr6.recognition.ctc import Character
from ppocr6.recognition.grounds import may_cross_grounds, on_one_ground
from ppocr6.recognition.headroom import with_headroom
from ppocr6.recognition.leaders import without_leaders
from ppocr6.recognition.legibility import LINE_LIKE, without_fragments
from ppocr6.recognition.line_crop import HEIGHT, LineCrop
from ppocr6.recognition.line_orientation import CLEARLY, SURE, TALL, read_any_way
from ppocr6.recognition.model import RecognitionModel
from ppocr6.recognition.page_orientation import PageOrientation, page_orientation
from ppocr6.recognition.page_scripts import sample_scripts
from ppocr6.recognition.patterns import by_pattern
from ppocr6.recognition.raised import with_raised_digits
from ppocr6.recognition.reading import Reading
from ppocr6.recognition.routing import Router
from ppocr6.recognition.spelling import Spelling, spelling_of
from ppocr6.recognition.symbols import as_symbol, starts_with_icon, without_icon
from ppocr6.recognition.typeface import measure_type
from ppocr6.recognition.words import to_line

# In line heights. A detector's box may end on the first or last stroke, and its top may catch the
# descenders of the line above, which then read as accents.
END_MARGIN, TOP_MARGIN = 0.1, -0.06
ROUTED_TOP_MARGIN = 0.15  # PP-OCRv6 boxes other scripts tightly, and would cut off their marks
COARSEST = 11  # pixels; in a lower line, tiny finds the spaces better than the built-in recogniser
LONE = 2  # so few boxes are a label or a display, and no page
FAINT = 100  # grey levels; what shows through paper has less contrast
DENSE = 0.42  # a share of its box that print seldom covers
GUESS, SCRAPS = 0.45, 6  # the most confidence and characters that a picture is read with
SNIPPET = 0.4  # a box this share of the picture's height suggests a crop of one line
SURE_SNIPPET = 0.75  # the confidence that a crop needs where the detector saw nothing
SURE_CAPITAL = 0.3  # the rest of its probability may go to its small letter

_CAPITALS = ascii_uppercase + "ÀÂÄÇÉÈÊÎÔÖÜ"


@dataclass(frozen=True)
class Recognizer:
    tiers: Sequence[RecognitionModel]  # cheapest first
    router: Router | None = None  # it sends lines in other scripts elsewhere
    named_script: str = LATIN  # by the user, if there is no router
    latin_tier: RecognitionModel | None = None  # it stands in for the first, but for other scripts

    def for_page(
        self, picture: Pixels, quads: Floats, may_download: bool, tasks: TaskGroup
    ) -> "Recognizer":
        """One that knows which scripts to expect."""
        if not self.router:
            return self
        page = sample_scripts(picture, quads, self.router.classify, tasks)
        return replace(self, router=replace(self.router, may_download=may_download, page=page))

    def for_print(self, latin_tier: RecognitionModel | None, quads: Floats) -> "Recognizer":
        """One that drafts with `latin_tier`, if the page is known to be in Latin script alone."""
        is_latin = self.router.page.names == (LATIN,) if self.router else len(quads) > LONE
        return replace(self, latin_tier=latin_tier) if is_latin else self

    def page_orientation(self, picture: Pixels, quads: Floats, tasks: TaskGroup) -> PageOrientation:
        router, tiers = self.router, self.tiers
        if router and router.page.main not in router.spelt:
            if not (model := router.recognizer(router.page.main)):
                return PageOrientation(router.page.turns, False)
            tiers = [model]
        return page_orientation(picture, quads, tiers, tasks)

    def read_crops(
        self, crops: Sequence[Pixels], allowed: str | None, tasks: TaskGroup
    ) -> list[Line]:
        """A line for each crop, which holds one upright line of text."""

        def read(crop: Pixels) -> Line:
            return self._finish(self._draft(crop, _whole(crop), allowed), allowed).line

        return tasks.map(read, crops, cost=lambda crop: crop.shape[1] / crop.shape[0])

    def read_boxes(
        self, picture: Pixels, quads: Floats, turns: int, allowed: str | None, tasks: TaskGroup
    ) -> list[RecognizedLine]:
        """What the boxes hold, however poorly it reads. `picture` is `np.rot90(page, turns)`."""

        is_lone = len(quads) <= LONE
        is_routed = self.router and self.router.page.main not in self.router.spelt
        top = ROUTED_TOP_MARGIN if is_routed else TOP_MARGIN

        def read(quad: Floats) -> list[RecognizedLine]:
            # Which way a tall box runs is told by confidences, which must be of one model.
            drafter = self if aspect_of(quad) * TALL > 1 else replace(self, latin_tier=None)
            draft = partial(drafter._draft, picture, allowed=allowed)
            drafts = read_any_way(lambda q: draft(grow(q, END_MARGIN, top)), quad, is_lone)
            drafts = [without_leaders(each, picture, draft) for each in drafts]
            drafts = [with_headroom(each, picture, draft) for each in drafts]
            items = ((self._finish(each, allowed, turns, is_lone), each.crop) for each in drafts)
            return [item for item, crop in items if not _is_picture(item.line, crop)]

        def read_whole(quad: Floats) -> RecognizedLine:
            draft = partial(self._draft, picture, allowed=allowed)
            best = draft(quad) if quad[2, 1] > quad[2, 0] else read_any_way(draft, quad, True)[0]
            return self._finish(best, allowed, turns, True)

        found = [item for items in tasks.map(read, list(quads), aspect_of) for item in items]
        if (router := self.router) and (page := router.page.revised(found)) != router.page:
            again = replace(self, router=replace(router, page=page), latin_tier=None)
            return again.read_boxes(picture, quads, turns, allowed, tasks)
        if _may_be_snippet(picture, quads):
            [whole] = tasks.map(read_whole, [_whole(picture)])
            if _reads_better(whole, found):
                return [whole]
        return without_fragments(found, Box(0, 0, *picture.shape[1::-1]))

    def has_text(self, picture: Pixels, quads: Floats, tasks: TaskGroup) -> bool:
        """Whether some of the boxes hold text, though perhaps in a script that cannot be read."""
        aspects = np.maximum(lengths(quads) / heights(quads), heights(quads) / lengths(quads))
        if (aspects > LINE_LIKE).any():
            return True

        def is_text(quad: Floats) -> bool:
            readings = read_any_way(lambda q: self._draft(picture, q, None), quad)
            return any(r.letters > 1 or (r.letters and r.confidence > SURE) for r in readings)

        return any(tasks.map(is_text, list(quads)))

    def read_parts(
        self, picture: Pixels, quads: Sequence[Floats], allowed: str | None, tasks: TaskGroup
    ) -> list[RecognizedLine]:
        """A line for each upright quad, to which no margin is added."""
        return tasks.map(lambda q: self._finish(self._draft(picture, q, allowed), allowed), quads)

    def read_cutouts(
        self, cutouts: Sequence[Cutout], allowed: str | None, tasks: TaskGroup
    ) -> list[RecognizedLine]:
        """A line for each. No detector vouches for them, so every tier reads their numbers."""

        def read(cutout: Cutout) -> RecognizedLine:
            crop = replace(LineCrop.cut(cutout.pixels, _whole(cutout.pixels)), quad=cutout.quad)
            return self._finish(Reading.of(self.tiers[0], crop, allowed), allowed, is_lone=True)

        return tasks.map(read, cutouts)

    def read_capitals(self, cutouts: Sequence[Cutout], tasks: TaskGroup) -> list[RecognizedLine]:
        """Those that hold one. With nothing beside it for scale, S is read as s, and O as 0."""
        found = self.read_cutouts(cutouts, _CAPITALS, tasks)
        return [
            item
            for item in found
            if len(item.line.text) == 1 and item.line.confidence > SURE_CAPITAL
        ]

    def _draft(self, picture: Pixels, quad: Floats, allowed: str | None) -> Reading:
        crop = LineCrop.cut(picture, quad)
        reading = self._first_reading(crop, allowed)
        if not may_cross_grounds(reading) or (plain := on_one_ground(crop)) is crop:
            return reading
        other = self._first_reading(plain, allowed)
        return other if other.evidence > reading.evidence - 1 / 2 else reading

    def _first_reading(self, crop: LineCrop, allowed: str | None) -> Reading:
        latin = self.latin_tier if crop.source_height >= COARSEST else None
        if latin and is_plain_latin((draft := Reading.of(latin, crop)).text):
            return with_case_doubt(draft)
        return Reading.of(self.tiers[0], crop, allowed)

    def _finish(
        self, draft: Reading, allowed: str | None, turns: int = 0, is_lone: bool = False
    ) -> RecognizedLine:
        if self._is_mirrored(draft):
            line = to_line(draft, False)
            return RecognizedLine(line, contrast=draft.crop.contrast, is_mirrored=True)
        routed = self.router.route(draft) if self.router and not allowed else None
        if routed and not routed.model:
            line = to_line(routed.reading, False)
            return RecognizedLine(line, 1, draft.crop.strokes, unreadable_script=routed.script)
        model = routed.model if routed and routed.model else self.tiers[0]
        if routed:
            reading, in_column = routed.reading, False
        else:
            reading, in_column = self._with_all_tiers(draft, allowed, turns, is_lone)
        reading = by_pattern(reading, allowed)
        if not allowed and not in_column:
            reading = with_raised_digits(as_symbol(reading), self._read_digits)
        size, stroke_width = measure_type(reading)
        style = model.right_to_left, Font(size=round(size, 1)) if size else None
        return RecognizedLine(
            to_line(reading, *style),
            reading.unread,
            reading.crop.strokes,
            in_column,
            reading.crop.contrast,
            size,
            stroke_width,
            bare_line=to_line(without_icon(reading), *style) if starts_with_icon(reading) else None,
            model=model.name if routed else None,
        )

    def _with_all_tiers(
        self, draft: Reading, allowed: str | None, turns: int, is_lone: bool
    ) -> tuple[Reading, bool]:
        """And whether its characters stand upright in a column."""
        script = self.router.page.main if self.router else self.named_script
        reading = escalate(draft, self.tiers, allowed, is_lone)
        reading = in_one_alphabet(reading, self.tiers[-1], script, allowed)
        if not may_be_column(reading, turns):
            return reading, False
        stood = Reading.of(self.tiers[0], stand_up(draft.crop), allowed)
        stood = escalate(stood, self.tiers, allowed)
        # Standing up what already stood makes it unreadable.
        in_column = stood.unread <= reading.unread + 0.2 and stood.confidence > 0.8
        is_better = len(stood.chars) * stood.confidence > len(reading.chars) * reading.confidence
        return stood if in_column and is_better else reading, in_column

    def _read_digits(self, crop: LineCrop) -> list[Character]:
        return self.tiers[-1].read(crop, digits)

    def _is_mirrored(self, draft: Reading) -> bool:
        """Print on the back of a sheet shows through faintly, and the wrong way round."""
        crop = draft.crop
        if draft.confidence >= SURE or crop.contrast > FAINT or crop.width < 4 * HEIGHT:
            return False
        mirrored = Reading.of(self.tiers[0], LineCrop.of(cv2.flip(crop.pixels, 1), crop.quad))
        return mirrored.confidence >= max(SURE, draft.confidence + CLEARLY)


def _is_picture(line: Line, crop: LineCrop) -> bool:
    """Whether a box that reads badly is cut from something solid, such as a QR or bar code."""
    is_guess = bool(line.words) and all(word.confidence < GUESS for word in line.words)
    return is_guess and len(line.text) <= SCRAPS and bool(crop.mask.mean() > DENSE)


def _whole(picture: Pixels) -> Floats:
    return box(picture.shape[1], picture.shape[0])


def _may_be_snippet(picture: Pixels, quads: Floats) -> bool:
    """A detector needs paper round its text, and does badly on a crop of one word or digit."""
    height, width = picture.shape[:2]
    if height < 6 or width < height / 6:
        return False
    if len(quads):
        fits = heights(quads).max() >= SNIPPET * height and width < 12 * height
    else:
        fits = height <= 256
    return bool(fits and picture.min() != picture.max())  # last, as it scans every pixel


def _reads_better(whole: RecognizedLine, parts: list[RecognizedLine]) -> bool:
    if whole.line.confidence < SURE_SNIPPET or not any(map(str.isalnum, whole.line.text)):
        return False
    # The frame of a display makes its digits small, so a number needs a clear lead.
    # So does any reading against a word of the list.
    was_word = [spelling_of(part.line.text) for part in parts] == [Spelling.LISTED]
    is_word = spelling_of(whole.line.text) is Spelling.LISTED
    lead = 1 / 2 if is_numeric(whole.line.text) or (was_word and not is_word) else 1 / 20
    return whole.evidence > sum(part.evidence for part in parts) + lead
