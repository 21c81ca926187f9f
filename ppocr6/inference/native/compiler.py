"""From an ONNX file to a plan. This is the only step that needs the onnx package."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper

from ppocr6.inference.native.fusion import fuse
from ppocr6.inference.native.graph import Kind, Layer, Node, Source
from ppocr6.inference.native.onnx_import import import_values
from ppocr6.inference.native.onnx_nodes import OnnxNode, read_nodes
from ppocr6.inference.native.packing import pack
from ppocr6.inference.native.plan import Output, Plan, PooledHead
from ppocr6.inference.native.values import UnsupportedError, Value, require

_POOLED_HEAD = ["Mul", "ReduceMean", "Add", "Sqrt", "Gemm", "Softmax"]


class _Head(NamedTuple):
    features: str  # [batch, steps, channels]
    classifier: Layer

    def on(self, source: Node) -> Node:
        return Node(Kind.TOP2, 4, (Source(source),), (self.classifier,))


def compile_model(model: onnx.ModelProto, height: int | None) -> Plan:
    """`height` is a recogniser's. Raises `UnsupportedError` if not even the first layer is ours."""
    graph = model.graph
    weights = {tensor.name for tensor in graph.initializer}
    inputs = [each.name for each in graph.input if each.name not in weights]
    require(len(inputs) == 1)
    nodes = read_nodes(graph)
    values = import_values(nodes, inputs[0], height)
    head = _find_head(nodes, graph.output[0].name) if height else None
    last = head.features if head else graph.output[0].name

    ours, rest = _divide(graph, values, last)
    require(ours)
    class_count = len(head.classifier.bias) if head else 0
    if head and not rest and values[last].axes == "nwc":
        return Plan(pack(fuse([head.on(ours[last])])), (), b"", None, class_count)
    left = {name for node in rest for name in node.output}
    pooled = _pooled_head([node for node in nodes if node.output in left])
    return Plan(
        pack(fuse(list(ours.values()))),
        tuple(Output(name, values[name].axes, values[name].block) for name in ours),
        _subgraph(model, rest, list(ours), last) if rest and not pooled else b"",
        head and pack([head.on(Node(Kind.INPUT, head.classifier.weights.shape[1]))]),
        class_count,
        pooled,
    )


def _pooled_head(nodes: list[OnnxNode]) -> PooledHead | None:
    """Only the kinds of its nodes are checked here, as every plan is held against ONNX Runtime."""
    steps = {node.op: node for node in nodes}
    if [node.op for node in nodes if not _changes_nothing(node)] != _POOLED_HEAD:
        return None
    add, linear = steps["Add"], steps["Gemm"]
    weights, bias = (linear.constants[name].astype(np.float32) for name in linear.inputs[1:])
    return PooledHead(float(add.constants[add.inputs[1]]), weights.tobytes(), bias.tobytes())


def _find_head(nodes: list[OnnxNode], output: str) -> _Head | None:
    """A matrix product with constants, perhaps a bias, and a softmax over the classes."""
    makers = {node.output: node for node in nodes}

    def maker_of(name: str) -> OnnxNode:
        while _changes_nothing(makers[name]):
            name = makers[name].inputs[0]
        return makers[name]

    with suppress(KeyError, UnsupportedError):
        softmax = maker_of(output)
        require(softmax.op == "Softmax" and softmax.get("axis", -1) in (-1, 2))
        product, bias = maker_of(softmax.inputs[0]), np.zeros(1, np.float32)
        if product.op == "Add":
            logits, constant = sorted(product.inputs, key=product.constants.__contains__)
            product, bias = maker_of(logits), product.constants[constant]
        require(product.op == "MatMul")
        weights = product.constants[product.inputs[1]]
        require(weights.ndim == 2 and bias.size == bias.shape[-1] in (1, weights.shape[1]))
        bias = np.broadcast_to(bias.ravel(), weights.shape[1])
        return _Head(product.inputs[0], Layer(weights.T[:, :, None, None], bias))
    return None


def _changes_nothing(node: OnnxNode) -> bool:
    is_to_float = node.op == "Cast" and node.get("to", 0) == onnx.TensorProto.FLOAT
    return node.op == "Identity" or is_to_float


def _divide(
    graph: onnx.GraphProto, values: dict[str, Value], last: str
) -> tuple[dict[str, Node], list[onnx.NodeProto]]:
    """Going back from `last`: the first values that we can give, and the nodes on the way."""
    needed, ours, rest = {last}, {}, []
    for node in reversed(graph.node):
        for name in needed.intersection(node.output).intersection(values):
            with suppress(UnsupportedError):
                ours[name] = values[name].node
                needed.remove(name)
        if needed.intersection(node.output):
            rest.append(node)
            needed.update(node.input)
    require(not needed.intersection(each.name for each in graph.input if each.name in values))
    return ours, rest[::-1]


def _subgraph(
    model: onnx.ModelProto, nodes: list[onnx.NodeProto], inputs: list[str], output: str
) -> bytes:
    def floats(name: str) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)

    used = {name for node in nodes for name in node.input}
    weights = [tensor for tensor in model.graph.initializer if tensor.name in used]
    graph = helper.make_graph(nodes, "remainder", [*map(floats, inputs)], [floats(output)], weights)
    # Before version 4, weights would have to be listed as inputs too.
    version = max(model.ir_version, 4)
    part = helper.make_model(graph, opset_imports=model.opset_import, ir_version=version)
    return part.SerializeToString()
