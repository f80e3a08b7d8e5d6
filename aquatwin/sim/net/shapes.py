"""Where the net hangs: between the world and places on the unrolled net."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from aquatwin.core.arrays import Floats


class Located(NamedTuple):
    along_m: Floats
    depth_m: Floats
    distance_m: Floats  # positive on the vehicle's side


class Hits(NamedTuple):
    along_m: Floats
    depth_m: Floats
    reach: Floats  # as a multiple of each direction; infinite for a miss


class Shape(Protocol):
    """A surface, continued past the net's edges. Every method takes arrays of any shape."""

    def point(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        """Where these places are in the world."""

    def normal(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        """Unit vectors that point from the vehicle's side into the net."""

    def locate(self, points_m: Floats) -> Located:
        """The nearest places to these points."""

    def intersect(self, origin_m: Floats, directions: Floats) -> Hits:
        """Where rays first meet the surface."""

    def velocity_m_s(self, along_m: float, depth_m: float) -> Floats:
        """How fast the netting at one place is moving."""

    def faced(self, origin_m: Floats, direction: Floats) -> "Shape":
        """The part that one ray meets, or else the nearest."""
        return self


class Rigid(Shape):
    def velocity_m_s(self, along_m: float, depth_m: float) -> Floats:
        return np.zeros(3)


class Flat(Rigid):
    def point(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        return _vectors(0.0, along_m, depth_m)

    def normal(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        return _vectors(1.0, np.zeros(np.shape(along_m)), np.zeros(np.shape(depth_m)))

    def locate(self, points_m: Floats) -> Located:
        return Located(points_m[..., 1], points_m[..., 2], -points_m[..., 0])

    def intersect(self, origin_m: Floats, directions: Floats) -> Hits:
        with np.errstate(divide="ignore", invalid="ignore"):
            reach = -origin_m[0] / directions[..., 0]
        return _hits(self, origin_m, directions, reach)


@dataclass(frozen=True)
class Cylinder(Rigid):
    radius_m: float  # positive with the vehicle inside, negative with it outside

    def point(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        turn = np.divide(along_m, self.radius_m)
        return _vectors(self.radius_m * (np.cos(turn) - 1), self.radius_m * np.sin(turn), depth_m)

    def normal(self, along_m: ArrayLike, depth_m: ArrayLike) -> Floats:
        turn = np.divide(along_m, self.radius_m)
        return _vectors(np.cos(turn), np.sin(turn), np.zeros(np.shape(depth_m)))

    def locate(self, points_m: Floats) -> Located:
        north, east = points_m[..., 0] / self.radius_m + 1, points_m[..., 1] / self.radius_m
        distance_m = self.radius_m * (1 - np.hypot(north, east))
        return Located(self.radius_m * np.arctan2(east, north), points_m[..., 2], distance_m)

    def intersect(self, origin_m: Floats, directions: Floats) -> Hits:
        from_axis = np.array([origin_m[0] + self.radius_m, origin_m[1]])
        level_squared = directions[..., 0] ** 2 + directions[..., 1] ** 2
        outward = directions[..., :2] @ from_axis
        beyond = from_axis @ from_axis - self.radius_m**2  # positive when outside
        with np.errstate(divide="ignore", invalid="ignore"):
            half_chord = np.sqrt(outward**2 - level_squared * beyond)
            reach = (-outward - np.sign(beyond) * half_chord) / level_squared
        return _hits(self, origin_m, directions, reach)


def _vectors(north: ArrayLike, east: ArrayLike, down: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(north, east, down), axis=-1, dtype=np.float64)


def _hits(shape: Shape, origin_m: Floats, directions: Floats, reach: Floats) -> Hits:
    met = np.isfinite(reach) & (reach > 0)
    along_m, depth_m, _ = shape.locate(origin_m + directions * np.where(met, reach, 0)[..., None])
    return Hits(along_m, depth_m, np.where(met, reach, np.inf))
