"""The seam between the stages and whatever runs their networks."""

import functools
import threading
from collections.abc import Callable
from typing import TypeAlias

import cv2
import numpy as np

from ppocr6.arrays import Floats, Pixels

Network: TypeAlias = Callable[[Floats], Floats]
"""Takes [1, 3, height, width] and gives probabilities. Many threads call it at once."""

Channels: TypeAlias = tuple[float, float, float]


def on_first_call(load: Callable[[], Network]) -> Network:
    """A network that is loaded only if it is needed."""
    lock, loaded = threading.Lock(), functools.cache(load)

    def network(batch: Floats) -> Floats:
        with lock:
            run = loaded()
        return run(batch)

    return network


class Normalizer:
    """Makes a network's input: (pixel / 255 - mean) / std, in planes of blue, green and red."""

    def __init__(self, mean: Channels, std: Channels) -> None:
        levels = np.arange(256) / 255
        self._tables = [
            ((levels - centre) / spread).astype(np.float32)
            for centre, spread in zip(mean, std, strict=True)
        ]

    def __call__(self, pixels: Pixels) -> Floats:
        """A batch of one."""
        planes = [pixels] * 3 if pixels.ndim == 2 else cv2.split(pixels)[::-1]
        batch = np.empty((1, 3, *pixels.shape[:2]), np.float32)
        for plane, table, target in zip(planes, self._tables, batch[0], strict=True):
            cv2.LUT(plane, table, target)
        return batch
