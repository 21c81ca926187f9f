"""One line as a detector would cut it from a page."""

import cv2
import numpy as np

from ppocr6.common.arrays import Pixels
from ppocr6.training.synth import damage, marks
from ppocr6.training.synth.fonts import CAP
from ppocr6.training.synth.renderer import TextRenderer
from ppocr6.training.synth.rng import Rng
from ppocr6.training.synth.segments import draw_display
from ppocr6.training.synth.typeset import Style, TextRun, join, stamp, with_index

_ICONS = [chr(code) for code in (*range(0x2600, 0x2670), *range(0x2701, 0x2768))]
_TICKS = "☐☑☒☓✓✔✕✖✗✘❏❐❑❒❛❜❝❞❘❙❚✚"  # these may be taken for text


def draw_line(rng: Rng, renderer: TextRenderer, length: int) -> tuple[Pixels, str]:
    phrases = renderer.phrases(rng)
    if rng.chance(0.008) and renderer.spells(text := phrases.display()):
        return _print(rng, draw_display(rng, text), 1), text
    mixed = length > 8 and rng.chance(0.12)  # two faces, like a printed label and a typed value
    length = length // 2 if mixed else length
    text = phrases.any(length)
    style = renderer.style(rng, text)
    texts = iter([text])
    run = renderer.render(rng, lambda: next(texts, None) or phrases.any(length), style)
    if run.text[-1].isalpha() and rng.chance(0.1 if mixed else 0.01):
        is_low = rng.chance(0.7)  # raised digits have classes of their own
        index = rng.choice("1122234inxt" if is_low else ("th", "st", "nd", "e", "er", "a", "n"))
        if renderer.spells(index) and style.font.draws(index):
            drop = round(CAP * (rng.uniform(0.2, 0.45) if is_low else -rng.uniform(0.5, 0.7)))
            run = with_index(run, renderer.render(rng, lambda: index, style), drop)
    if mixed:
        others = renderer.phrases(rng) if rng.chance(0.4) else phrases
        value = renderer.render(rng, lambda: others.any(length))
        run = _with_leader(rng, run, style) if rng.chance(0.1) else run
        run = join(run, value, rng.uniform(0.5, 1.6) * CAP, rng.uniform(0.75, 1.15))
    if rng.chance(0.01):
        run = join(_icon(rng, renderer), run, rng.uniform(0.3, 1) * CAP, 1)._replace(text=run.text)
    return _print(rng, run, style.stretch), run.text


