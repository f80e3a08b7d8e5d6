"""The pen survey: laps of a curved, moving wall, with a closer look at whatever is suspect."""

import math

import numpy as np

from aquatwin.controllers.net_following import body_errors
from aquatwin.core.arrays import Floats
from aquatwin.core.commands import RovCommand
from aquatwin.core.net import NetPlace
from aquatwin.core.observation import Observation
from aquatwin.core.pen import PenLayout
from aquatwin.core.step import Finding, Status, Step
from aquatwin.missions.inspector import NetInspector
from aquatwin.missions.inspector.coverage import CoverageGrid
from aquatwin.missions.net.clock import DrivingClock
from aquatwin.missions.net.lookout import Lookout
from aquatwin.missions.net.mission import TOO_NEAR, State
from aquatwin.missions.net.navigator import MAX_POSE_AGE_S, Fix
from aquatwin.missions.net.rig import Rig
from aquatwin.missions.net.route import toward
from aquatwin.missions.net.settings import NetTask, PenSurvey
from aquatwin.missions.pen.aim import Aim
from aquatwin.missions.pen.itinerary import Itinerary
from aquatwin.missions.pen.obstacles import Obstacles
from aquatwin.missions.pen.place.navigator import PenNavigator
from aquatwin.missions.pen.recovery import Recovery
from aquatwin.missions.pen.second_look import SecondLooks
from aquatwin.missions.pen.standoff import Standoff, wall_share
from aquatwin.missions.pen.watchdog import Watchdog

ON_STATION = 0.15  # of the range to hold; waves allow no better
ALIGNED_RAD = math.radians(10)
CLOSER_RANGES = {State.SECOND_LOOK: 0.7, State.RETURN: 0.85}  # as shares of the laps' range
BLIND_CLEARANCE_M = 0.35  # a search stops this far short of where the net last was
UNDER_WAY = (State.SWEEP, State.CHANGE_LANE, State.RETURN, State.SECOND_LOOK)


