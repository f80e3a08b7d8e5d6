"""How far a piece of net has shifted between two pictures, by phase correlation.

A mesh matches itself at every whole cell. Giving each frequency the same weight leaves its few
peaks no more say than any other, so what never repeats decides: fouling, ropes, crooked twine. The
lamps' pattern, which stays with the camera, is likewise only a few frequencies.
"""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import scipy.fft
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.numerics.scalars import clamp

PEAK_WIDTH_PX = 0.9  # sigma; the finest detail is mostly noise, and is given less weight
GLINT_DEVIATIONS = 2.5  # mean deviations; a brighter speck is a particle, with a motion of its own
MIN_SIGNIFICANCE = 5.5  # standard deviations; unrelated pictures reach about 4
MAX_RIVAL = 0.8  # of the best match's height: a runner-up above this leaves the shift in doubt
_PEAK_RADIUS_PX = 3

Phases = NDArray[np.complex64]


class _Filters(NamedTuple):
    window: Floats32
    weights: Floats32  # centres the correlation, and scales its noise to 1


def phases(pictures: Floats32) -> Phases:
    """The whitened spectrum of a picture, or of each in a stack. Its sides must be even."""
    detail = pictures - pictures.mean(axis=(-2, -1), keepdims=True)
    limit = GLINT_DEVIATIONS * np.abs(detail).mean(axis=(-2, -1), keepdims=True)
    spectra = scipy.fft.rfft2(detail.clip(-limit, limit) * _filters(*pictures.shape[-2:]).window)
    whitened: Phases = spectra * (1 / (np.abs(spectra) + 1e-3))
    return whitened


def correlate(before: Phases, after: Phases) -> Floats32:
    """The significance of every shift, with no shift at [height // 2, width // 2]."""
    height, width = before.shape[-2], 2 * (before.shape[-1] - 1)
    surface: Floats32 = scipy.fft.irfft2(after * before.conj() * _filters(height, width).weights)
    return surface


def clear_shift(surface: Floats32) -> Floats | None:
    """The shift (x, y) in pixels that stands out from all others, if one does."""
    height, width = surface.shape
    _, best, _, (x, y) = cv2.minMaxLoc(surface)
    if best < MIN_SIGNIFICANCE or not (0 < x < width - 1 and 0 < y < height - 1):
        return None
    others = cv2.circle(surface.copy(), (x, y), _PEAK_RADIUS_PX, (0,), cv2.FILLED)
    if others.max() > MAX_RIVAL * best:
        return None
    across, down = surface[y, x - 1 : x + 2].tolist(), surface[y - 1 : y + 2, x].tolist()
    return np.array([x - width // 2 + _summit(*across), y - height // 2 + _summit(*down)])


def _summit(before: float, top: float, after: float) -> float:
    """How far a peak lies from its highest sample. It is a Gaussian, whose log is a parabola."""
    fall_before, fall_after = (math.log(clamp(x / top, 0.01, 0.999)) for x in (before, after))
    return (fall_before - fall_after) / (2 * (fall_before + fall_after))


@cache
def _filters(height: int, width: int) -> _Filters:
    window = np.sqrt(np.outer(np.hanning(height), np.hanning(width)))
    frequency2 = np.add.outer(np.fft.fftfreq(height) ** 2, np.fft.rfftfreq(width) ** 2)
    weights = np.exp(-2 * (np.pi * PEAK_WIDTH_PX) ** 2 * frequency2)
    weights *= height * width / np.sqrt(2 * np.sum(weights**2))
    weights *= (-1.0) ** np.indices(weights.shape).sum(axis=0)
    return _Filters(window.astype(np.float32), weights.astype(np.float32))
