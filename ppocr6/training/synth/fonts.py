"""Font files, and their glyphs as bitmaps at one common size."""

import os
import unicodedata
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, features

from ppocr6.common.arrays import Pixels
from ppocr6.common.scripts import has_right_to_left, needs_shaping
from ppocr6.errors import InputError

CAP = 26
"""The height of a capital letter, in pixels, in everything that is drawn before scanning."""

SUFFIXES = (".ttf", ".otf", ".ttc", ".pfb", ".otb", ".bdf", ".pcf", ".pcf.gz")
_IN_NO_FONT = "\U0010fffd"


class GlyphBitmap(NamedTuple):
    ink: Pixels  # [height, width], 255 where the ink is full
    left: int  # from the pen
    top: int  # from the baseline, so usually negative
    advance: float

    def scaled(self, x: float, y: float, interpolation: int = cv2.INTER_AREA) -> "GlyphBitmap":
        height, width = self.ink.shape
        top, bottom = round(self.top * y), round((self.top + height) * y)
        size = max(1, round(width * x)), max(1, bottom - top)
        ink = cv2.resize(self.ink, size, interpolation=interpolation).astype(np.uint8)
        return GlyphBitmap(ink, round(self.left * x), top, self.advance * x)


class Font:
    """Draws each glyph once. `dots` makes a bitmap font, with capitals that many dots high."""

    def __init__(self, path: Path | None = None, dots: int | None = None) -> None:
        self.path = path
        self._face, self.scalable = _open(path)
        self._coarse = dots is not None or not self.scalable
        self._glyphs: dict[str, GlyphBitmap | None] = {}
        self._kerning: dict[str, float] = {}
        self._coarser: dict[int, Font] = {}

        capital, box = self._draw("H"), self._draw(_IN_NO_FONT)
        latin = capital.ink.any() and not np.array_equal(capital.ink, box.ink)
        cap = len(capital.ink) if latin else 0.7 * self._face.size
        if self.scalable:
            size = self._face.size * (dots or CAP) / cap
            self._face = self._face.font_variant(size=round(size) if dots else size)
            cap = dots or CAP
        self.dot = CAP / cap  # pixels to one of the font's own
        self._missing = self._draw(_IN_NO_FONT)
        self.space = self._face.getlength(" ") * self.dot or CAP / 2
        self.monospaced = self._face.getlength("i") == self._face.getlength("M")

    def glyph(self, character: str) -> GlyphBitmap | None:
        """None where the font has no such character, or it cannot stand alone."""
        if character not in self._glyphs:
            glyph = self._draw(character)
            lacking = np.array_equal(glyph.ink, self._missing.ink) or not glyph.ink.any()
            # Glyphs are set one by one from the left, which would misspell these.
            combines = unicodedata.category(character).startswith("M")
            lacking = lacking or combines or has_right_to_left(character)
            if character == "\\":  # Japanese fonts keep a yen sign in its place
                lacking = lacking or np.array_equal(glyph.ink, self._draw("¥").ink)
            if self._coarse and not lacking:
                glyph = glyph.scaled(self.dot, self.dot)
            self._glyphs[character] = None if lacking else glyph
        return self._glyphs[character]

    def has(self, character: str) -> bool:
        """Whether it is in the font's own file."""
        return not np.array_equal(self._draw(character).ink, self._missing.ink)

    def draws(self, text: str) -> bool:
        return all(character == " " or self.glyph(character) for character in text)

    def units(self, text: str) -> list[str]:
        """The pieces that `glyph` draws."""
        return list(text)

    def kerning(self, pair: str) -> float:
        if pair not in self._kerning:
            length = self._face.getlength
            self._kerning[pair] = (length(pair) - length(pair[0]) - length(pair[1])) * self.dot
        return self._kerning[pair]

    def coarsened(self, dots: int) -> "Font":
        """This font as a receipt printer or an old screen would show it."""
        if not self.scalable:
            return self
        if dots not in self._coarser:
            self._coarser[dots] = Font(self.path, dots)
        return self._coarser[dots]

    def is_text_face(self) -> bool:
        """False for symbols, capitals only and small capitals, whose shapes belie their labels."""
        x, b, p, y, h = (self.glyph(character) for character in "xbpyH")
        if not (x and b and p and y and h):
            return False
        descends = all(glyph.top + len(glyph.ink) > 0.08 * CAP for glyph in (p, y))
        return descends and max(b.top, h.top) < x.top - 0.1 * CAP

    def _draw(self, character: str, face: ImageFont.FreeTypeFont | None = None) -> GlyphBitmap:
        face, mode = face or self._face, "1" if self._coarse else "L"
        left, top, right, bottom = map(int, face.getbbox(character, mode, anchor="ls"))
        image = Image.new("L", (max(1, right - left), max(1, bottom - top)))
        pen = ImageDraw.Draw(image)
        pen.fontmode = mode
        pen.text((-left, -top), character, fill=255, font=face, anchor="ls")
        box = image.getbbox() or (0, 0, 1, 1)
        advance = face.getlength(character, mode)
        return GlyphBitmap(np.asarray(image.crop(box)), left + box[0], top + box[1], advance)


