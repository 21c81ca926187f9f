"""Pooled batches on ONNX Runtime's CUDA or TensorRT provider, or, to test them, on its CPU one."""

from ppocr6.backends.pooled import PooledBackend
from ppocr6.errors import DeviceError
from ppocr6.extras import needs_extra
from ppocr6.model import Model
from ppocr6.runtime.buckets import Prepare
from ppocr6.runtime.devices import Device
from ppocr6.runtime.onnx_runner import CUDA, TENSORRT, OnnxRunner, providers_for, require_provider
from ppocr6.runtime.pooling import Arrays, Runner
from ppocr6.runtime.ranking import check_class_count
from ppocr6.weights.store import cache_root


class OnnxBackend(PooledBackend):
    """`name` is `onnxruntime` or `tensorrt`."""

    def __init__(self, name: str, device: Device, threads: int) -> None:
        if device.is_gpu:
            require_provider(TENSORRT if name == "tensorrt" else CUDA, device)
        super().__init__(name, device, threads)
        self._engines = cache_root() / "tensorrt" if name == "tensorrt" else None
        self.halves = device.is_gpu and not self._engines  # TensorRT does that itself

    def _load(self, model: Model, class_count: int | None) -> Prepare:
        with needs_extra("gpu", DeviceError):
            from ppocr6.runtime import onnx_graph

        whole = onnx_graph.load_graph(model.onnx)
        if self.halves:
            whole = onnx_graph.in_half_precision(whole)
        if class_count:
            check_class_count(model.name, onnx_graph.class_count(whole) or class_count, class_count)
            onnx_graph.add_ranking(whole)

        def prepare(inputs: Arrays) -> Runner:
            graph = onnx_graph.at_shapes(whole, inputs)
            providers = providers_for(self.device, graph, self._engines)
            threads = 1 if self.device.is_gpu else self.workers.count
            return OnnxRunner(graph, inputs, self.device, providers, threads)

        return prepare
