"""Model files: finding one, loading it, and what it says about itself."""

import re
import zlib
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
import onnxruntime
from pydantic import BaseModel, ValidationError

from aquatwin.core.arrays import Floats32, Image
from aquatwin.core.errors import InputError, suggestion

WEIGHTS_FOLDER = Path(__file__).parents[2] / "weights"
METADATA_KEY = "aquatwin"
CHECKSUM_KEY = "aquatwin_crc32"  # the last entry: how many bytes come before it, and their checksum
ALL_CORES = cv2.getNumberOfCPUs()  # that this process may use
# For a network beside a video decoder. Its threads spin as they wait, so each needs a core.
HALF_THE_CORES = max(ALL_CORES // 2, 1)
NETWORK_WORKERS = min(ALL_CORES, 2)  # frames that such a network is given at once
_CHECKSUM_ENTRY = re.compile(rb"(?s).{4}%b..(\d+) (\d+)\Z" % CHECKSUM_KEY.encode())
_FATAL_ONLY = 4  # ONNX Runtime would print each error as well as raise it

ModelTask = Literal["detect", "classify", "segment"]


class ModelInfo(BaseModel):
    """What `aquatwin train` stores in a model file."""

    format: Literal[1] = 1
    task: ModelTask
    classes: tuple[str, ...]
    size_px: int  # the longer side that images are scaled to
    trained_on: tuple[int, ...] = ()  # the fingerprints of the images
    # Of a segmenter, by kind of defect: the slope and intercept that make its log-odds true.
    calibration: dict[str, tuple[float, float]] = {}


def find_model(model: str | Path) -> Path:
    """The file of a shipped model's name, or of a user's path."""
    shipped = {path.stem: path for path in WEIGHTS_FOLDER.glob("*.onnx")}
    if str(model) in shipped:
        return shipped[str(model)]
    path = Path(model) / "model.onnx" if Path(model).is_dir() else Path(model)
    if path.suffix.lower() in (".pt", ".pth", ".pkl", ".ckpt"):
        raise InputError(f"{path}: loading this kind of file can run code; export it as ONNX")
    if not path.is_file():
        is_a_name = shipped and not path.suffix
        fix = f", and no shipped model; {suggestion(path.name, shipped)}" if is_a_name else ""
        raise InputError(f"{path}: no such file{fix}")
    return path


def _refuse_damaged(path: Path) -> None:
    """Overwritten weights would run like any others. An edit by a tool moves the entry."""
    content = path.read_bytes()
    entry = _CHECKSUM_ENTRY.search(content, len(content) - 100)
    in_place = entry and int(entry[1]) == entry.start()
    if entry and in_place and int(entry[2]) != zlib.crc32(content[: entry.start()]):
        raise InputError(f"{path}: damaged; restore it from a copy, or resume its training")


def session_options(threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = _FATAL_ONLY
    options.enable_mem_pattern = False  # which would keep a block for each size of picture
    # Idle threads would otherwise spin, and take their cores from the rest of the loop.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


class OnnxModel:
    """A network that takes one RGB image, with levels from 0 to 1."""

    def __init__(self, model: str | Path, threads: int = 1) -> None:
        self.path = find_model(model)
        _refuse_damaged(self.path)
        try:
            self._session = onnxruntime.InferenceSession(
                self.path, session_options(threads), ["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(f"{self.path}: not an ONNX model that can be run: {error}") from error
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or len(inputs[0].shape) != 4 or "float" not in inputs[0].type:
            raise InputError(f"{self.path}: its input must be one image, 1 x 3 x height x width")
        self._input = inputs[0]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.info = self._read_info()

    @property
    def fixed_size_px(self) -> tuple[int, int] | None:
        """The width and height of the input, unless it takes any."""
        height, width = self._input.shape[2:]
        return (width, height) if isinstance(width, int) and isinstance(height, int) else None

    def run(self, image: Image) -> Floats32:
        """The first output, without its batch axis."""
        precision = np.float16 if "float16" in self._input.type else np.float32
        planes = np.divide(image.transpose(2, 0, 1)[None], 255, dtype=precision, order="C")
        try:
            outputs = self._session.run(None, {self._input.name: planes})
        except Exception as error:
            raise InputError(f"{self.path}: cannot run it on one RGB image: {error}") from error
        return np.asarray(outputs[0][0], np.float32)

    def _read_info(self) -> ModelInfo | None:
        if METADATA_KEY not in self.metadata:
            return None
        try:
            return ModelInfo.model_validate_json(self.metadata[METADATA_KEY])
        except ValidationError as error:
            raise InputError(f"{self.path}: made by another version of AquaTwin") from error
