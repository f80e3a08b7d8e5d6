"""The part of a fixed camera's picture that is counted in, turned so that fish pass sideways."""

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box
from aquatwin.core.errors import InputError
from aquatwin.perception.black_bars import BLACK_LEVEL, inside_black_bars

WHOLE = Box(0, 0, 1, 1)
MIN_SIDE_PX = 32
BAR_SMEAR = 0.02  # of the picture: compression smears the edge of a bar this far


def region_shares(region: Box | None, width: int, height: int) -> Box:
    """A user's region is in pixels, unless no edge of it is beyond 1."""
    if region is None:
        return WHOLE
    shares = region if max(region) <= 1 else Box(*np.divide(region, (width, height) * 2).tolist())
    if max(shares) > 1 or min(shares.width * width, shares.height * height) < MIN_SIDE_PX:
        raise InputError(
            f"--region: keep it within the picture of {width} x {height}, "
            f"and at least {MIN_SIDE_PX} pixels a side"
        )
    return shares


def framed(image: Image, crop: Box, vertical: bool) -> Image:
    """`crop` is in shares. Where the water runs `vertical`, the top becomes the left."""
    x0, y0, x1, y1 = np.rint(np.multiply(crop, image.shape[1::-1] * 2)).astype(int)
    return np.ascontiguousarray(np.rot90(image[y0:y1, x0:x1], int(vertical)))


class BarTrimmer:
    """Takes black bars off a region. A margin in which anything has ever shown is no bar."""

    def __init__(self) -> None:
        self._view: tuple[object, ...] = ()
        self._lit = np.array(WHOLE, float)  # in shares of the region

    def crop(self, image: Image, region: Box) -> Box:
        picture = framed(image, region, vertical=False)
        left, top, width, height = inside_black_bars(picture)
        lit = np.divide((left, top, left + width, top + height), picture.shape[1::-1] * 2)
        if picture[::8, ::8].max() > BLACK_LEVEL:  # a black frame tells nothing
            if self._view != (view := (image.shape, region)):
                self._view, self._lit = view, lit
            spread = (lit - self._lit) * (-1, -1, 1, 1) > BAR_SMEAR
            self._lit = np.where(spread, WHOLE, self._lit)
        return Box(*(self._lit * ((region.width, region.height) * 2) + region[:2] * 2).tolist())
