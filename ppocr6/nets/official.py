"""The hub's `_safetensors` repositories, in our names."""

import re
from pathlib import Path

import torch
from torch import Tensor

from ppocr6.errors import ModelError
from ppocr6.nets.tiers import DetectorSpec, RecognizerSpec, Spec
from ppocr6.weights.model import DetectorConfig, RecognizerConfig, read_config

MODEL_NAME = re.compile(r"model_name: PP-OCRv6_(?P<tier>tiny|small|medium)_")

RENAMES = {  # applied in this order, each to the result of the last
    r"^model\.": "",
    r"encoder\.convolution\.(stem1|conv1)": "stem.first",
    r"encoder\.convolution\.conv2": "stem.second",
    r"encoder\.convolution\.stem2a": "stem.narrow",
    r"encoder\.convolution\.stem2b": "stem.widen",
    r"encoder\.convolution\.stem3": "stem.merge",
    r"encoder\.convolution\.stem4": "stem.last",
    r"encoder\.blocks\.(\d)\.blocks": r"stages.\1",
    r"token_conv": "mix",
    r"token_squeeze_excitation\.convolutions\.0": "gate.squeeze",
    r"token_squeeze_excitation\.convolutions\.2": "gate.excite",
    r"channel_conv1": "expand",
    r"channel_conv2": "project",
    # RepLKFPN
    r"(squeeze_excitation_\w+)\.conv1": r"\1.squeeze",
    r"(squeeze_excitation_\w+)\.conv2": r"\1.excite",
    r"insert_conv\.(\d)\.in_conv": r"lateral.\1.0",
    r"insert_conv\.(\d)\.squeeze_excitation_block": r"lateral.\1.1",
    r"input_conv\.(\d)\.depthwise_convolution": r"reduce.\1.0",
    r"input_conv\.(\d)\.pointwise_convolution": r"reduce.\1.1",
    r"input_conv\.(\d)\.squeeze_excitation_module": r"reduce.\1.2",
    # RepLKPAN
    r"input_channel_adjustment_convolution": "lateral",
    r"input_feature_projection_convolution": "reduce",
    r"path_aggregation_head_convolution": "down",
    r"path_aggregation_lateral_convolution": "smooth",
    r"intraclass_blocks\.(\d)\.conv_final": r"intra.\1.widen",
    r"intraclass_blocks": "intra",
    r"conv_reduce_channel": "narrow",
    r"symmetric_conv_long": "square",
    r"vertical_long_to_small_conv": "tall",
    r"horizontal_small_to_long_conv": "wide",
    r"_longratio": ".0",
    r"_midratio": ".1",
    r"_shortratio": ".2",
    # the DB head
    r"conv_down": "narrow",
    r"conv_up": "up",
    r"conv_final": "last",
    # LightSVTR
    r"head\.encoder": "neck",
    r"conv_block\.0": "skip",
    r"conv_block\.1": "narrow",
    r"conv_block\.2": "local",
    r"svtr_block": "layers",
    r"layer_norm1": "attention_norm",
    r"layer_norm2": "mlp_norm",
    r"self_attn\.qkv": "qkv",
    r"self_attn\.projection": "out",
    r"mlp\.fc1": "expand",
    r"mlp\.fc2": "project",
    # the tiny recogniser's neck, and the classifiers
    r"head\.(conv|norm)1": r"neck.local.\1",
    r"head\.(conv|norm)2": r"neck.mix.\1",
    r"head\.fc1": "neck.narrow",
    r"head\.(fc2|head)": "classifier",
    r"\.convolution\.": ".conv.",
    r"\.normalization\.": ".norm.",
}


def read_spec(path: Path) -> Spec:
    """What an official `inference.yml` says."""
    config = read_config(path)
    if not (name := MODEL_NAME.search(path.read_text("utf-8"))):
        raise ModelError(f"{path} names no PP-OCRv6 model, so its weights cannot be loaded")
    if isinstance(config, RecognizerConfig):
        return RecognizerSpec(name["tier"], "".join(config.characters))
    assert isinstance(config, DetectorConfig)
    return DetectorSpec(
        name["tier"],
        thresh=config.threshold,
        box_thresh=config.box_threshold,
        unclip_ratio=config.unclip_ratio,
    )


def translate(official: dict[str, Tensor]) -> dict[str, Tensor]:
    """Official tensors under our names and in our shapes."""
    tensors = {}
    for name, tensor in official.items():
        for pattern, replacement in RENAMES.items():
            name = re.sub(pattern, replacement, name)
        tensors[name] = tensor.unsqueeze(2) if tensor.ndim == 3 else tensor  # 1-D convolutions
    for name in list(tensors):
        if dense := re.fullmatch(r"(neck\.(?:reduce|smooth)\.\d)\.weight", name):
            depthwise, pointwise = separate(tensors.pop(name))
            tensors[f"{dense[1]}.0.weight"] = depthwise
            tensors[f"{dense[1]}.0.bias"] = torch.zeros(len(depthwise))
            tensors[f"{dense[1]}.1.weight"] = pointwise
            tensors[f"{dense[1]}.1.bias"] = tensors.pop(f"{dense[1]}.bias")
    return tensors


def separate(dense: Tensor) -> tuple[Tensor, Tensor]:
    """The depthwise and the 1×1 kernel whose product the medium detector's file stores.

    All that one input channel adds to the outputs is one kernel, scaled: a matrix of rank 1.
    """
    outputs, inputs, rows, columns = dense.shape
    scales, sizes, kernels = torch.linalg.svd(dense.transpose(0, 1).flatten(2), full_matrices=False)
    if sizes[:, 1].max() > 1e-3 * sizes[:, 0].max():
        raise ModelError("the neck's dense kernels are not those of separable convolutions")
    pointwise = (scales[:, :, 0] * sizes[:, :1]).T
    return kernels[:, 0].reshape(inputs, 1, rows, columns), pointwise.reshape(outputs, inputs, 1, 1)
