"""Guidance: the position, heading and camera tilt that show a place on a pen's netting."""

import math

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import rotation_from_euler, wrap_angle
from aquatwin.core.net import NetPlace
from aquatwin.core.numerics.scalars import clamp, smoothing_weight, within
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector.localisation.localiser import NetFix
from aquatwin.missions.net.navigator import Fix
from aquatwin.missions.net.plans.pen.creases import (
    Creases,
    Direction,
)
from aquatwin.missions.net.recovery import Search

SHALLOWEST_M = 0.4  # nearer the surface, thrusters draw air in a wave's trough
LEAST_STEEPNESS = 0.3  # netting that is flatter gives no more depth for going down it
MAX_OBLIQUE_RAD = math.radians(28)  # the range is read poorly from a glancing view
LEAST_RANGE, MOST_SIGHT = 0.85, 1.45  # as shares of the wanted range, at a crease
STERN_M, STERN_RANGE = 0.5, 0.9  # how far behind the camera, and the share of the range it needs
LEAN_SMOOTHING_S = 0.5
TILT_SMOOTHING_S = 0.6  # a quick nod or turn would blur the picture
RATE_SMOOTHING_S = 0.3
TURN_LAG_S = 2.0  # of the heading loop, which would otherwise leave the camera looking back
MAX_LEAD_RAD = math.radians(30)
MAX_TURN_RAD_S = 0.17
CREASE_PACE = 0.6
MAX_SPEED_M_S, ACCELERATION_M_S2 = 0.6, 0.3
BLIND_GAIN_PER_S, MAX_BLIND_M_S = 0.7, 0.15  # closing an error by dead reckoning


