"""Specks that drift with the current, and streak or swell as they pass the lens."""

import math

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
_SPECKS_PER_CUBE = round(SPECKS_PER_M3 * (2 * REACH_M) ** 3)


class Particles:
    """One cube of specks, repeated without end so that some always surround the camera."""

    def __init__(self, rng: np.random.Generator) -> None:
        count = MAX_PARTICLES * _SPECKS_PER_CUBE
        # A row for each axis: NumPy is slow along rows of three.
        self._starts_m = rng.uniform(-REACH_M, REACH_M, (count, 3)).T.copy()
        self._own_m_s = rng.normal((0, 0, SINKING_M_S), WANDER_M_S, (count, 3)).T.copy()
        self._radii_m = rng.lognormal(math.log(MEDIAN_RADIUS_M), RADIUS_SPREAD, count)

    def draw(self, layers: Layers, water: Water, lens: Lens, view: View, light: Lighting) -> None:
        current_m_s, count = water.current_world_m_s, round(water.particles * _SPECKS_PER_CUBE)
        offsets_m = self._starts_m[:, :count] + self._own_m_s[:, :count] * view.time_s
        offsets_m += (current_m_s * view.time_s - view.pose.position_m)[:, None]
        offsets_m -= 2 * REACH_M * np.rint(offsets_m / (2 * REACH_M))
        x, y, z = view.pose.rotation.T @ offsets_m
        seen = np.flatnonzero((z > 2 * NEAREST_M) & (x * x + y * y < (lens.widest * z) ** 2))
        points_m = np.column_stack([x[seen], y[seen], z[seen]])

        range_m = np.linalg.norm(points_m, axis=1)
        radius_px = self._radii_m[seen] * lens.model.fx / range_m
        spread_px = np.hypot(lens.blur_px(range_m, light.scattering_per_m), radius_px / 2)
        area_px = np.pi * radius_px**2 * np.clip(4 * (1 - range_m / REACH_M), 0, 1)
        half_way_m = view.drift(points_m, current_m_s) * lens.exposure_s / 2
        starts, ends = lens.project(points_m - half_way_m), lens.project(points_m + half_way_m)
        shades = illuminate(light, points_m, points_m, 0.0)
        colours = REFLECTANCE * shades[:3] + shades[3:]
        frame = layers.radiance, layers.solid_z_m
        _streak(*frame, starts, ends, z[seen], spread_px, area_px, colours)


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
