"""A torch network at one shape. On a GPU, a recorded CUDA graph replays it in one launch."""

import torch
from torch import Tensor, nn

from ppocr6.errors import DeviceError
from ppocr6.runtime.devices import Device
from ppocr6.runtime.pooling import Arrays, Runner

WARM_RUNS = 3  # cuDNN picks its algorithms, and memory is set aside, before recording


def require_device(device: Device) -> None:
    if not device.is_gpu:
        return
    if not torch.backends.cuda.is_built():
        cause = f"torch {torch.__version__} was built without CUDA"
    elif not torch.cuda.is_available():
        cause = "torch finds no NVIDIA GPU, or no driver that is new enough"
    elif device.number >= (count := torch.cuda.device_count()):
        cause = f"the last GPU is cuda:{count - 1}"
    else:
        return
    raise DeviceError(f"{device} is not available, as {cause}")


class OnDevice(nn.Module):
    """A network in the device's precision, with the inputs and outputs of a `Runner`."""

    def __init__(
        self, network: nn.Module, device: Device, dtype: torch.dtype | None = None
    ) -> None:
        super().__init__()
        self.device = device
        self.dtype = dtype or (torch.float16 if device.is_gpu else torch.float32)
        self.network = network.to(str(device), self.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.inference_mode()
    def forward(self, batch: Tensor, penalties: Tensor | None = None) -> list[Tensor]:
        chances = self.network(batch.to(self.dtype, memory_format=torch.channels_last))
        return [chances] if penalties is None else list((chances + penalties).topk(2))

    def prepare(self, inputs: Arrays) -> Runner:
        if self.device.is_gpu:
            return CudaGraph(self, inputs)
        return lambda arrays: [output.numpy() for output in self(*map(torch.from_numpy, arrays))]


class CudaGraph:
    def __init__(self, network: OnDevice, inputs: Arrays) -> None:
        self._network = network  # the graph holds only the addresses of its weights
        device = str(network.device)
        try:
            self._stream = torch.cuda.Stream(device)
            self._inputs = [torch.tensor(array, device=device) for array in inputs]
            self._stream.wait_stream(torch.cuda.current_stream(device))
            tuned = torch.backends.cudnn.flags(enabled=True, benchmark=True)
            with tuned, torch.cuda.stream(self._stream):
                for _ in range(WARM_RUNS):
                    network(*self._inputs)
                self._graph = torch.cuda.CUDAGraph()
                # Other engines of this process may be at work meanwhile.
                with torch.cuda.graph(self._graph, None, self._stream, "thread_local"):
                    self._outputs = network(*self._inputs)
        except RuntimeError as error:
            raise DeviceError(f"cannot start on {device}: {str(error).splitlines()[0]}") from error

    def __call__(self, inputs: Arrays) -> Arrays:
        try:
            with torch.cuda.stream(self._stream):
                for tensor, array in zip(self._inputs, inputs, strict=True):
                    tensor.copy_(torch.from_numpy(array), non_blocking=True)
                self._graph.replay()
                return [output.cpu().numpy() for output in self._outputs]
        except RuntimeError as error:
            cause = str(error).splitlines()[0]
            raise DeviceError(f"a network failed on {self._network.device}: {cause}") from error
