"""Networks in safetensors files that describe themselves."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
from torch import Tensor

from ppocr6.common.atomic import replacing
from ppocr6.errors import ModelError
from ppocr6.nets.classifier import ClassificationNet
from ppocr6.nets.detector import DetectionNet
from ppocr6.nets.layers import fold
from ppocr6.nets.recognizer import RecognitionNet
from ppocr6.nets.tiers import ClassifierSpec, DetectorSpec, RecognizerSpec, Spec

FORMAT_VERSION = 1
TRAINING_ONLY = "training."  # starts the names of tensors that are no part of the network

Tensors = Mapping[str, Tensor]
AnyNetwork = DetectionNet | RecognitionNet | ClassificationNet

_SPECS: dict[str, type[Spec]] = {"det": DetectorSpec, "rec": RecognizerSpec, "cls": ClassifierSpec}


def task_of(spec: Spec) -> str:
    return next(task for task, kind in _SPECS.items() if isinstance(spec, kind))


def build(spec: Spec) -> AnyNetwork:
    """A network in training form with fresh weights."""
    if isinstance(spec, ClassifierSpec):
        return ClassificationNet(spec)
    return DetectionNet(spec) if isinstance(spec, DetectorSpec) else RecognitionNet(spec)


def assemble(spec: Spec, tensors: Tensors) -> AnyNetwork:
    """The network that holds `tensors`, folded wherever they are."""
    network = fold(build(spec), where=lambda layer: f"{layer}.weight" in tensors)
    try:
        network.load_state_dict(
            {name: t for name, t in tensors.items() if not name.startswith(TRAINING_ONLY)}
        )
    except RuntimeError as error:
        reason = str(error).splitlines()[1].strip()[:200]
        raise ModelError(f"the weights do not fit {spec.tier} {task_of(spec)}: {reason}") from error
    return network.eval()


def under(prefix: str, tensors: Tensors) -> dict[str, Tensor]:
    """The tensors whose names start with `prefix`, without it."""
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}


def prefixed(prefix: str, tensors: Tensors) -> dict[str, Tensor]:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def write_tensors(path: Path, spec: Spec, tensors: Tensors, **notes: Any) -> None:
    """Write atomically. `notes` are anything that JSON can hold."""
    header = {"format_version": FORMAT_VERSION, "task": task_of(spec)}
    header |= {"spec": dataclasses.asdict(spec), **notes}
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as draft:
        draft.write_bytes(safetensors.torch.save(plain, {"ppocr6": json.dumps(header)}))


def read_tensors(path: Path) -> tuple[Spec | None, dict[str, Tensor], dict[str, Any]]:
    """The spec (None if we did not write the file), the tensors and the notes."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {}).get("ppocr6", "{}"))
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (OSError, safetensors.SafetensorError) as error:
        raise ModelError(f"{path} cannot be read as safetensors: {error}") from error
    if not header:
        return None, tensors, {}
    if (version := header.pop("format_version")) > FORMAT_VERSION:
        raise ModelError(f"{path} has format version {version}; upgrade ppocr6 to read it")
    kind = _SPECS[header.pop("task")]
    return kind(**header.pop("spec")), tensors, header
