"""Guidance: the depth, camera tilt and heading that show a place on a curved, leaning wall."""

import math

import numpy as np

from aquatwin.core.net import NetPlace
from aquatwin.core.numerics.scalars import clamp, smoothing_weight, within
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector.localisation.localiser import NetFix

SHALLOWEST_M = 0.4  # nearer the surface, thrusters draw air in a wave's trough
BOTTOM_CLEARANCE_M = 0.25  # from the camera down to the foot of the wall
EDGE_M = 0.25  # aiming this far inside the wall's edge shows it, and leaves net to steer by
SMOOTHING_S = 0.8  # a quick nod or turn would blur the picture
MAX_TILT_RAD = math.radians(42)
MAX_OBLIQUE_RAD = math.radians(28)  # the range is read poorly from a glancing view
# This near the wall's foot, the bottom is in view and reads as a slope. A camera that followed it
# down would see more bottom, and end by taking that for the wall.
FOOT_M, LOWEST_FOOT_TILT_RAD = 1.0, math.radians(-20)

# A wall that leans further than the camera tilts cannot be followed. It is more upright lower down,
# so as it leans the vehicle first slows, then ducks under, and at last only crawls.
SLOW_SLOPE_RAD, DUCK_SLOPE_RAD, CRAWL_SLOPE_RAD = map(math.radians, (32, 40, 50))
CRAWL_PACE = 0.1
DUCK_M_S_RAD = 1.0  # how fast it sinks, for each radian of lean past DUCK_SLOPE_RAD
FLOOR_CAUTION = 1.15  # a wall that slopes under the vehicle, out of view, counts as this much worse

TURN_LAG_S = 2.0  # of the heading loop, which would otherwise leave the camera looking back
MAX_LEAD_RAD = math.radians(20)


class Guidance:
    """The vehicle stands square to the place where it can, and the tilt makes up the rest.

    A place's depth is measured down the netting, which on a leaning wall is more than the depth of
    water that the vehicle holds.
    """

    def __init__(self, pen: PenLayout) -> None:
        self.tilt_rad = 0.0
        self.lead_rad = 0.0  # how far right of the wall's normal to head, into the curve
        self.pace = 1.0  # the share of its speed that the wall's lean allows
        self._pen = pen
        self._depth_m = math.nan
        self._highest_m = 0.0  # the highest place at which the wall can be followed
        self._out_of_reach_m = 0.0  # from as near as the vehicle can get, down to the wanted place
        self._last_along_m: float | None = None

    def depth_to_hold_m(self, present_m: float) -> float:
        """Until the net has been seen, the first depth is held."""
        if math.isnan(self._depth_m):
            self._depth_m = present_m
        return self._depth_m

    def stay_level_at(self, depth_m: float) -> None:
        self._depth_m, self.tilt_rad = depth_m, 0.0

    def reached(self, vehicle: NetPlace) -> NetPlace:
        """The place that counts as reached, where the vehicle can go no higher or lower."""
        return NetPlace(vehicle.along_m, vehicle.depth_m + self._out_of_reach_m)

    def inside_edges(self, place: NetPlace) -> NetPlace:
        return NetPlace(place.along_m, clamp(place.depth_m, EDGE_M, self._pen.depth_m - EDGE_M))

    def point_at(self, wanted: NetPlace, fix: NetFix, range_m: float, dt_s: float) -> None:
        self._duck(fix, dt_s)
        ducked_m = max(self._highest_m - wanted.depth_m, 0.0)
        ducked_m = min(ducked_m, self._lowest_m(fix) - wanted.depth_m)
        below_m = wanted.depth_m + ducked_m - fix.place.depth_m
        steepness = math.cos(fix.slope_rad)
        square_on_m = fix.camera_depth_m + below_m * steepness
        self._depth_m = max(min(square_on_m, self._deepest_m(fix, range_m)), SHALLOWEST_M)
        self._out_of_reach_m = (square_on_m - self._depth_m) / steepness - ducked_m

        oblique_rad = within(math.atan2(below_m, range_m), MAX_OBLIQUE_RAD)
        tilt_rad = within(fix.slope_rad - oblique_rad, MAX_TILT_RAD)
        self.tilt_rad += smoothing_weight(dt_s, SMOOTHING_S) * (tilt_rad - self.tilt_rad)
        if self._pen.side == "inside" and wanted.depth_m > self._pen.depth_m - FOOT_M:
            self.tilt_rad = max(self.tilt_rad, LOWEST_FOOT_TILT_RAD)
        self._lead(wanted.along_m, dt_s)

    def _lowest_m(self, fix: NetFix) -> float:
        """The lowest place to look at. A strong current lifts the bottom up to the wall's foot."""
        if self._pen.side == "outside" or not fix.is_deformed:
            return math.inf
        return self._pen.depth_m - fix.depth_error_m

    def _deepest_m(self, fix: NetFix, range_m: float) -> float:
        """Inside a pen, the camera must stay above the bottom."""
        if self._pen.side == "outside":
            return math.inf
        facing_m = fix.camera_depth_m - range_m * math.sin(fix.slope_rad)
        bottom_m = facing_m + (self._pen.depth_m - fix.place.depth_m) * math.cos(fix.slope_rad)
        return bottom_m - BOTTOM_CLEARANCE_M - fix.depth_error_m

    def _duck(self, fix: NetFix, dt_s: float) -> None:
        """Pass under a part of the wall that a strong current has laid too flat."""
        depth_m, lean_rad = fix.place.depth_m, max(fix.slope_rad, -FLOOR_CAUTION * fix.slope_rad)
        sink_m = DUCK_M_S_RAD * (lean_rad - DUCK_SLOPE_RAD) * dt_s
        highest_m = max(self._highest_m, depth_m) if sink_m > 0 else self._highest_m
        highest_m = min(highest_m + sink_m, depth_m + EDGE_M, self._pen.depth_m - EDGE_M)
        self._highest_m = max(highest_m, 0.0)
        self.pace = float(np.interp(lean_rad, (SLOW_SLOPE_RAD, CRAWL_SLOPE_RAD), (1.0, CRAWL_PACE)))

    def _lead(self, along_m: float, dt_s: float) -> None:
        """Turn early, by as much as the wall will curve while the heading catches up."""
        if self._last_along_m is not None and dt_s > 0:
            turn_rad = self._pen.handedness * (along_m - self._last_along_m) / self._pen.radius_m
            lead_rad = within(TURN_LAG_S * turn_rad / dt_s, MAX_LEAD_RAD)
            self.lead_rad += smoothing_weight(dt_s, SMOOTHING_S) * (lead_rad - self.lead_rad)
        self._last_along_m = along_m
