"""The net mission: search, approach, align, then sweep a section or hold station."""

import math
from enum import StrEnum

import numpy as np

from aquatwin.controllers.net_following import body_errors
from aquatwin.core.arrays import Floats
from aquatwin.core.commands import RovCommand
from aquatwin.core.net import NetPlace
from aquatwin.core.observation import Observation
from aquatwin.core.step import Status, Step
from aquatwin.missions.inspector import NetInspector
from aquatwin.missions.net.clock import SILENT_SENSOR_LIMIT_S, DrivingClock, Patience
from aquatwin.missions.net.lookout import Lookout
from aquatwin.missions.net.navigator import MAX_POSE_AGE_S, Fix, Navigator
from aquatwin.missions.net.rig import Rig
from aquatwin.missions.net.route import Route, lane_ends
from aquatwin.missions.net.settings import NetTask

LOOK_FIRST_S = 1.0  # the net may be right ahead, so look before moving
TOO_NEAR = 0.7  # of the stand-off
ON_STATION = 0.08  # of the stand-off
ALIGNED_RAD = math.radians(4)
# In this time a usual current moves the vehicle by half a picture, and the map would be wrong.
UNTRACKED_LIMIT_S = 5.0


class State(StrEnum):
    SEARCH = "search"
    APPROACH = "approach"
    BACK_OFF = "back off"
    ALIGN = "align"
    HOLD = "hold"
    SWEEP = "sweep"
    CHANGE_LANE = "change lane"
    SECOND_LOOK = "second look"
    RETURN = "return"
    LOST = "lost"


class NetMission:
    def __init__(self, task: NetTask, rig: Rig) -> None:
        self._task = task
        self._navigator = Navigator(rig.estimator, rig.camera, rig.mesh_m, task.standoff_m)
        inspector = NetInspector(rig.camera, rig.mesh_m, segmenter=rig.segmenter)
        self._lookout = Lookout(inspector, task.inspection_rate_hz)
        self._controller = rig.controller
        self._view_height_m = task.standoff_m * rig.camera.height / rig.camera.fy
        # Drag grows at most with the square of speed, so the real speed is no higher than asked.
        self._search_thrust = min(1.0, (task.search_speed_m_s / rig.top_speed_m_s) ** 2)
        self._state = State.SEARCH
        self._clock = DrivingClock()
        self._lost_net = Patience.with_a_lost_net(task.lost_limit_s)
        self._no_depth = Patience(SILENT_SENSOR_LIMIT_S, "the depth sensor stopped reporting")
        self._blind_m = 0.0
        self._station = NetPlace(0.0, math.nan)
        self._route: Route | None = None

    def step(self, observation: Observation) -> Step:
        overruled = observation.is_overruled
        dt_s = self._clock.tick(observation)
        fix = self._navigator.update(observation)
        place = NetPlace(fix.along_m, fix.depth_m)
        viewpoint = self._navigator.viewpoint(None if math.isnan(sum(place)) else place)
        look = self._lookout.watch(observation, viewpoint)
        findings = (look.view, *look.defects) if look else ()
        self._state = self._next_state(fix, overruled)
        self._move_station(fix, dt_s, overruled)
        surge, sway, heave, yaw = map(float, self._controller.update(self._errors(fix), dt_s))
        if self._state is State.SEARCH:
            surge, sway = self._search(observation, dt_s), 0.0
        status = self._status(fix, dt_s)
        if status.outcome != "running":
            return Step(RovCommand(), findings, status)
        return Step(RovCommand(surge, sway, heave, yaw, self._task.lights), findings, status)

    def _next_state(self, fix: Fix, overruled: bool) -> State:
        if not fix.sees_net:
            return State.SEARCH if self._state is State.SEARCH else State.LOST
        share = fix.range_m / self._task.standoff_m
        if share < TOO_NEAR:
            return State.BACK_OFF
        if overruled or self._state not in (State.HOLD, State.SWEEP, State.CHANGE_LANE):
            if abs(share - 1) > ON_STATION:
                return State.APPROACH if share > 1 else State.BACK_OFF
            if abs(fix.yaw_rad) > ALIGNED_RAD:
                return State.ALIGN
        if overruled or (sweep := self._task.sweep) is None:
            return State.HOLD
        if self._route is None:
            corners = lane_ends(sweep, self._view_height_m)
            self._route = Route(self._station, corners, sweep.speed_m_s)
        if math.isnan(fix.along_m):
            return State.LOST
        return State.SWEEP if self._route.in_lane else State.CHANGE_LANE

    def _move_station(self, fix: Fix, dt_s: float, overruled: bool) -> None:
        if overruled or math.isnan(self._station.depth_m):
            along_m = self._station.along_m if math.isnan(fix.along_m) else fix.along_m
            self._station = NetPlace(along_m, fix.depth_m)
            if self._route is not None and not math.isnan(fix.depth_m):
                self._route.rejoin(self._station)
        elif self._route is not None and self._state in (State.SWEEP, State.CHANGE_LANE):
            self._route.advance(NetPlace(fix.along_m, fix.depth_m), dt_s)
            self._station = self._route.target

    def _errors(self, fix: Fix) -> Floats:
        place = np.array([fix.range_m, fix.along_m, fix.depth_m, fix.yaw_rad])
        return body_errors(place, np.array([self._task.standoff_m, *self._station, 0.0]))

    def _search(self, observation: Observation, dt_s: float) -> float:
        """Creep forward, but only on live video that shows no net too close to measure."""
        live = observation.fresh(observation.image, MAX_POSE_AGE_S) is not None
        waiting = observation.time_s < LOOK_FIRST_S or not live or self._lookout.net_is_near
        self._lost_net.note(waiting, dt_s)
        if waiting:
            return 0.0
        self._blind_m += self._task.search_speed_m_s * dt_s
        return self._search_thrust if self._blind_m <= self._task.blind_limit_m else 0.0

    def _status(self, fix: Fix, dt_s: float) -> Status:
        if self._state is not State.SEARCH:
            self._lost_net.note(self._state is State.LOST, dt_s)
        self._no_depth.note(math.isnan(fix.depth_m), dt_s)
        estimates = {
            "range_m": fix.range_m,
            "yaw_deg": math.degrees(fix.yaw_rad) if fix.sees_net else math.nan,
            "along_m": fix.along_m,
            "depth_m": fix.depth_m,
            "wanted_along_m": self._station.along_m,
            "wanted_depth_m": self._station.depth_m,
        }
        values = {name: value for name, value in estimates.items() if not math.isnan(value)}
        if reason := self._reason_to_give_up(fix):
            return Status(self._state, values, "aborted", reason)
        if self._route is not None and self._route.finished:
            return Status(self._state, values, "done", "the section is swept")
        return Status(self._state, values)

    def _reason_to_give_up(self, fix: Fix) -> str | None:
        if self._blind_m > self._task.blind_limit_m:
            return f"no net within the blind limit of {self._task.blind_limit_m:g} m"
        if reason := self._lost_net.reason_to_give_up:
            return reason
        if self._route is not None and fix.untracked_s > UNTRACKED_LIMIT_S:
            return f"the place on the net was lost for {UNTRACKED_LIMIT_S:g} s"
        return self._no_depth.reason_to_give_up