class ShapingFont(Font):
    """Also draws the scripts that need shaping, a run of their letters at a time.

    Words still go from left to right, so its lines show a script but do not spell their labels.
    A font for one such script often has nothing else, so it borrows digits and signs.
    """

    def glyph(self, character: str) -> GlyphBitmap | None:
        if not needs_shaping(character[0]):
            return super().glyph(character) or (
                _spare().glyph(character) if character.isascii() else None
            )
        if len(character) > 1:  # too many to keep
            return self._draw(character, self._shaper)
        if character not in self._glyphs:
            is_drawn = self.has(character) and not self._coarse
            self._glyphs[character] = self._draw(character, self._shaper) if is_drawn else None
        return self._glyphs[character]

    def units(self, text: str) -> list[str]:
        runs = ((is_shaped, list(run)) for is_shaped, run in groupby(text, needs_shaping))
        return [unit for is_shaped, run in runs for unit in (["".join(run)] if is_shaped else run)]

    @cached_property
    def _shaper(self) -> ImageFont.FreeTypeFont:
        if not features.check("raqm"):
            raise InputError("these texts need shaping, for which Pillow needs the FriBiDi library")
        return self._face.font_variant(layout_engine=ImageFont.Layout.RAQM)


@cache
def _spare() -> Font:
    return Font()


def _open(path: Path | None) -> tuple[ImageFont.FreeTypeFont, bool]:
    """Also says whether the font scales. A bitmap font opens at its own size alone."""
    if path is None:
        default = ImageFont.load_default(200)
        assert isinstance(default, ImageFont.FreeTypeFont)
        return default, True
    for size in (200, *range(6, 65)):
        try:
            face = ImageFont.FreeTypeFont(path, size, layout_engine=ImageFont.Layout.BASIC)
        except OSError:
            continue
        return face, size > 64
    raise InputError(f"{path} is not a font that FreeType can open")


def load_fonts(path: Path, kind: type[Font] = Font) -> list[Font]:
    """The font in a file, whatever it looks like, or the text faces anywhere under a folder."""
    if not path.exists():
        raise InputError(f"there is no font file or folder {path}")
    fonts = _text_faces(path, kind=kind) if path.is_dir() else [kind(path)]
    if not fonts:
        raise InputError(
            f"{path} holds no text font with Latin small letters; name other fonts file by file"
        )
    return fonts


def installed_fonts() -> list[Font]:
    """The text faces of this machine, and Pillow's own, which is always there."""
    home = Path.home()
    folders = (
        Path("/usr/share/fonts"),
        Path("/usr/local/share/fonts"),
        home / ".local/share/fonts",
        Path("/System/Library/Fonts"),
        Path("/Library/Fonts"),
        home / "Library/Fonts",
        Path(os.environ.get("WINDIR", "C:/Windows")) / "Fonts",
        home / "AppData/Local/Microsoft/Windows/Fonts",
    )
    # X11 brings thousands of bitmap fonts, which would crowd out the rest.
    return [Font(), *(font for folder in folders for font in _text_faces(folder, SUFFIXES[:3]))]


def _text_faces(
    folder: Path, suffixes: tuple[str, ...] = SUFFIXES, kind: type[Font] = Font
) -> list[Font]:
    fonts = []
    for path in sorted(folder.rglob("*")):
        if path.name.lower().endswith(suffixes):
            try:
                font = kind(path)
                if font.is_text_face():
                    fonts.append(font)
            except (InputError, OSError):  # emoji fonts, broken links and the like
                continue
    return fonts
