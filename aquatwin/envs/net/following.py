"""Reach the stand-off, sweep one lane, step down, and sweep back."""

import math
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from aquatwin.controllers.net_following import body_errors
from aquatwin.controllers.policy import NET_FOLLOW
from aquatwin.core.arrays import Floats, Image, Mask
from aquatwin.core.net import NetPlace
from aquatwin.envs.conditions import BatchRng, Conditions
from aquatwin.envs.link import DelayLine, Indices, whole_ticks
from aquatwin.envs.net.cameras import CameraRig, Cameras
from aquatwin.envs.net.fleet import ALONG, DEPTH, RANGE, YAW, Fleet
from aquatwin.envs.net.sight import Sight
from aquatwin.envs.task import Task
from aquatwin.missions.net.navigator import MAX_POSE_AGE_S
from aquatwin.missions.net.plans.route import Route
from aquatwin.missions.net.settings import Sweep
from aquatwin.scenarios.net.schema import NetScenario

EPISODE_S = 60.0
APPROACH_S = 15.0
LANE_S = 15.0
LANE_STEP_M = 0.6
START_STANDOFFS = (0.3, 2.5)
START_YAW_RAD = math.radians(30)
START_ALONG_M = 1.0
VIDEO_SHARE = 0.7  # of the added delay; the rest is on the commands (assumed)


class Starts(NamedTuple):
    """How episodes begin, with a row for each."""

    places: Floats
    vehicles: Floats  # see `Fleet.prepare`
    murk: Floats
    origins: Floats  # of the route
    readings: Floats
    delay_ticks: Indices


