"""Graphs are recognised by what they compute. What is not runs on ONNX Runtime, just as well."""

from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnx.version_converter
import pytest

pytest.importorskip("ppocr6.inference.native._kernels")

from ppocr6.inference.native import _kernels
from ppocr6.inference.native.compiler import compile_model
from ppocr6.inference.native.graph import Function, Kind
from ppocr6.inference.native.loading import MOST_ERROR, _error
from ppocr6.inference.native.network import NativeNetwork
from ppocr6.inference.native.packing import OP
from ppocr6.inference.native.program import Kernels
from ppocr6.inference.native.values import UnsupportedError
from ppocr6.inference.normalize import Normalizer
from ppocr6.inference.onnxruntime import OnnxNetwork
from ppocr6.weights import choose
from ppocr6.weights.choice import builtin

KERNELS = Kernels(_kernels.variants()[-1])
NORMALIZER = Normalizer((0.4, 0.5, 0.6), (0.2, 0.3, 0.4))
PICTURE = np.random.default_rng(0).integers(0, 256, (8, 20, 3), np.uint8)
WEIGHTS = {
    "stem": (6, 3, 1, 1), "mixer": (6, 1, 3, 3), "expand": (12, 6, 1, 1), "project": (6, 12, 1, 1),
    "square": (6, 6, 1, 1), "halves": (6, 3, 1, 1), "spread": (6, 6, 2, 2), "each": (1, 6, 1, 1),
    "six": (6,), "classes": (6, 9), "nine": (9,), "columns": (20,),
}  # fmt: skip
NUMBERS = {
    "half": 0.5,
    "one": 1,
    "three": 3,
    "limit": 6,
    "zero": 0,
    "root": 2**0.5,
    "inv": 0.5**0.5,
}
BLOCK = """
    m = Conv<group=6, pads=[1,1,1,1]>(a, mixer, six)
    h = Conv(m, expand)
    {}
    p = Conv(g, project)
    q = Add(each, p)
    y = Add(m, q)
"""


@pytest.fixture
def compiled(tmp_path):
    """Compiles a graph from `a` to `y`, holds it against ONNX Runtime, and gives its plan."""

    def compiled(body, opset=13, height=None, start="a = Conv(x, stem)"):
        model = onnx.parser.parse_model(
            f'<ir_version: 9, opset_import: ["": {opset}]>'
            f"g (float[1,3,h,w] x) => (float[] y) {{ {start} {body} }}"
        )
        rng = np.random.default_rng(1)
        arrays = {name: rng.standard_normal(shape) / 2 for name, shape in WEIGHTS.items()}
        arrays |= NUMBERS | {"twice": [1, 1, 2, 2], "positive": rng.random(6) + 0.5}
        for name in {name for node in model.graph.node for name in node.input} & set(arrays):
            model.graph.initializer.append(
                onnx.numpy_helper.from_array(np.float32(arrays[name]), name)
            )
        onnx.save(model, path := tmp_path / "model.onnx")
        plan = compile_model(model, height)
        ours, theirs = NativeNetwork(plan, KERNELS, NORMALIZER, path), OnnxNetwork(path, NORMALIZER)
        if height:
            for allowed in None, np.array([0, 3, 4]):
                result, expected = ours.top2(PICTURE, allowed), theirs.top2(PICTURE, allowed)
                assert result.best.tolist() == expected.best.tolist()
                assert result.probabilities == pytest.approx(expected.probabilities, abs=2e-3)
        else:
            expected = theirs.probabilities(PICTURE)
            assert ours.probabilities(PICTURE) == pytest.approx(expected, abs=1e-2)
        return plan

    return compiled


def kinds(plan):
    return [Kind(fields[0]).name for fields in OP.iter_unpack(plan.body.ops)]


