"""Drawing solids. Each is rasterised alone, blurred for its range and motion, and laid in."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.compiled import inlined, kernel
from aquatwin.sim.camera.layers import Layers
from aquatwin.sim.camera.lens import NEAREST_M, Lens
from aquatwin.sim.camera.light import Lighting, illuminate
from aquatwin.sim.camera.scene import View
from aquatwin.sim.procedural import sample
from aquatwin.sim.solids import Solid

INVISIBLE = 6.0  # e-foldings of contrast, after which a solid changes no pixel
OCCLUDING = 0.3  # the opacity from which a solid owns a pixel
MAX_BLUR_PX = 24.0


class Drawn(NamedTuple):
    """Where a solid fell in the picture."""

    number: int  # as in `Layers.owner`
    label: str | None
    window: tuple[slice, slice]
    area_px: int  # before anything hid it
    range_m: float


def draw_solids(
    layers: Layers, solids: Sequence[Solid], lens: Lens, view: View, light: Lighting
) -> list[Drawn]:
    """The farthest go first, so that soft edges and clear fins blend with what is behind them."""
    layers.clear_solids()
    forward = view.pose.rotation[:, 2]
    ordered = sorted(solids, key=lambda solid: -(solid.surface.vertices_m @ forward).max())
    attempts = [_draw(layers, n, solid, lens, view, light) for n, solid in enumerate(ordered)]
    return [drawn for drawn in attempts if drawn]


def _draw(
    layers: Layers, number: int, solid: Solid, lens: Lens, view: View, light: Lighting
) -> Drawn | None:
    vertices_m, triangles, skin_places = solid.surface
    points_m = view.pose.to_local(vertices_m)
    ahead = points_m[points_m[:, 2] > NEAREST_M]
    if not len(ahead) or light.fading_per_m.min() * ahead[:, 2].min() > INVISIBLE:
        return None
    pixels, size = lens.project(points_m), layers.owner.shape[::-1]
    low, high = np.array([(axis.min(), axis.max()) for axis in pixels.T]).T
    if (high < 0).any() or (low > size).any():
        return None
    centre_m = ahead.mean(axis=0)
    blur = _blur_kernel(solid, centre_m, lens, view, light)
    low = np.maximum(low - len(blur) / 2, 0).astype(int)
    high = np.minimum(high + len(blur) / 2 + 1, size).astype(int)

    shades = illuminate(light, points_m, _normals(points_m, triangles), float(solid.gloss))
    corners = np.hstack([pixels - low, points_m[:, 2:], skin_places, shades.T], dtype=np.float32)
    width, height = high - low
    sprite = np.zeros((height, width, 4), np.float32)
    sprite_z_m = np.full((height, width), np.inf, np.float32)
    _rasterise(sprite, sprite_z_m, corners, triangles, _skin_level(solid, centre_m[2], lens))
    area_px = np.count_nonzero(sprite[..., 3] > OCCLUDING)
    sprite_z_m[np.isinf(sprite_z_m)] = ahead[:, 2].min()  # where the blur will spread it

    blurred = np.asarray(cv2.filter2D(sprite, -1, blur), dtype=np.float32)
    frame = (layers.radiance, layers.solid_z_m, layers.owner, layers.hidden, layers.net_z_m)
    _lay_in(*frame, blurred, sprite_z_m, low[0], low[1], number)
    window = slice(low[1], high[1]), slice(low[0], high[0])
    return Drawn(number, solid.label, window, int(area_px), float(np.linalg.norm(centre_m)))


def _blur_kernel(
    solid: Solid, centre_m: Floats, lens: Lens, view: View, light: Lighting
) -> Floats32:
    """A Gaussian for water and lens, drawn out along the solid's motion through the picture."""
    focal_px, z_m = lens.model.fx, centre_m[2]
    water_px = float(lens.blur_px(np.sqrt(centre_m @ centre_m), light.scattering_per_m))
    still_px = min(math.hypot(water_px, solid.softness_m * focal_px / z_m), MAX_BLUR_PX)
    drift = view.drift(centre_m, solid.velocity_m_s)
    smear_px = (drift[:2] - centre_m[:2] * drift[2] / z_m) * focal_px / z_m * lens.exposure_s
    smear_px = smear_px.clip(-2 * MAX_BLUR_PX, 2 * MAX_BLUR_PX)
    spread = still_px**2 * np.eye(2) + np.outer(smear_px, smear_px) / 12
    reach = math.ceil(2 * math.sqrt(spread.diagonal().max()))
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].T
    weights = np.exp(-0.5 * np.sum(offsets @ np.linalg.inv(spread) * offsets, axis=-1))
    return np.asarray(weights / weights.sum(), dtype=np.float32)


