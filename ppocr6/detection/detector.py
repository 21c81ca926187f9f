"""Finding lines at the scale that suits their size."""

import math

import cv2
import numpy as np

from ppocr6.arrays import Floats, Pixels
from ppocr6.detection.canvas import Canvas
from ppocr6.detection.db import find_quads
from ppocr6.detection.tiles import Tile, plan_tiles
from ppocr6.geometry import heights, lengths
from ppocr6.model import DetectorConfig
from ppocr6.runtime.network import Network, Normalizer
from ppocr6.runtime.workers import Job

FIRST_AREA = 300_000  # pixels of the first look
MIN_FIRST_SCALE = 0.25  # keeps 6-point print of a 300 dpi scan in sight, on paper of any size
MAX_FIRST_SCALE = 2.0
MAX_SCALE = 4.0
MAX_AREA = 64_000_000
# Heights of the smaller lines on the canvas, in pixels.
TOO_SMALL, ENLARGED = 12.0, 15.0
TOO_LARGE, REDUCED = 64.0, 32.0
MAX_LOOKS = 3


class Detector:
    def __init__(self, network: Network, config: DetectorConfig) -> None:
        self._network = network
        self._config = config
        self._normalize = Normalizer(config.mean, config.std)

    def detect(self, pixels: Pixels, job: Job) -> Floats:
        """[n, 4, 2] quads from top to bottom, each taken to run from left to right."""
        area = pixels.shape[0] * pixels.shape[1]
        largest = min(MAX_SCALE, math.sqrt(MAX_AREA / area))
        scale = min(max(math.sqrt(FIRST_AREA / area), MIN_FIRST_SCALE), MAX_FIRST_SCALE)
        quads = self._look(pixels, scale, job)
        for _ in range(MAX_LOOKS - 1):
            better = min(_better_scale(quads, scale), largest)
            if math.isclose(better, scale, rel_tol=0.1):
                break
            scale, found = better, self._look(pixels, better, job)
            quads = found if len(found) else quads
        return quads[np.argsort(quads[:, :, 1].mean(axis=1), kind="stable")]

    def _look(self, pixels: Pixels, scale: float, job: Job) -> Floats:
        canvas = Canvas.of(pixels, scale)
        kernels = np.zeros(canvas.pixels.shape[:2], np.uint8)

        def run(tile: Tile) -> None:
            rows, columns = tile
            seen = canvas.pixels[rows.seen, columns.seen]
            if np.any(seen != seen[0, 0]):
                chances = self._network(self._normalize(seen))[0, 0]
                kept = chances[rows.kept_of_seen, columns.kept_of_seen]
                kernels[rows.kept, columns.kept] = cv2.convertScaleAbs(kept, alpha=255)

        job.map(run, plan_tiles(canvas.pixels), cost=lambda tile: tile.area)
        return canvas.to_page(find_quads(kernels, self._config))


def _better_scale(quads: Floats, scale: float) -> float:
    if not len(quads):  # the text may be too small to show
        return min(2.5 * scale, 1.0) if scale < 1 else scale
    thickness = float(np.percentile(np.minimum(heights(quads), lengths(quads)), 25))
    if thickness * scale < TOO_SMALL:
        return ENLARGED / thickness
    if thickness * scale > TOO_LARGE:
        return REDUCED / thickness
    return scale
