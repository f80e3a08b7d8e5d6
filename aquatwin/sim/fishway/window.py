"""The window between the camera and the water: its scratches, its growth and the glare on it.

All figures are assumed.
"""

import math

import cv2
import numpy as np

from aquatwin.core.arrays import Floats32, Image
from aquatwin.sim.fishway.settings import CulvertSettings
from aquatwin.sim.solids import mottle

SCRATCHES = 40  # on the most worn window
FLICKER, FLICKER_HZ = 0.08, 0.7  # of the glare, as the surface moves


class Window:
    """`lamp_side` is -1 for a lamp at the left of the picture, and 1 at the right."""

    def __init__(
        self,
        culvert: CulvertSettings,
        shape: tuple[int, int],
        lamp_side: int,
        rng: np.random.Generator,
    ) -> None:
        growth = _growth(shape, culvert.window_wear, rng)[..., None]
        scratches = _scratches(shape, culvert.window_wear, rng)[..., None]
        algae = rng.uniform(30, 130) * rng.uniform((0.7, 0.9, 0.3), (1.1, 1.1, 0.8))
        cast = np.exp(0.2 * culvert.glare * np.dstack([mottle(rng, shape, (2, 2)) for _ in "rgb"]))
        self._transmission = (cast * (1 - growth) * (1 - scratches)).astype(np.float32)
        self._veil = (growth * algae + scratches * rng.uniform(120, 255)).astype(np.float32)
        self._glare = culvert.glare * _glare(shape, lamp_side, rng)

    def seen_through(self, image: Image, time_s: float) -> Image:
        flicker = 1 + FLICKER * math.sin(math.tau * FLICKER_HZ * time_s)
        seen = image * self._transmission + self._veil + flicker * self._glare
        return np.asarray(cv2.convertScaleAbs(seen), np.uint8)


def _growth(shape: tuple[int, int], wear: float, rng: np.random.Generator) -> Floats32:
    """The opacity of a film of algae, with tufts and spots."""
    patches = mottle(rng, shape, (4, 6)) + 0.5 * mottle(rng, shape, (14, 20))
    spots = mottle(rng, shape, (50, 70)) + 0.4 * patches - 2.2
    return np.asarray(wear * (np.clip(0.25 * patches, 0, 0.6) + np.clip(spots, 0, 0.4)), np.float32)


def _scratches(shape: tuple[int, int], wear: float, rng: np.random.Generator) -> Floats32:
    marks = np.zeros(shape, np.uint8)
    for _ in range(round(SCRATCHES * wear * rng.random())):
        headings = rng.uniform(0, math.tau) + rng.normal(0, 0.1) * np.arange(10)
        steps = rng.uniform(0.005, 0.05) * np.column_stack([np.cos(headings), np.sin(headings)])
        points = (rng.random(2) + steps.cumsum(axis=0)) * shape[::-1]
        cv2.polylines(marks, [points.astype(np.int32)], False, (rng.uniform(20, 120),), 1, 16)
    return np.asarray(cv2.GaussianBlur(marks, (0, 0), 0.7) / 255, np.float32)


def _glare(shape: tuple[int, int], lamp_side: int, rng: np.random.Generator) -> Floats32:
    """Grey levels added by the lamp's beam and reflections, and by shafts of sun from above."""
    y, x = np.mgrid[-1:1:48j, -1:1:64j]
    x = x * lamp_side
    beam = rng.uniform(0, 70) * np.exp(-(((x - rng.uniform(0.3, 1)) / rng.uniform(0.1, 0.5)) ** 2))
    for _ in range(rng.integers(4)):
        x0, y0, across, down = rng.uniform((0.5, -1, 0.06, 0.04), (1.05, 0.6, 0.25, 0.2))
        beam += rng.uniform(60, 220) * np.exp(-(((x - x0) / across) ** 2) - ((y - y0) / down) ** 2)
    shafts = np.interp(x + rng.normal(0, 0.5) * y, np.linspace(-2, 2, 24), rng.random(24))
    sky = rng.uniform(0, 160) * np.exp(-rng.uniform(1, 3) * (y + 1)) * (1 - rng.random() * shafts)
    lamp_colour, sky_colour = rng.uniform((0.7, 0.7, 0.8), 1), rng.uniform((0.1, 0.6, 0.8), 1)
    glare = beam[..., None] * lamp_colour + sky[..., None] * sky_colour
    return np.asarray(cv2.resize(glare.astype(np.float32), shape[::-1]), np.float32)
