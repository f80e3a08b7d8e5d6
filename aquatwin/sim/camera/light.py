"""Light under water: what reaches a surface, and what the water adds on the way back.

In each colour, a pixel gets reflectance x `gain` + `veil`. That is the image formation model of
Akkaynak & Treibitz (CVPR 2018), with the lamps' light added to the daylight.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.sim.camera.scene import View
from aquatwin.sim.physics.vectors import Vector, dot, load
from aquatwin.sim.water import Water
from aquatwin.sim.world.scenery import Scenery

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
EXTINCT_E_FOLDINGS = 30.0  # less light than this is none
# The water's glow is shaded as these points are on average: the near part of the camera's view.
_GLOWING_M = np.array([(x * z, 0.0, z) for z in np.linspace(0.2, 3, 15) for x in (-0.4, 0, 0.4)])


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
    daylit: Callable[[Floats], Floats] | None = None  # the share of daylight at points, in shadows


def clarity(water: Water, range_m: float) -> float:
    """The share of its contrast that a thing keeps at this range, in the clearest colour."""
    absorption, scattering, _ = water.coefficients
    return math.exp(-(min(absorption) + LOST_SCATTER * scattering) * range_m)


def lighting(water: Water, view: View) -> Lighting:
    optics = water.coefficients
    absorption, downwelling = np.array(optics.absorption), np.array(optics.downwelling)
    scattering = optics.scattering
    depth_m = max(float(view.pose.position_m[2]), 0.0)
    fading = absorption + LOST_SCATTER * scattering
    turned = PURE_SIDE_SCATTER_PER_M + SIDE_SCATTER * scattering
    return Lighting(
        up=-view.pose.rotation[2],
        depth_m=depth_m,
        daylight=float(water.daylight),
        lamp=LAMP_AT_1_M * view.lights,
        scattering_per_m=float(scattering),
        fading_per_m=fading,
        downwelling_per_m=downwelling,
        glow=WATER_GLOW
        * water.daylight
        * turned
        * np.exp(downwelling * -depth_m)
        / (absorption + turned),
        sky=SKY_RADIANCE * water.daylight * np.exp(fading * -depth_m),
    )


def shaded(light: Lighting, scenery: Scenery, view: View) -> Lighting:
    """With the shadows that objects cast in the daylight. The lamps' fall behind them, unseen."""
    if not scenery:
        return light

    def daylit(points_m: Floats) -> Floats:
        return scenery.daylit(view.pose.to_world(points_m))

    in_sight = ~scenery.hides(view.pose.position_m, view.pose.to_world(_GLOWING_M))
    share = daylit(np.vstack([np.zeros(3), _GLOWING_M[in_sight]])).mean()
    return light._replace(glow=share * light.glow, sky=share * light.sky, daylit=daylit)


def illuminate(light: Lighting, points_m: Floats, normals: Floats, gloss: float) -> Floats32:
    """For N points in the camera's frame, 6 x N values: the gain and then the veil in each colour.

    Normals may have any length, and point to either side.
    """
    if light.daylit is None:
        return _illuminate(light, points_m, normals, gloss, np.ones(len(points_m)))
    return _illuminate(
        light._replace(daylit=None), points_m, normals, gloss, light.daylit(points_m)
    )


@kernel
def _illuminate(
    light: Lighting, points_m: Floats, normals: Floats, gloss: float, daylit: Floats
) -> Floats32:
    shades = np.empty((6, len(points_m)), np.float32)
    up, all_points_m, all_normals = load(light.up), points_m.ravel(), normals.ravel()
    for c in range(3):  # a colour at a time, so that the loop over the points vectorises
        gains, veils, fading_per_m = shades[c], shades[3 + c], light.fading_per_m[c]
        dimming_per_m, glow, sky = light.downwelling_per_m[c], light.glow[c], light.sky[c]
        for i in range(len(points_m)):
            point = load(all_points_m, 3 * i)
            range_m, rise_m = math.sqrt(dot(point, point)) + 1e-9, dot(point, up)
            kept = _left_after(fading_per_m * range_m)
            beam = light.lamp * max(point[2] / range_m, 0.0) ** 4

            sun, lamp = _incidence(point, load(all_normals, 3 * i), up, range_m, gloss)
            sun *= light.daylight * _left_after(dimming_per_m * max(light.depth_m - rise_m, 0.0))
            sun *= daylit[i]
            lamp *= beam * kept / (range_m**2 + LAMP_SIZE_M**2)
            gains[i] = (sun + lamp) * kept

            haze = beam * LAMP_BACKSCATTER_M * range_m / (range_m + LAMP_GLOW_REACH_M)
            backscatter = haze * light.scattering_per_m / (1 + fading_per_m)
            veils[i] = _open_water(glow, sky, rise_m / range_m) * (1 - kept) + backscatter
    return shades


@inlined
def _open_water(glow: float, sky: float, elevation_sine: float) -> float:
    """The radiance in one direction."""
    window = min(max(4 * (elevation_sine - SNELL_WINDOW_SINE) + 0.5, 0.0), 1.0) ** 2
    return glow * _exp(UPWARD_BRIGHTENING * elevation_sine) + sky * window


@inlined
def _incidence(
    point_m: Vector, normal: Vector, up: Vector, range_m: float, gloss: float
) -> tuple[float, float]:
    """The shares of the daylight and of the lamps' light that a surface sends to the camera."""
    length = math.sqrt(dot(normal, normal)) + 1e-18
    facing = -dot(normal, point_m) / (length * range_m)
    skyward = math.copysign(1.0, facing) * dot(normal, up) / length
    # Halfway between the camera and the sky, a glossy surface mirrors one into the other.
    mirroring = max(0.707 * (abs(facing) + skyward), 0.0)
    sun = 0.7 + 0.55 * skyward + gloss * min(mirroring, 1.0) ** 12
    return sun, 0.2 + 0.8 * abs(facing) + gloss * facing**16


@inlined
def _left_after(e_foldings: float) -> float:
    return _exp(-e_foldings) if e_foldings < EXTINCT_E_FOLDINGS else 0.0


@inlined
def _exp(x: float) -> float:
    """Within 0.2% of `math.exp` down to -30. Unlike that, it vectorises."""
    t = x / 64
    return (1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t / 120))))) ** 64