def _skin_level(solid: Solid, z_m: float, lens: Lens) -> Floats32:
    """The scale of the skin that has one or two texels for each pixel."""
    levels = solid.skin.levels
    size_px = np.linalg.norm(np.ptp(solid.surface.vertices_m, axis=0)) * lens.model.fx / z_m
    halvings = int(math.log2(max(max(levels[0].shape) / (size_px + 1), 1)))
    return levels[min(halvings, len(levels) - 1)]


@kernel
def _normals(points_m: Floats, triangles: NDArray[np.int64]) -> Floats:
    """At each vertex, the sum of the normals of its triangles."""
    normals = np.zeros_like(points_m)
    for t in range(len(triangles)):
        a, b, c = points_m[triangles[t, 0]], points_m[triangles[t, 1]], points_m[triangles[t, 2]]
        for axis in range(3):
            j, k = (axis + 1) % 3, (axis + 2) % 3
            cross = (b[j] - a[j]) * (c[k] - a[k]) - (b[k] - a[k]) * (c[j] - a[j])
            for corner in range(3):
                normals[triangles[t, corner], axis] += cross
    return normals


@kernel
def _rasterise(
    sprite: Floats32, z_m: Floats32, corners: Floats32, triangles: NDArray[np.int64], skin: Floats32
) -> None:
    """A row of `corners` is a vertex: x, y, z, its place on the skin, its gains and its veils."""
    height, width = z_m.shape
    here = np.empty(corners.shape[1], np.float32)
    for t in range(len(triangles)):
        a, b, c = corners[triangles[t, 0]], corners[triangles[t, 1]], corners[triangles[t, 2]]
        area = _twice_area(a, b, c[0], c[1])
        if min(a[2], b[2], c[2]) < NEAREST_M or area == 0:
            continue
        left, right = _span(a[0], b[0], c[0], width)
        top, bottom = _span(a[1], b[1], c[1], height)
        for y in range(top, bottom):
            for x in range(left, right):
                wa, wb = _twice_area(b, c, x, y) / area, _twice_area(c, a, x, y) / area
                wc = _twice_area(a, b, x, y) / area
                if wa < 0 or wb < 0 or wc < 0:
                    continue
                wa, wb, wc = wa / a[2], wb / b[2], wc / c[2]  # for perspective
                z = 1 / (wa + wb + wc)
                if z < z_m[y, x] or sprite[y, x, 3] < 0.99:
                    for k in range(2, len(here)):
                        here[k] = (wa * a[k] + wb * b[k] + wc * c[k]) * z
                    _paint(sprite, z_m, x, y, here, skin)


@inlined
def _twice_area(a: Floats32, b: Floats32, x: float, y: float) -> float:
    return float((a[0] - float(x)) * (b[1] - float(y)) - (a[1] - float(y)) * (b[0] - float(x)))


@inlined
def _span(a: float, b: float, c: float, size: int) -> tuple[int, int]:
    return max(math.ceil(min(a, b, c)), 0), min(math.floor(max(a, b, c)) + 1, size)


@inlined
def _paint(sprite: Floats32, z_m: Floats32, x: int, y: int, here: Floats32, skin: Floats32) -> None:
    """Put one fragment over or under what the pixel already holds."""
    column, row = here[3] * skin.shape[2] - 0.5, here[4] * skin.shape[1] - 0.5
    opacity = sample(skin, 3, row, column)
    if opacity < 0.02:
        return
    on_top = here[2] < z_m[y, x]
    old, new = (1 - opacity, 1.0) if on_top else (1.0, 1.0 - sprite[y, x, 3])
    for c in range(3):
        radiance = sample(skin, c, row, column) * here[5 + c] + opacity * here[8 + c]
        sprite[y, x, c] = old * sprite[y, x, c] + new * radiance
    sprite[y, x, 3] = old * sprite[y, x, 3] + new * opacity
    z_m[y, x] = min(z_m[y, x], here[2])


@kernel
def _lay_in(
    radiance: Floats32,
    z_m: Floats32,
    owner: NDArray[np.int16],
    hidden: Floats32,
    net_z_m: Floats32,
    sprite: Floats32,
    sprite_z_m: Floats32,
    left: int,
    top: int,
    number: int,
) -> None:
    for row in range(sprite.shape[0]):
        for column in range(sprite.shape[1]):
            y, x = top + row, left + column
            opacity, z = sprite[row, column, 3], sprite_z_m[row, column]
            if opacity < 1e-3 or z > z_m[y, x]:
                continue
            for c in range(3):
                radiance[c, y, x] = sprite[row, column, c] + (1 - opacity) * radiance[c, y, x]
            if z < net_z_m[y, x]:
                hidden[y, x] += opacity * (1 - hidden[y, x])
            if opacity > OCCLUDING:
                z_m[y, x], owner[y, x] = z, number
