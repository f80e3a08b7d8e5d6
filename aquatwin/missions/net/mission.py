"""The net mission: find the net, stand square to it, and follow a plan over it."""

import math
from collections.abc import Sequence

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.commands import RovCommand
from aquatwin.core.observation import Observation
from aquatwin.core.pen import PenLayout
from aquatwin.core.step import Finding, Status, Step
from aquatwin.missions.inspector import NetInspector
from aquatwin.missions.net.clock import MissionClock
from aquatwin.missions.net.current import CurrentObserver
from aquatwin.missions.net.navigator import MAX_POSE_AGE_S, Fix, Navigator
from aquatwin.missions.net.plans.lanes import Lanes
from aquatwin.missions.net.plans.pen.schedule import Schedule
from aquatwin.missions.net.plans.pen.survey_plan import SurveyPlan
from aquatwin.missions.net.plans.plan import Demand, Plan, State
from aquatwin.missions.net.recovery import Recovery, Room, Search
from aquatwin.missions.net.resume import recall_defects, settled_views, wall_leans
from aquatwin.missions.net.rig import Rig
from aquatwin.missions.net.settings import NetTask
from aquatwin.missions.net.watchdog import Watchdog
from aquatwin.missions.net.worker import InspectionWorker

TOO_NEAR = 0.7  # of the stand-off
MAX_THRUST_RATE_PER_S = 1.0
BLIND = (State.SEARCH, State.LOST)
FINDING_THE_NET = (*BLIND, State.APPROACH)
OFF_PLAN = (*FINDING_THE_NET, State.BACK_OFF, State.ALIGN)


