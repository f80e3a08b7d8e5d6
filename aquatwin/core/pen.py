"""The surface model of a pen: how places on its netting are named, and where they lie."""

import math
from typing import Literal, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from aquatwin.core.arrays import Floats
from aquatwin.core.net import NetPlace
from aquatwin.core.settings import Settings

QUARTER_RAD = math.pi / 2
FOOT_M = 0.5  # the netting this far either side of the wall's lower edge, where weights chafe it
USUAL_BOTTOM_SLOPE_DEG = 30.0  # assumed
LEAST_GIRTH = 1e-3  # every meridian meets at the middle of the bottom

Complexes = NDArray[np.complex128]
Part = Literal["wall", "foot", "bottom"]
Value = TypeVar("Value", float, Floats)


def short_way_m(offset_m: Value, lap_m: float) -> Value:
    """An offset round a closed wall, less any whole laps."""
    return (offset_m + lap_m / 2) % lap_m - lap_m / 2


class Nearest(NamedTuple):
    """The netting that is nearest to some points."""

    places_m: Floats  # ... x 2
    range_m: Floats  # negative for a point on the far side of it


class PenLayout(Settings):
    """A pen as it hangs in still water.

    A place on it belongs to the netting, wherever the sea has moved that. `along_m` runs to the
    right for someone who faces the wall, and repeats every circumference. On a round pen it starts
    where they face north. `depth_m` is measured down the netting, and goes on past the wall's foot
    to the middle of the bottom. There, `along_m` is that of the wall on the same bearing.

    Points are north, east and down from the middle of the pen at the surface.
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
    bottom_slope_deg: float | None = Field(None, ge=0, le=60)
    """Of a conical bottom, from the horizontal; 0 for a flat one. Unset, the pen is its wall."""

    @property
    def radius_m(self) -> float:
        """Of a round pen of this circumference."""
        return self.circumference_m / math.tau

    @property
    def wall_m(self) -> float:
        """The length of a square pen's side."""
        return self.circumference_m / 4

    @property
    def apothem_m(self) -> float:
        """From the middle of the pen to the nearest wall."""
        return self.radius_m if self.shape == "round" else self.wall_m / 2

    @property
    def bottom_m(self) -> float:
        """The length of netting from the wall's foot to the middle of the bottom, if it has one."""
        if self.bottom_slope_deg is None:
            return 0.0
        return self.apothem_m / math.cos(self._bottom_slope_rad)

    @property
    def length_m(self) -> float:
        """The greatest `depth_m` of any place."""
        return self.depth_m + self.bottom_m

    @property
    def area_m2(self) -> float:
        return self.circumference_m * (self.depth_m + self.bottom_m / 2)

    @property
    def parts(self) -> dict[Part, tuple[float, float]]:
        """The span of `depth_m` of each, from the top down."""
        if self.bottom_slope_deg is None:
            return {"wall": (0.0, self.depth_m)}
        foot_m = min(FOOT_M, self.depth_m / 2, self.bottom_m / 2)
        top_m, end_m = self.depth_m - foot_m, self.depth_m + foot_m
        return {"wall": (0.0, top_m), "foot": (top_m, end_m), "bottom": (end_m, self.length_m)}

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

    def past_corner_m(self, along_m: float) -> float:
        """How far a place lies to the right of the nearest corner; infinite on a round pen."""
        if self.shape == "round":
            return math.inf
        return short_way_m(along_m + self.wall_m / 2, self.wall_m)

    def apart_m(self, one: NetPlace, other: NetPlace) -> float:
        """Over the netting."""
        higher, lower = sorted((one, other), key=lambda place: place.depth_m)
        return math.hypot(*self.offsets_m(higher, lower))

    def wrapped(self, place: NetPlace) -> NetPlace:
        return NetPlace(place.along_m % self.circumference_m, place.depth_m)

    def with_any_bottom(self) -> Self:
        """The netting to keep clear of. Inside, a bottom that is not known is a usual one."""
        if self.bottom_m or self.side == "outside":
            return self
        return self.model_copy(update={"bottom_slope_deg": USUAL_BOTTOM_SLOPE_DEG})

    def part(self, depth_m: float) -> Part:
        return [part for part, (top_m, _) in self.parts.items() if top_m <= max(depth_m, 0)][-1]

    def is_bottom(self, depth_m: float) -> bool:
        return self.bottom_slope_deg is not None and depth_m > self.depth_m

    def girth(self, depth_m: ArrayLike) -> Floats:
        """Metres of netting for each metre of `along_m`: 1 on the wall, and less on the bottom."""
        inward = np.subtract(depth_m, self.depth_m) / (self.bottom_m or math.inf)
        girth: Floats = np.clip(1 - inward, LEAST_GIRTH, 1.0)
        return girth

    def slope_rad(self, depth_m: ArrayLike) -> Floats:
        """How far above the level a camera must look to face the netting squarely."""
        on_bottom = np.greater(depth_m, self.depth_m) & (self.bottom_slope_deg is not None)
        return on_bottom * self.handedness * (self._bottom_slope_rad - QUARTER_RAD)

    def point(self, places_m: ArrayLike) -> Floats:
        """The ... x 3 points of ... x 2 places."""
        along_m, depth_m = _components(places_m)
        bearing_rad = self.bearing_rad(along_m)
        reach_m = self.apothem_m / np.cos(bearing_rad - self._outward_rad(along_m))
        reach_m = reach_m * self.girth(depth_m)
        inward_m = np.maximum(depth_m - self.depth_m, 0.0)
        down_m = depth_m - inward_m * (1 - np.cos(self.slope_rad(depth_m)))
        return _vectors(reach_m * np.cos(bearing_rad), reach_m * np.sin(bearing_rad), down_m)

    def axes(self, places_m: ArrayLike) -> Floats:
        """... x 3 x 3. The rows point along the netting, down it, and into it from the camera."""
        along_m, depth_m = _components(places_m)
        facing_rad, slope_rad = self.facing_rad(along_m), self.slope_rad(depth_m)
        north, east, level = np.cos(facing_rad), np.sin(facing_rad), np.cos(slope_rad)
        right = _vectors(-east, north, np.zeros_like(north))
        into = _vectors(level * north, level * east, -np.sin(slope_rad))
        return np.stack([right, np.cross(into, right), into], axis=-2)

    def nearest(self, points_m: ArrayLike) -> Nearest:
        """For ... x 3 points. The wall goes on above the water, as a jump net does."""
        north_m, east_m, down_m = _components(points_m)
        outward_rad = self._outward_rad(self.along_m(np.arctan2(east_m, north_m)))
        cos, sin = np.cos(outward_rad), np.sin(outward_rad)
        depth_m, range_m = self._nearest_in_section(north_m * cos + east_m * sin, down_m)
        reach_m = self.apothem_m * self.girth(depth_m)
        aside_m = east_m * cos - north_m * sin
        aside_rad = np.arctan(np.clip(aside_m / reach_m, -1, 1))
        range_m = np.copysign(np.hypot(range_m, np.maximum(np.abs(aside_m) - reach_m, 0)), range_m)
        return Nearest(_vectors(self.along_m(outward_rad + aside_rad), depth_m), range_m)

    def offsets_m(self, places_m: ArrayLike, origin: NetPlace) -> Floats:
        """Places as true metres along and down from `origin`, on netting laid flat around it."""
        along_m, depth_m = _components(places_m)
        return self.grid_offsets_m(along_m, depth_m, origin)

    def grid_offsets_m(self, along_m: Floats, depth_m: Floats, origin: NetPlace) -> Floats:
        """`offsets_m` of coordinates that broadcast together, which is quicker for a grid."""
        aside_m = self.offset_m(along_m, origin.along_m)
        if not self.is_bottom(origin.depth_m):
            return _vectors(aside_m * self.girth(depth_m), depth_m - origin.depth_m)
        here, there = self._unrolled(*origin), self._unrolled(origin.along_m + aside_m, depth_m)
        offset = (there - here) / self._uphill(origin.along_m)
        return _vectors(offset.imag, -offset.real)

    def moved(self, origin: NetPlace, offsets_m: ArrayLike) -> Floats:
        """The inverse of `offsets_m`. `along_m` counts on from the origin's, past a whole turn."""
        right_m, down_m = _components(offsets_m)
        if not self.is_bottom(origin.depth_m):
            depth_m = origin.depth_m + down_m
            return _vectors(origin.along_m + right_m / self.girth(depth_m), depth_m)
        uphill = self._uphill(origin.along_m)
        there = self._unrolled(*origin) / uphill - down_m + 1j * right_m
        if self.shape == "round":
            along_m = origin.along_m + np.angle(there) * self.bottom_m
            return _vectors(along_m, self.length_m - np.abs(there))
        panels = np.rint(np.angle(there) / self._panel_rad)
        there = there * np.exp(-1j * panels * self._panel_rad)
        along_m = self._middle_m(origin.along_m) + panels * self.wall_m
        return _vectors(
            along_m + np.tan(np.angle(there)) * self.bottom_m, self.length_m - there.real
        )

    def _unrolled(self, along_m: Value, depth_m: Value) -> Complexes:
        """The bottom, cut open and laid flat, as the complex plane about its middle."""
        aside = (along_m - self._middle_m(along_m)) / self.bottom_m
        return np.asarray(self._uphill(along_m) * (self.length_m - depth_m) * (1 + 1j * aside))

    def _uphill(self, along_m: Value) -> Complexes:
        """The direction on that plane in which `depth_m` falls."""
        per_m = 1 / self.bottom_m if self.shape == "round" else self._panel_rad / self.wall_m
        return np.asarray(np.exp(1j * per_m * self._middle_m(along_m)))

    def _middle_m(self, along_m: Value) -> Value:
        """Of the flat panel that a place is on. Those of a round pen have no width."""
        return along_m if self.shape == "round" else along_m - short_way_m(along_m, self.wall_m)

    def _nearest_in_section(self, reach_m: Floats, down_m: Floats) -> tuple[Floats, Floats]:
        """The `depth_m` and range of the nearest netting, in a cut from the middle to a wall."""
        in_m, below_m = self.apothem_m - reach_m, down_m - self.depth_m
        if self.bottom_slope_deg is None:
            return down_m, self.handedness * in_m
        cos, sin = math.cos(self._bottom_slope_rad), math.sin(self._bottom_slope_rad)
        inward_m = np.clip(in_m * cos + below_m * sin, 0.0, self.bottom_m)
        to_wall_m = np.hypot(in_m, np.maximum(below_m, 0.0))
        to_bottom_m = np.hypot(in_m - inward_m * cos, below_m - inward_m * sin)
        wall_depth_m = np.minimum(down_m, self.depth_m)
        depth_m = np.where(to_wall_m <= to_bottom_m, wall_depth_m, self.depth_m + inward_m)
        side = np.where((in_m > 0) & (in_m * sin > below_m * cos), 1, -1) * self.handedness
        return depth_m, side * np.minimum(to_wall_m, to_bottom_m)

    def _outward_rad(self, along_m: Floats) -> Floats:
        return self.facing_rad(along_m) + (0.0 if self.side == "inside" else math.pi)

    @property
    def _panel_rad(self) -> float:
        """The angle at the tip of each of the four panels of a square pen's bottom."""
        return 2 * math.atan2(self.wall_m / 2, self.bottom_m)

    @property
    def _bottom_slope_rad(self) -> float:
        return math.radians(self.bottom_slope_deg or 0.0)

    @property
    def _origin_facing_rad(self) -> float:
        return math.radians(self.wall_heading_deg)


def _components(vectors: ArrayLike) -> Floats:
    array = np.asarray(vectors, float)
    return array.transpose(-1, *range(array.ndim - 1))


def _vectors(*components: ArrayLike) -> Floats:
    vectors = np.empty((*np.broadcast(*components).shape, len(components)))
    for axis, component in enumerate(components):
        vectors[..., axis] = component
    return vectors
