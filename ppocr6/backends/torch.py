"""Pooled batches on our own fused networks, for machines that have torch anyway."""

import torch

from ppocr6.backends.pooled import PooledBackend
from ppocr6.errors import DeviceError, ModelError
from ppocr6.extras import needs_extra
from ppocr6.model import Model
from ppocr6.nets.files import AnyNetwork
from ppocr6.nets.layers import fold
from ppocr6.nets.loading import WEIGHTS, load
from ppocr6.nets.recognizer import Recognizer
from ppocr6.runtime.buckets import Prepare
from ppocr6.runtime.devices import Device
from ppocr6.runtime.ranking import check_class_count
from ppocr6.runtime.torch_runner import OnDevice, require_device
from ppocr6.weights import locate
from ppocr6.weights.catalogue import CATALOGUE


class TorchBackend(PooledBackend):
    def __init__(self, device: Device, threads: int) -> None:
        require_device(device)
        if not device.is_gpu:
            torch.set_num_threads(threads)
        super().__init__("torch", device, threads)

    def _load(self, model: Model, class_count: int | None) -> Prepare:
        network = fold(_network_of(model))
        if class_count and isinstance(network, Recognizer):
            check_class_count(model.name, network.classifier.out_features, class_count)
        return OnDevice(network, self.device).prepare


def _network_of(model: Model) -> AnyNetwork:
    folder = model.onnx.parent
    if (folder / WEIGHTS).is_file():
        return load(folder / WEIGHTS)
    if model.is_official and (repository := f"{model.name}_safetensors") in CATALOGUE:
        beside = folder.with_name(repository)
        return load(beside if beside.is_dir() else locate(repository))
    with needs_extra("torch", DeviceError):
        from ppocr6.nets.exported import from_graph
    if (network := from_graph(model)) is None:
        raise ModelError(f"{model.name} has no weights for torch: use the onnxruntime back end")
    return network
