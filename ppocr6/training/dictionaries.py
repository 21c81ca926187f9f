"""Which characters a recogniser gets, and how its classifier follows when they change."""

import logging
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from ppocr6.common.look_alikes import shared_by
from ppocr6.common.text_files import read_text
from ppocr6.errors import InputError
from ppocr6.nets.tiers import RecognizerSpec
from ppocr6.training import synth
from ppocr6.training.examples import LineExample, listing
from ppocr6.training.recipe import LATIN, RecognitionRecipe

log = logging.getLogger(__name__)


def read_dictionary(path: Path) -> str:
    """A file with one character a line, as PaddleOCR's are."""
    # Not `splitlines` or a bare `strip`: U+2028 and U+3000 are entries.
    rows = [line.strip(" \t") for line in read_text(path).split("\n")]
    # Labels are composed, so entries must be. Single code points stay, as PP-OCR's own do.
    rows = [unicodedata.normalize("NFC", row) if len(row) > 1 else row for row in rows]
    for number, row in enumerate(rows, 1):
        if len(row) > 1:
            raise InputError(f"{path}:{number}: {row!r} is more than one character")
    return "".join(dict.fromkeys(rows))


def choose(recipe: RecognitionRecipe, inherited: str, lines: Sequence[LineExample]) -> str:
    """The dictionary to train with. It holds every character of `lines`, or this raises."""
    if recipe.dictionary == LATIN or not (recipe.dictionary or inherited):
        dictionary = synth.LATIN
    else:
        dictionary = read_dictionary(Path(recipe.dictionary)) if recipe.dictionary else inherited
    known = {*dictionary, *shared_by(dictionary), " "}
    unknown = [(line, new) for line in lines if (new := set(line.text) - known)]
    if unknown and not recipe.extend_dictionary:
        rows = [f"{line.origin}: {''.join(sorted(new))!r}" for line, new in unknown]
        raise InputError(
            f"the dictionary lacks characters, which extend_dictionary=true adds: {listing(rows)}"
        )
    if added := "".join(sorted({character for _, new in unknown for character in new})):
        log.info("adding %d characters to the dictionary: %r", len(added), added)
    return dictionary + added


def transfer(
    tensors: dict[str, Tensor], old: RecognizerSpec, new: RecognizerSpec
) -> dict[str, Tensor]:
    """`tensors` with the classifier's rows in the new order.

    A new character gets the mean row, whose logit never exceeds the best one's.
    """
    order = [0, *(old.classes.get(character, -1) for character in new.alphabet)]
    return tensors | {
        name: torch.cat([tensors[name], tensors[name].mean(0, keepdim=True)])[order]
        for name in ("classifier.weight", "classifier.bias")
    }
