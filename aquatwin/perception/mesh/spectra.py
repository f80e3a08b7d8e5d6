"""Cut a picture into patches at every scale, and take the spectrum of each."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
import scipy.fft
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats32
from aquatwin.core.numerics.compiled import kernel
from aquatwin.core.numerics.scalars import clamp

PATCH_PX = 64
OVERHANG_PX = 8  # the window has all but faded here, so a patch may stick out of the picture
MIN_STRIDE_PX = 20  # patches that are closer than this only repeat each other
SHADING_PX = 27  # what is smoother than the coarsest mesh that a patch can hold is lighting
# Grey levels. Contrast beyond this is squeezed, so that ropes, glints and the edges of the vehicle
# do not drown faint twine.
FULL_CONTRAST = 8.0

_TAPER = np.sin(np.pi * (np.arange(PATCH_PX) + 0.5) / PATCH_PX) ** 2
# With this gain, a wave's peak in the spectrum is its amplitude.
_WINDOW = (np.outer(_TAPER, _TAPER) * 2 / _TAPER.sum() ** 2).astype(np.float32)


class Octave(NamedTuple):
    """The patches of one scale."""

    scale: int  # source pixels to each of its own
    corners_px: NDArray[np.int64]  # N x 2, in its own pixels
    spectra: NDArray[np.complex64]  # N x 64 x 33


def octaves(picture: Floats32, patch_count: int) -> Iterator[Octave]:
    """From full resolution down to where one patch spans the picture's shorter side.

    Patches cover each octave, and overlap where that brings their number nearer `patch_count`.
    """
    scale = 1
    while scale == 1 or min(picture.shape) > PATCH_PX / 2:
        corners = _spread_patches(picture.shape[0], picture.shape[1], patch_count)
        shading = np.asarray(cv2.blur(picture, (SHADING_PX, SHADING_PX)), np.float32)
        patches = _cut_patches(picture, shading, corners, _WINDOW)
        yield Octave(scale, corners, scipy.fft.rfft2(patches))
        picture, scale = np.asarray(cv2.pyrDown(picture)), scale * 2


@lru_cache
def _spread_patches(height: int, width: int, patch_count: int) -> NDArray[np.int64]:
    stride = clamp(math.sqrt(height * width / patch_count), MIN_STRIDE_PX, PATCH_PX)

    def starts(side: int) -> list[int]:
        room = side - PATCH_PX
        count = max(round((room + 2 * OVERHANG_PX) / stride), 0) + 1
        step = (room + 2 * OVERHANG_PX) / max(count - 1, 1)
        return [round(room / 2 + (index - (count - 1) / 2) * step) for index in range(count)]

    columns = starts(width)
    return np.array([(x, y) for y in starts(height) for x in columns])


@kernel
def _cut_patches(
    grey: Floats32, shading: Floats32, corners: NDArray[np.int64], window: Floats32
) -> Floats32:
    height, width = grey.shape
    patches = np.zeros((len(corners), PATCH_PX, PATCH_PX), np.float32)
    knee = np.float32(FULL_CONTRAST)
    for index in range(len(corners)):
        left, top = corners[index, 0], corners[index, 1]
        first, last = max(-left, 0), min(width - left, PATCH_PX)
        for row in range(max(-top, 0), min(height - top, PATCH_PX)):
            lit = grey[top + row, left + first : left + last]
            smooth = shading[top + row, left + first : left + last]
            taper, out = window[row, first:last], patches[index, row, first:last]
            for column in range(last - first):
                detail = lit[column] - smooth[column]
                out[column] = taper[column] * detail * knee / (knee + abs(detail))
    return patches
