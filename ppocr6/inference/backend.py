"""The seam between the stages and the engine that runs their networks."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ppocr6.common.arrays import Floats, Pixels
from ppocr6.common.threads.workers import Workers
from ppocr6.errors import ModelError
from ppocr6.inference.devices import Device
from ppocr6.weights.model import DetectorConfig, Model, RecognizerConfig

SETTLED = 0.9  # a step this sure has no runner-up worth looking for
WIDEST = 56  # times its height: the widest line that a recogniser is given

Classes: TypeAlias = NDArray[np.intp]


class Top2(NamedTuple):
    """What decoding needs of a recogniser's thousands of probabilities. Each is [steps]."""

    best: Classes
    probabilities: Floats  # of the best
    # These two are meaningful only where the best's probability is under `SETTLED`.
    runners_up: Classes
    runner_up_probabilities: Floats


# Many threads call these at once.
DetectionNetwork: TypeAlias = Callable[[Pixels], Floats]
"""Takes a tile, and gives the probability of text at each pixel: [height, width]."""

RecognitionNetwork: TypeAlias = Callable[[Pixels, Classes | None], Top2]
"""Takes a line at the model's height, and the only classes to choose from, rising, if not all."""

ClassificationNetwork: TypeAlias = Callable[[Pixels], Floats]
"""Takes a line at the model's height, and gives the probability of each class."""


class Backend(Protocol):
    """An engine on a device. If `lazy`, a network may wait for its first call to load."""

    name: str
    device: Device
    workers: Workers  # the only threads that may call its networks
    pages_at_once: int  # how many keep it busy
    tile_side: int | None  # given if its detectors take only squares up to that size

    def detector(self, model: Model, config: DetectorConfig, lazy: bool) -> DetectionNetwork: ...

    def recognizer(
        self, model: Model, config: RecognizerConfig, lazy: bool
    ) -> RecognitionNetwork: ...

    def release_memory(self) -> None:
        """Called between stages, so that one may use what the last has held."""


def check_class_count(name: str, of_network: int, of_config: int) -> None:
    if of_network != of_config:
        raise ModelError(
            f"the recogniser {name} has {of_network} classes, but its inference.yml makes "
            f"{of_config}: use the two files of one model"
        )
