"""From trained weights to a folder that ONNX Runtime reads."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import yaml

from ppocr6.common.atomic import replacing
from ppocr6.errors import ModelError, OptionError
from ppocr6.inference.wheels import import_onnxruntime
from ppocr6.nets.files import AnyNetwork, task_of, write_tensors
from ppocr6.nets.layers import fold
from ppocr6.nets.loading import WEIGHTS, load
from ppocr6.nets.tiers import ClassifierSpec, DetectorSpec, Spec
from ppocr6.training.data import PAGE_MEAN, PAGE_STD
from ppocr6.weights.model import CONFIG_FILE, FORMAT_VERSION, NETWORK_FILE

OPSET = 17
TOLERANCE = 2e-3  # in probability, between ONNX Runtime and the unfolded network


def export(checkpoint: Path, folder: Path) -> Path:
    """Write `folder`/det, `folder`/rec or `folder`/cls, and return it."""
    network = load(checkpoint)
    target = folder / task_of(network.spec)
    check_replaceable(target)
    fused = fold(network)
    graph = to_onnx(fused)
    check(graph, network)
    config = yaml.safe_dump(describe(fused.spec), encoding="utf-8", allow_unicode=True)
    with replacing(target / NETWORK_FILE) as first, replacing(target / CONFIG_FILE) as second:
        first.write_bytes(graph)
        second.write_bytes(config)
    write_tensors(target / WEIGHTS, fused.spec, fused.state_dict())
    return target


def check_replaceable(target: Path) -> None:
    """An earlier export may be replaced. A run's weights or an official model may not."""
    config = target / CONFIG_FILE
    if config.is_file() and b"\nppocr6:" in config.read_bytes():
        return
    for name in (WEIGHTS, NETWORK_FILE, CONFIG_FILE):
        if (target / name).exists():
            raise OptionError(f"{target / name} is not from an export; choose another folder")


def sample_inputs(spec: Spec) -> list[torch.Tensor]:
    if isinstance(spec, DetectorSpec):
        shapes = [(2, 3, 64, 96), (1, 3, 32, 32), (1, 3, 160, 128)]
    else:
        shapes = [(2, 3, spec.height, 96), (1, 3, spec.height, 17), (3, 3, spec.height, 325)]
    generator = torch.Generator().manual_seed(0)
    return [torch.rand(shape, generator=generator) * 2 - 1 for shape in shapes]


def to_onnx(network: AnyNetwork) -> bytes:
    picture = {0: "batch", 2: "height", 3: "width"}
    outputs = {"det": picture, "rec": {0: "batch", 1: "steps"}, "cls": {0: "batch"}}
    output = outputs[task_of(network.spec)]
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracer announces its successor
        torch.onnx.export(
            network.eval(),
            (sample_inputs(network.spec)[0],),
            graph,  # type: ignore[arg-type]
            input_names=["x"],
            output_names=["fetch_name_0"],
            dynamic_axes={"x": picture, "fetch_name_0": output},
            opset_version=OPSET,
            dynamo=False,
        )
    return absorb_padding(onnx.load_from_string(graph.getvalue())).SerializeToString()


def absorb_padding(model: onnx.ModelProto) -> onnx.ModelProto:
    """Let the stem's 2×2 windows pad for themselves, which torch cannot say.

    A Pad node makes ONNX Runtime leave its blocked layout twice, on the largest maps.
    """
    unpadded = {node.output[0]: node.input[0] for node in model.graph.node if node.op_type == "Pad"}
    for node in model.graph.node:
        if node.input and node.input[0] in unpadded:
            node.input[0] = unpadded[node.input[0]]
            next(a for a in node.attribute if a.name == "pads").ints[:] = [0, 0, 1, 1]
    needed = {output.name for output in model.graph.output}
    for node in reversed(list(model.graph.node)):
        if needed.intersection(node.output):
            needed.update(node.input)
        else:
            model.graph.node.remove(node)
    return model


@torch.no_grad()
def check(graph: bytes, network: AnyNetwork) -> None:
    """Raise unless `graph` computes what `network` does, at several sizes."""
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    for x in sample_inputs(network.spec):
        difference = np.abs(session.run(None, {"x": x.numpy()})[0] - network(x).numpy()).max()
        if not difference <= TOLERANCE:  # also if it is NaN
            raise ModelError(f"the export is {difference:.2g} off torch at size {list(x.shape)}")


def describe(spec: Spec) -> dict[str, Any]:
    """`inference.yml`, in the official layout, with a section of ours."""
    ours: dict[str, Any] = {"format_version": FORMAT_VERSION, "tier": spec.tier}
    steps: list[dict[str, Any]] = [{"DecodeImage": {"channel_first": False, "img_mode": "BGR"}}]
    post: dict[str, Any]
    if isinstance(spec, DetectorSpec):
        normalize = {"mean": PAGE_MEAN, "std": PAGE_STD, "order": "hwc", "scale": "1./255."}
        steps += [{"DetResizeForTest": None}, {"NormalizeImage": normalize}, {"ToCHWImage": None}]
        post = {"name": "DBPostProcess", "max_candidates": 3000, "thresh": spec.thresh}
        post |= {"box_thresh": spec.box_thresh, "unclip_ratio": spec.unclip_ratio}
    elif isinstance(spec, ClassifierSpec):
        steps += [{"RecResizeImg": {"image_shape": [3, spec.height, 320]}}]
        post = {"name": "ScriptDecode", "scripts": list(spec.scripts)}
        ours |= {"stretch": spec.stretch}
    else:
        steps += [{"RecResizeImg": {"image_shape": [3, spec.height, 320]}}]
        post = {"name": "CTCLabelDecode", "character_dict": list(spec.dictionary)}
        ours |= {"stretch": spec.stretch, "step": spec.step}
    return {
        "Global": {"model_name": f"PP-OCRv6_{spec.tier}_{task_of(spec)}"},
        "PreProcess": {"transform_ops": steps},
        "PostProcess": post,
        "ppocr6": ours,
    }
