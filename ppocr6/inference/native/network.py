"""A plan at work."""

from pathlib import Path

import numpy as np

from ppocr6.common.arrays import Floats, Pixels
from ppocr6.errors import ModelError
from ppocr6.inference.backend import Classes, Top2
from ppocr6.inference.cpu import CpuNetwork
from ppocr6.inference.native.plan import Output, Plan
from ppocr6.inference.native.program import Kernels, Program
from ppocr6.inference.normalize import Normalizer
from ppocr6.inference.onnxruntime import OnnxSession


class NativeNetwork(CpuNetwork):
    def __init__(self, plan: Plan, kernels: Kernels, normalizer: Normalizer, path: Path) -> None:
        self._plan = plan
        self.class_count = plan.class_count
        self._kernels = kernels
        self._levels = normalizer.levels
        self._path = path
        self._remainder = OnnxSession(path, graph=plan.remainder) if plan.remainder else None

    def probabilities(self, pixels: Pixels) -> Floats:
        """The graph's own output or, if the head is ours, what goes into that."""
        results = self._run(self._plan.body, pixels, None)
        named = {
            output.name: _as_in_onnx(result, output)
            for output, result in zip(self._plan.outputs, results, strict=True)
        }
        if self._remainder:
            return self._remainder.run(named)
        _, result = named.popitem()
        return self._plan.pooled_head.run(result) if self._plan.pooled_head else result

    def top2(self, line: Pixels, allowed: Classes | None) -> Top2:
        if not self._plan.class_count:
            return super().top2(line, allowed)
        if self._plan.head:
            features = np.ascontiguousarray(self.probabilities(line))
            [[steps]] = self._run(self._plan.head, features, allowed)
        else:
            [[steps]] = self._run(self._plan.body, line, allowed)
        classes = steps[:, :2].astype(np.intp)
        return Top2(classes[:, 0], steps[:, 2], classes[:, 1], steps[:, 3])

    def _run(self, program: Program, source: Pixels, allowed: Classes | None) -> list[Floats]:
        try:
            return self._kernels.run(program, source, self._levels, allowed)
        except ValueError as error:
            raise ModelError(f"cannot run {self._path}: {error}") from error


def _as_in_onnx(tensor: Floats, output: Output) -> Floats:
    if (block := output.block) > 1:
        height, width, _ = tensor.shape
        rows = tensor.view(f"V{tensor[0, 0].nbytes // block}")  # a block's row moves in one piece
        spread = np.ascontiguousarray(rows.swapaxes(1, 2)).view(np.float32)
        tensor = spread.reshape(height * block, width * block, -1)
    axes = "nhwc" if "h" in output.axes else "nwc"  # with no "h", the height of 1 is the batch
    batch = tensor[None] if "h" in output.axes else tensor
    return batch.transpose([axes.index(axis) for axis in output.axes])
