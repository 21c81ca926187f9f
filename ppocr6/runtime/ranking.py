"""What decoding needs of a recogniser: not its thousands of probabilities, but the best two."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ppocr6.arrays import Floats
from ppocr6.errors import ModelError
from ppocr6.runtime.network import Network

SETTLED = 0.9  # a step this sure has no rival worth looking for
WIDEST = 56  # times its height: the widest line that a ranker is given

Classes: TypeAlias = NDArray[np.intp]


class Ranking(NamedTuple):
    """Each is [steps]."""

    best: Classes
    chances: Floats  # of the best
    rivals: Classes  # the second best; meaningful only where the chance is under `SETTLED`


Ranker: TypeAlias = Callable[[Floats, Classes | None], Ranking]
"""Takes a line as [1, 3, height, width], and the only classes to choose from, if not all."""


def rank(steps: Floats, allowed: Classes | None = None) -> Ranking:
    """From probabilities as [steps, classes]."""
    if allowed is not None:
        best, chances, rivals = rank(steps[:, allowed])
        return Ranking(allowed[best], chances, allowed[rivals])
    best = steps.argmax(axis=1)
    chances = steps[np.arange(len(best)), best]
    rivals = best.copy()
    if len(unsure := np.flatnonzero(chances < SETTLED)):
        others = steps[unsure]
        others[np.arange(len(unsure)), best[unsure]] = -1
        rivals[unsure] = others.argmax(axis=1)
    return Ranking(best, chances, rivals)


def rank_on_host(network: Network, name: str, class_count: int) -> Ranker:
    def ranker(line: Floats, allowed: Classes | None) -> Ranking:
        steps = network(line)[0]
        check_class_count(name, steps.shape[1], class_count)
        return rank(steps, allowed)

    return ranker


def check_class_count(name: str, of_network: int, of_config: int) -> None:
    if of_network != of_config:
        raise ModelError(
            f"the recogniser {name} has {of_network} classes, but its inference.yml makes "
            f"{of_config}: use the two files of one model"
        )
