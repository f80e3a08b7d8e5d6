"""Swimmers that are no fish, and that a counter must not count. All figures are assumed.

Each is drawn one unit long, with its axes forward, right and down.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.sim.solids import Skin, Solid, Surface, joined, linear_from_srgb, mottle, tube
from aquatwin.sim.wildlife.body import Stroke

AnimalName = Literal["turtle", "snake", "otter"]

_SKIN = (32, 128)
_ALONG = np.linspace(0, 1, 40)  # from the nose


class Variation(NamedTuple):
    """How one animal differs from the usual one, as factors."""

    plumpness: float
    breadth: float
    limbs: float


class Anatomy(NamedTuple):
    surface: Callable[[float, Variation], Surface]  # from the stroke's phase
    length_m: tuple[float, float]
    tilt_rad: tuple[float, float]  # standard deviations of its roll and pitch
    bands: tuple[int, int]  # of its markings, from nose to tail


class Animal:
    def __init__(self, name: AnimalName, rng: np.random.Generator) -> None:
        self._anatomy = anatomy = ANIMALS[name]
        self._build = Variation(*rng.uniform((0.75, 0.6, 0.45), (1.3, 1.1, 1.1)))
        roll_rad, pitch_rad = rng.normal(0, anatomy.tilt_rad)
        self._tilt = rotation_from_euler(roll_rad, pitch_rad, 0)
        self._gloss = rng.uniform(0, 0.8)
        colour = linear_from_srgb(rng.uniform(40, 170) * rng.uniform((1, 0.7, 0.45), (1, 1, 0.85)))
        bands = mottle(rng, _SKIN, (int(rng.integers(4, 14)), int(rng.integers(*anatomy.bands))))
        shade = rng.uniform(0.1, 0.9) * bands + 0.15 * mottle(rng, _SKIN, (16, 60))
        self._skin = Skin(colour * np.exp(shade)[..., None])

    def solid(self, pose: Pose, length_m: float, stroke: Stroke, velocity_m_s: Floats) -> Solid:
        surface = self._anatomy.surface(stroke.phase_rad, self._build)
        vertices_m = pose.to_world(length_m * surface.vertices_m @ self._tilt.T)
        surface = surface._replace(vertices_m=vertices_m)
        return Solid(surface, self._skin, None, velocity_m_s, self._gloss)


def _trunk(down: Floats, places: list[float], radii: list[float], plumpness: float) -> Surface:
    backbone = np.column_stack([0.5 - _ALONG, 0 * _ALONG, down])
    return tube(backbone, plumpness * np.interp(_ALONG, places, radii))


def _legs(hips: tuple[float, float], reach: float, radius: float, phase_rad: float) -> Surface:
    """Two pairs, which paddle in turn."""
    out, legs = np.linspace(0, 1, 6)[:, None], []
    for number, (hip, side) in enumerate((hip, side) for hip in hips for side in (-1, 1)):
        swing = np.sin(phase_rad + np.pi * (number in (1, 2)))
        thigh, foot = np.array([0.5 * swing, 0.8 * side, 0.5]), np.array([swing - 0.4, 0, 0.4])
        path = (hip, 0, 0) + reach * (out * thigh + 0.5 * out**2 * foot)
        legs.append(tube(path, radius * np.array([1.2, 1.1, 0.9, 0.8, 1, 0.3]), sides=6))
    return joined(legs)


def _turtle(phase_rad: float, build: Variation) -> Surface:
    craning = (0.35 + 0.6 * np.sin(0.2 * phase_rad)) * np.minimum(_ALONG - 0.3, 0)
    radii = [0.01, 0.045, 0.05, 0.04, 0.04, 0.003, 0.002]
    body = _trunk(craning, [0, 0.04, 0.1, 0.2, 0.8, 0.92, 1], radii, build.plumpness)
    round_rad = np.linspace(0.05, np.pi - 0.05, 14)
    axis = np.outer(0.34 * np.cos(round_rad) - 0.06, (1, 0, 0))
    shell = tube(axis, 0.25 * np.sin(round_rad), sides=14)
    domed = np.where(shell.vertices_m[:, 2:] < 0, 0.55, 0.3) * build.plumpness
    shell = shell._replace(
        vertices_m=shell.vertices_m * ((1, build.breadth, 0) + domed * (0, 0, 1))
    )
    return joined([body, shell, _legs((0.17, -0.28), 0.3 * build.limbs, 0.04, phase_rad / 2)])


def _snake(phase_rad: float, build: Variation) -> Surface:
    down = (0.02 + 0.06 * _ALONG) * np.sin(11 * build.plumpness * _ALONG - phase_rad / 2)
    places, radii = [0, 0.03, 0.06, 0.4, 0.7, 1], [0.005, 0.015, 0.009, 0.017, 0.012, 0.001]
    return _trunk(down, places, radii, build.plumpness)


def _otter(phase_rad: float, build: Variation) -> Surface:
    down = (0.015 + 0.05 * _ALONG) * np.sin(5 * _ALONG - phase_rad / 2)
    places = [0, 0.03, 0.08, 0.15, 0.3, 0.52, 0.64, 0.72, 1]
    radii = [0.012, 0.035, 0.055, 0.048, 0.078, 0.088, 0.06, 0.03, 0.004]
    body = _trunk(down, places, radii, build.plumpness)
    return joined([body, _legs((0.24, -0.08), 0.2 * build.limbs, 0.026, phase_rad)])


ANIMALS: dict[AnimalName, Anatomy] = {
    "turtle": Anatomy(_turtle, (0.1, 0.4), (0.7, 0.4), (5, 22)),
    "snake": Anatomy(_snake, (0.5, 1.0), (0.6, 0.3), (8, 60)),
    "otter": Anatomy(_otter, (0.6, 1.0), (0.4, 0.2), (2, 5)),
}
