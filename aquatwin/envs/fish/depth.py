"""Step to a new depth, then hold it through a push, a load or a swim."""

from typing import ClassVar

import numpy as np

from aquatwin.controllers.fish.depth import VerticalEstimator
from aquatwin.controllers.fish.gait import gait_numbers
from aquatwin.controllers.fish.onboard import TICK_S
from aquatwin.controllers.policy import FISH_DEPTH
from aquatwin.core.arrays import Floats, Image, Mask
from aquatwin.envs.fish import shoal
from aquatwin.envs.fish.shoal import DEPTH, PITCH, Shoal
from aquatwin.envs.fish.sketch import side_view
from aquatwin.envs.link import Indices, whole_ticks
from aquatwin.envs.task import Task
from aquatwin.scenarios.fish.schema import FishScenario
from aquatwin.sim.physics.hull import GRAVITY_M_S2

EPISODE_S = 160.0
UPSET_AT_S = 90.0
SHALLOWEST, DEEPEST = 0.15, 0.85  # of the depth limit: where set-points lie
STEP_SHARE = 0.3  # of that limit: the longest step
AFLOAT_SHARE = 0.2  # of the episodes start at the surface
PUSH_N, PUSH_S = 0.5, 3.0
LOAD_N = 0.01 * GRAVITY_M_S2
PUSH, LOAD, SWIM = range(3)


class FishDepth(Task):
    """Action: the drive of both syringes. Observed: the errors that a mission's depth loop has."""

    KIND = "fish"
    SCENARIO = "fish-depth-hold"
    SIGNALS = FISH_DEPTH
    TRUTH = shoal.TRUTH
    TOLERANCES: ClassVar = {"depth": 0.05}

    scenario: FishScenario

    def __init__(self, scenario: FishScenario, count: int) -> None:
        super().__init__(scenario, count, TICK_S, whole_ticks(EPISODE_S, TICK_S))
        self.wanted_m, self.swim_m_s = np.zeros((2, count))
        self._limit_m = min(scenario.mission.max_depth_m, scenario.world.pond.depth_m)
        self._shoal = Shoal(scenario, count, command_width=1)
        self.truth, self.measured_m = self._shoal.truth, self._shoal.readings.arrived[:, DEPTH]
        self._estimator = VerticalEstimator(scenario.mission.gains.depth)
        stroke = scenario.mission.stroke
        cruise_hz, self._cruise_m_s = np.mean(stroke.speeds, axis=0)
        self._cruising = gait_numbers(stroke.gait(cruise_hz))
        self._upset_n, self._upset_s = np.zeros((2, count))
        self._swims = np.zeros(count, bool)

    def true_errors(self) -> Floats:
        return (self.wanted_m - self.truth[:, DEPTH])[:, None]

    def picture(self, row: int) -> Image:
        depth_m, pitch_rad = self.truth[row, [DEPTH, PITCH]]
        return side_view(depth_m, pitch_rad, self.wanted_m[row], self._limit_m)

    def _launch(self, rows: Indices) -> None:
        rng, count = self.rng, len(rows)
        afloat = rng.uniform(0, 1, count) < AFLOAT_SHARE
        start = np.where(afloat, 0.0, rng.uniform(SHALLOWEST, DEEPEST, count))
        step = rng.signs(count) * rng.uniform(STEP_SHARE / 2, STEP_SHARE, count)
        step = np.where((start + step < SHALLOWEST) | (start + step > DEEPEST), -step, step)
        self.wanted_m[rows] = self._limit_m * (start + np.where(afloat, SHALLOWEST, step))
        self._shoal.launch(rows, self._limit_m * start, rng, at_rest=0.0)
        self._estimator.reset(np.isin(np.arange(self.count), rows))

        upset = rng.uniform(0, 3, count).astype(int)
        self._upset_n[rows] = rng.signs(count) * np.choose(upset, (PUSH_N, LOAD_N, 0.0))
        self._upset_s[rows] = np.where(upset == PUSH, PUSH_S, np.inf)
        self._swims[rows], self.swim_m_s[rows] = upset == SWIM, 0.0

    def _advance(self, actions: Floats) -> None:
        since_s = self.ticks * TICK_S - UPSET_AT_S
        upset = (since_s > 0) & (since_s <= self._upset_s)
        swimming = upset & self._swims
        gaits, self.swim_m_s = np.outer(swimming, self._cruising), swimming * self._cruise_m_s
        drive = self._shoal.relay(actions, self.rng)[:, 0]
        self._shoal.advance(drive, gaits, upset * self._upset_n, self.rng)

    def _has_failed(self) -> Mask:
        return self.truth[:, DEPTH] > self._limit_m

    def _measured_errors(self, dt_s: float) -> Floats:
        self._estimator.update(self.measured_m, self._actions[:, 0], dt_s, self.swim_m_s)
        return self._estimator.errors(self.wanted_m, self.measured_m)
