"""How the net moves across the picture from frame to frame. No camera model is needed."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32, Image
from aquatwin.core.numerics.images import to_grey
from aquatwin.perception.mesh.correlation import Phases, clear_shift, correlate, phases
from aquatwin.perception.mesh.reading import MeshReading

WORKING_PIXELS = 320 * 180
TILE_PX = 64
TILE_STRIDE_PX = 56
MIN_TILES = 4  # three fix an affine map, and one more checks it
MIN_AGREEING = 0.5  # of the tiles on the net; a few can always be fitted by chance
MAX_RESIDUAL_PX = 2.0  # less than half of any mesh that shows at the working size


@dataclass(frozen=True)
class ImageMotion:
    """An affine map from one frame's pixels to the next one's."""

    matrix: Floats  # 2 x 3

    def carry(self, points_px: Floats) -> Floats:
        """Where points (... x 2) of the earlier frame are in the later one."""
        return points_px @ self.matrix[:, :2].T + self.matrix[:, 2]

    def carry_back(self, points_px: Floats) -> Floats:
        return np.asarray((points_px - self.matrix[:, 2]) @ np.linalg.pinv(self.matrix[:, :2]).T)


class _Frame(NamedTuple):
    grey: Floats32  # at the working size
    whole: Phases  # at half of that
    tiles_px: Floats  # the centres of the tiles that show net


class MotionTracker:
    """Matches the whole frame for a first guess, and then tiles for roll, zoom and perspective."""

    def __init__(self) -> None:
        self._previous: _Frame | None = None

    def update(self, image: Image, reading: MeshReading | None = None) -> ImageMotion | None:
        """The motion since the last call, or None when unsure.

        With the frame's reading, parts of the vehicle and overlays have no say.
        """
        before, after = self._previous, _prepare(image, reading)
        self._previous = after
        if before is None or before.grey.shape != after.grey.shape:
            return None
        source, target = _match_tiles(before, after)
        if len(source) < MIN_TILES:
            return None
        scale = np.divide(image.shape[:2], after.grey.shape)[::-1]
        matrix, fits = cv2.estimateAffine2D(
            (source + 0.5) * scale - 0.5,
            (target + 0.5) * scale - 0.5,
            ransacReprojThreshold=MAX_RESIDUAL_PX * scale.max(),
        )
        if matrix is None or fits.sum() < max(MIN_TILES, MIN_AGREEING * len(before.tiles_px)):
            return None
        return ImageMotion(np.asarray(matrix, dtype=np.float64))


def _prepare(image: Image, reading: MeshReading | None) -> _Frame:
    shrink = math.sqrt(WORKING_PIXELS / (image.shape[0] * image.shape[1]))
    height, width = (max(4 * round(side * shrink / 4), TILE_PX) for side in image.shape[:2])
    grey = cv2.resize(to_grey(image), (width, height), interpolation=cv2.INTER_AREA)
    grey = grey.astype(np.float32)
    tiles = np.array([(x, y) for y in _tile_centres(height) for x in _tile_centres(width)])
    if reading is not None and reading.found:
        on_net = np.isfinite(reading.period_map(width, height))
        tiles = tiles[on_net[tiles[:, 1], tiles[:, 0]]]
    return _Frame(grey, phases(np.asarray(cv2.pyrDown(grey))), tiles - 0.5)


def _tile_centres(side: int) -> list[int]:
    count = math.ceil((side - TILE_PX) / TILE_STRIDE_PX) + 1
    return [round(centre) for centre in np.linspace(TILE_PX / 2, side - TILE_PX / 2, count)]


def _match_tiles(before: _Frame, after: _Frame) -> tuple[Floats, Floats]:
    """The centres of the tiles that were found again, in each of the two frames."""
    if len(before.tiles_px) < MIN_TILES:
        return np.empty((0, 2)), np.empty((0, 2))
    overall = clear_shift(correlate(before.whole, after.whole))
    guesses = before.tiles_px + (0 if overall is None else np.round(2 * overall))
    surfaces = correlate(_tiles(before.grey, before.tiles_px), _tiles(after.grey, guesses))
    shifts = [clear_shift(surface) for surface in surfaces]
    found = [shift is not None for shift in shifts]
    residuals = np.reshape([shift for shift in shifts if shift is not None], (-1, 2))
    return before.tiles_px[found], guesses[found] + residuals


def _tiles(grey: Floats32, centres_px: Floats) -> Phases:
    size = (TILE_PX, TILE_PX)
    return phases(np.stack([cv2.getRectSubPix(grey, size, (x, y)) for x, y in centres_px]))
