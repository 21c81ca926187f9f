"""The line classifier: which script a line is in, and which way up."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ppocr6.common.arrays import Floats
from ppocr6.inference.backend import ClassificationNetwork
from ppocr6.recognition.line_crop import HEIGHT, LineCrop
from ppocr6.weights.model import ClassifierConfig

WINDOW = 10 * HEIGHT  # the most of a crop that it is shown: a few words
LIKELY, CERTAIN = 0.5, 0.98  # probabilities of a script
MIN_WIDTH = 32  # input pixels; a narrower line is repeated, as in training


class LineClass(NamedTuple):
    """Probabilities. Those of the scripts and that of no text add up to 1."""

    scripts: dict[str, float]
    no_text: float
    flipped: float  # of upside down, if it is text

    @property
    def script(self) -> str:
        return max(self.scripts, key=self.scripts.__getitem__)

    @property
    def probability(self) -> float:
        return max(self.scripts.values())


class LineClassifier:
    def __init__(self, network: ClassificationNetwork, config: ClassifierConfig) -> None:
        self._network, self._config = network, config

    def __call__(self, crop: LineCrop, start: float = 0, end: float | None = None) -> LineClass:
        """Of the middle of the stretch between two places along the crop."""
        end = crop.width if end is None else end
        spare = max(end - start - WINDOW, 0) / 2
        pixels = crop.pixels[:, int(start + spare) : int(end - spare) + 1]
        height = self._config.height
        width = max(1, round(pixels.shape[1] * self._config.stretch * height / HEIGHT))
        line = cv2.resize(pixels, (width, height))
        if width < MIN_WIDTH:
            line = cv2.copyMakeBorder(line, 0, 0, 0, MIN_WIDTH - width, cv2.BORDER_WRAP)
        return _decode(self._network(line), self._config.scripts)


def _decode(probabilities: Floats, scripts: Sequence[str]) -> LineClass:
    upright, flipped = np.split(probabilities[1:], 2)
    either = upright + flipped
    by_script = dict(zip(scripts, either.tolist(), strict=True))
    return LineClass(
        by_script, float(probabilities[0]), float(flipped.sum() / (either.sum() + 1e-9))
    )
