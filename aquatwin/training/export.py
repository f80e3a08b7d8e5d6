"""Model files: ONNX whose weights carry their names, so that training can start from one."""

import io
import warnings
import zlib
from pathlib import Path

import numpy as np
import onnx
import torch
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper
from torch import Tensor, nn

from aquatwin.core.errors import InputError
from aquatwin.core.storage.files import replacing
from aquatwin.perception.detectors.model import CHECKSUM_KEY, METADATA_KEY, ModelInfo

OPSET = 17
HALF_SUFFIX = ".half"
MIN_SHARED_WEIGHTS = 0.5  # below this share, a starting model is of another architecture


class ModelWriter:
    """Traces a network once, and then writes its weights as they stand, as often as asked."""

    def __init__(self, network: nn.Module, info: ModelInfo) -> None:
        self._network, self._info = network, info
        self._traced = _trace(network)

    def describe(self, **changes: object) -> None:
        """Change what later files say about themselves."""
        self._info = self._info.model_copy(update=changes)

    def write(self, path: Path) -> None:
        model = onnx.ModelProto()
        model.CopyFrom(self._traced)
        graph, state = model.graph, self._network.state_dict()
        for weight in list(graph.input)[1:]:
            values = state[weight.name].cpu().numpy()
            # Norms keep their range. They are small, and a variance can pass float16's limit.
            if values.ndim == 1:
                graph.initializer.append(numpy_helper.from_array(values, weight.name))
            else:
                half = weight.name + HALF_SUFFIX
                graph.initializer.append(numpy_helper.from_array(values.astype(np.float16), half))
                widen = helper.make_node("Cast", [half], [weight.name], to=onnx.TensorProto.FLOAT)
                graph.node.insert(0, widen)
        del graph.input[1:]
        helper.set_model_props(model, _metadata(self._info))
        content, last = model.SerializeToString(), onnx.ModelProto()
        helper.set_model_props(last, {CHECKSUM_KEY: f"{len(content)} {zlib.crc32(content)}"})
        with replacing(path) as partial:
            partial.write_bytes(content + last.SerializeToString())  # which protobuf merges


def _trace(network: nn.Module) -> onnx.ModelProto:
    """The graph, with the image as its first input and the weights as the others.

    This is torch's older exporter, which it has deprecated: pyproject.toml admits only releases
    that have it.
    """
    example = torch.zeros(1, 3, 64, 64, device=next(network.parameters()).device)
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracer warns of every size that it reads
        torch.onnx.export(
            network,
            (example,),
            traced,  # type: ignore[arg-type]
            input_names=["images"],
            output_names=["output0"],
            dynamic_axes={"images": {2: "height", 3: "width"}},
            opset_version=OPSET,
            export_params=False,
            keep_initializers_as_inputs=True,  # or weights that are equal now would stay one
            do_constant_folding=False,
            dynamo=False,
        )
    return onnx.load_from_string(traced.getvalue())


def _metadata(info: ModelInfo) -> dict[str, str]:
    """`names` and `imgsz` are where other tools look."""
    names, size = repr(dict(enumerate(info.classes))), str([info.size_px] * 2)
    return {METADATA_KEY: info.model_dump_json(), "names": names, "imgsz": size}


def read_weights(path: Path) -> dict[str, Tensor]:
    try:
        stored = onnx.load_from_string(path.read_bytes()).graph.initializer
    except DecodeError as error:
        raise InputError(f"{path}: not an ONNX model") from error
    return {
        each.name.removesuffix(HALF_SUFFIX): torch.tensor(numpy_helper.to_array(each))
        for each in stored
    }


def load_matching(network: nn.Module, weights: dict[str, Tensor], source: object) -> None:
    """Take every weight whose name and shape the network shares. The rest stay as they are."""
    state = network.state_dict()
    shared = {
        name: x for name, x in weights.items() if name in state and x.shape == state[name].shape
    }
    count, *totals = (sum(map(torch.numel, each.values())) for each in (shared, state, weights))
    if count <= MIN_SHARED_WEIGHTS * min(totals):
        raise InputError(f"{source}: a model of another architecture; give its --arch")
    network.load_state_dict(shared, strict=False)
