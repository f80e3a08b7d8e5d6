"""Model files: ONNX whose weights carry their names, so that training can start from one."""

import logging
import warnings
import zlib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import onnx
import torch
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from aquatwin.core.errors import InputError
from aquatwin.core.storage.files import replacing
from aquatwin.perception.detectors.model import CHECKSUM_KEY, METADATA_KEY, ModelInfo
from aquatwin.training.networks.branches import BRANCHES, weights_prefix

OPSET = 18
HALF_SUFFIX = ".half"
MIN_SHARED_WEIGHTS = 0.5  # below this share, a starting model is of another architecture


class ModelWriter:
    """Writes a network's weights as they stand, as often as asked, into one exported graph."""

    def __init__(self, network: nn.Module, info: ModelInfo, start: Path | None = None) -> None:
        self._network, self._info, self._start = network, info, start

    def describe(self, **changes: object) -> None:
        """Change what later files say about themselves."""
        self._info = self._info.model_copy(update=changes)

    def write(self, path: Path) -> None:
        model = onnx.ModelProto()
        model.CopyFrom(self._template)
        state = self._network.state_dict()
        for stored in model.graph.initializer:
            if (weight := state.get(stored.name.removesuffix(HALF_SUFFIX))) is not None:
                precision = helper.tensor_dtype_to_np_dtype(stored.data_type)
                stored.raw_data = weight.cpu().numpy().astype(precision).tobytes()
        helper.set_model_props(model, _metadata(self._info))
        content, last = model.SerializeToString(), onnx.ModelProto()
        helper.set_model_props(last, {CHECKSUM_KEY: f"{len(content)} {zlib.crc32(content)}"})
        with replacing(path) as partial:
            partial.write_bytes(content + last.SerializeToString())  # which protobuf merges

    @cached_property
    def _template(self) -> onnx.ModelProto:
        """An export takes up to a minute, so the starting model's graph serves where it can."""
        if self._start:
            stored, state = read_weights(self._start), self._network.state_dict()
            if _learned_shapes(stored) == _learned_shapes(state):
                return onnx.load(self._start)
        return _halved(_exported(self._network))


def _learned_shapes(weights: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {name: x.shape for name, x in weights.items() if name.endswith(("weight", "logits"))}


def _exported(network: nn.Module) -> onnx.ModelProto:
    """The graph for a picture of any size. It is not optimised, as that would fold the weights."""
    example = torch.zeros(1, 3, 256, 320, device=next(network.parameters()).device)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # or it tells of a missing torchvision
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # torch's own, to itself
        program = torch.onnx.export(
            network,
            (example,),
            input_names=["images"],
            output_names=["output0"],
            dynamic_shapes=({2: "height", 3: "width"},),
            opset_version=OPSET,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    ClearMetadataAndDocStringPass()(program.model)  # they hold the paths of this machine
    model = program.model_proto
    del model.graph.value_info[:]
    return model


def _halved(model: onnx.ModelProto) -> onnx.ModelProto:
    """With its kernels stored as float16. Norms are small, and a variance can pass that range."""
    for weight in model.graph.initializer:
        if len(weight.dims) > 1 and weight.data_type == onnx.TensorProto.FLOAT:
            half = weight.name + HALF_SUFFIX
            widen = helper.make_node("Cast", [half], [weight.name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
            values = numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(values, half))
    return model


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


def _own_size(weights: Mapping[str, Tensor]) -> int:
    """Less any pretrained branch, which is the same in every architecture."""
    branches = tuple(map(weights_prefix, BRANCHES))
    return sum(x.numel() for name, x in weights.items() if not name.startswith(branches))


def load_matching(network: nn.Module, weights: dict[str, Tensor], source: object) -> None:
    """Take every weight whose name and shape the network shares. The rest stay as they are."""
    state = network.state_dict()
    shared = {
        name: x for name, x in weights.items() if name in state and x.shape == state[name].shape
    }
    count, *totals = map(_own_size, (shared, state, weights))
    if count <= MIN_SHARED_WEIGHTS * min(totals):
        raise InputError(f"{source}: a model of another architecture; give its --arch")
    network.load_state_dict(shared, strict=False)
