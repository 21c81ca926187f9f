"""How one network is shared between our kernels and ONNX Runtime."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ppocr6.common.arrays import Floats
from ppocr6.inference.native.program import Program


class Output(NamedTuple):
    """A result of the body, as the ONNX graph knows it."""

    name: str
    axes: str  # such as "nchw"
    block: int  # as in `Value`


class PooledHead(NamedTuple):
    """The line classifier's end: each channel's root mean square, a linear layer and a softmax.

    It is too little work to be worth the 30 MB that ONNX Runtime takes to import.
    """

    epsilon: float
    weights: bytes  # float32 [classes, channels]
    bias: bytes

    def run(self, features: Floats) -> Floats:
        """From [1, channels, height, width] to [1, classes]."""
        pooled = np.sqrt(np.square(features).mean((2, 3)) + np.float32(self.epsilon))
        weights = np.frombuffer(self.weights, np.float32).reshape(-1, pooled.shape[1])
        logits = pooled @ weights.T + np.frombuffer(self.bias, np.float32)
        odds = np.exp(logits - logits.max())
        return np.asarray(odds / odds.sum(), np.float32)


@dataclass(frozen=True)
class Plan:
    """The body runs first, then the remainder if there is one, then the head if there is one."""

    body: Program
    outputs: tuple[Output, ...]  # none if the body ends in the CTC head itself
    remainder: bytes  # an ONNX graph that takes the outputs, or nothing
    head: Program | None
    class_count: int  # if the CTC head is ours, or else 0
    pooled_head: PooledHead | None = None  # in place of a remainder
