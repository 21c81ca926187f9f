"""A page of paragraphs, tables, form fields and pictures, with a quad round each line."""

from collections.abc import Callable

import cv2
import numpy as np

from ppocr6.common.arrays import Floats, Pixels
from ppocr6.training.synth import damage, marks
from ppocr6.training.synth.fonts import CAP
from ppocr6.training.synth.renderer import TextRenderer
from ppocr6.training.synth.rng import Rng
from ppocr6.training.synth.typeset import Style, TextRun, stamp

MARGIN = 0.2
"""Between a line's ink and its quad, in heights of a capital."""

_APART = 1.7  # the least gap, in the same unit, between two lines on one row


def draw_page(
    rng: Rng, renderer: TextRenderer, size: int
) -> tuple[Pixels, list[tuple[Floats, str]]]:
    page = _Page(rng, renderer, size)
    page.fill()
    ink = page.canvas
    if page.angle:
        ink = np.asarray(cv2.warpAffine(ink, page.turn, (size, size)), np.uint8)
    picture, lines = damage.scan(rng, damage.to_ink(ink), page.cap), page.lines
    if rng.chance(0.07):  # fed sideways or upside down
        for _ in range(rng.randint(1, 3)):
            picture = np.ascontiguousarray(np.rot90(picture))
            lines = [(np.stack([q[:, 1], size - q[:, 0]], axis=1), text) for q, text in lines]
    return picture, lines


