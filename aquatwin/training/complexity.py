"""The size and the cost of any ONNX model, counted as the papers count them."""

import math
import tempfile
from pathlib import Path
from typing import NamedTuple

import onnx
import onnxruntime

from aquatwin.perception.detectors.model import session_options

REFERENCE_SIDE_PX = 640
PRODUCTS = ("Conv", "ConvTranspose", "Gemm", "MatMul")
NORMS = ("BatchNormalization", "InstanceNormalization", "LayerNormalization")


class Complexity(NamedTuple):
    params_m: float  # with batch norms and parallel branches folded
    gflops: float  # on a 640 px square: two for each multiply-add of a convolution or matrix


def measure_complexity(path: Path) -> Complexity:
    graph = _folded_graph(path)
    shapes = {each.name: _shape(each) for each in (*graph.input, *graph.value_info, *graph.output)}
    weights = {each.name: list(each.dims) for each in graph.initializer}
    layers = [node for node in graph.node if node.op_type in PRODUCTS + NORMS]
    used = {name for node in layers for name in node.input if name in weights}
    products = [node for node in layers if node.op_type in PRODUCTS]
    multiply_adds = sum(_multiply_adds(node, shapes | weights) for node in products)
    area_px = math.prod(shapes[graph.input[0].name][2:])
    return Complexity(
        params_m=sum(math.prod(weights[name]) for name in used) / 1e6,
        gflops=2 * multiply_adds * REFERENCE_SIDE_PX**2 / area_px / 1e9,
    )


def _folded_graph(path: Path) -> onnx.GraphProto:
    """The graph that ONNX Runtime runs, with the shape of every tensor."""
    model = onnx.load(path)
    for axis, side in zip(
        model.graph.input[0].type.tensor_type.shape.dim,
        (1, 3, REFERENCE_SIDE_PX, REFERENCE_SIDE_PX),
        strict=True,
    ):
        axis.dim_value = axis.dim_value or side
    options = session_options(threads=1)
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with tempfile.TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(Path(folder) / "folded.onnx")
        onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        folded = onnx.load(options.optimized_model_filepath)
    return onnx.shape_inference.infer_shapes(folded, data_prop=True).graph


def _shape(tensor: onnx.ValueInfoProto) -> list[int]:
    return [axis.dim_value for axis in tensor.type.tensor_type.shape.dim]


def _multiply_adds(node: onnx.NodeProto, shapes: dict[str, list[int]]) -> int:
    source, weight, result = (shapes.get(name, [0]) for name in (*node.input[:2], node.output[0]))
    if node.op_type == "Conv":
        return math.prod(result) * math.prod(weight[1:])
    if node.op_type == "ConvTranspose":
        return math.prod(source) * math.prod(weight[1:])
    return math.prod(result) * source[-1]
