"""A pen's creases, which are its corners and its wall's foot, and how a camera is led over them."""

import math
from typing import NamedTuple

import numpy as np

from aquatwin.core.frames import wrap_angle
from aquatwin.core.net import NetPlace
from aquatwin.core.numerics.scalars import clamp, within
from aquatwin.core.pen import QUARTER_RAD, PenLayout
from aquatwin.missions.inspector.localisation.localiser import NetFix
from aquatwin.missions.inspector.localisation.surfaces import TURNED_RAD

# Distances here are in ranges. Standing square to the netting within this of a place keeps a camera
# a range clear of both sides of a crease.
STANDING = 1.2
# These are from rendered creases. A pose blends the two sides of the foot within the first; from
# outside, the far side hardly shows. There may be no pose within the next two of a crease.
BLENDED = {"inside": 0.4, "outside": 0.15}
UNREADABLE_CORNER, UNREADABLE_FOOT = 0.7, {"inside": 0.0, "outside": 0.45}
FIRST_SIGN = 0.5  # by here, a crease has shown in the pose
FOOT_TRUST = 0.3  # a fish may hide either side of the foot, and the pose is then the other's
# A camera stops this far short of a bottom's middle, and more so on a cone, which rises behind it.
MIDDLE, MIDDLE_PER_SINE = 0.3, 1.6


class Direction(NamedTuple):
    heading_rad: float
    slope_rad: float  # above the level