class _Page:
    """Lays blocks down the columns. Each block's method takes its top and returns its bottom."""

    def __init__(self, rng: Rng, renderer: TextRenderer, size: int) -> None:
        self.rng, self.renderer, self.size = rng, renderer, size
        self.phrases = renderer.phrases(rng)
        self.canvas = np.zeros((size, size), np.uint8)
        self.lines: list[tuple[Floats, str]] = []
        caps = rng.log_uniform(3.5, 6), rng.log_uniform(6, 14), rng.log_uniform(14, 50)
        self.cap = min(rng.choices(caps, (14, 68, 18))[0], size / 5)
        self.angle = rng.choices((0, rng.gauss(0, 1.2), rng.uniform(-20, 20)), (45, 45, 10))[0]
        self.turn = cv2.getRotationMatrix2D((size / 2, size / 2), self.angle, 1)
        self.is_blotted = rng.chance(0.12)
        self.left, self.right = 0.0, float(size)  # of the column being filled

    def fill(self) -> None:
        rng, size = self.rng, self.size
        widest = 0.35 if rng.chance(0.15) else 0.08  # some pages are mostly bare
        left, right, head, foot = (rng.uniform(0, widest) * size for _ in range(4))
        columns = [(left, size - right)]
        if widest < 0.1 and size > 25 * self.cap and rng.chance(0.3):
            middle, gutter = rng.uniform(0.35, 0.65) * size, rng.uniform(_APART, 4) * self.cap
            columns = [(left, middle - gutter / 2), (middle + gutter / 2, size - right)]
            if rng.chance(0.25):
                stamp(self.canvas, marks.rule(rng, size, 1).T, middle, 0)
        blocks = self._paragraph, self._table, self._fields, self._title, self._rule, self._picture
        for self.left, self.right in columns:
            top = head
            while top < size - foot - self.cap:
                top = rng.choices(blocks, (26, 20, 18, 16, 10, 10))[0](top)
                top += rng.log_uniform(0.3, 3) * self.cap + (size / 3 if rng.chance(0.04) else 0)
        if rng.chance(0.08):  # a copier's grain, on and round the text
            width, height = (round(size * rng.uniform(0.2, 1)) for _ in range(2))
            dust = marks.specks(rng, width, height) & marks.specks(rng, width, height)
            stamp(
                self.canvas, dust // 2, rng.uniform(0, size - width), rng.uniform(0, size - height)
            )
        for _ in range(rng.choices((0, 1, 3), (65, 20, 15))[0]):
            self._overprint()
        if rng.chance(0.15):
            marks.border(rng, self.canvas)

    def _overprint(self) -> None:
        rng = self.rng
        width, height = round(self.cap * rng.uniform(4, 18)), round(self.cap * rng.uniform(2, 7))
        ink = marks.overprint(rng, width, height, max(1, round(self.cap * rng.uniform(0.05, 0.18))))
        x, y = rng.uniform(-width / 2, self.size), rng.uniform(-height / 2, self.size)
        stamp(self.canvas, (ink * rng.uniform(0.6, 1)).astype(np.uint8), x, y)

    def _paragraph(self, top: float) -> float:
        rng = self.rng
        style, cap = self._style(), self.cap * rng.uniform(0.9, 1.1)
        phrases = self.phrases
        write = rng.choices((phrases.prose, phrases.any, phrases.capitals), (65, 20, 15))[0]
        tightest = 1.12 if write == phrases.capitals else 1.3  # they have no descenders
        pitch = cap * rng.triangular(tightest, tightest + 1, tightest + 0.15)
        is_underlined = rng.chance(0.06)
        alignment = rng.choices((0, 0.5, 1), (7, 2, 1))[0]
        for _ in range(rng.randint(2, 10)):
            if top > self.size:
                break
            width = (self.right - self.left) * (rng.uniform(0.1, 1) if rng.chance(0.25) else 1)
            left = self.left + alignment * (self.right - self.left - width)
            self._write(write, style, cap, left, width, top + 1.1 * cap, alignment)
            if is_underlined:
                stamp(self.canvas, marks.solid(width, 0.1 * cap), left, top + 1.2 * cap)
            top += pitch
        return top

    def _title(self, top: float) -> float:
        rng = self.rng
        cap = min(self.cap * rng.log_uniform(1, 3), self.size / 4)
        width = (self.right - self.left) * rng.uniform(0.3, 1)
        left = rng.uniform(self.left, self.right - width)
        style = self._style()
        self._write(self.phrases.heading, style, cap, left, width, top + 1.4 * cap)
        if rng.chance(0.15):  # white on a dark band
            band = self.canvas[round(top) : round(top + 2 * cap), int(self.left) : int(self.right)]
            marks.invert(band)
        return top + 2 * cap

    def _table(self, top: float) -> float:
        rng, cap = self.rng, self.cap
        style, width = self._style(), self.right - self.left
        shares = [rng.log_uniform(1, 4) for _ in range(rng.randint(1, 1 + int(width / cap / 7)))]
        walls = self.left + width * np.cumsum([0, *shares]) / sum(shares)
        kinds = rng.choices((self._figure, self.phrases.row, self._mark), (5, 3, 2), k=len(shares))
        alignments = [rng.choice((0, 0.5, 1)) for _ in shares]
        ruled, walled = rng.chance(0.4), rng.chance(0.3)
        pitch, pen = cap * rng.uniform(1.6 if ruled else 1.3, 2.8), cap * rng.uniform(0.05, 0.2)
        inset = cap * (rng.uniform(0.5, 1) if walled else _APART / 2)
        for _ in range(rng.randint(2, 8)):
            if top > self.size:
                break
            baseline = top + (pitch + 0.9 * cap) / 2
            for index, write in enumerate(kinds):
                room = walls[index + 1] - walls[index] - 2 * inset
                if rng.chance(0.85):
                    left = walls[index] + inset
                    self._write(write, style, cap, left, room, baseline, alignments[index])
            for y in (top, top + pitch) if ruled else ():
                stamp(self.canvas, marks.solid(width, pen), self.left, y)
            for x in walls if walled else ():
                stamp(self.canvas, marks.solid(pen, pitch + 1), x, top)
            top += pitch
        return top

    def _fields(self, top: float) -> float:
        """Labels, each with a blank that may have been typed on."""
        rng, cap = self.rng, self.cap
        printed, typed = self._style(), self._style()
        for _ in range(rng.randint(1, 5)):
            baseline, left = top + 1.2 * cap, self.left
            while left < self.right - 4 * cap and top < self.size:
                room = min(rng.uniform(4, 14) * cap, self.right - left)
                left = self._write(self.phrases.field, printed, cap, left, room, baseline)
                blank = min(rng.uniform(5, 25) * cap, self.right - left)
                if rng.chance(0.65):
                    line = marks.rule(rng, blank, cap * rng.uniform(0.05, 0.18))
                    stamp(self.canvas, line, left + 0.3 * cap, baseline + rng.uniform(0, 0.4) * cap)
                if rng.chance(0.7):
                    gap = rng.uniform(_APART, 4) * cap
                    self._write(self.phrases.any, typed, cap, left + gap, blank - gap, baseline)
                left += max(blank, 0) + rng.uniform(_APART, 6) * cap
            top += cap * rng.uniform(1.5, 3.2)
        return top

    def _rule(self, top: float) -> float:
        rng = self.rng
        line = marks.rule(rng, self.right - self.left, self.cap * rng.log_uniform(0.06, 0.3))
        for _ in range(rng.choice((1, 1, 2))):
            stamp(self.canvas, line, self.left, top)
            top += len(line) + max(1, 0.2 * self.cap)
        return top

    def _picture(self, top: float) -> float:
        rng = self.rng
        width = max(2, round((self.right - self.left) * rng.uniform(0.1, 1)))
        height = max(2, round(self.size * rng.log_uniform(0.04, 0.35)))
        left = rng.uniform(self.left, self.right - width)
        stamp(self.canvas, marks.picture(rng, width, height), left, top)
        return top + height

    def _style(self) -> Style:
        """In a font that has the page's script."""
        return self.renderer.style(self.rng, self.phrases.vocabulary.word(self.rng))

    def _mark(self, length: int) -> str:
        """What stands alone in a cell."""
        return self.rng.choice("0111234567890x-–")

    def _figure(self, length: int) -> str:
        return self.phrases.figure() if length > 4 else str(self.rng.randrange(10**length))

    def _write(
        self,
        write: Callable[[int], str],
        style: Style,
        cap: float,
        left: float,
        room: float,
        baseline: float,
        alignment: float = 0,
    ) -> float:
        """Print a line if it fits in `room` and on the page. Returns where the pen then stands."""
        scale = cap / CAP
        run = self._fit(write, style, room / scale / style.stretch)
        if run is None:
            return left
        ink = damage.to_ink(run.ink)
        if self.is_blotted:
            ink = damage.blot(self.rng, ink)
        elif cap > 6:  # below that, wear is finer than a pixel
            ink = damage.wear(self.rng, ink)
        if self.rng.chance(0.05):  # grey print beside black
            ink = ink * self.rng.uniform(0.35, 0.7)
        ink = damage.resize(ink, min(room, ink.shape[1] * scale * style.stretch), len(ink) * scale)
        height, width = ink.shape
        left = round(left + alignment * (room - width))
        top = round(baseline - run.baseline * scale)
        box = left, min(top, baseline - 0.9 * cap), left + width, max(top + height, baseline)
        corners = self._quad(*box, margin=0)
        if corners.min() >= 0 and corners.max() <= self.size and box[3] <= self.size:
            stamp(self.canvas, (ink * 255).astype(np.uint8), left, top)
            self.lines.append((self._quad(*box, margin=MARGIN * cap), run.text))
        return left + width

    def _fit(self, write: Callable[[int], str], style: Style, room: float) -> TextRun | None:
        """A line no more than a little wider than `room`, which is in typeset pixels."""
        letter = style.font.space if style.font.monospaced else 0.7 * CAP
        length = int(room / (letter + style.tracking))
        for _ in range(3):
            if length < 1:
                break
            run = self.renderer.render(self.rng, lambda: write(length)[:length], style)  # noqa: B023
            if run.ink.shape[1] <= 1.1 * room:
                return run
            length = int(len(run.text) * room / run.ink.shape[1])
        return None

    def _quad(self, left: float, top: float, right: float, bottom: float, margin: float) -> Floats:
        """[4, 2] on the turned page, clockwise from the text's top left."""
        left, top, right, bottom = left - margin, top - margin, right + margin, bottom + margin
        corners = np.array([[left, top, 1], [right, top, 1], [right, bottom, 1], [left, bottom, 1]])
        return (corners @ self.turn.T).astype(np.float32)
