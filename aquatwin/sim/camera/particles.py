"""Specks that drift with the current, and streak or swell as they pass the lens."""

import math
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.numerics.compiled import kernel
from aquatwin.sim.camera.layers import Layers
from aquatwin.sim.camera.lens import NEAREST_M, Lens
from aquatwin.sim.camera.light import Lighting, illuminate
from aquatwin.sim.camera.scene import View
from aquatwin.sim.water import MAX_PARTICLES, Water

# All assumed, from farm footage.
SPECKS_PER_M3 = 250
MEDIAN_RADIUS_M, RADIUS_SPREAD = 0.0005, 0.6  # log-normal
REFLECTANCE = 0.6
SINKING_M_S, WANDER_M_S = 0.004, 0.004
REACH_M = 1.0  # a speck beyond it is too small to see
_CUBE_M = 2 * REACH_M
_SPECKS_PER_CUBE = round(SPECKS_PER_M3 * _CUBE_M**3)


class Specks(NamedTuple):
    """Those in one frame, with a row for each."""

    starts: Floats  # the pixels at which the exposure opens and closes
    ends: Floats
    z_m: Floats
    spread_px: Floats
    area_px: Floats
    colours: Floats32  # a column for each

    def draw(self, layers: Layers) -> None:
        _streak(layers.radiance, layers.solid_z_m, *self)


class Particles:
    """One cube of specks, repeated without end so that some always surround the camera."""

    def __init__(self, rng: np.random.Generator) -> None:
        count = MAX_PARTICLES * _SPECKS_PER_CUBE
        # In cubes, with a row for each axis: NumPy is slow along rows of three.
        self._starts = rng.uniform(-REACH_M, REACH_M, (count, 3)).T.copy() / _CUBE_M
        self._own_per_s = rng.normal((0, 0, SINKING_M_S), WANDER_M_S, (count, 3)).T.copy() / _CUBE_M
        self._radii_m = rng.lognormal(math.log(MEDIAN_RADIUS_M), RADIUS_SPREAD, count)

    def seen(self, water: Water, lens: Lens, view: View, light: Lighting) -> Specks:
        current_m_s, count = water.current_world_m_s, round(water.particles * _SPECKS_PER_CUBE)
        offsets = self._own_per_s[:, :count] * view.time_s
        offsets += self._starts[:, :count]
        offsets += ((current_m_s * view.time_s - view.pose.position_m) / _CUBE_M)[:, None]
        offsets -= np.rint(offsets)
        all_m = (_CUBE_M * view.pose.rotation.T) @ offsets
        z_m, ranges_m = all_m[2], np.sqrt(np.square(all_m).sum(axis=0))
        farthest_m = np.minimum(math.hypot(1, lens.widest) * z_m, REACH_M)
        (seen,) = ((z_m > 2 * NEAREST_M) & (ranges_m < farthest_m)).nonzero()
        points_m, range_m = all_m.take(seen, axis=1).T.copy(), ranges_m[seen]

        radius_px = self._radii_m[seen] * lens.model.fx / range_m
        spread_px = np.hypot(lens.blur_px(range_m, light.scattering_per_m), radius_px / 2)
        area_px = 4 * np.pi / REACH_M * radius_px**2 * np.minimum(REACH_M - range_m, REACH_M / 4)
        half_way_m = view.drift(points_m, current_m_s) * (lens.exposure_s / 2)
        pixels = lens.project(np.concatenate([points_m - half_way_m, points_m + half_way_m]))
        starts, ends = pixels[: len(seen)], pixels[len(seen) :]
        shades = illuminate(light, points_m, points_m, 0.0)
        colours = REFLECTANCE * shades[:3] + shades[3:]
        return Specks(starts, ends, z_m[seen], spread_px, area_px, colours)


@kernel
def _streak(
    radiance: Floats32,
    z_m: Floats32,
    starts: Floats,
    ends: Floats,
    speck_z_m: Floats,
    spread_px: Floats,
    area_px: Floats,
    colours: Floats32,
) -> None:
    """Spread each speck's area along its path, with a bell-shaped section."""
    height, width = z_m.shape
    for i in range(len(starts)):
        x0, y0 = starts[i, 0], starts[i, 1]
        dx, dy = ends[i, 0] - x0, ends[i, 1] - y0
        reach, length = 2.45 * spread_px[i], math.hypot(dx, dy) + 1e-6
        peak = min(area_px[i] / (reach * (1.05 * reach + 1.07 * length)), 1.0)
        top, bottom = int(min(y0, y0 + dy) - reach), int(max(y0, y0 + dy) + reach)
        left, right = int(min(x0, x0 + dx) - reach), int(max(x0, x0 + dx) + reach)
        for y in range(max(top, 0), min(bottom + 1, height)):
            for x in range(max(left, 0), min(right + 1, width)):
                along = min(max(((x - x0) * dx + (y - y0) * dy) / length**2, 0.0), 1.0)
                off = ((x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2) / reach**2
                if off < 1 and speck_z_m[i] < z_m[y, x]:
                    for c in range(3):
                        change = colours[c, i] - radiance[c, y, x]
                        radiance[c, y, x] += peak * (1 - off) ** 2 * change
