"""The public interface of the generator."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ppocr6.common.arrays import Floats, Pixels
from ppocr6.errors import OptionError
from ppocr6.training.synth.alphabet import LATIN
from ppocr6.training.synth.fonts import Font, ShapingFont, installed_fonts, load_fonts
from ppocr6.training.synth.lines import draw_clutter, draw_line
from ppocr6.training.synth.pages import draw_page
from ppocr6.training.synth.renderer import TextRenderer
from ppocr6.training.synth.rng import Rng
from ppocr6.training.synth.vocabulary import installed_vocabularies, load_vocabularies

SMALLEST_PAGE = 32


class Synthesizer:
    """Draws labelled lines and pages. The same `rng` state gives the same picture.

    `fonts` and `texts` name files or folders, and each entry is used as often as any other. Where
    none is given, those of the machine serve. Labels hold only spaces and the characters of
    `charset`, which defaults to `LATIN` and whatever else the texts contain. With `shaping`, any
    script is drawn, but only for its looks: see `ShapingFont`.
    """

    def __init__(
        self,
        fonts: Sequence[Path] = (),
        texts: Sequence[Path] = (),
        charset: str | None = None,
        *,
        shaping: bool = False,
    ) -> None:
        faces = {
            path: load_fonts(Path(path), ShapingFont if shaping else Font) for path in set(fonts)
        }
        words = {path: load_vocabularies(Path(path)) for path in set(texts)}
        self._written = set().union(*("".join(v.words) for group in words.values() for v in group))
        if charset is None:
            cased = {*self._written, *"".join(self._written).upper()} if shaping else self._written
            charset = LATIN + "".join(sorted(filter(str.isprintable, cased - set(LATIN))))
        if not charset.strip():
            raise OptionError("the charset is empty")
        self._renderer = TextRenderer(
            [faces[path] for path in fonts] or [installed_fonts()],
            [words[path] for path in texts] or [installed_vocabularies()],
            charset,
        )

    def line(self, rng: np.random.Generator, length: int | None = None) -> tuple[Pixels, str]:
        """An RGB crop of any height, and its text, which has about `length` characters."""
        seeded = _seeded(rng)
        length = length or round(seeded.triangular(1, 30, 10))
        return draw_line(seeded, self._renderer, length)

    def clutter(self, rng: np.random.Generator, *, upright_only: bool = False) -> Pixels:
        """An RGB crop of something that a detector may take for a line, but that is no text.

        With `upright_only`, a line that is upside down counts as such.
        """
        return draw_clutter(_seeded(rng), self._renderer, upright_only)

    def page(self, rng: np.random.Generator, size: int) -> tuple[Pixels, list[tuple[Floats, str]]]:
        """A square RGB page, and each line's quad and text.

        A quad is [4, 2] in pixels, clockwise from the text's own top left. It includes the margin
        that a crop should have, so it may reach a little past the page.
        """
        if size < SMALLEST_PAGE:
            raise OptionError(f"a page must be at least {SMALLEST_PAGE} pixels wide, not {size}")
        return draw_page(_seeded(rng), self._renderer, size)

    def undrawn(self) -> str:
        """The characters of the texts that no font has. Lines leave them out."""
        fonts = [font for group in self._renderer.fonts for font in group]
        wanted = sorted(self._written.intersection(self._renderer.charset))
        return "".join(c for c in wanted if not any(font.glyph(c) for font in fonts))


def _seeded(rng: np.random.Generator) -> Rng:
    return Rng(int(rng.integers(2**63)))
