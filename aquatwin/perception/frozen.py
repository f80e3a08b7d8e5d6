"""Frozen video: a camera or recorder that repeats one picture under fresh time stamps."""

import cv2
import numpy as np

from aquatwin.core.arrays import Floats32, Image, Mask
from aquatwin.core.numerics.images import to_grey

SAMPLES_ACROSS, CELL_SAMPLES = 320, 8  # a cell is a square of this many samples a side
MAX_REQUANTISATION = 2.0  # grey levels by which a new key frame shifts the mean of a cell
MAX_OVERLAY = 0.015  # of the cells: the digits of a clock that is drawn over the picture
MIN_NOISE = 0.005  # of the samples change between live frames. Real footage shows 0.06 or more
MAX_CREDIT = 8  # noisy frames in a row that a freeze may hold: a key frame, and its refinements


class FreezeDetector:
    """Finds stretches of `min_duration_s` or more in which neither the scene nor its noise changes.

    Feed it five frames a second or more, so that most pairs of them have no key frame between.
    """

    def __init__(self, min_duration_s: float, least_change: float = 0.0) -> None:
        """A mean change of fewer grey levels than `least_change` is put down to the codec."""
        self._min_duration_s, self._least_change = min_duration_s, least_change
        self._previous: Image = np.empty((0, 0), np.uint8)
        self._reference: Floats32 = np.empty((0, 0), np.float32)  # cells, as the stretch began
        self._moved: Mask = np.empty((0, 0), bool)  # the cells that have changed since
        self._since_s = 0.0
        self._credit = 0  # repeated frames, less noisy ones

    def feed(self, image: Image, time_s: float) -> float | None:
        """The time since which the picture has been frozen, or None if it may be live."""
        step = max(image.shape[1] // SAMPLES_ACROSS, 1)
        grey = np.ascontiguousarray(to_grey(image)[::step, ::step])
        size = max(grey.shape[1] // CELL_SAMPLES, 1), max(grey.shape[0] // CELL_SAMPLES, 1)
        cells, previous, self._previous = _cell_means(grey, size), self._previous, grey
        if grey.shape != previous.shape or time_s < self._since_s:
            self._restart(cells, time_s)
            return None

        self._moved |= np.abs(cells - self._reference) > MAX_REQUANTISATION
        noise = _cell_means(grey != previous, size) * ~self._moved
        repeated = (
            noise.mean() < MIN_NOISE or cv2.absdiff(grey, previous).mean() < self._least_change
        )
        self._credit = min(self._credit + (1 if repeated else -1), MAX_CREDIT)
        if self._moved.mean() > MAX_OVERLAY or self._credit < 0:
            self._restart(cells, time_s)
            return None
        return self._since_s if time_s - self._since_s >= self._min_duration_s else None

    def _restart(self, cells: Floats32, time_s: float) -> None:
        self._reference, self._moved = cells, np.zeros(cells.shape, bool)
        self._since_s, self._credit = time_s, 0


def _cell_means(samples: Image | Mask, size: tuple[int, int]) -> Floats32:
    means = cv2.resize(samples.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    return np.asarray(means, np.float32)
