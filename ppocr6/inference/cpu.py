"""On a CPU, each tile or line runs alone, at its own size, on the worker that brings it."""

import functools
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ppocr6.common import heap
from ppocr6.common.arrays import Floats, Pixels
from ppocr6.common.threads.workers import Workers
from ppocr6.inference.backend import (
    SETTLED,
    Classes,
    ClassificationNetwork,
    DetectionNetwork,
    RecognitionNetwork,
    Top2,
    check_class_count,
)
from ppocr6.inference.devices import Device
from ppocr6.weights.model import ClassifierConfig, Config, DetectorConfig, Model, RecognizerConfig

Loaded = TypeVar("Loaded")


class CpuNetwork(ABC):
    class_count = 0  # of a recogniser, once it is known

    @abstractmethod
    def probabilities(self, pixels: Pixels) -> Floats:
        """The ONNX graph's output, for a batch of one."""

    def top2(self, line: Pixels, allowed: Classes | None) -> Top2:
        [steps] = self.probabilities(line)
        self.class_count = steps.shape[1]
        return top2(steps, allowed)


class CpuBackend(ABC):
    name: str

    def __init__(self, threads: int) -> None:
        self.device = Device("cpu")
        self.workers = Workers(threads)
        # While one page is between stages, another keeps the workers busy.
        self.pages_at_once = 1 if threads == 1 else 3 + threads // 4
        self.tile_side: int | None = None

    def detector(self, model: Model, config: DetectorConfig, lazy: bool) -> DetectionNetwork:
        network = load_once(lambda: self._load(model, config), lazy)
        return lambda tile: network().probabilities(tile)[0, 0]

    def recognizer(self, model: Model, config: RecognizerConfig, lazy: bool) -> RecognitionNetwork:
        def load() -> CpuNetwork:
            network = self._load(model, config)
            network.top2(np.zeros((config.height, config.height), np.uint8), None)
            check_class_count(model.name, network.class_count, config.class_count)
            return network

        network = load_once(load, lazy)
        return lambda line, allowed: network().top2(line, allowed)

    def classifier(self, model: Model, config: ClassifierConfig) -> ClassificationNetwork:
        network = load_once(lambda: self._load(model, config), lazy=True)
        return lambda line: network().probabilities(line)[0]

    def release_memory(self) -> None:
        """One thread is the mark of a small device, where every stage gives all of it back."""
        if self.workers.count == 1:
            self._free_buffers()
            heap.trim()

    def _free_buffers(self) -> None:  # noqa: B027
        """Those that the engine keeps between calls."""

    @abstractmethod
    def _load(self, model: Model, config: Config) -> CpuNetwork: ...


def load_once(load: Callable[[], Loaded], lazy: bool) -> Callable[[], Loaded]:
    """A getter that many threads may call. Unless `lazy`, it loads at once."""
    lock, cached = threading.Lock(), functools.cache(load)

    def get() -> Loaded:
        with lock:
            return cached()

    if not lazy:
        get()
    return get


def top2(steps: Floats, allowed: Classes | None = None) -> Top2:
    """From probabilities as [steps, classes].

    This stays outside the graph: with normalisation and decoding it is under 5% of tiny's time.
    """
    if allowed is not None:
        best, probabilities, runners_up, seconds = top2(steps[:, allowed])
        return Top2(allowed[best], probabilities, allowed[runners_up], seconds)
    best = steps.argmax(axis=1)
    probabilities = steps[np.arange(len(best)), best]
    runners_up, seconds = best.copy(), np.zeros_like(probabilities)
    if len(unsure := np.flatnonzero(probabilities < SETTLED)):
        others = steps[unsure]
        others[np.arange(len(unsure)), best[unsure]] = -1
        runners_up[unsure] = others.argmax(axis=1)
        seconds[unsure] = steps[unsure, runners_up[unsure]]
    return Top2(best, probabilities, runners_up, seconds)
