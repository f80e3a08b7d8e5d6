"""The file that describes a calibrated camera."""

from pathlib import Path

from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError
from aquatwin.core.settings import read_toml, validate

CAMERA_FILE_FORMAT = 1


def load_camera(path: Path) -> CameraModel:
    """A TOML file with `format = 1` and the fields of `CameraModel`."""
    table = read_toml(path)
    if table.pop("format", None) != CAMERA_FILE_FORMAT:
        raise InputError(f"{path}: format: a camera file starts with format = {CAMERA_FILE_FORMAT}")
    return validate(CameraModel, table, path)
