"""From the `backend` and `device` that a user names to something that runs models."""

from typing import Protocol

from ppocr6.backends.direct import DirectBackend
from ppocr6.errors import DeviceError, OptionError
from ppocr6.extras import needs_extra
from ppocr6.model import Model, RecognizerConfig
from ppocr6.options import BACKENDS
from ppocr6.runtime.devices import Device
from ppocr6.runtime.network import Network
from ppocr6.runtime.ranking import Ranker
from ppocr6.runtime.workers import Workers


class Backend(Protocol):
    """If `lazy`, a network may wait for its first call to load."""

    name: str
    device: Device
    workers: Workers  # the only threads that may call its networks
    pages_at_once: int  # how many keep it busy
    tile_side: int | None  # given if its detectors take only squares up to that size

    def detector(self, model: Model, lazy: bool) -> Network: ...

    def ranker(self, model: Model, config: RecognizerConfig, lazy: bool) -> Ranker: ...

    def release_memory(self) -> None:
        """Called between stages, so that one may use what the last has held."""


def open_backend(name: str, device_name: str, threads: int) -> Backend:
    """Raises `DeviceError` rather than run anywhere else than was asked for."""
    device = Device.parse(device_name)
    if name not in BACKENDS:
        raise OptionError(f"backend must be one of {', '.join(BACKENDS)}, not {name!r}")
    if name == "torch":
        with needs_extra("torch", DeviceError):
            from ppocr6.backends.torch import TorchBackend
        return TorchBackend(device, threads)
    if device.is_gpu:
        if name == "openvino":
            raise OptionError(f"the openvino back end runs on the cpu, not on {device}")
        from ppocr6.backends.onnx import OnnxBackend

        return OnnxBackend(name, device, threads)
    if name == "tensorrt":
        raise OptionError("the tensorrt back end needs the device cuda")
    return DirectBackend(name, threads)
