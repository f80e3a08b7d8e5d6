"""What a farm knows of its pen, and how places on the unrolled wall lie by the compass."""

import math
from typing import Literal, TypeVar

import numpy as np
from pydantic import Field

from aquatwin.core.arrays import Floats
from aquatwin.core.net import NetPlace
from aquatwin.core.settings import Settings

QUARTER_RAD = math.pi / 2

Value = TypeVar("Value", float, Floats)


def short_way_m(offset_m: Value, lap_m: float) -> Value:
    """An offset round a closed wall, less any whole laps."""
    return (offset_m + lap_m / 2) % lap_m - lap_m / 2


class PenLayout(Settings):
    """A pen as it hangs in still water.

    A place on it belongs to the netting, wherever the sea has moved that. `along_m` runs to the
    right for someone who faces the net, and repeats every circumference. On a round pen it starts
    where they face north.
    """

    shape: Literal["round", "square"] = "round"
    """Seen from above."""
    circumference_m: float = Field(ge=3, le=410)
    """All the way round the wall."""
    depth_m: float = Field(ge=0.5, le=100)
    """Of the wall, down to where the bottom begins."""
    side: Literal["inside", "outside"] = "inside"
    """Where the camera is."""
    wall_heading_deg: float = Field(0.0, ge=-360, le=360)
    """Of a square pen: a heading that faces a wall. `along_m` starts at the middle of that wall."""

    @property
    def radius_m(self) -> float:
        """Of a round pen of this circumference."""
        return self.circumference_m / math.tau

    @property
    def wall_m(self) -> float:
        """The length of a square pen's side."""
        return self.circumference_m / 4

    @property
    def handedness(self) -> int:
        """1 where moving to the right goes clockwise, seen from above, and otherwise -1."""
        return 1 if self.side == "inside" else -1

    def facing_rad(self, along_m: Value) -> Value:
        """The heading that faces the wall squarely at these places."""
        if self.shape == "round":
            return self.handedness * along_m / self.radius_m % math.tau
        walls = (along_m / self.wall_m + 0.5) // 1
        return (self._origin_facing_rad + self.handedness * walls * QUARTER_RAD) % math.tau

    def bearing_rad(self, along_m: Value) -> Value:
        """Of these places from the pen's centre, clockwise from north."""
        bearing_rad = self.facing_rad(along_m) + (0.0 if self.side == "inside" else math.pi)
        if self.shape == "square":
            from_middle = (along_m / self.wall_m + 0.5) % 1 - 0.5
            bearing_rad = bearing_rad + self.handedness * np.arctan(2 * from_middle)
        return bearing_rad % math.tau

    def along_m(self, bearing_rad: Value) -> Value:
        """The places, from 0 up to the circumference, that lie on these bearings."""
        turned_rad = self.handedness * (bearing_rad - self.bearing_rad(0.0))
        if self.shape == "round":
            return turned_rad * self.radius_m % self.circumference_m
        walls = (turned_rad / QUARTER_RAD + 0.5) // 1
        along_m: Value = (walls + np.tan(turned_rad - walls * QUARTER_RAD) / 2) * self.wall_m
        return along_m % self.circumference_m

    def offset_m(self, along_m: Value, from_m: float) -> Value:
        """How far these places lie to the right of another, the short way round."""
        return short_way_m(along_m - from_m, self.circumference_m)

    def apart_m(self, one: NetPlace, other: NetPlace) -> float:
        return math.hypot(self.offset_m(one.along_m, other.along_m), one.depth_m - other.depth_m)

    def wrapped(self, place: NetPlace) -> NetPlace:
        return NetPlace(place.along_m % self.circumference_m, place.depth_m)

    @property
    def _origin_facing_rad(self) -> float:
        return math.radians(self.wall_heading_deg)
