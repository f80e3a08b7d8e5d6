"""Upright ropes in a picture of a net."""

from functools import cache

import cv2
import numpy as np
from scipy import ndimage

from aquatwin.core.arrays import Floats, Floats32, Image
from aquatwin.core.numerics.compiled import kernel

WIDTH_PX, HEIGHT_PX = 160, 24  # twine all but averages out, and a rope is a few pixels wide
BAND = 0.6  # of the picture's height, about its middle: a rope must cross most of this
LEANS_PX = np.linspace(-52, 52, 27)  # from the band's top to its bottom: up to 44 degrees
WIDEST_PX = 11  # a fish is wider
MIN_CONTRAST = 4.0  # times that of the mesh
MIN_GREY_LEVELS = 6.0


def find_ropes(image: Image) -> Floats:
    """The N x 2 pixels at which ropes cross the picture's middle row."""
    height, width = image.shape[:2]
    margin = round(height * (1 - BAND) / 2)
    band = image[margin : height - margin]
    small = cv2.resize(band, (WIDTH_PX, HEIGHT_PX), interpolation=cv2.INTER_AREA)
    smooth = cv2.blur(small.astype(np.float32), (3, 1))
    background = cv2.medianBlur(small, 2 * WIDEST_PX + 1)
    points = cv2.remap(smooth - background, *_leaning_lines(), cv2.INTER_LINEAR)
    contrast = np.asarray(points, np.float32).reshape(HEIGHT_PX, -1)
    strengths = np.maximum(_lower_quartiles(contrast), _lower_quartiles(-contrast)).clip(0)
    # In any colour: a blue rope can be just as bright as the net behind it.
    lines = strengths.reshape(len(LEANS_PX), WIDTH_PX, -1).max(axis=0).max(axis=1)
    threshold = max(MIN_CONTRAST * float(np.median(lines)), MIN_GREY_LEVELS)
    is_peak = lines == ndimage.maximum_filter1d(lines, 2 * WIDEST_PX - 1)
    is_narrow = ndimage.grey_opening(lines, WIDEST_PX + 1) < lines / 2
    columns = np.flatnonzero(is_peak & is_narrow & (lines > threshold))
    across_px = (columns + 0.5) * width / WIDTH_PX - 0.5
    return np.column_stack([across_px, np.full(len(columns), (height - 1) / 2)])


@cache
def _leaning_lines() -> tuple[Floats32, Floats32]:
    """The x and y of each line's points. A column of these is one lean through one place."""
    y, lean_px, x = np.meshgrid(range(HEIGHT_PX), LEANS_PX, range(WIDTH_PX), indexing="ij")
    x = x - lean_px / HEIGHT_PX * (y - (HEIGHT_PX - 1) / 2)
    return x.reshape(HEIGHT_PX, -1).astype(np.float32), y.reshape(HEIGHT_PX, -1).astype(np.float32)


@kernel
def _lower_quartiles(values: Floats32) -> Floats32:
    """Of each column, by an insertion sort of its least values that runs on all columns at once."""
    least = np.full((len(values) // 4 + 1, values.shape[1]), np.inf, np.float32)
    for y in range(len(values)):
        carried = values[y].copy()
        for rank in range(len(least)):
            kept = least[rank]
            for x in range(len(kept)):
                kept[x], carried[x] = min(kept[x], carried[x]), max(kept[x], carried[x])
    quartiles: Floats32 = least[-1]
    return quartiles
