"""Layers that train as several operations and fold into one convolution."""

import copy
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F

Convolution = nn.Conv2d | nn.ConvTranspose2d
Pair = int | tuple[int, int]
Network = TypeVar("Network", bound=nn.Module)


class Foldable(nn.Module):
    def folded(self) -> Convolution:
        """A new convolution that computes what this layer does in evaluation mode."""
        raise NotImplementedError


@torch.no_grad()
def fold(network: Network, where: Callable[[str], bool] = lambda name: True) -> Network:
    """A copy in which the foldable layers, or those whose name passes `where`, are folded."""
    network = copy.deepcopy(network)

    def visit(parent: nn.Module, prefix: str) -> None:
        for name, child in parent.named_children():
            if isinstance(child, Foldable) and where(prefix + name):
                setattr(parent, name, child.folded())
            else:
                visit(child, f"{prefix}{name}.")

    visit(network, "")
    return network


def conv(
    inputs: int,
    outputs: int,
    kernel: Pair = 1,
    stride: Pair = 1,
    *,
    groups: int = 1,
    dilation: int = 1,
    bias: bool = False,
) -> nn.Conv2d:
    """A convolution that keeps the size if its kernel is odd and its stride is 1."""
    rows, columns = (kernel, kernel) if isinstance(kernel, int) else kernel
    padding = ((rows - 1) // 2 * dilation, (columns - 1) // 2 * dilation)
    return nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, groups, bias)


def _as_affine(convolution: Convolution, norm: nn.BatchNorm2d) -> tuple[Tensor, Tensor]:
    """The factor on each output's weights, and its bias, that do the work of the norm."""
    assert norm.running_mean is not None and norm.running_var is not None
    scale = norm.weight * torch.rsqrt(norm.running_var + norm.eps)
    bias = 0 if convolution.bias is None else convolution.bias
    return scale, norm.bias + scale * (bias - norm.running_mean)


def absorb(convolution: Convolution, norm: nn.BatchNorm2d) -> Convolution:
    """A copy of `convolution` that also does the batch norm after it."""
    scale, shift = _as_affine(convolution, norm)
    per_output = (1, -1, 1, 1) if convolution.transposed else (-1, 1, 1, 1)
    merged = copy.deepcopy(convolution)
    merged.weight = nn.Parameter(convolution.weight * scale.view(per_output))
    merged.bias = nn.Parameter(shift)
    return merged


class Normed(Foldable):
    """A convolution and a batch norm."""

    def __init__(self, convolution: Convolution, gain: float = 1.0) -> None:
        super().__init__()
        self.conv = convolution
        self.norm = nn.BatchNorm2d(convolution.out_channels)
        nn.init.constant_(self.norm.weight, gain)

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or self.norm.training or self.conv.transposed:
            return self.norm(self.conv(x))
        # A frozen norm goes into the weights, which spares training two passes over the map.
        scale, shift = _as_affine(self.conv, self.norm)
        weight, geometry = self.conv.weight * scale.view(-1, 1, 1, 1), self.conv
        return F.conv2d(
            x, weight, shift, geometry.stride, geometry.padding, geometry.dilation, geometry.groups
        )

    def folded(self) -> Convolution:
        return absorb(self.conv, self.norm)


class RepDepthwise(Foldable):
    """RepDW: the norm of a normed 3×3, a 1×1 and the identity, all depthwise."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.spatial = Normed(conv(width, width, 3, groups=width))
        self.centre = nn.Parameter(torch.empty(width, 1, 1).uniform_(-1, 1))  # the 1×1
        self.norm = nn.BatchNorm2d(width)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(torch.addcmul(self.spatial(x), x, self.centre + 1))

    def folded(self) -> Convolution:
        merged = self.spatial.folded()
        merged.weight.data[:, 0, 1, 1] += self.centre.flatten() + 1
        return absorb(merged, self.norm)


class DilatedReparam(Foldable):
    """A large depthwise kernel that trains beside smaller, dilated ones."""

    def __init__(self, width: int, kernel: int, dilated: Sequence[tuple[int, int]]) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            Normed(conv(width, width, size, groups=width, dilation=dilation))
            for size, dilation in [(kernel, 1), *dilated]
        )

    def forward(self, x: Tensor) -> Tensor:
        first, *others = (branch(x) for branch in self.branches)
        return sum(others, first)

    def folded(self) -> Convolution:
        merged, *others = (b.folded() for b in self.branches if isinstance(b, Normed))
        assert merged.bias is not None
        centre = merged.kernel_size[0] // 2
        for other in others:
            assert other.bias is not None
            dilation = other.dilation[0]
            reach = other.kernel_size[0] // 2 * dilation
            taps = slice(centre - reach, centre + reach + 1, dilation)
            merged.weight.data[:, :, taps, taps] += other.weight
            merged.bias.data += other.bias
        return merged


class SqueezeExcite(nn.Module):
    """Scales each channel by a gate computed from the mean of the whole map."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.squeeze = conv(width, width // 4, bias=True)
        self.excite = conv(width // 4, width, bias=True)

    def logits(self, x: Tensor) -> Tensor:
        return self.excite(F.relu(self.squeeze(F.adaptive_avg_pool2d(x, 1))))

    def forward(self, x: Tensor) -> Tensor:
        return x * F.hardsigmoid(self.logits(x))


class ResidualSqueezeExcite(SqueezeExcite):
    """The neck's variant: it has a shortcut, and its gate has a slope of 1/5 and not 1/6."""

    def forward(self, x: Tensor) -> Tensor:
        return x * (1 + F.hardsigmoid(self.logits(x) * 1.2))
