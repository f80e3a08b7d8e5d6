"""Survey a pen: lanes over curved, moving netting, with a closer look at whatever is suspect."""

import math
from collections.abc import Iterable

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.frames import wrap_angle
from aquatwin.core.net import NetPlace, NetView
from aquatwin.core.numerics.scalars import clamp
from aquatwin.core.observation import Reading
from aquatwin.core.pen import PenLayout
from aquatwin.core.step import Finding
from aquatwin.missions.inspector import NetInspector, Viewpoint
from aquatwin.missions.inspector.localisation.localiser import NetFix
from aquatwin.missions.inspector.survey.coverage import CoverageGrid
from aquatwin.missions.net.current import turned
from aquatwin.missions.net.navigator import Fix
from aquatwin.missions.net.plans.pen.coverage_planner import CoveragePlanner
from aquatwin.missions.net.plans.pen.creases import Creases
from aquatwin.missions.net.plans.pen.guidance import Guidance
from aquatwin.missions.net.plans.pen.obstacles import Obstacles
from aquatwin.missions.net.plans.pen.schedule import Schedule, Swath
from aquatwin.missions.net.plans.pen.second_look import SecondLooks
from aquatwin.missions.net.plans.pen.standoff import Standoff, netting_share
from aquatwin.missions.net.plans.plan import NOWHERE, Demand, Misalignment, State, straight_ahead
from aquatwin.missions.net.plans.route import LEASH_M, Route, toward
from aquatwin.missions.net.recovery import Room, Search
from aquatwin.missions.net.rig import Rig
from aquatwin.missions.net.settings import PenSurvey
from aquatwin.missions.net.worker import InspectedFrame

CLOSER_RANGES = {State.SECOND_LOOK: 0.7, State.RETURN: 0.85}  # as shares of the lanes' range
LOOKING_M_S = 0.2
EDGE_M = 0.25  # aiming this far inside the netting's edge shows it, and leaves net to steer by
BLIND_CLEARANCE_M = 0.45  # a search stops this far short of where the net last was
MAX_RETREAT_M = 1.5
# A crease shows no plane. It is crossed by dead reckoning, for at most this far and this long.
CREASE_RANGES, BLIND_RANGES, BLIND_S = 1.0, 1.5, 12.0
PASSING_FISH_S = 1.0  # and anywhere else, for this long
PLACED_WALLS = 0.45  # a larger error means that no corner has been seen yet
SEEKING_PACE = 0.7
# Outside, a sinker tube or weights hang under the wall's foot.
SINKERS_RANGE_M, SINKERS_WITHIN_M = 1.25, 1.8


