"""Reading picture files."""

import warnings
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageOps

from aquatwin.core.arrays import Image
from aquatwin.core.camera import MAX_IMAGE_SIDE_PX
from aquatwin.core.errors import InputError

STILL_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM")
HEIC_SUFFIXES = frozenset({".heic", ".heif"})
SENSOR_BITS = (8, 10, 12, 16)  # machine-vision cameras store any of these in 16-bit files
_TOO_LARGE = f"larger than the limit of {MAX_IMAGE_SIDE_PX} pixels a side; scale it down"


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file or folder'}")
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty")


def check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_IMAGE_SIDE_PX:
        raise InputError(f"{path}: {width} x {height} is {_TOO_LARGE}")


def read_still(path: Path) -> Image:
    """The picture as a viewer shows it: upright, in 8-bit colour, and black where transparent."""
    check_file(path)
    try:
        # Pillow warns of sizes that are refused here anyway, and of odd metadata.
        with (
            warnings.catch_warnings(action="ignore"),
            PIL.Image.open(path, formats=STILL_FORMATS) as picture,
        ):
            check_size(path, *picture.size)
            return _as_rgb(PIL.ImageOps.exif_transpose(picture))
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"{path}: {_TOO_LARGE}") from error
    except PIL.UnidentifiedImageError as error:
        if path.suffix.lower() in HEIC_SUFFIXES:
            raise InputError(f"{path}: HEIC cannot be read; export it as JPEG") from error
        raise InputError(f"{path}: not a picture; use JPEG, PNG, TIFF, BMP or WebP") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path}: cannot read this picture: {error}") from error


def _as_rgb(picture: PIL.Image.Image) -> Image:
    if picture.mode.startswith(("I", "F")):
        picture = PIL.Image.fromarray(_as_8_bit(picture))
    if picture.has_transparency_data:
        black = PIL.Image.new("RGBA", picture.size, "black")
        picture = PIL.Image.alpha_composite(black, picture.convert("RGBA"))
    return np.array(picture.convert("RGB"))


def _as_8_bit(grey: PIL.Image.Image) -> Image:
    levels = np.nan_to_num(np.asarray(grey, dtype=np.float32)).clip(min=0)
    brightest = float(levels.max())
    whites = (1, *(2**bits - 1 for bits in SENSOR_BITS))
    white = next((white for white in whites if brightest <= white), brightest)
    return np.asarray(np.rint(levels * (255 / white)), dtype=np.uint8)