class Guidance:
    """The vehicle stands on the normal of the netting round its waypoint, as far as it can.

    The pen's model says how that normal will turn, and the pose says how far the sea has leaned it.
    The last fix anchors both, and dead reckoning carries it on while there is no other. Vectors are
    north, east and down.
    """

    def __init__(self, pen: PenLayout, max_tilt_rad: float) -> None:
        self.fix: NetFix | None = None  # the last
        self.blind_s = 0.0
        self.error_m: Floats = np.zeros(3)  # from the camera to where it should be
        self.lag_m: Floats = np.zeros(2)  # the same along the netting and down it
        self.velocity_m_s: Floats = np.zeros(2)  # to feed forward
        self.depth_m = self.heading_rad = self.range_m = math.nan  # wanted
        self.tilt_rad = 0.0
        self._pen, self._creases, self._max_tilt_rad = pen, Creases(pen), max_tilt_rad
        self._lean = Direction(0.0, 0.0)  # of the netting in view, from the model's
        self._standing = Direction(0.0, 0.0)  # the normal that the vehicle stands on
        self._caution_m = NetPlace(0.0, 0.0)
        self._is_crossing = False
        self._last: tuple[NetPlace, Direction, Floats] | None = None
        self._cruise_m_s: Floats = np.zeros(2)
        self._rates = np.zeros(4)  # of the camera north and east, its heading, and the waypoint

    def pace(self, speed_m_s: float) -> float:
        """The share of this speed at which neither the camera's turn nor its travel is too fast."""
        north_m_s, east_m_s, turn_rad_s, waypoint_m_s = self._rates.tolist()
        fastest = max(math.hypot(north_m_s, east_m_s), abs(turn_rad_s) * speed_m_s / MAX_TURN_RAD_S)
        pace = 1 / max(fastest / max(waypoint_m_s, speed_m_s / 3), 1.0)
        return min(pace, CREASE_PACE) if self._is_crossing else pace

    def restart(self) -> None:
        """The waypoint is about to jump, which is no motion to feed forward."""
        self._last, self._rates = None, np.zeros(4)

    def shift(self, along_m: float) -> None:
        """The waypoint has moved with a correction of the place, which is no motion either."""
        if self._last:
            waypoint, model, stand_m = self._last
            self._last = waypoint._replace(along_m=waypoint.along_m + along_m), model, stand_m

    def is_near_a_crease(self, reach_m: float) -> bool:
        """Whether the last fix may have been."""
        if self.fix is None:
            return False
        return self._creases.are_near(
            NetPlace(*np.add(self.fix.boresight, self._caution_m)), reach_m
        )

    def see(
        self, fix: NetFix, waypoint: NetPlace, range_m: float, placed: bool, dt_s: float
    ) -> None:
        """`placed` is false until a square pen's first corner has given the place."""
        if fix is self.fix:
            return
        self._caution_m = self._creases.caution_m(waypoint, fix, range_m, placed)
        is_fresh = self.fix is None or self.blind_s > LEAN_SMOOTHING_S
        weight = 1.0 if is_fresh else smoothing_weight(dt_s, LEAN_SMOOTHING_S)
        change = np.subtract(self._measured_lean(fix, range_m), self._lean)
        self._lean = Direction(*(self._lean + weight * change).tolist())
        self.fix, self.blind_s = fix, 0.0

    def point_at(self, waypoint: NetPlace, range_m: float, now: Fix, dt_s: float) -> None:
        """Set what is wanted, from the last fix and the drift since."""
        if (fix := self.fix) is None:
            return
        blind, sight_m = not now.sees_net, fix.sight_m - (*now.drift_m, 0.0)
        self.blind_s += dt_s * blind
        place, seen = (NetPlace(*np.add(x, self._caution_m)) for x in (waypoint, fix.boresight))
        model = self._creases.standing(place, range_m)
        self._standing = standing = Direction(*np.add(model, self._lean).tolist())
        axes = _axes(standing)
        leaned = axes @ _axes(model).T
        tilt_rad = within(standing.slope_rad, self._max_tilt_rad)
        last = self._last[0] if self._last else waypoint
        self._is_crossing = self._creases.is_crossing(
            place, last.depth_m != waypoint.depth_m, range_m
        )
        here_m, seen_m, last_m = self._pen.point(
            np.array([place, seen, np.add(last, self._caution_m)])
        )
        stand_m = self._stand_m(place, here_m, model, tilt_rad - self._lean.slope_rad, range_m)
        to_waypoint_m = sight_m + leaned @ (here_m - seen_m)
        error_m = to_waypoint_m - leaned @ stand_m
        if not blind:  # never too near the netting in view
            error_m -= (
                max(LEAST_RANGE * range_m - (sight_m - error_m) @ fix.normal, 0.0) * fix.normal
            )
        self._close_on(error_m, fix, axes, blind)
        self._aim(to_waypoint_m, axes[:, 1], tilt_rad, dt_s)
        self._feed_forward(waypoint, model, here_m - last_m, stand_m, leaned, dt_s)
        if blind:
            closing_m_s = BLIND_GAIN_PER_S * self.error_m[:2]
            self.velocity_m_s += _at_most(closing_m_s, MAX_BLIND_M_S)

    def search(self, search: Search, dt_s: float) -> None:
        """Move along the normal that it last stood on, which at a crease is clear of both sides."""
        self.blind_s += dt_s
        velocity_m_s = search.speed_m_s * _axes(self._standing)[:, 0]
        self.velocity_m_s, self._cruise_m_s = velocity_m_s[:2], np.zeros(2)
        self.depth_m = max(self.depth_m + velocity_m_s[2] * dt_s, SHALLOWEST_M)
        self.heading_rad = self._standing.heading_rad + search.pan_rad
        self._tilt_to(self._standing.slope_rad + search.nod_rad, dt_s)

    def _measured_lean(self, fix: NetFix, range_m: float) -> Direction:
        seen = NetPlace(*np.add(fix.boresight, self._caution_m))
        model, trust = self._creases.pictured(seen, range_m)
        north, east, down = fix.normal.tolist()
        aside_rad = wrap_angle(math.atan2(east, north) - model.heading_rad)
        aside_rad *= trust.heading_rad * fix.is_upright
        heading_rad = model.heading_rad + aside_rad
        ahead = north * math.cos(heading_rad) + east * math.sin(heading_rad)
        upward_rad = trust.slope_rad * (math.atan2(-down, ahead) - model.slope_rad)
        # Sinkers pull a bottom's rim into pockets, so it may be no deeper under the vehicle.
        if self._creases.is_on_the_rim(seen, range_m):
            upward_rad = min(upward_rad, 0.0)
        return Direction(aside_rad, upward_rad)

    def _stand_m(
        self, place: NetPlace, point_m: Floats, model: Direction, tilt_rad: float, range_m: float
    ) -> Floats:
        """From the camera to the waypoint, on the model, far enough to keep all netting clear."""
        pen, (level, ahead) = (
            self._pen,
            (_axes(Direction(model.heading_rad, slope_rad))[:, 0] for slope_rad in (0.0, tilt_rad)),
        )
        hull_m = point_m - range_m * ahead - np.outer((0.0, STERN_M), level)
        share = (pen.nearest(hull_m).range_m / (1.0, STERN_RANGE)).min() / range_m
        stand_m: Floats = ahead * range_m / clamp(share, 1 / MOST_SIGHT, 1.0)
        self.range_m = float(stand_m @ pen.axes(place)[2])
        return stand_m

    def _close_on(self, error_m: Floats, fix: NetFix, axes: Floats, blind: bool) -> None:
        """Lower down the netting, rather than at the surface."""
        down = axes[:, 2]
        too_high_m = max(SHALLOWEST_M - fix.camera_depth_m - error_m[2], 0.0)
        self.error_m = error_m + down * too_high_m / max(down[2], LEAST_STEEPNESS)
        self.depth_m = max(fix.camera_depth_m + self.error_m[2], SHALLOWEST_M)
        self.lag_m = self.error_m @ axes[:, 1:]
        if blind:  # the depth sensor is no part of the drift
            self.lag_m[1] = 0.0

    def _aim(self, to_waypoint_m: Floats, right: Floats, tilt_rad: float, dt_s: float) -> None:
        """The tilt makes up for a depth that cannot be reached, and for waves."""
        if self.blind_s == 0:
            ahead_m = to_waypoint_m[0] * right[1] - to_waypoint_m[1] * right[0]
            aside_rad = math.atan2(-to_waypoint_m[2], ahead_m) - self._standing.slope_rad
            tilt_rad = self._standing.slope_rad + within(aside_rad, MAX_OBLIQUE_RAD)
        self._tilt_to(tilt_rad, dt_s)

    def _tilt_to(self, tilt_rad: float, dt_s: float) -> None:
        change_rad = within(tilt_rad, self._max_tilt_rad) - self.tilt_rad
        self.tilt_rad += smoothing_weight(dt_s, TILT_SMOOTHING_S) * change_rad

    def _feed_forward(
        self,
        waypoint: NetPlace,
        model: Direction,
        step_m: Floats,
        stand_m: Floats,
        leaned: Floats,
        dt_s: float,
    ) -> None:
        """The camera's velocity, and a lead as large as the turn while the heading catches up."""
        if self._last and dt_s > 0:
            _, last_model, last_stand_m = self._last
            moved_m = _at_most(
                (leaned @ (step_m - stand_m + last_stand_m))[:2], MAX_SPEED_M_S * dt_s
            )
            turn_rad = wrap_angle(model.heading_rad - last_model.heading_rad)
            turn_rad = within(turn_rad, 1.5 * MAX_TURN_RAD_S * dt_s)
            rates = np.array([*moved_m, turn_rad, math.dist(waypoint, self._last[0])]) / dt_s
            self._rates += smoothing_weight(dt_s, RATE_SMOOTHING_S) * (rates - self._rates)
        self._last = waypoint, model, stand_m
        self._cruise_m_s += _at_most(self._rates[:2] - self._cruise_m_s, ACCELERATION_M_S2 * dt_s)
        self.velocity_m_s = self._cruise_m_s.copy()
        lead_rad = within(TURN_LAG_S * self._rates[2], MAX_LEAD_RAD)
        self.heading_rad = self._standing.heading_rad + lead_rad


def _axes(direction: Direction) -> Floats:
    """Columns: ahead, right and down."""
    return rotation_from_euler(0.0, direction.slope_rad, direction.heading_rad)


def _at_most(vector: Floats, length: float) -> Floats:
    return vector if (norm := math.hypot(*vector)) <= length else vector * length / norm
