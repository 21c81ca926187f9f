"""Random numbers and noise, in the forms that drawing needs."""

import math
import random
from functools import lru_cache

import cv2
import numpy as np

from ppocr6.common.arrays import Floats

_FIELD = 768  # side of the stored noise, in pixels


class Rng(random.Random):
    """Python's generator, which is several times quicker than NumPy's for one number at a time."""

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def log_uniform(self, low: float, high: float) -> float:
        """A number whose logarithm is uniform, as suits sizes."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def noise(self, shape: tuple[int, ...], grain: int = 1) -> Floats:
        """Read-only noise of unit variance, [height, width], in blobs about `grain` pixels wide."""
        height, width = shape[:2]
        field = _noise_field(grain, math.ceil(height / _FIELD), math.ceil(width / _FIELD))
        top = self.randint(0, field.shape[0] - height)
        left = self.randint(0, field.shape[1] - width)
        return field[top : top + height, left : left + width]


@lru_cache(maxsize=64)
def _noise_field(grain: int, down: int, across: int) -> Floats:
    """Cutting a window from stored noise costs nothing; drawing it afresh would cost the most."""
    cells = _FIELD // grain
    coarse = np.random.default_rng(grain).standard_normal((cells, cells), np.float32)
    field = cv2.resize(coarse, (_FIELD, _FIELD), interpolation=cv2.INTER_CUBIC)
    tiled = np.tile((field / field.std()).astype(np.float32), (down, across))
    tiled.flags.writeable = False
    return tiled