@pytest.mark.parametrize(
    ("opset", "spelling", "function"),
    [
        (9, "d = Div(h, root) e = Erf(d) s = Add(e, one) t = Mul(h, s) g = Mul(t, half)", "GELU"),
        (13, "t = Mul(half, h) d = Mul(h, inv) e = Erf(d) s = Add(one, e) g = Mul(s, t)", "GELU"),
        (20, "g = Gelu(h)", "GELU"),
        (
            7,
            "s = Add(h, three) c = Clip<min=0.0, max=6.0>(s) t = Mul(h, c) g = Div(t, limit)",
            "HARDSWISH",
        ),
        (11, "s = HardSigmoid<alpha=0.16666667>(h) i = Identity(s) g = Mul(i, h)", "HARDSWISH"),
        (14, "g = HardSwish(h)", "HARDSWISH"),
        (7, "s = Sigmoid(h) g = Mul(h, s)", "SILU"),
        (13, "g = Clip(h, zero, limit)", "CLAMP"),
        (13, "n = Sub(one, h) g = Relu(n)", "CLAMP"),
    ],
)
def test_a_block_is_two_kernels_however_it_is_spelled(compiled, opset, spelling, function):
    plan = compiled(BLOCK.format(spelling), opset)
    assert (kinds(plan), plan.remainder) == (["CONVOLUTION", "DEPTHWISE", "POINTWISE"], b"")
    *_, mlp = OP.iter_unpack(plan.body.ops)
    assert Function(mlp[26]).name == function


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("y = BatchNormalization(a, six, six, six, positive)", []),
        (
            "b = Mul(a, half) c = Add(b, one) d = HardSwish(c) e = Mul(d, three) y = Add(e, one)",
            ["DEPTHWISE"],
        ),
        ("b = Conv<group=6, pads=[1,1,1,1]>(a, mixer) y = Mul(a, b)", ["DEPTHWISE", "MULTIPLY"]),
        (
            "b = GlobalAveragePool(a) c = Conv(b, square) d = HardSigmoid(c)"
            " e = Mul(d, a) y = Add(a, e)",
            ["AVERAGE_POOL", "POINTWISE", "MULTIPLY"],
        ),
        (
            "b = Conv(a, square) c = GlobalAveragePool(a) y = Add(c, b)",
            ["POINTWISE", "AVERAGE_POOL", "ADD"],
        ),
        (
            "b = MaxPool<kernel_shape=[2,2], strides=[2,2]>(a) c = Resize(b, , twice) y = Add(c,a)",
            ["MAX_POOL", "ADD"],
        ),
        (
            "b = ConvTranspose<strides=[2,2]>(a, spread, six) c = Relu(b)"
            " d = ConvTranspose<strides=[2,2]>(c, spread) y = Add(d, each)",
            ["POINTWISE"],
        ),
    ],
)
def test_what_surrounds_the_blocks_is_ours_too(compiled, body, expected):
    plan = compiled(body, 14)
    assert (kinds(plan), plan.remainder) == (["CONVOLUTION", *expected], b"")


@pytest.mark.parametrize(
    "body",
    [
        "b = Tanh(a) y = Conv(b, square)",
        'b = Gelu<approximate="tanh">(a) y = Add(a, b)',
        "b = Mul(a, a) y = Erf(b)",
        "y = Conv<group=2>(a, halves)",
        "y = Conv<group=6, dilations=[2,2]>(a, mixer)",
        'y = Conv<group=6, strides=[2,2], auto_pad="SAME_UPPER">(a, mixer)',
        "y = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1], count_include_pad=1>(a)",
        'y = Resize<mode="linear">(a, , twice)',
        "y = Concat<axis=1>(a, a)",
        "y = Add(a, columns)",
        "b = ConvTranspose<strides=[2,2]>(a, spread) y = Conv<group=6>(b, mixer)",
    ],
)
def test_the_rest_runs_on_onnx_runtime(compiled, body):
    assert compiled(body, 20).remainder


@pytest.mark.parametrize(("neck", "is_all_ours"), [("Relu", True), ("Tanh", False)])
def test_the_head_is_ours_even_after_a_neck_that_is_not(compiled, neck, is_all_ours):
    body = f"""b = ReduceMean<axes=[2]>(a) c = Squeeze<axes=[2]>(b) d = {neck}(c)
        e = Transpose<perm=[0,2,1]>(d) f = MatMul(e, classes)
        l = Add(f, nine) y = Softmax<axis=2>(l)"""
    plan = compiled(body, 7, height=8)
    assert plan.class_count == 9
    assert (plan.head is None) == (not plan.remainder) == is_all_ours


def test_a_graph_that_starts_otherwise_is_not_ours(compiled):
    with pytest.raises(UnsupportedError):
        compiled("y = Conv(a, stem)", start="a = Mul(x, half)")


@pytest.mark.parametrize("opset", [17, 18, 21])
@pytest.mark.parametrize("task", ["detectors", "recognizers"])
def test_the_built_in_networks_are_all_ours_at_any_opset(task, opset):
    [model] = getattr(choose("builtin"), task)
    graph, config = (
        onnx.version_converter.convert_version(onnx.load(model.onnx), opset),
        model.config(),
    )
    plan = compile_model(graph, getattr(config, "height", None))
    assert not plan.remainder
    assert _error(plan, model, config, KERNELS) < MOST_ERROR / 3


@pytest.mark.parametrize("name", ["tiny_det", "tiny_rec", "small_det", "small_rec"])
def test_of_the_official_networks_only_attention_is_not_ours(models_folder, name):
    graph = onnx.load(Path(models_folder, f"PP-OCRv6_{name}_onnx/inference.onnx"))
    plan = compile_model(graph, 48 if name.endswith("rec") else None)
    rest = {node.op_type for node in onnx.load_from_string(plan.remainder).graph.node}
    assert bool(rest) == (name == "small_rec") and "Conv" not in rest
    assert bool(plan.class_count) == name.endswith("rec")


def test_the_line_classifier_needs_no_onnx_runtime():
    model = builtin("cls")
    plan = compile_model(onnx.load(model.onnx), None)
    assert plan.pooled_head and not plan.remainder
    assert _error(plan, model, model.config(), Kernels(_kernels.variants()[0])) <= MOST_ERROR
