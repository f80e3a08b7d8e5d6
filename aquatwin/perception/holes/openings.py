"""Trace the twine with a ridge filter, and measure the openings that it encloses."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.numerics.compiled import kernel

Labels: TypeAlias = NDArray[np.int32]

LOCAL_RIDGE_SHARE = 0.5  # of the mean ridge nearby: low, so that a faint bar still closes its cell
GLOBAL_RIDGE_SHARE = 0.3  # of the picture's mean ridge: keeps the middle of a large hole clear
SHARES_SMOOTHING_PITCHES = 0.095  # the smoothing at which those two shares hold
MIN_RIDGE_LEVELS = 0.25  # 8-bit rounding alone makes ridges this high
NEARBY_PITCHES = 4.0


@dataclass(frozen=True)
class Openings:
    """The patches between the twine. Row 0 of each table stands for the twine itself."""

    ridge: Floats32  # how far each pixel stands out as a line, in grey levels
    labels: Labels
    area_px: Floats
    centre_px: Floats  # N x 2: x, y
    spread_px2: Floats  # N x 3: the second moments xx, xy and yy


def trace_openings(shade: Floats32, pitch_px: float, smoothing_px: float) -> Openings:
    """The openings of a mesh of about this pitch, whose twine is the higher in `shade`."""
    smooth = np.asarray(cv2.GaussianBlur(shade, (0, 0), smoothing_px), np.float32)
    ridge = _ridges(smooth, smoothing_px**2)
    window = round(NEARBY_PITCHES * pitch_px) | 1
    # Lines drawn thinner fill less of the picture, so that their mean ridge is lower.
    thinness = max(SHARES_SMOOTHING_PITCHES * pitch_px / smoothing_px, 1.0)
    floor = max(thinness * GLOBAL_RIDGE_SHARE * cv2.mean(ridge)[0], MIN_RIDGE_LEVELS)
    threshold = thinness * LOCAL_RIDGE_SHARE * cv2.blur(ridge, (window, window))
    is_open = (ridge < threshold) | (ridge < floor)
    count, found = cv2.connectedComponents(is_open.view(np.uint8), connectivity=4)
    labels = np.asarray(found, dtype=np.int32)
    sums = _moments(labels, count)
    area = np.maximum(sums[:, 0], 1.0)
    x, y, xx, xy, yy = (sums[:, 1:] / area[:, None]).T
    pixel = 1 / 12  # the second moment of one pixel about its own centre
    spread = np.column_stack([xx - x * x + pixel, xy - x * y, yy - y * y + pixel])
    return Openings(ridge, labels, area, np.column_stack([x, y]), spread)


@kernel
def _ridges(smooth: Floats32, gain: float) -> Floats32:
    """The steepest downward curvature at each pixel: the Hessian's lower eigenvalue, negated."""
    height, width = smooth.shape
    ridge = np.empty((height, width), np.float32)
    half, quarter, scale = np.float32(0.5), np.float32(0.25), np.float32(gain)
    for y in range(height):
        above, row, below = smooth[max(y - 1, 0)], smooth[y], smooth[min(y + 1, height - 1)]
        out = ridge[y]
        for x in range(width - 2):
            twice = row[x + 1] + row[x + 1]
            xx = row[x] + row[x + 2] - twice
            yy = above[x + 1] + below[x + 1] - twice
            xy = quarter * (above[x] + below[x + 2] - above[x + 2] - below[x])
            split = half * (xx - yy)
            curvature = math.sqrt(split * split + xy * xy) - half * (xx + yy)
            out[x + 1] = scale * max(curvature, np.float32(0.0))
        out[0], out[width - 1] = out[1], out[width - 2]
    return ridge


@kernel
def _moments(labels: Labels, count: int) -> Floats:
    """For each opening, the sums of 1, x, y, xx, xy and yy, a run at a time."""
    height, width = labels.shape
    sums = np.zeros((count, 6))
    for y in range(height):
        end = 0
        while end < width:
            start, label = end, labels[y, end]
            while end < width and labels[y, end] == label:
                end += 1
            if label == 0:
                continue
            run, x = end - start, (start + end - 1) / 2
            sums[label, 0] += run
            sums[label, 1] += run * x
            sums[label, 2] += run * y
            sums[label, 3] += run * (x * x + (run * run - 1) / 12)
            sums[label, 4] += run * x * y
            sums[label, 5] += run * y * y
    return sums
