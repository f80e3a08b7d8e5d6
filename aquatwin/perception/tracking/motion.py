"""What moves in front of a fixed camera, whatever its exposure and the light are doing."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from aquatwin.core.arrays import Floats32, Image, Mask
from aquatwin.core.detection import Box
from aquatwin.core.numerics.images import shrunk

SIDE_PX = 160  # of the picture that is worked on
LIGHT_CELL_PX, LIGHT_CELLS = 4, 15  # a change that most of such a square shares is the light's
MIN_CHANGE = 2.5  # grey levels: a fish in murk does little more
CHANGE_IN_NOISES = 2.3
PLAIN_CHANGE = 1.8  # times the least change; a blob stands with no detector to back it
NEW_SCENE = 0.6  # of the picture. So much changes when lamps switch, or the camera is moved
LEARNING_S = 1.0  # how soon the background follows slow changes
FORGETTING_S = 6.0  # how soon it takes in a thing that has come to stay
BEHIND_A_FISH = 0.02  # of those rates: what is taken for a fish for minutes on end is scenery
NOISE_LEARNING_S = 4.0
MIN_EDGE = 14.0  # grey levels within three pixels; shadows and glare are softer
OUTLINE_GAP_PX = 11  # edges this near each other enclose one body
MIN_BODY_PX = 3  # across; weed, specks and bubbles are thinner
MIN_STIR_PX, MIN_BLOB_PX = 8, 16  # in area
DARK = 12  # the grey level below which a camera shows only its own noise
MIN_DETAIL = 0.5  # grey levels; murk and a covered lens show less
SEEN_PERCENTILE = 96  # above this may lie a clock that is drawn over the picture


@dataclass(frozen=True)
class Foreground:
    """What differs from the background. Boxes are shares of the picture's width and height."""

    changed: Mask
    stirring: bool  # a patch as large as the smallest fish has changed
    blobs: tuple[Box, ...]  # round each one that is thick and sharp enough to be a fish
    featureless: bool  # nothing can be made out, not even the walls

    def fill(self, box: Box) -> float:
        """The share of a box that differs from the background."""
        return float(self.changed[_window(box, self.changed.shape)].mean())


class Background:
    """The empty scene, learned as the frames come."""

    def __init__(self) -> None:
        self._scene: Floats32 = np.empty((0, 0, 3), np.float32)
        self._noise: Floats32 = np.empty((0, 0), np.float32)

    def compare(self, image: Image, elapsed_s: float, fish: Sequence[Box]) -> Foreground | None:
        """None if the frame is dark. What is behind `fish` is remembered while they stay."""
        small = cv2.GaussianBlur(shrunk(image, SIDE_PX).astype(np.float32), (0, 0), 0.8)
        grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
        if _upper_level(grey) < DARK:
            return None
        if small.shape != self._scene.shape:
            self._start_from(small)

        light = _change_of_light(small - self._scene)
        residue = small - self._scene - light
        change = _strongest_colour(np.abs(residue))
        threshold = np.maximum(MIN_CHANGE, CHANGE_IN_NOISES * self._noise)
        changed = change > threshold
        if not fish and changed.mean() > NEW_SCENE:
            self._start_from(small)
            return Foreground(changed, stirring=True, blobs=(), featureless=False)

        learning_s = np.full_like(change, elapsed_s)
        for box in fish:
            learning_s[_window(box, change.shape)] = BEHIND_A_FISH * elapsed_s
        rate = learning_s / np.where(changed, np.float32(FORGETTING_S), np.float32(LEARNING_S))
        self._scene += light * (elapsed_s / LEARNING_S) + residue * cv2.merge([rate] * 3)
        self._noise += (np.minimum(change, threshold) - self._noise) * learning_s / NOISE_LEARNING_S

        patches = cv2.connectedComponentsWithStats(changed.astype(np.uint8))[2][1:]
        stirring = bool((patches[:, cv2.CC_STAT_AREA] >= MIN_STIR_PX).any())
        plain = change > PLAIN_CHANGE * threshold
        blobs = _blobs(plain & _outlined(residue)) if plain.sum() >= MIN_BLOB_PX else ()
        featureless = _upper_level(cv2.absdiff(grey, cv2.blur(grey, (9, 9)))) < MIN_DETAIL
        return Foreground(changed, stirring, blobs, featureless)

    def _start_from(self, small: cv2.typing.MatLike) -> None:
        self._scene = np.array(small, np.float32)
        self._noise = np.full(small.shape[:2], MIN_CHANGE / CHANGE_IN_NOISES, np.float32)


def _upper_level(grey: cv2.typing.MatLike) -> float:
    levels = grey[::2, ::2].ravel()
    rank = round(SEEN_PERCENTILE / 100 * (len(levels) - 1))
    return float(np.partition(levels, rank)[rank])


def _strongest_colour(picture: cv2.typing.MatLike) -> Floats32:
    return np.asarray(np.maximum.reduce(cv2.split(picture)), np.float32)


def _change_of_light(difference: Floats32) -> Floats32:
    """The median over a wide neighbourhood, which a fish covers less than half of."""
    height, width = difference.shape[:2]
    cells = difference[::LIGHT_CELL_PX, ::LIGHT_CELL_PX]
    levels = np.clip(cells + 128.5, 0, 255).astype(np.uint8)  # OpenCV's wide medians take bytes
    rim = LIGHT_CELLS // 2
    mirrored = cv2.copyMakeBorder(levels, rim, rim, rim, rim, cv2.BORDER_REFLECT)
    median = cv2.medianBlur(mirrored, LIGHT_CELLS)[rim:-rim, rim:-rim].astype(np.float32) - 128
    return np.asarray(cv2.resize(median, (width, height)), np.float32)


def _outlined(residue: Floats32) -> Mask:
    steps = _strongest_colour(cv2.morphologyEx(residue, cv2.MORPH_GRADIENT, _square(3)))
    edges = (steps > MIN_EDGE).astype(np.uint8)
    return np.asarray(cv2.morphologyEx(edges, cv2.MORPH_CLOSE, _square(OUTLINE_GAP_PX)), bool)


def _blobs(mask: Mask) -> tuple[Box, ...]:
    bodies = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, _square(MIN_BODY_PX))
    bodies = cv2.morphologyEx(bodies, cv2.MORPH_CLOSE, _square(2 * MIN_BODY_PX - 1))
    rows, columns = mask.shape
    return tuple(
        Box(x / columns, y / rows, (x + width) / columns, (y + height) / rows)
        for x, y, width, height, area in cv2.connectedComponentsWithStats(bodies)[2][1:].tolist()
        if area >= MIN_BLOB_PX
    )


def _square(side_px: int) -> cv2.typing.MatLike:
    return np.ones((side_px, side_px), np.uint8)


def _window(box: Box, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The pixels that a box touches: at least one."""
    last = np.array([shape[1], shape[0]] * 2) - 1
    x0, y0, x1, y1 = np.clip(np.multiply(box, last + 1), 0, last).astype(int)
    return slice(y0, y1 + 1), slice(x0, x1 + 1)