class PenMission:
    """Chases a station: the place on the wall that the camera should face just now.

    The itinerary moves the station along, unless a second look has called it aside. The aim and the
    stand-off turn it into a depth, a tilt and a range, which the controller holds.
    """

    def __init__(self, task: NetTask, survey: PenSurvey, pen: PenLayout, rig: Rig) -> None:
        self._task, self._survey, self._pen = task, survey, pen
        self._camera, self._controller = rig.camera, rig.controller
        inspector = NetInspector(rig.camera, rig.mesh_m, pen=pen, segmenter=rig.segmenter)
        self._navigator = PenNavigator(rig, pen)
        self._lookout = Lookout(inspector, task.inspection_rate_hz)
        self._second_looks = SecondLooks(inspector, pen)
        self._coverage = CoverageGrid.of_pen(pen)
        self._standoff = Standoff(task.standoff_m, min(survey.closest_m, task.standoff_m))
        self._recovery = Recovery(rig.top_speed_m_s, rig.max_sway)
        self._obstacles = Obstacles(rig.camera, pen)
        self._aim = Aim(pen)
        self._watchdog = Watchdog(task.lost_limit_s)
        self._state = State.SEARCH
        self._clock = DrivingClock()
        self._last_range_m = math.inf
        self._station: NetPlace | None = None
        self._itinerary: Itinerary | None = None

    def step(self, observation: Observation) -> Step:
        overruled = observation.is_overruled
        dt_s = self._clock.tick(observation)
        fix = self._navigator.update(observation)
        findings = self._inspect(observation, fix)
        if fix.sees_net and (on_pen := self._navigator.last_fix) is not None:
            self._last_range_m = fix.range_m
            self._state = self._proceed(fix, self._aim.reached(on_pen.place), dt_s, overruled)
            self._aim.point_at(self._station or on_pen.place, on_pen, fix.range_m, dt_s)
        elif overruled:
            # The pilot has taken it out of sight of the net, to where the current may differ.
            self._aim.stay_level_at(fix.depth_m)
            self._recovery.forget()
            self._state = State.SEARCH
        elif self._state is not State.SEARCH:
            self._state = State.LOST
        surge, sway, heave, yaw = self._thrust(observation, fix, dt_s).tolist()
        status = self._status(observation, fix, dt_s)
        if status.outcome != "running":
            return Step(RovCommand(), findings, status)
        command = RovCommand(surge, sway, heave, yaw, self._task.lights, self._aim.tilt_rad)
        return Step(command, findings, status)

    def _inspect(self, observation: Observation, fix: Fix) -> tuple[Finding, ...]:
        """Tell every part that learns from a view, when the lookout has one."""
        if (look := self._lookout.watch(observation, self._navigator.viewpoint)) is None:
            return ()
        image, viewpoint, view, defects = look
        self._obstacles.see(image, view.time_s, viewpoint)
        self._coverage.add(view)
        if self._itinerary is not None and not observation.is_overruled:
            self._standoff.see(view, wall_share(self._camera, viewpoint, self._pen))
        is_close = fix.range_m < (1 + ON_STATION) * self._range_for(State.SECOND_LOOK)
        return view, *defects, *self._second_looks.review(is_close)

    def _proceed(self, fix: Fix, place: NetPlace, dt_s: float, overruled: bool) -> State:
        """Move the station on, once the vehicle is square to the net at the right range."""
        self._standoff.ramp(self._range_for(self._state), dt_s)
        share = fix.range_m / self._standoff.wanted_m
        if overruled or self._state not in UNDER_WAY or share < TOO_NEAR:
            self._rejoin_from(place, overruled)
            if abs(share - 1) > ON_STATION:
                return State.APPROACH if share > 1 else State.BACK_OFF
            if overruled or abs(fix.yaw_rad) > ALIGNED_RAD:
                return State.ALIGN
        return self._travel(place, dt_s)

    def _rejoin_from(self, place: NetPlace, overruled: bool) -> None:
        """Stop where the net was found, or where a pilot has taken the vehicle."""
        if overruled or self._station is None or self._state in (State.SEARCH, State.LOST):
            self._station = place
            if self._itinerary is not None:
                self._itinerary.route.rejoin(place)

    def _travel(self, place: NetPlace, dt_s: float) -> State:
        if self._itinerary is None:
            self._itinerary = Itinerary(self._survey, self._pen, self._coverage, place)
        itinerary = self._itinerary
        if (suspect := self._second_looks.wanted(place)) is not None:
            goal, step_m = self._aim.inside_edges(suspect), self._survey.speed_m_s * dt_s
            self._station = toward(self._station or place, goal, step_m)
            itinerary.route.rejoin(self._station)
            return State.SECOND_LOOK
        # From closer, the net crosses the picture faster, so the vehicle slows in proportion.
        sight_m = self._standoff.sight_m
        pace = min(sight_m / self._task.standoff_m, self._aim.pace, self._recovery.pace)
        view_height_m = sight_m * (self._camera.height / self._camera.fy)
        itinerary.advance(place, view_height_m, pace * dt_s)
        self._station = itinerary.route.target
        if itinerary.returning:
            return State.RETURN
        return State.SWEEP if itinerary.route.in_lane else State.CHANGE_LANE

    def _range_for(self, state: State) -> float:
        nearest_m = max(self._standoff.closest_m, self._clear_of_obstacles_m())
        return max(CLOSER_RANGES.get(state, 1.0) * self._standoff.sight_m, nearest_m)

    def _clear_of_obstacles_m(self) -> float:
        on_pen = self._navigator.last_fix
        return self._obstacles.least_range_m(on_pen.place) if on_pen else 0.0

    def _thrust(self, observation: Observation, fix: Fix, dt_s: float) -> Floats:
        """Surge, sway, heave and yaw. Depth and heading are held even without the net."""
        thrust = self._controller.update(self._errors(fix), dt_s)
        if fix.sees_net:
            self._recovery.learn(thrust[:2], self._navigator.speed_m_s, dt_s)
            return thrust
        live = observation.fresh(observation.image, MAX_POSE_AGE_S) is not None
        open_water = live and not self._lookout.net_is_near
        clear_m = max(BLIND_CLEARANCE_M, self._clear_of_obstacles_m())
        room_m = min(self._task.blind_limit_m, self._last_range_m - clear_m)
        return np.concatenate([self._recovery.steer(open_water, room_m, dt_s), thrust[2:]])

    def _errors(self, fix: Fix) -> Floats:
        along_m = self._station.along_m if self._station else math.nan
        lead_rad = self._aim.lead_rad if fix.sees_net else 0.0
        depth_m = self._aim.depth_to_hold_m(fix.depth_m)
        wanted = [self._standoff.wanted_m, along_m, depth_m, lead_rad]
        # On a leaning wall, the change of depth that is still to come will change the range too.
        slope_rad = self._navigator.last_fix.slope_rad if self._navigator.last_fix else 0.0
        range_m = fix.range_m + np.nan_to_num(depth_m - fix.depth_m) * math.sin(slope_rad)
        place = [range_m, fix.along_m, fix.depth_m, fix.yaw_rad]
        return body_errors(np.array(place), np.array(wanted))

    def _status(self, observation: Observation, fix: Fix, dt_s: float) -> Status:
        on_pen = self._navigator.last_fix if fix.sees_net else None
        values = {"wanted_range_m": self._standoff.wanted_m}
        if on_pen and self._station:
            values |= {
                "range_m": fix.range_m,
                "yaw_deg": math.degrees(fix.yaw_rad),
                "along_m": on_pen.place.along_m,
                "depth_m": on_pen.place.depth_m,
                "wanted_along_m": self._station.along_m,
                "wanted_depth_m": self._station.depth_m,
                "place_error_m": on_pen.error_m,
            }
        if reason := self._watchdog.check(observation, on_pen.place if on_pen else None, dt_s):
            return Status(self._state, values, "aborted", reason)
        if self._itinerary is not None and self._itinerary.finished:
            return Status(self._state, values, "done", "the pen is surveyed")
        return Status(self._state, values)