class Creases:
    def __init__(self, pen: PenLayout) -> None:
        self._pen = pen
        self._bottom_rad = float(pen.slope_rad(math.inf))

    def past_m(self, place: NetPlace) -> tuple[float, float]:
        """How far right of the nearest corner, and below the foot; infinite without them."""
        pen = self._pen
        foot_m = place.depth_m - pen.depth_m if pen.bottom_m else -math.inf
        return pen.past_corner_m(place.along_m), foot_m

    def standing(self, place: NetPlace, range_m: float) -> Direction:
        """Along the mean normal of the netting round a place. Over a bottom, toward its wall."""
        pen, (corner_m, foot_m) = self._pen, self.past_m(place)
        heading_rad = pen.facing_rad(place.along_m)
        if pen.shape == "square":
            share = _share_past(corner_m, min(STANDING * range_m, pen.wall_m / 2))
            before_rad = pen.facing_rad(place.along_m - corner_m - pen.wall_m / 2)
            heading_rad = before_rad + pen.handedness * _mean_rad(QUARTER_RAD, share)
        share = _share_past(foot_m, STANDING * range_m)
        return Direction(heading_rad, _mean_rad(self._bottom_rad, share))

    def pictured(self, place: NetPlace, range_m: float) -> tuple[Direction, Direction]:
        """The normal that a pose should give there, and how far each of its angles tells the lean.

        A heading tells nothing in a corner or on the bottom, nor a slope at the bottom's middle.
        """
        pen, (corner_m, foot_m) = self._pen, self.past_m(place)
        slope_rad = _mean_rad(self._bottom_rad, _share_past(foot_m, BLENDED[pen.side] * range_m))
        on_wall = 1 - clamp(foot_m / (FIRST_SIGN * range_m), 0.0, 1.0)
        middle_m = pen.length_m - place.depth_m if pen.bottom_m else math.inf
        off_foot = float(np.interp(abs(foot_m) / range_m, (0.15, FIRST_SIGN), (FOOT_TRUST, 1.0)))
        off_middle = _clear(middle_m / 1.5, range_m)
        trust = Direction(on_wall * _clear(corner_m, range_m), off_foot * off_middle)
        return Direction(pen.facing_rad(place.along_m), slope_rad), trust

    def are_near(self, place: NetPlace, reach_m: float) -> bool:
        corner_m, foot_m = self.past_m(place)
        if foot_m < 0:
            return min(abs(corner_m), -foot_m) < reach_m
        return min(foot_m, (self._pen.length_m - place.depth_m) / 1.5) < reach_m

    def is_on_the_rim(self, place: NetPlace, range_m: float) -> bool:
        """Whether a pose from inside is that of the bottom, near the wall's foot."""
        foot_m = self.past_m(place)[1] / range_m
        return self._pen.side == "inside" and -BLENDED["inside"] / 2 < foot_m < STANDING

    def is_in_the_tip(self, place: NetPlace, range_m: float) -> bool:
        """Whether the far side of a cone rises close behind a camera that faces this place."""
        pen = self._pen
        is_near = pen.length_m - place.depth_m < self._short_m(range_m) + range_m
        return pen.side == "inside" and bool(pen.bottom_slope_deg) and is_near

    def is_crossing(self, place: NetPlace, changes_depth: bool, range_m: float) -> bool:
        corner_m, foot_m = self.past_m(place)
        at_the_foot = abs(foot_m) < BLENDED["inside"] * range_m and changes_depth
        return at_the_foot or (abs(corner_m) < 0.9 * range_m and foot_m < 0)

    def meet_between(self, one: NetPlace, other: NetPlace, range_m: float) -> bool:
        """Whether the way between two places leads past a corner's foot, which gives no pose."""
        pen = self._pen
        foot_m = max(self.past_m(place)[1] for place in (one, other))
        turns = pen.facing_rad(one.along_m) != pen.facing_rad(other.along_m)
        return pen.shape == "square" and turns and foot_m > -BLENDED["inside"] * range_m

    def readable(self, place: NetPlace, range_m: float) -> NetPlace:
        """The nearest place at which a camera can rest and still have a pose.

        It keeps furthest from where a corner meets the foot, as three planes give none.
        """
        pen, (corner_m, foot_m) = self._pen, self.past_m(place)
        berth = STANDING if abs(foot_m) < 0.9 * range_m else UNREADABLE_CORNER * (foot_m < 0)
        aside_m = max(min(berth * range_m, pen.wall_m / 2) - abs(corner_m), 0.0)
        lower_m = max(UNREADABLE_FOOT[pen.side] * range_m - abs(foot_m), 0.0)
        depth_m = place.depth_m + math.copysign(lower_m, foot_m)
        if pen.bottom_m:
            depth_m = min(depth_m, pen.length_m - self._short_m(range_m))
        return NetPlace(place.along_m + math.copysign(aside_m, corner_m), depth_m)

    def caution_m(self, place: NetPlace, fix: NetFix, range_m: float, placed: bool) -> NetPlace:
        """The shift of a place that makes it safest, within the errors of a fix.

        A crease is taken to be as near as it can be without having shown. Unless the fix is
        `placed` along a square pen's wall, that is a corner just to the right.
        """
        pen, (_, foot_m) = self._pen, self.past_m(place)
        down_m = 0.0
        if pen.bottom_m:
            past_m = min(foot_m, place.depth_m - pen.length_m, key=abs)  # or the bottom's middle
            sooner_m = clamp(abs(past_m) - FIRST_SIGN * range_m, 0.0, fix.depth_error_m)
            down_m = -math.copysign(sooner_m, past_m)
        if pen.shape == "round":
            return NetPlace(0.0, down_m)
        facing_rad = math.atan2(fix.normal[1], fix.normal[0]) - pen.facing_rad(0.0)
        walls = pen.handedness * wrap_angle(facing_rad) / QUARTER_RAD
        aside_m = pen.offset_m(place.along_m, round(walls) * pen.wall_m)  # on the wall in view
        room_m = pen.wall_m / 2 - FIRST_SIGN * range_m
        if not placed:
            return NetPlace(room_m - aside_m, down_m)
        # Outside, to turn before the corner has shown would be to turn into the wall.
        is_flat = abs(walls - round(walls)) * QUARTER_RAD < TURNED_RAD
        least_m = -math.inf if pen.side == "outside" and is_flat else 0.0
        sooner_m = clamp(room_m - abs(aside_m), least_m, fix.error_m)
        on_wall = clamp(-foot_m / (FIRST_SIGN * range_m), 0.0, 1.0)
        return NetPlace(on_wall * sooner_m * math.copysign(1.0, aside_m), down_m)

    def _short_m(self, range_m: float) -> float:
        """How far from a bottom's middle a camera stops."""
        return (MIDDLE + MIDDLE_PER_SINE * math.cos(self._bottom_rad)) * range_m


def _clear(past_m: float, range_m: float) -> float:
    """From 0 where a crease shows to 1 at twice as far from it."""
    return clamp(abs(past_m) / (FIRST_SIGN * range_m) - 1, 0.0, 1.0)


def _share_past(past_m: float, reach_m: float) -> float:
    return (1 + within(past_m / reach_m, 1.0)) / 2


def _mean_rad(angle_rad: float, share: float) -> float:
    """The direction of the weighted mean of two unit vectors, from the first."""
    return math.atan2(share * math.sin(angle_rad), 1 - share + share * math.cos(angle_rad))
