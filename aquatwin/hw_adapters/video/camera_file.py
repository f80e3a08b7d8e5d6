"""The file that describes a calibrated camera: ours, OpenCV's or ROS's."""

import re
from pathlib import Path
from typing import Any, Literal
from xml.etree import ElementTree

import tomli_w
import yaml
from pydantic import AliasChoices, BaseModel, Field

from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError
from aquatwin.core.settings import read_toml, validate
from aquatwin.core.storage.files import read_text, write_text

CAMERA_FILE_FORMAT = 1
MAX_CALIBRATION_BYTES = 5_000_000  # OpenCV's sample program stores every corner that it found
_VIDERE_ENTRY = re.compile(r"^[ \t]*([a-z]+(?: [a-z]+)?)\s+([-+.\d][-+.\deE\s]*)$", re.MULTILINE)


class _Matrix(BaseModel):
    data: list[float]


class _ForeignCalibration(BaseModel):
    """OpenCV's calibration programs and ROS's camera_calibration share this layout."""

    image_width: int
    image_height: int
    camera_matrix: _Matrix = Field(validation_alias=AliasChoices("camera_matrix", "cameraMatrix"))
    distortion_coefficients: _Matrix = Field(
        validation_alias=AliasChoices("distortion_coefficients", "dist_coeffs", "distCoeffs")
    )
    distortion_model: Literal["plumb_bob", "rational_polynomial"] = "plumb_bob"
    fisheye_model: Literal["0", 0] = 0


def load_camera(path: Path) -> CameraModel:
    """A .toml file has `format = 1` and the fields of `CameraModel`."""
    if path.suffix.lower() in (".yaml", ".yml", ".json", ".xml", ".ini", ".txt"):
        return _from_foreign(validate(_ForeignCalibration, _foreign_table(path), path), path)
    table = read_toml(path)
    if table.pop("format", None) != CAMERA_FILE_FORMAT:
        raise InputError(f"{path}: format: a camera file starts with format = {CAMERA_FILE_FORMAT}")
    return validate(CameraModel, table, path)


def save_camera(path: Path, camera: CameraModel) -> None:
    write_text(path, tomli_w.dumps({"format": CAMERA_FILE_FORMAT} | camera.model_dump()))


def _foreign_table(path: Path) -> Any:
    text = read_text(path, MAX_CALIBRATION_BYTES)
    if path.suffix.lower() in (".ini", ".txt"):
        return _videre_table("\n".join(text.splitlines()))
    try:
        if path.suffix.lower() == ".xml":
            return {
                node.tag: {"data": node.findtext("data", "").split()} if len(node) else node.text
                for node in ElementTree.fromstring(text)
            }
        # OpenCV's first line is not valid YAML. The base loader builds no objects from its tags.
        return yaml.load(re.sub(r"\A%YAML.*", "", text), yaml.BaseLoader)
    except (ElementTree.ParseError, yaml.YAMLError) as error:
        raise InputError(f"{path}: not an OpenCV or ROS calibration: {error}") from error


def _videre_table(text: str) -> dict[str, object]:
    """ROS's .ini is no INI: each name stands on a line above its numbers. It is also ost.txt."""
    numbers: dict[str, list[str]] = {}
    for name, values in reversed(_VIDERE_ENTRY.findall(text)):  # of a stereo pair, the first
        numbers[name] = values.split()
    sizes = {
        f"image_{name}": " ".join(numbers[name]) for name in ("width", "height") if name in numbers
    }
    matrices = {"camera matrix": "camera_matrix", "distortion": "distortion_coefficients"}
    return {
        **sizes,
        **{key: {"data": numbers[name]} for name, key in matrices.items() if name in numbers},
    }


def _from_foreign(calibration: _ForeignCalibration, path: Path) -> CameraModel:
    matrix, terms = calibration.camera_matrix.data, calibration.distortion_coefficients.data
    if len(matrix) != 9:
        raise InputError(f"{path}: camera_matrix: must have 9 numbers")
    if any(terms[5:]):
        raise InputError(f"{path}: distortion_coefficients: calibrate with k1, k2, p1, p2, k3 only")
    fx, _, cx, _, fy, cy, *_ = matrix
    size = {"width": calibration.image_width, "height": calibration.image_height}
    lens = {"fx": fx, "fy": fy, "cx": cx, "cy": cy, "distortion": (terms + [0.0] * 5)[:5]}
    return validate(CameraModel, size | lens, path)
