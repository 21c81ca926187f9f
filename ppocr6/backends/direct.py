"""On a CPU: each tile or line runs alone, at its own size, on the worker that brings it."""

from ppocr6.errors import DeviceError
from ppocr6.extras import needs_extra
from ppocr6.model import Model, RecognizerConfig
from ppocr6.runtime import heap
from ppocr6.runtime.devices import Device
from ppocr6.runtime.network import Network, on_first_call
from ppocr6.runtime.onnx_network import OnnxNetwork
from ppocr6.runtime.openvino_network import OpenVinoNetwork, import_openvino
from ppocr6.runtime.ranking import Ranker, rank_on_host
from ppocr6.runtime.workers import Workers


class DirectBackend:
    """`name` is `onnxruntime` or `openvino`."""

    def __init__(self, name: str, threads: int) -> None:
        if name == "openvino":
            with needs_extra("openvino", DeviceError):
                import_openvino()
        self.name = name
        self.device = Device("cpu")
        self.workers = Workers(threads)
        # While one page is between stages, another keeps the workers busy.
        self.pages_at_once = 1 if threads == 1 else 3 + threads // 4
        self.tile_side: int | None = None
        self._on_onnx: list[OnnxNetwork] = []

    def detector(self, model: Model, lazy: bool) -> Network:
        return self._network(model, lazy, is_detector=True)

    def ranker(self, model: Model, config: RecognizerConfig, lazy: bool) -> Ranker:
        network = self._network(model, lazy, is_detector=False)
        return rank_on_host(network, model.name, config.class_count)

    def release_memory(self) -> None:
        """One thread is the mark of a small device, where every stage gives all of it back."""
        if self.workers.count == 1:
            for network in self._on_onnx:
                network.release_memory()
            heap.trim()

    def _network(self, model: Model, lazy: bool, is_detector: bool) -> Network:
        def load() -> Network:
            # A page is at least two tiles, each on a worker. Further cores help inside the tiles.
            if self.name == "openvino":
                streams = min(cores, max(2, cores // 4)) if is_detector else cores
                return OpenVinoNetwork(model.onnx, streams, cores)
            network = OnnxNetwork(model.onnx, max(1, cores - 1) if is_detector else 1)
            self._on_onnx.append(network)
            return network

        cores = self.workers.count
        return on_first_call(load) if lazy else load()