class SurveyPlan:
    """The coverage planner moves the waypoint along, unless a second look has called it aside.

    Guidance and the stand-off turn the waypoint into a position, a heading and a tilt.
    """

    tolerance = Misalignment(0.15, math.radians(10))  # waves allow no better
    search_speed_m_s = 0.1

    def __init__(
        self,
        survey: PenSurvey,
        schedule: Schedule,
        pen: PenLayout,
        rig: Rig,
        inspector: NetInspector,
    ) -> None:
        self.waypoint = NOWHERE
        self._survey, self._pen, self._camera = survey, pen, rig.camera
        self._speed_m_s, self._creases = schedule.speed_m_s, Creases(pen)
        self._second_looks = SecondLooks(inspector, pen)
        self._coverage = CoverageGrid.of_pen(pen)
        self._standoff = Standoff(schedule.range_m, min(survey.closest_m, schedule.range_m))
        self._obstacles = Obstacles(rig.camera, pen)
        self._guidance = Guidance(pen.with_any_bottom(), rig.max_tilt_rad)
        self._planner: CoveragePlanner | None = None
        self._course = np.array([1.0, 0.0])  # of the waypoint, along and down
        self._sought_m = math.nan  # on the odometer: the waypoint, while it seeks a first corner
        self._is_searching = False
        self._held_depth_m = math.nan  # until the net shows

    @property
    def standoff_m(self) -> float:
        range_m = self._guidance.range_m
        return self._standoff.wanted_m if math.isnan(range_m) else range_m

    @property
    def is_travelling(self) -> bool:
        return self._planner is not None or not math.isnan(self._sought_m)

    @property
    def achievement(self) -> str | None:
        return "the pen is surveyed" if self._planner and self._planner.finished else None

    def remember(self, view: NetView) -> None:
        self._coverage.add(view)

    def watch(self, frame: Reading[Image], viewpoint: Viewpoint) -> None:
        self._obstacles.see(frame.value, frame.time_s, viewpoint)

    def review(self, frame: InspectedFrame, fix: Fix, overruled: bool) -> Iterable[Finding]:
        self.remember(frame.view)
        at_a_crease = self._guidance.is_near_a_crease(CREASE_RANGES * self._standoff.wanted_m)
        if self.is_travelling and not overruled and (self._is_searching or not at_a_crease):
            self._standoff.see(frame.view, netting_share(self._camera, frame.viewpoint, self._pen))
        is_close = self._standoff.wanted_m <= self._range_for(State.SECOND_LOOK)
        is_close &= fix.sees_net and self.misalignment(fix).range_share < self.tolerance.range_share
        return self._second_looks.review(is_close, self._standoff.sight_m)

    def rejoin(self, fix: Fix, overruled: bool) -> None:
        self._guidance.restart()
        if fix.on_net is None:
            self._guidance.fix, self._held_depth_m = None, fix.depth_m
            return
        along_m, depth_m = fix.on_net.boresight
        if self._planner is None:
            self.waypoint, self._sought_m = NetPlace(along_m, depth_m), math.nan
        elif overruled or self._pen.apart_m(fix.on_net.boresight, self.waypoint) > LEASH_M:
            # Over the middle of a bottom, the boresight's `along_m` may spin.
            along_m = self.waypoint.along_m + self._pen.offset_m(along_m, self.waypoint.along_m)
            self.waypoint = NetPlace(along_m, depth_m)
            self._planner.route.rejoin(self.waypoint)
        self._guide(fix, State.HOLD, 0.0)

    def misalignment(self, fix: Fix) -> Misalignment:
        guidance = self._guidance
        ahead_m = guidance.error_m @ fix.on_net.normal if fix.on_net else 0.0
        turn_rad = wrap_angle(fix.heading_rad - guidance.heading_rad)
        return Misalignment(float(ahead_m) / self._standoff.wanted_m, turn_rad)

    def can_go_on_blind(self) -> bool:
        if (fix := self._guidance.fix) is None or self._guidance.blind_s > BLIND_S:
            return False
        if self._guidance.blind_s < PASSING_FISH_S:
            return self.is_travelling
        range_m = self._standoff.wanted_m
        expected = self._guidance.is_near_a_crease(CREASE_RANGES * range_m)
        return expected and self._pen.apart_m(self.waypoint, fix.boresight) < BLIND_RANGES * range_m

    def advance(self, fix: Fix, pace: float, dt_s: float) -> State:
        if (last := fix.on_net or self._guidance.fix) is None:
            return State.LOST
        # From closer, the net crosses the picture faster, so the vehicle slows in proportion.
        sight_m = self._standoff.sight_m
        pace = min(sight_m / self._standoff.furthest_m, self._guidance.pace(self._speed_m_s), pace)
        if self._pen.side == "outside" and 0 < self._guidance.blind_s < PASSING_FISH_S:
            pace = 0.0  # to turn round what is only a fish would be to turn into the wall
        if self._planner is None and not self._is_placed(last):
            return self._seek_a_corner(last, min(pace, SEEKING_PACE) * self._speed_m_s * dt_s)
        if self._planner is None:
            self.rejoin(fix, overruled=False)
            settings = self._survey, self._pen, self._coverage
            self._planner = CoveragePlanner(*settings, self.waypoint, self._speed_m_s)
        planner, before = self._planner, self.waypoint
        if suspect := self._second_looks.wanted(before, self._course):
            step_m = min(pace * self._speed_m_s, LOOKING_M_S) * dt_s
            self.waypoint = toward(before, self._resting_place(suspect), step_m)
            planner.route.rejoin(self.waypoint)
            return State.SECOND_LOOK
        vehicle = NetPlace(*(before - self._guidance.lag_m).tolist())
        planner.advance(vehicle, Swath.of(self._camera, sight_m), pace * dt_s)
        self.waypoint = planner.route.target
        if step_m := math.dist(self.waypoint, before):
            self._course = np.subtract(self.waypoint, before) / step_m
        if planner.returning:
            return State.RETURN
        in_lane = planner.route.in_lane or self.waypoint.depth_m > self._pen.depth_m
        return State.SWEEP if in_lane else State.CHANGE_LANE

    def demand(self, fix: Fix, state: State, search: Search | None, dt_s: float) -> Demand:
        guidance, self._is_searching = self._guidance, search is not None
        if guidance.fix is None and fix.on_net is None:
            if math.isnan(self._held_depth_m):
                self._held_depth_m = fix.depth_m
            return straight_ahead(fix, self._held_depth_m, search)
        if search is None:
            self._guide(fix, state, dt_s)
        else:
            guidance.search(search, dt_s)
        level_m = guidance.error_m if fix.sees_net else np.full(2, math.nan)
        turn_rad = wrap_angle(guidance.heading_rad - fix.heading_rad)
        errors = [*turned(level_m, -fix.heading_rad), guidance.depth_m - fix.depth_m, turn_rad]
        return Demand(np.array(errors), guidance.velocity_m_s, guidance.tilt_rad)

    def room(self, last_range_m: float) -> Room:
        """Inside a pen, the place that is clearest of all its netting is the middle."""
        clearance_m = max(BLIND_CLEARANCE_M, self._obstacles.least_range_m(self.waypoint))
        to_middle_m = self._pen.apothem_m - last_range_m if self._pen.side == "inside" else math.inf
        return Room(last_range_m - clearance_m, clamp(to_middle_m, 0.0, MAX_RETREAT_M))

    def _guide(self, fix: Fix, state: State, dt_s: float) -> None:
        if (on_net := fix.on_net) is not None:
            if (
                self._planner
                and self._guidance.blind_s > PASSING_FISH_S
                and state != State.SECOND_LOOK
            ):
                self._catch_up(self._planner.route, on_net.boresight)
            self._standoff.ramp(self._range_for(state), dt_s)
            placed = self._planner is not None or self._is_placed(on_net)
            self._guidance.see(on_net, self.waypoint, self._standoff.wanted_m, placed, dt_s)
        self._guidance.point_at(self.waypoint, self._standoff.wanted_m, fix, dt_s)

    def _catch_up(self, route: Route, boresight: NetPlace) -> None:
        """A vehicle that comes out of a corner early must not be led back into it."""
        route.catch_up(NetPlace(*route.target + self._pen.offsets_m(boresight, route.target)))
        self._guidance.restart()
        self.waypoint = route.target

    def _is_placed(self, fix: NetFix) -> bool:
        return self._pen.shape == "round" or fix.error_m < PLACED_WALLS * self._pen.wall_m

    def _seek_a_corner(self, fix: NetFix, step_m: float) -> State:
        """To the right, by the odometer: until then, the place is held within the wall in view."""
        if math.isnan(self._sought_m):
            self._sought_m = fix.odometer_m
        self._sought_m += step_m * (self._guidance.lag_m[0] < LEASH_M)
        along_m = fix.boresight.along_m + self._sought_m - fix.odometer_m
        self._guidance.shift(along_m - step_m - self.waypoint.along_m)
        self.waypoint = self.waypoint._replace(along_m=along_m)
        return State.CHANGE_LANE

    def _resting_place(self, place: NetPlace) -> NetPlace:
        depth_m = clamp(place.depth_m, EDGE_M, self._pen.length_m - EDGE_M)
        return self._creases.readable(place._replace(depth_m=depth_m), self._standoff.wanted_m)

    def _range_for(self, state: State) -> float:
        pen, place = self._pen, self.waypoint
        nearest_m = max(self._standoff.closest_m, self._obstacles.least_range_m(place))
        if pen.side == "outside" and abs(self._creases.past_m(place)[1]) < SINKERS_WITHIN_M:
            nearest_m = max(nearest_m, SINKERS_RANGE_M)
        if self._creases.is_in_the_tip(place, self._standoff.sight_m):
            nearest_m = max(nearest_m, self._standoff.sight_m)
        return max(CLOSER_RANGES.get(state, 1.0) * self._standoff.sight_m, nearest_m)
