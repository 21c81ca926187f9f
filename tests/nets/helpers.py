"""Networks whose every layer matters, as a fresh one's do not."""

import torch
from torch import nn

from ppocr6.nets.files import build
from ppocr6.nets.tiers import DetectorSpec, RecognizerSpec

ALL_SIX = [(task, tier) for task in ("det", "rec") for tier in ("tiny", "small", "medium")]


def spec_of(task, tier, **settings):
    return (
        DetectorSpec(tier, **settings) if task == "det" else RecognizerSpec(tier, "abc", **settings)
    )


def sample_for(task, width=96):
    return torch.randn(2, 3, 64 if task == "det" else 48, width)


@torch.no_grad()
def seasoned(spec):
    """A network in evaluation mode, with random gains and the statistics of real activations."""
    torch.manual_seed(0)
    network = build(spec)
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.weight.uniform_(0.3, 1.0)
            layer.bias.normal_(0, 0.3)
            layer.momentum = 1.0
    network(torch.randn(4, 3, 64, 96))
    return network.eval()
