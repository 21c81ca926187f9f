"""Characters from outside a dictionary, for a recogniser that is to mark them with U+FFFD.

Without such a class it passes over them or gives look-alikes, and may be sure of both.
"""

from ppocr6.training.synth.rng import Rng


def _block(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


# None of them looks like a common letter or sign, so the plainest Han and kana are left out.
_HAN = _block(0x4E50, 0x9FA5)
_SQUARE = (_HAN, _HAN, _HAN, _block(0x3041, 0x3093), _block(0xAC00, 0xD7A3))
_SIGNS = "⁻⁺∀∂∃∇∈∉√∞∠∩∫∮∴∝≠≡≅≪≫⊂⊃⊆⊕⊗⊥←↑↓↔↗⇒⇔‰℃‡▲△▼►◆◇【】《》฿₪₱₺" + _block(0x2460, 0x2473)
_LETTERS = 3 * "ōŵŷċġħĉĝŝŭə" + "ĥĵŏĕĭǎǐǒǔẽŧŋɛɔʃʒḥṣṭṛṇḍṃ"  # those of Europe's languages more often

UNKNOWN = frozenset("".join((*_SQUARE, _SIGNS, _LETTERS, _LETTERS.upper())))


def with_unknown(rng: Rng, text: str) -> str:
    """The text with a Chinese, Japanese or Korean word, a sign or a rare letter in it."""
    kind, place = rng.random(), rng.randint(0, len(text))
    if kind < 0.35:
        letter = rng.choice(_LETTERS)
        letter = letter.upper() if text.isupper() else letter
        return text[:place] + letter + text[place + 1 :]
    if kind < 0.6:
        added = rng.choice(_SIGNS)
    else:
        added = "".join(rng.choices(rng.choice(_SQUARE), k=rng.choice((1, 1, 2, 2, 3, 6))))
    gap = rng.choice(("", " "))
    place = rng.choice([0, len(text), *(i for i, c in enumerate(text) if c == " ")])
    return gap.join((text[:place], added, text[place:].lstrip())).strip()
