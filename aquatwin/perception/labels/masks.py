"""Per-pixel labels of a net, kept as PNG files beside a data set's images."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats32
from aquatwin.core.errors import InputError
from aquatwin.core.segmentation import STRIDE_PX

# Each `Measure` is a colour of its picture. Levels 1 to 255 span these values, and 0 is unknown.
LOWEST, HIGHEST = np.array([(0, 1), (0, 6), (-1, 5)], np.float32).T
_STEP = (HIGHEST - LOWEST) / 254


class Masks(NamedTuple):
    regions: NDArray[np.uint8]  # a `Region` for each pixel, or UNLABELLED
    measures: Floats32  # a picture for each `Measure`, at a segmenter's stride; NaN if unknown


def write_masks(image_path: Path, masks: Masks) -> None:
    steps = (masks.measures.transpose(1, 2, 0).clip(LOWEST, HIGHEST) - LOWEST) / _STEP
    levels = np.nan_to_num(np.rint(steps + 1)).astype(np.uint8)
    for path, picture in zip(_paths(image_path), (masks.regions, levels), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        PIL.Image.fromarray(picture).save(path, compress_level=3)


def has_masks(image_path: Path) -> bool:
    return _paths(image_path)[0].exists()


def read_masks(image_path: Path) -> Masks:
    """An image without a picture of its measures has them all unknown."""
    regions_path, measures_path = _paths(image_path)
    try:
        regions = np.asarray(PIL.Image.open(regions_path))
        levels = np.zeros((*np.floor_divide(regions.shape[:2], STRIDE_PX), 3), np.uint8)
        if measures_path.exists():
            levels = np.asarray(PIL.Image.open(measures_path).convert("RGB"))
    except OSError as error:
        raise InputError(
            f"{image_path}: cannot read its mask ({error}); `dataset --masks` writes them"
        ) from error
    if regions.ndim != 2:
        raise InputError(f"{regions_path}: must hold one class number for each pixel, not colours")
    measures = np.where(levels > 0, LOWEST + _STEP * (levels - np.float32(1)), np.float32("nan"))
    return Masks(regions, measures.transpose(2, 0, 1))


def _paths(image_path: Path) -> tuple[Path, Path]:
    """Those in masks/SPLIT and measures/SPLIT, for one in images/SPLIT."""
    root, below = image_path.parent.parent.parent, Path(*image_path.with_suffix(".png").parts[-2:])
    return root / "masks" / below, root / "measures" / below
