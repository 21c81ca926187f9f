"""Each kernel's speed beside the core's peak, and each network's beside ONNX Runtime's."""

import functools
import timeit
from collections.abc import Callable, Iterator
from dataclasses import replace

import click
import numpy as np

from ppocr6.inference.native import _kernels, availability
from ppocr6.inference.native.graph import Activation, Function, Kind, Layer, Node, Source, Window
from ppocr6.inference.native.loading import plan_for
from ppocr6.inference.native.network import NativeNetwork
from ppocr6.inference.native.packing import pack
from ppocr6.inference.native.program import Kernels
from ppocr6.inference.normalize import Normalizer
from ppocr6.inference.onnxruntime import OnnxNetwork
from ppocr6.weights import choose

REPEATS = 20  # of an operation in one call, so that copying its input counts for little
RUNS = 15  # the quickest counts, as other work can only slow one
SPINS = 2_000_000
LINE, TILE = (48, 320, 3), (384, 544, 3)
RANDOM = np.random.default_rng(0)

Shape = tuple[int, int, int]  # height, width, channels


@click.command(help=__doc__)
@click.option("--variant", type=click.Choice(_kernels.variants()), help="[default: the one in use]")
def main(variant: str | None) -> None:
    kernels = Kernels(variant or availability().variant or "reference")
    spin = functools.partial(_kernels.spin, kernels.variant, SPINS)
    peak = spin() / quickest(spin)[0]
    click.echo(f"{kernels.variant}: the core's peak is {peak / 1e9:.0f} GOP/s\n")
    click.echo("| Kernel | Input | GOP/s | Of the peak |\n|---|---|---|---|")
    for name, shape, node in operations():
        rate = operations_a_second(kernels, shape, node)
        size = "×".join(map(str, shape))
        click.echo(f"| {name} | {size} | {rate / 1e9:.0f} | {rate / peak:.0%} |")
    click.echo("\n| Network | ONNX Runtime, ms | Native, ms | Ratio |\n|---|---|---|---|")
    for name, calls in networks(kernels):
        theirs, ours = quickest(*calls)
        click.echo(f"| {name} | {theirs * 1e3:.1f} | {ours * 1e3:.1f} | {theirs / ours:.2f} |")


def quickest(*calls: Callable[[], object]) -> np.ndarray:
    return np.min([[timeit.timeit(call, number=1) for call in calls] for _ in range(RUNS)], 0)


def layer(inputs: int, outputs: int, side: int = 1, function: Function = Function.NONE) -> Layer:
    weights = RANDOM.normal(0, 1 / side / inputs**0.5, (outputs, inputs, side, side))
    return Layer(weights.astype(np.float32), np.zeros(outputs, np.float32), Activation(function))


def operations() -> Iterator[tuple[str, Shape, Node]]:
    """At the sizes that a line of 320 pixels has in the official recognisers."""

    def source(channels: int) -> tuple[Source]:
        return (Source(Node(Kind.INPUT, channels)),)

    for shape in (12, 80, 48), (6, 80, 96), (6, 80, 192), (3, 80, 384):
        width = shape[2]
        mlp = layer(width, 2 * width, function=Function.GELU), layer(2 * width, width)
        yield (
            "MLP with GELU and residual",
            shape,
            Node(Kind.POINTWISE, width, source(width) * 2, mlp),
        )
    window = Window((3, 3), (1, 1), (1, 1, 1, 1))
    dense = Node(Kind.CONVOLUTION, 48, source(48), (layer(48, 48, 3),), window)
    yield "3×3 convolution", (12, 80, 48), dense
    depthwise = Node(Kind.DEPTHWISE, 192, source(192), (layer(1, 192, 3),), window)
    yield "3×3 depthwise, in float32", (6, 80, 192), depthwise
    head = Node(Kind.TOP2, 4, source(120), (layer(120, 18_710),))
    yield "CTC head, 18,710 classes", (1, 40, 120), head


def operations_a_second(kernels: Kernels, shape: Shape, node: Node) -> float:
    program = pack([node])
    program = replace(program, ops=program.ops * REPEATS)
    values = RANDOM.normal(0, 1, shape).astype(np.float32)
    count = 2 * shape[0] * shape[1] * sum(each.weights.size for each in node.layers)
    return float(REPEATS * count / quickest(lambda: kernels.run(program, values))[0])


def networks(kernels: Kernels) -> Iterator[tuple[str, list[Callable[[], object]]]]:
    for tier in "tiny", "small":
        models = choose(tier, fallback=False)
        for model, shape in (models.recognizers[0], LINE), (models.detectors[0], TILE):
            config, pixels = model.config(), RANDOM.integers(0, 256, shape, np.uint8)
            plan, normalizer = plan_for(model, config, kernels), Normalizer.of(config)
            assert plan
            ours = NativeNetwork(plan, kernels, normalizer, model.onnx)
            calls: list[Callable[[], object]] = [
                functools.partial(each.top2, pixels, None)
                if shape == LINE
                else functools.partial(each.probabilities, pixels)
                for each in (OnnxNetwork(model.onnx, normalizer), ours)
            ]
            yield model.name, calls


if __name__ == "__main__":
    main()
