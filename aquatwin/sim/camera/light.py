"""Light under water: what reaches a surface, and what the water adds on the way back.

In each colour, a pixel gets reflectance x `gain` + `veil`. That is the image formation model of
Akkaynak & Treibitz (CVPR 2018), with the lamps' light added to the daylight.
"""

import math
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.sim.camera.scene import View
from aquatwin.sim.water import Water

# Radiances are relative to a white sheet at the surface on a bright day. All are assumed, and set
# so that frames resemble farm footage.
OPEN_WATER_M = 1000.0  # the range of a ray that meets nothing
LOST_SCATTER = 0.7  # the share of scattered light that leaves the image; the rest only blurs it
SIDE_SCATTER = 0.05  # the share that turns far enough to make the water glow
PURE_SIDE_SCATTER_PER_M = 0.01
WATER_GLOW = 0.38  # the level radiance of water that absorbs nothing, relative to the daylight
UPWARD_BRIGHTENING = 0.9  # e-foldings of that radiance, from level to straight up
SNELL_WINDOW_SINE = 0.66  # of the elevation above which the sky shows, for a refractive index 4/3
SKY_RADIANCE = 3.0
LAMP_AT_1_M = 0.3
LAMP_SIZE_M = 0.3  # lamps stand beside the camera, so their light has no peak at zero range
LAMP_BACKSCATTER_M = 0.3
LAMP_GLOW_REACH_M = 0.6  # most of the lamps' backscatter comes from nearer than this
EXTINCT_E_FOLDINGS = 30.0  # less light than this is none; working it out would only be slow


class Lighting(NamedTuple):
    """One frame's light. Vectors are in the camera's frame, and colours are red, green, blue."""

    up: Floats
    depth_m: float  # of the camera
    daylight: float  # at the surface
    lamp: float
    scattering_per_m: float
    fading_per_m: Floats  # of an image, along the line of sight
    downwelling_per_m: Floats
    glow: Floats  # the radiance of open water, looking level
    sky: Floats  # the radiance that Snell's window adds


def clarity(water: Water, range_m: float) -> float:
    """The share of its contrast that a thing keeps at this range, in the clearest colour."""
    absorption, scattering, _ = water.coefficients
    return math.exp(-(min(absorption) + LOST_SCATTER * scattering) * range_m)


def lighting(water: Water, view: View) -> Lighting:
    absorption, scattering, downwelling = map(np.array, water.coefficients)
    depth_m = max(float(view.pose.position_m[2]), 0.0)
    fading = absorption + LOST_SCATTER * scattering
    turned = PURE_SIDE_SCATTER_PER_M + SIDE_SCATTER * scattering
    ambient = water.daylight * np.exp(-downwelling * depth_m)
    return Lighting(
        up=-view.pose.rotation[2],
        depth_m=depth_m,
        daylight=float(water.daylight),
        lamp=LAMP_AT_1_M * view.lights,
        scattering_per_m=float(scattering),
        fading_per_m=fading,
        downwelling_per_m=downwelling,
        glow=WATER_GLOW * ambient * turned / (absorption + turned),
        sky=SKY_RADIANCE * water.daylight * np.exp(-fading * depth_m),
    )


@kernel
def illuminate(light: Lighting, points_m: Floats, normals: Floats, gloss: float) -> Floats32:
    """For N points in the camera's frame, 6 x N values: the gain and then the veil in each colour.

    Normals may have any length, and point to either side.
    """
    shades = np.empty((6, len(points_m)), np.float32)
    for i in range(len(points_m)):
        point, normal = points_m[i], normals[i]
        range_m = math.sqrt(_dot(point, point)) + 1e-9
        rise_m = _dot(point, light.up)
        sun, lamp = _incidence(point, normal, light.up, range_m, gloss)
        beam = light.lamp * max(point[2] / range_m, 0.0) ** 4
        lamp *= beam / (range_m**2 + LAMP_SIZE_M**2)
        brightening = math.exp(UPWARD_BRIGHTENING * rise_m / range_m)
        window = min(max(4 * (rise_m / range_m - SNELL_WINDOW_SINE) + 0.5, 0.0), 1.0) ** 2
        haze = beam * LAMP_BACKSCATTER_M * range_m / (range_m + LAMP_GLOW_REACH_M)
        for c in range(3):
            kept = _left_after(light.fading_per_m[c] * range_m)
            day = _left_after(light.downwelling_per_m[c] * max(light.depth_m - rise_m, 0.0))
            shades[c, i] = (light.daylight * day * sun + lamp * kept) * kept
            water = light.glow[c] * brightening + light.sky[c] * window
            backscatter = haze * light.scattering_per_m / (1 + light.fading_per_m[c])
            shades[3 + c, i] = water * (1 - kept) + backscatter
    return shades


@inlined
def _incidence(
    point_m: Floats, normal: Floats, up: Floats, range_m: float, gloss: float
) -> tuple[float, float]:
    """The shares of the daylight and of the lamps' light that a surface sends to the camera."""
    length = math.sqrt(_dot(normal, normal)) + 1e-18
    facing = -_dot(normal, point_m) / (length * range_m)
    skyward = math.copysign(1.0, facing) * _dot(normal, up) / length
    # Halfway between the camera and the sky, a glossy surface mirrors one into the other.
    mirroring = max(0.707 * (abs(facing) + skyward), 0.0)
    sun = 0.7 + 0.55 * skyward + gloss * min(mirroring, 1.0) ** 12
    return sun, 0.2 + 0.8 * abs(facing) + gloss * facing**16


@inlined
def _left_after(e_foldings: float) -> float:
    return math.exp(-e_foldings) if e_foldings < EXTINCT_E_FOLDINGS else 0.0


@inlined
def _dot(a: Floats, b: Floats) -> float:
    return float(a[0] * b[0] + a[1] * b[1] + a[2] * b[2])