def draw_clutter(rng: Rng, renderer: TextRenderer, is_upright_only: bool) -> Pixels:
    """An icon, a rule, a row of one sign, a turned line, or a piece of a picture."""
    kind, width = rng.randrange(8), round(CAP * rng.log_uniform(0.7, 8))
    if kind == 0:
        run = _icon(rng, renderer)
    elif kind == 1:
        run = TextRun(marks.rule(rng, max(width, 3 * CAP), rng.uniform(1, 6)), CAP // 3, "")
    elif kind == 2 and renderer.spells(row := rng.choice("==--**_.") * rng.randint(8, 16)):
        run = renderer.render(rng, lambda: row)
    elif kind == 3:
        run = renderer.render(rng, lambda: renderer.phrases(rng).figures(12))
        return np.ascontiguousarray(np.rot90(_print(rng, run, 1), rng.choice((1, 3))))
    elif kind == 4 and is_upright_only:
        run = renderer.render(rng, lambda: renderer.phrases(rng).any(rng.randint(10, 20)))
        return np.asarray(cv2.flip(_print(rng, run, 1), -1), np.uint8)
    else:
        run = TextRun(marks.picture(rng, width, round(1.3 * CAP)), CAP, "")
    return _print(rng, run, 1)


def _icon(rng: Rng, renderer: TextRenderer) -> TextRun:
    for _ in range(20):
        sign = rng.choice(_ICONS)
        if sign not in _TICKS and (glyph := renderer.style(rng).font.glyph(sign)):
            return TextRun(glyph.ink, -glyph.top, "")
    return TextRun(marks.picture(rng, CAP, CAP), CAP, "")


def _with_leader(rng: Rng, run: TextRun, style: Style) -> TextRun:
    """Dots that lead to a value are no part of the text."""
    dots = np.zeros((4, round(CAP * rng.uniform(2.5, 7))), np.uint8)
    for x in np.arange(2, dots.shape[1] - 2, style.font.space * rng.uniform(1, 1.6)):
        cv2.circle(dots, (round(x), 2), 2, (255,), cv2.FILLED)
    return join(run, TextRun(dots, len(dots), ""), 0.2 * CAP, 1)._replace(text=run.text)


def _print(rng: Rng, run: TextRun, stretch: float) -> Pixels:
    canvas = _crop(rng, run)
    if rng.chance(0.45):
        canvas = _skew(rng, canvas)
    if rng.chance(0.25):
        canvas = _ripple(rng, canvas)
    ink = (damage.blot if rng.chance(0.03) else damage.wear)(rng, damage.to_ink(canvas))
    cap = rng.log_uniform(6, 12) if rng.chance(0.38) else rng.uniform(12, CAP)
    cap = min(CAP, max(cap, 6.3 / stretch))  # narrow type needs more pixels to stay legible
    height, width = ink.shape
    ink = damage.resize(ink, width * stretch * cap / CAP, height * cap / CAP)
    return damage.scan(rng, ink, cap)


def _crop(rng: Rng, run: TextRun) -> Pixels:
    """The line within uneven margins, with whatever else reaches into them."""
    height, width = run.ink.shape
    above = max(run.baseline, round(0.9 * CAP))  # a row of dots is no thinner than its line
    below = max(height - run.baseline, 0)
    margin = rng.triangular(0, 0.55, 0.2)
    top, bottom = (round(CAP * max(-0.07, rng.gauss(margin, 0.07))) for _ in range(2))
    if rng.chance(0.16):  # the box of a line that bends or climbs is far too high for most of it
        top, bottom = (side + round(CAP * rng.uniform(0, 0.5)) for side in (top, bottom))
    if above > 1.15 * CAP and rng.chance(0.55):  # a detector's box does not rise for an accent
        top = max(top + CAP - above, -round(rng.uniform(0, 0.13) * CAP))
    left, right = (round(CAP * max(-0.06, rng.gauss(margin + 0.05, 0.15))) for _ in range(2))
    canvas = np.zeros((top + above + below + bottom, max(4, left + width + right)), np.uint8)
    baseline = top + above
    stamp(canvas, run.ink, left, baseline - run.baseline)

    if rng.chance(0.5):  # the line's own ink, shifted, stands in for its neighbours
        pitch = max(rng.uniform(1.3, 1.75) * CAP, height)
        for side in rng.choice(((-1,), (1,), (-1, 1))):
            neighbour = np.roll(run.ink, rng.randrange(width), axis=1)
            stamp(canvas, neighbour, left, baseline - run.baseline + side * pitch)
    if rng.chance(0.14):  # an underline, or the blank of a form
        start = 0 if rng.chance(0.6) else rng.uniform(0, 0.7 * width)
        underline = marks.rule(rng, canvas.shape[1], rng.uniform(1, 3.5))
        stamp(canvas, underline, start, baseline + rng.uniform(-0.02, 0.3) * CAP)
    if top > 3 and rng.chance(0.05):
        stamp(
            canvas, marks.rule(rng, canvas.shape[1], rng.uniform(1, 3)), 0, rng.randint(0, top - 3)
        )
    if min(left, right) > 5 and rng.chance(0.06):  # the wall of a table's cell
        wall = marks.rule(rng, len(canvas), rng.uniform(1, 3)).T
        stamp(canvas, wall, rng.choice((1, canvas.shape[1] - 3)), 0)
    if rng.chance(0.02):  # typing runs over a form's rules
        stamp(canvas, marks.solid(rng.uniform(1, 2.5), len(canvas)), rng.uniform(0, width), 0)
    if rng.chance(0.015):
        stamp(canvas, marks.scribble(rng, 4 * CAP, 4 * CAP), rng.uniform(-CAP, width), -CAP)
    return canvas


def _ripple(rng: Rng, canvas: Pixels) -> Pixels:
    """Move each part of a letter a little, which makes many faces of one."""
    height, width = canvas.shape
    grain = rng.choice((8, 12, 24))
    reach = rng.uniform(0.02, 0.05) * grain
    across = rng.noise(canvas.shape, grain) * reach + np.arange(width, dtype=np.float32)
    down = rng.noise(canvas.shape, grain) * reach + np.arange(height, dtype=np.float32)[:, None]
    return np.asarray(cv2.remap(canvas, across, down, cv2.INTER_LINEAR), np.uint8)


def _skew(rng: Rng, canvas: Pixels) -> Pixels:
    """Lean the letters, and let the line climb a little within its box."""
    height, width = canvas.shape
    lean = rng.gauss(0, 0.03) if rng.chance(0.92) else rng.uniform(0.1, 0.25)
    climb = rng.uniform(-0.25, 0.25) * CAP / max(width, 4 * CAP)
    extra_x, extra_y = abs(lean) * height / 2, abs(climb) * width / 2
    matrix = np.array(
        [
            [1, -lean, (lean * height + extra_x) / 2],
            [climb, 1, (extra_y - climb * width) / 2],
        ]
    )
    size = round(width + extra_x), round(height + extra_y)
    return np.asarray(cv2.warpAffine(canvas, matrix, size), np.uint8)
