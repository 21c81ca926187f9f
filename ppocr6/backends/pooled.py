"""For a GPU: tiles and lines of all pages and all calls are pooled into batches."""

from abc import ABC, abstractmethod

from ppocr6.model import Model, RecognizerConfig
from ppocr6.runtime.buckets import (
    ON_CPU,
    ON_GPU,
    TILE_SIDE,
    Prepare,
    pooled_detector,
    pooled_ranker,
)
from ppocr6.runtime.devices import Device
from ppocr6.runtime.network import Network
from ppocr6.runtime.ranking import Ranker
from ppocr6.runtime.workers import Workers


class PooledBackend(ABC):
    """Nothing is lazy here: every shape is warmed at the start, so that no page waits for it."""

    def __init__(self, name: str, device: Device, threads: int) -> None:
        self.name = name
        self.device = device
        self._sizes = ON_GPU if device.is_gpu else ON_CPU
        # Each line of a batch holds a thread, and the next batch fills while this one runs.
        self.workers = Workers(threads, spare=2 * self._sizes.line_heights)
        self.pages_at_once = 3 * self._sizes.tiles
        self.tile_side: int | None = TILE_SIDE

    def detector(self, model: Model, lazy: bool) -> Network:
        return pooled_detector(self._load(model, None), self._sizes, self.workers.idle)

    def ranker(self, model: Model, config: RecognizerConfig, lazy: bool) -> Ranker:
        prepare, classes = self._load(model, config.class_count), config.class_count
        return pooled_ranker(prepare, config.height, classes, self._sizes, self.workers.idle)

    def release_memory(self) -> None:  # noqa: B027
        """Its buffers are there to stay."""

    @abstractmethod
    def _load(self, model: Model, class_count: int | None) -> Prepare:
        """`class_count` is given for a recogniser."""