class NetFollow(Task):
    """Actions: surge, sway, heave and yaw. Observed: the errors that a net mission measures."""

    KIND = "net"
    SCENARIO = "net-approach"
    SIGNALS = NET_FOLLOW
    TRUTH = ("range_m", "along_m", "depth_m", "yaw_rad")
    TOLERANCES: ClassVar = {"range": 0.1, "along": 0.2, "depth": 0.1, "yaw": 0.1}

    scenario: NetScenario
    _starts: Starts

    def __init__(self, scenario: NetScenario, count: int) -> None:
        period_s, sensors = 1 / scenario.sensors.camera.rate_hz, scenario.sensors
        super().__init__(scenario, count, period_s, whole_ticks(EPISODE_S, period_s))
        self._fleet = Fleet(scenario, count)
        self.truth = self._fleet.places
        self._route = self._plan_route()
        self._origins, self._wanted = np.zeros((2, count, 4))
        self._murk = np.zeros(count)
        self._spares = 0  # how many of `_starts` are still unused

        self._by_camera = np.arange(4) != DEPTH
        delays_s = np.where(self._by_camera, sensors.camera.delay_s, sensors.depth.delay_s)
        self._delay_ticks = np.array([whole_ticks(delay_s, period_s) for delay_s in delays_s])
        longest = self._delay_ticks.max() + whole_ticks(scenario.randomise.delay_s, period_s)
        timeout_s = MAX_POSE_AGE_S - sensors.camera.delay_s
        self._readings = DelayLine(count, 4, longest, whole_ticks(timeout_s, period_s))

    def seed(self, rng: BatchRng) -> None:
        super().seed(rng)
        self._spares = 0

    def true_errors(self) -> Floats:
        return self._wanted - self.truth

    def picture(self, row: int) -> Image:
        return self._pictures(np.array([row]))[0]

    def close(self) -> None:
        if "_cameras" in vars(self):
            self._cameras.close()

    def _pictures(self, rows: Indices) -> list[Image]:
        added_ntu = self._murk[rows] * self.scenario.randomise.turbidity_ntu
        turbidities_ntu = self.scenario.water.turbidity_ntu + added_ntu
        times_s = self.ticks[rows].astype(float) * self.period_s
        return self._cameras.pictures(self._fleet.bodies(rows), turbidities_ntu, times_s)

    @cached_property
    def _cameras(self) -> Cameras:
        scenario = self.scenario
        camera = scenario.sensors.camera
        mount_m, lights = scenario.vehicle.camera.position_m, scenario.mission.lights
        return Cameras(
            CameraRig(camera, mount_m, lights, scenario.water, scenario.world.net, scenario.seed)
        )

    @cached_property
    def _sight(self) -> Sight:
        return Sight(self.scenario)

    def _plan_route(self) -> Floats:
        """The set-points that a mission would give at each tick, from the episode's origin."""
        speed_m_s = (self.scenario.mission.sweep or Sweep()).speed_m_s
        lane_m = min(speed_m_s * LANE_S, self.scenario.world.net.length_m / 4)
        corners = [NetPlace(lane_m, 0), NetPlace(lane_m, LANE_STEP_M), NetPlace(0, LANE_STEP_M)]
        route = Route(NetPlace(0, 0), corners, speed_m_s)
        offsets = np.zeros((self.episode_ticks + 1, 4))
        for tick in range(whole_ticks(APPROACH_S, self.period_s), len(offsets)):
            route.advance(route.target, self.period_s)
            offsets[tick, [ALONG, DEPTH]] = route.target
        return offsets

    def _launch(self, rows: Indices) -> None:
        """Starts are drawn a fleet's worth at a time, which costs little more than drawing one."""
        if self._spares < len(rows):
            self._starts, self._spares = self._draw_starts(self.count), self.count
        taken = slice(self._spares - len(rows), self._spares)
        self._spares = taken.start
        self._begin(rows, Starts._make(column[taken] for column in self._starts))

    def _begin(self, rows: Indices, starts: Starts) -> None:
        self._fleet.launch(rows, starts.places, starts.vehicles)
        self._murk[rows] = starts.murk
        self._origins[rows] = self._wanted[rows] = starts.origins
        self._readings.reset(rows, starts.readings, starts.delay_ticks)

    def _draw_starts(self, count: int) -> Starts:
        scenario = self.scenario
        conditions = Conditions.draw(scenario.randomise, scenario.water, self.rng, count)
        places = self._start_places(conditions.murk)
        origins = places.copy()
        origins[:, RANGE], origins[:, YAW] = scenario.mission.standoff_m, 0.0
        video_ticks = (VIDEO_SHARE * conditions.delay_s / self.period_s).astype(np.intp)
        command_delay_s = conditions.delay_s - video_ticks * self.period_s
        return Starts(
            places,
            self._fleet.prepare(places, conditions._replace(delay_s=command_delay_s)),
            conditions.murk,
            origins,
            self._read(places, conditions.murk),
            self._delay_ticks + np.outer(video_ticks, self._by_camera),
        )

    def _start_places(self, murk: Floats) -> Floats:
        """Anywhere that the net is in sight, as it is when a mission's search ends."""
        rng, count, standoff_m = self.rng, len(murk), self.scenario.mission.standoff_m
        nearest_m, limit_m = (standoffs * standoff_m for standoffs in START_STANDOFFS)
        farthest_m = np.minimum(np.maximum(self._reach_m(murk), standoff_m), limit_m)
        starts = np.empty((count, 4))
        share = np.sqrt(rng.uniform(0, 1, count))  # most missions begin at the limit of sight
        starts[:, RANGE] = nearest_m + (farthest_m - nearest_m) * share
        starts[:, ALONG] = rng.uniform(-START_ALONG_M, START_ALONG_M, count)
        starts[:, DEPTH] = self.scenario.world.start.depth_m
        starts[:, YAW] = rng.uniform(-START_YAW_RAD, START_YAW_RAD, count)
        starts[:, YAW] *= np.minimum(starts[:, RANGE] / standoff_m, 1)  # keeps the hull clear
        return starts

    def _reach_m(self, murk: Floats) -> Floats:
        return self._sight.reach_m(murk)

    def _read(self, places: Floats, murk: Floats) -> Floats:
        return self._sight.read(places, murk, self.rng)

    def _advance(self, actions: Floats) -> None:
        self._fleet.advance(actions)
        self._wanted = self._origins + self._route.take(self.ticks, axis=0, mode="clip")
        self._readings.send(self._read(self.truth, self._murk))

    def _has_failed(self) -> Mask:
        return self._fleet.touching()

    def _measured_errors(self, dt_s: float) -> Floats:
        return body_errors(self._readings.arrived, self._wanted)