class NetMission:
    """`pen` is that of `task.survey`. Any other task takes the net for a plane."""

    def __init__(self, task: NetTask, rig: Rig, pen: PenLayout | None = None) -> None:
        self._task, self._controller = task, rig.controller
        inspector = NetInspector(
            rig.camera,
            rig.mesh_m,
            pen=pen,
            segmenter=rig.segmenter,
            dense_interval_s=1 / task.inspection_rate_hz,
        )
        self._pen, self._camera, self._defect_map = pen, rig.camera, inspector.map
        self._plan: Plan = Lanes(task, rig.camera)
        if task.survey and pen:
            schedule = Schedule.of(task, pen, rig.camera, rig.mesh_m, rig.top_sway_m_s)
            self._plan = SurveyPlan(task.survey, schedule, pen, rig, inspector)
        self._navigator = Navigator(rig.estimator, rig.camera, rig.mesh_m, task.standoff_m, pen)
        self._worker = InspectionWorker(inspector, task.inspection_rate_hz)
        self._current = CurrentObserver(rig.vehicle_drag, rig.max_sway)
        self._recovery = Recovery(self._plan.search_speed_m_s, task.lost_limit_s)
        self._watchdog, self._clock = Watchdog(task), MissionClock()
        self._state = State.SEARCH
        self._last_range_m: float | None = None
        self._level: Floats = np.zeros(2)  # the last surge and sway

    def resume(self, dives: Sequence[Sequence[Finding]]) -> None:
        """Only a pen's places are the same from one dive to the next."""
        if self._pen is not None:
            recall_defects(dives, self._camera, self._defect_map)
            for view in settled_views(dives, self._pen):
                self._plan.remember(view)
            for lean in wall_leans(dives):
                self._navigator.recall(lean)

    def step(self, observation: Observation) -> Step:
        dt_s = self._clock.tick(observation)
        fix = self._navigator.update(
            observation, None if observation.is_overruled else self._current.velocity_m_s
        )
        findings = self._inspect(observation, fix)
        live = observation.fresh(observation.image, MAX_POSE_AGE_S) is not None
        self._state = self._next_state(fix, live, observation.is_overruled, dt_s)
        demand = self._plan.demand(fix, self._state, self._search(live, dt_s), dt_s)
        surge, sway, heave, yaw = self._thrust(fix, demand, dt_s).tolist()
        status = self._status(observation, fix, dt_s)
        if status.outcome != "running":
            return Step(RovCommand(), findings, status)
        command = RovCommand(surge, sway, heave, yaw, self._task.lights, demand.tilt_rad)
        return Step(command, findings, status)

    def _inspect(self, observation: Observation, fix: Fix) -> tuple[Finding, ...]:
        viewpoint = self._navigator.viewpoint
        if observation.image is not None:
            self._plan.watch(observation.image, viewpoint)
        if (frame := self._worker.poll(observation, viewpoint)) is None:
            return ()
        return frame.view, *frame.defects, *self._plan.review(frame, fix, observation.is_overruled)

    def _next_state(self, fix: Fix, live: bool, overruled: bool, dt_s: float) -> State:
        plan, state = self._plan, self._state
        if overruled or (fix.sees_net and state in BLIND):
            plan.rejoin(fix, overruled)
        if not fix.sees_net:
            if overruled:  # the pilot has taken it to where the current may differ
                self._current.forget()
                self._recovery.reset()
            elif live and state not in FINDING_THE_NET and plan.can_go_on_blind():
                return plan.advance(fix, self._current.pace, dt_s)
            return State.SEARCH if overruled or state is State.SEARCH else State.LOST
        self._last_range_m, off = fix.range_m, plan.misalignment(fix)
        if overruled or state in OFF_PLAN or off.range_share < TOO_NEAR - 1:
            if abs(off.range_share) > plan.tolerance.range_share:
                return State.APPROACH if off.range_share > 0 else State.BACK_OFF
            if abs(off.yaw_rad) > plan.tolerance.yaw_rad:
                return State.ALIGN
        return State.HOLD if overruled else plan.advance(fix, self._current.pace, dt_s)

    def _search(self, live: bool, dt_s: float) -> Search | None:
        """None, unless the net has to be looked for."""
        if self._state not in BLIND:
            self._recovery.reset()
            return None
        room = Room(self._task.blind_limit_m)
        if self._last_range_m is not None:
            believed = self._plan.room(self._last_range_m)
            room = believed._replace(ahead_m=min(room.ahead_m, believed.ahead_m))
        open_water = live and not self._worker.net_is_near
        if self._state is State.SEARCH:
            return self._recovery.begin(open_water, room.ahead_m, dt_s)
        return self._recovery.regain(live, open_water, room, dt_s)

    def _thrust(self, fix: Fix, demand: Demand, dt_s: float) -> Floats:
        """Surge, sway, heave and yaw. Depth and heading are held even without the net."""
        thrust = np.array(self._controller.update(demand.errors, dt_s))
        if demand.velocity_m_s is not None:
            feedback = thrust[:2] if fix.sees_net else 0.0
            thrust[:2] = feedback + self._current.thrust(demand.velocity_m_s, fix.heading_rad)
            if fix.sees_net:  # a jolt would pitch the hull, and blur the frames that could undo it
                step = MAX_THRUST_RATE_PER_S * dt_s
                thrust[:2] = thrust[:2].clip(self._level - step, self._level + step)
        thrust = thrust.clip(-1, 1)
        self._level = thrust[:2]
        self._observe_current(fix, demand, dt_s)
        return thrust

    def _observe_current(self, fix: Fix, demand: Demand, dt_s: float) -> None:
        """Without odometry, the vehicle is taken to do as it is asked, unless it is closing in."""
        self._current.predict(self._level, fix.heading_rad, dt_s)
        velocity_m_s = self._navigator.velocity_m_s
        if velocity_m_s is None and not (self._state in OFF_PLAN and self._level[0] > 0):
            velocity_m_s = np.zeros(2) if demand.velocity_m_s is None else demand.velocity_m_s
        if fix.sees_net and velocity_m_s is not None:
            self._current.correct(velocity_m_s, fix.heading_rad, dt_s)

    def _status(self, observation: Observation, fix: Fix, dt_s: float) -> Status:
        plan, state, limit_m = self._plan, self._state, self._task.blind_limit_m
        estimates = {
            "range_m": fix.range_m,
            "yaw_deg": math.degrees(fix.yaw_rad) if fix.sees_net else math.nan,
            "along_m": fix.on_net.place.along_m
            if fix.on_net and self._task.survey
            else fix.along_m,
            "depth_m": fix.on_net.place.depth_m if fix.on_net else fix.depth_m,
            "wanted_range_m": plan.standoff_m,
            "wanted_along_m": plan.waypoint.along_m,
            "wanted_depth_m": plan.waypoint.depth_m,
            "place_error_m": fix.on_net.error_m if fix.on_net else math.nan,
        }
        values = {name: value for name, value in estimates.items() if not math.isnan(value)}
        is_lost = state is State.LOST or (state is State.SEARCH and not self._recovery.is_creeping)
        reason = self._watchdog.check(observation, fix, is_lost, plan.is_travelling, dt_s)
        if state is State.SEARCH and self._recovery.has_searched(limit_m):
            reason = f"no net within the blind limit of {limit_m:g} m"
        if reason:
            return Status(state, values, "aborted", reason)
        if plan.achievement:
            return Status(state, values, "done", plan.achievement)
        return Status(state, values)
