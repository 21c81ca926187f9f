"""Brings fonts and words together, so that a label says just what is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ppocr6.common.scripts import SCRIPTS, UNREADABLE, script_of
from ppocr6.errors import InputError
from ppocr6.training.synth.fonts import Font
from ppocr6.training.synth.phrases import Phrases
from ppocr6.training.synth.rng import Rng
from ppocr6.training.synth.typeset import Style, TextRun, typeset
from ppocr6.training.synth.unknown import UNKNOWN
from ppocr6.training.synth.vocabulary import Vocabulary

_TRIES = 200


@dataclass(frozen=True)
class TextRenderer:
    """Each group of fonts, and of vocabularies, is picked as often as any other."""

    fonts: Sequence[Sequence[Font]]
    vocabularies: Sequence[Sequence[Vocabulary]]
    charset: str
    _able: dict[str, list[list[Font]]] = field(default_factory=dict, repr=False)

    def phrases(self, rng: Rng) -> Phrases:
        return Phrases(rng, rng.choice(rng.choice(self.vocabularies)), self.charset)

    def style(self, rng: Rng, text: str = "") -> Style:
        """In a font that draws all of `text`, if one turns up."""
        groups = self._fonts_for(script_of(text))
        for _ in range(8):
            font = rng.choice(rng.choice(groups))
            if font.draws(text):
                break
        return Style.random(rng, font, text)

    def render(self, rng: Rng, write: Callable[[], str], style: Style | None = None) -> TextRun:
        """Typeset what `write` says, less the characters that the dictionary or the font lacks."""
        for attempt in range(_TRIES):
            text = self._spell(write())
            if style is None or attempt > 3:
                style = self.style(rng, text)
            text = " ".join("".join(filter(style.font.draws, text)).split())
            if text:
                run = typeset(rng, text, style)
                label = "".join(UNREADABLE if c in self._unknown else c for c in run.text)
                if self.spells(label):  # small capitals may leave the dictionary
                    return run._replace(text=label)
        raise InputError("the fonts draw none of the characters in the dictionary and the texts")

    def spells(self, text: str) -> bool:
        return self._characters.issuperset(text)

    def _fonts_for(self, script: str) -> Sequence[Sequence[Font]]:
        """The groups, less the fonts that lack the script."""
        if script not in self._able:
            letter = SCRIPTS[script]
            able = [[font for font in group if font.has(letter)] for group in self.fonts]
            self._able[script] = [group for group in able if group]
        return self._able[script] or self.fonts

    @cached_property
    def _characters(self) -> frozenset[str]:
        return frozenset(self.charset + " ")

    @cached_property
    def _unknown(self) -> frozenset[str]:
        """What is drawn though the dictionary lacks it."""
        return UNKNOWN - self._characters if UNREADABLE in self.charset else frozenset()

    def _spell(self, text: str) -> str:
        return "".join(c for c in text if c in self._characters or c in self._unknown)
