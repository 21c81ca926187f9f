"""Sets a line of text in ink, glyph by glyph."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ppocr6.common.arrays import Pixels
from ppocr6.training.synth.fonts import CAP, Font, GlyphBitmap
from ppocr6.training.synth.rng import Rng

_LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "fi": "ﬁ", "fl": "ﬂ", "ff": "ﬀ"}
_KERNED = frozenset("AFLPTVWYfr")
_STOPS = frozenset(".,:;")


@dataclass(frozen=True)
class Style:
    """Lengths are in pixels, with capitals `CAP` high."""

    font: Font
    tracking: float = 0
    space: float = CAP / 2
    stretch: float = 1  # of the width; applied when the line is scaled, so it costs nothing here
    wobble: float = 0  # how far a typewriter's letters stray
    tuck: float = 0  # how far an apostrophe is moved into its neighbours
    stop_shift: float = 0  # how far right of its usual place a stop or comma stands in its cell
    grid: float = 0  # a screen's pixel, to which hinting rounds each advance
    ligatures: bool = False
    small_caps: bool = False
    dotted: bool = False  # each dot of a bitmap font stands apart, as pins print it

    @classmethod
    def random(cls, rng: Rng, font: Font, text: str = "") -> "Style":
        if rng.chance(0.2 if font.monospaced else 0.03):
            bitmap = font.coarsened(rng.choice((9, 11, 13, 16)))
            font = bitmap if bitmap.draws(text) else font
        coarse = font.dot > 1
        if font.monospaced:
            tracking = rng.uniform(-0.08, 0.1) * CAP
            space = font.space * rng.uniform(0.85, 1.1)
            stretch = rng.log_uniform(0.6, 1.15)
        else:
            tracking = rng.gauss(0.01, 0.025) * CAP
            space = rng.log_uniform(0.21, 0.8) * CAP
            stretch = rng.log_uniform(0.85, 1.15) if rng.chance(0.9) else rng.log_uniform(0.65, 1.4)
        if rng.chance(0.04):  # letter-spaced
            tracking = rng.uniform(0.1, 0.35) * CAP
            space += 2 * tracking
        if coarse and rng.chance(0.1):  # a printer's double width
            stretch *= 1.7
        plain = not font.monospaced and not coarse
        grid = CAP / rng.uniform(7, 12) if plain and rng.chance(0.12) else 0
        space = max(space, 2.5 * grid)  # or a rounded gap would be as wide
        return cls(
            font,
            tracking,
            space,
            stretch,
            wobble=rng.uniform(0.3, 0.9) if rng.chance(0.2) else 0,
            tuck=rng.uniform(0, 0.14) * CAP if plain and rng.chance(0.5) else 0,
            stop_shift=rng.uniform(-0.3, 0.1) * CAP if font.monospaced and rng.chance(0.3) else 0,
            grid=grid,
            ligatures=plain and tracking < 0.05 * CAP and rng.chance(0.6),
            small_caps=plain and rng.chance(0.04),
            dotted=font.dot > 2.2 and rng.chance(0.4),
        )


class TextRun(NamedTuple):
    """A set line, cut to its ink."""

    ink: Pixels
    baseline: int  # the row of `ink` on which the letters stand
    text: str


def typeset(rng: Rng, text: str, style: Style) -> TextRun:
    """The font must draw all of `text`. Small capitals are labelled as the capitals they look."""
    # In Cyrillic they would look just like small letters.
    if style.small_caps and not (max(text) <= "ɏ" and style.font.draws(text.upper())):
        style = replace(style, small_caps=False)
    if style.font.monospaced and style.font.draws("-"):  # all its dashes look alike
        text = text.replace("—", "-").replace("–", "-")
    placed = _place(rng, text, style)
    left = min(x for _, x, _ in placed)
    top = min(y for _, _, y in placed)
    width = max(x + ink.shape[1] for ink, x, _ in placed) - left
    height = max(y + ink.shape[0] for ink, _, y in placed) - top
    line = np.zeros((height, width), np.uint8)
    for ink, x, y in placed:
        stamp(line, ink, x - left, y - top)
    return TextRun(line, -top, text.upper() if style.small_caps else text)


def crop_to_ink(run: TextRun) -> TextRun:
    left, top, width, height = cv2.boundingRect(run.ink)
    return TextRun(run.ink[top : top + height, left : left + width], run.baseline - top, run.text)


def join(first: TextRun, second: TextRun, gap: float, scale: float) -> TextRun:
    """Two runs on one baseline, the second at `scale` times its size."""
    ink = np.asarray(cv2.resize(second.ink, None, fx=scale, fy=scale), np.uint8)
    rise = round(second.baseline * scale)
    baseline = max(first.baseline, rise)
    depth = max(len(first.ink) - first.baseline, len(ink) - rise)
    left = first.ink.shape[1] + round(gap)
    line = np.zeros((baseline + depth, left + ink.shape[1]), np.uint8)
    stamp(line, first.ink, 0, baseline - first.baseline)
    stamp(line, ink, left, baseline - rise)
    return TextRun(line, baseline, f"{first.text} {second.text}")


def with_index(run: TextRun, index: TextRun, drop: int) -> TextRun:
    """A subscript, or a superscript if `drop` is negative. It is labelled as plain text."""
    moved = index._replace(baseline=index.baseline - drop)
    return join(run, moved, 0.06 * CAP, 0.68)._replace(text=run.text + index.text)


def _place(rng: Rng, text: str, style: Style) -> list[tuple[Pixels, int, int]]:
    """Each glyph's ink with its left and top, from the start of the baseline."""
    font = style.font
    if style.ligatures:
        for pair, ligature in _LIGATURES.items():
            if pair in text and font.glyph(ligature):
                text = text.replace(pair, ligature)
    lowered = [style.small_caps and c.islower() for c in text for _ in c.upper()]
    text = text.upper() if style.small_caps else text

    placed, pen = [], 0.0
    units = font.units(text)
    for index, character in enumerate(units):
        if character == " ":
            wide = rng.chance(0.25 if units[index - 1] in ".:;" else 0.03)
            pen += style.space * (rng.uniform(1.3, 2.2) if wide else rng.uniform(0.92, 1.08))
            continue
        glyph = _dotted(font, character) if style.dotted else font.glyph(character)
        assert glyph is not None
        if style.small_caps and lowered[index]:
            glyph = glyph.scaled(0.82, 0.76)
        tuck = style.tuck if character in "’'" else 0
        ink, x, y = glyph.ink, pen + glyph.left - tuck, float(glyph.top)
        if character in _STOPS:
            x += max(style.stop_shift, -max(glyph.left, 0))
        if style.wobble:
            x, y = x + rng.gauss(0, style.wobble), y + rng.gauss(0, style.wobble)
            ink = cv2.convertScaleAbs(ink, alpha=rng.uniform(0.75, 1.15)).astype(np.uint8)
        placed.append((ink, round(x), round(y)))
        advance = style.grid * round(glyph.advance / style.grid) if style.grid else glyph.advance
        pen += advance + style.tracking - 1.5 * tuck
        if character in _KERNED and index + 1 < len(units):
            pen += font.kerning(character + units[index + 1][0])
    return placed


@lru_cache(maxsize=20_000)
def _dotted(font: Font, character: str) -> GlyphBitmap | None:
    glyph = font.glyph(character)
    if glyph is None:
        return None
    rows, columns = (
        np.abs(np.sin(np.pi * (np.arange(size) + 0.5) * max(1, round(size / font.dot)) / size))
        for size in glyph.ink.shape
    )
    pins = np.minimum(1, 1.4 * np.outer(rows, columns))
    return glyph._replace(ink=(glyph.ink * pins).astype(np.uint8))


def stamp(canvas: Pixels, ink: Pixels, x: float, y: float) -> None:
    """Print `ink` with its top left corner at (x, y). What falls off the canvas is lost."""
    left, top = round(x), round(y)
    ink = ink[max(0, -top) :, max(0, -left) :]
    window = canvas[max(0, top) :, max(0, left) :][: ink.shape[0], : ink.shape[1]]
    np.maximum(window, ink[: window.shape[0], : window.shape[1]], out=window)
