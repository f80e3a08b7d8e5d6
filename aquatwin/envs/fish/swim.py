"""From rest, turn to a heading and swim along it at a speed."""

import math
from typing import ClassVar

import numpy as np

from aquatwin.controllers.fish.depth import DepthLoop
from aquatwin.controllers.fish.gait import gait_numbers
from aquatwin.controllers.fish.onboard import TICK_S
from aquatwin.controllers.policy import Signals
from aquatwin.core.arrays import Floats, Image, Mask
from aquatwin.core.frames import wrap_angle
from aquatwin.envs.fish import shoal
from aquatwin.envs.fish.shoal import DEPTH, EAST, HEADING, NORTH, SPEED, Shoal
from aquatwin.envs.fish.sketch import top_view
from aquatwin.envs.link import Indices, whole_ticks
from aquatwin.envs.task import Task
from aquatwin.scenarios.fish.schema import FishScenario

EPISODE_S = 45.0
TURN_RAD = (math.radians(20), math.radians(135))
FASTEST = 0.8  # of the stroke's top speed
MAX_BIAS_RAD = 0.5
TAIL_OFFSET_RAD = math.radians(2)  # assumed: a servo's horn is never fitted quite straight


class FishSwim(Task):
    """Actions: the tail's frequency, amplitude and bias. The fish's own loop holds its depth.

    The first two run from none, at -1, to the stroke's top frequency and its full amplitudes.
    Observed: the errors of heading and of speed. With no flow sensor, the beat gives the speed.
    """

    KIND = "fish"
    SCENARIO = "fish-cruise"
    SIGNALS = Signals(error_scales=(0.3, 0.15), actions=3)
    TRUTH = shoal.TRUTH
    TOLERANCES: ClassVar = {"heading": 0.2, "speed": 0.03}

    scenario: FishScenario

    def __init__(self, scenario: FishScenario, count: int) -> None:
        super().__init__(scenario, count, TICK_S, whole_ticks(EPISODE_S, TICK_S))
        self.wanted_rad, self.wanted_m_s, self._offset_rad = np.zeros((3, count))
        self._shoal = Shoal(scenario, count, command_width=3)
        self.truth, self.readings = self._shoal.truth, self._shoal.readings.arrived
        self._limit_m = min(scenario.mission.max_depth_m, scenario.world.pond.depth_m)
        self._depth_m = min(1.0, self._limit_m / 2)
        self._depth_loop = DepthLoop(scenario.mission.gains.depth)
        self._table_hz, self._table_m_s = np.transpose([(0, 0), *scenario.mission.stroke.speeds])
        self._top_hz = self._table_hz[-1]
        self._fullest = gait_numbers(scenario.mission.stroke.gait(self._top_hz, 1.0, MAX_BIAS_RAD))

    def actions_for(self, frequency_hz: Floats, vigour: Floats, bias_rad: Floats) -> Floats:
        """What a mission's speed and heading loops ask for, as actions."""
        shares = 2 * frequency_hz / self._top_hz - 1, 2 * vigour - 1, bias_rad / MAX_BIAS_RAD
        return np.column_stack(shares)

    def true_errors(self) -> Floats:
        return self._errors(self.truth)

    def picture(self, row: int) -> Image:
        north_m, east_m, heading_rad = self.truth[row, [NORTH, EAST, HEADING]]
        return top_view(north_m, east_m, heading_rad, self.wanted_rad[row])

    def _launch(self, rows: Indices) -> None:
        rng, count, speeds = self.rng, len(rows), self.scenario.mission.stroke.speeds
        self.wanted_rad[rows] = rng.signs(count) * rng.uniform(*TURN_RAD, count)
        self.wanted_m_s[rows] = rng.uniform(speeds[0][1], FASTEST * speeds[-1][1], count)
        self._offset_rad[rows] = rng.uniform(-TAIL_OFFSET_RAD, TAIL_OFFSET_RAD, count)
        self._shoal.launch(rows, np.full(count, self._depth_m), rng, np.array([-1.0, -1.0, 0.0]))
        self._depth_loop.reset(np.isin(np.arange(self.count), rows))

    def _advance(self, actions: Floats) -> None:
        frequency, amplitude, bias = self._shoal.relay(actions, self.rng).T
        bias = bias + self._offset_rad / MAX_BIAS_RAD
        vigour, same = (amplitude + 1) / 2, np.ones(self.count)
        shares = np.column_stack([(frequency + 1) / 2, vigour, vigour, same, bias, same])
        drive = self._depth_loop.update(self._depth_m, self._shoal.sensed[:, DEPTH], TICK_S)
        self._shoal.advance(drive, shares * self._fullest, 0.0, self.rng)

    def _has_failed(self) -> Mask:
        return self.truth[:, DEPTH] > self._limit_m

    def _measured_errors(self, dt_s: float) -> Floats:
        frequency, vigour, _ = (self._actions.T + 1) / 2
        full_beat_m_s = np.interp(frequency * self._top_hz, self._table_hz, self._table_m_s)
        reckoned_m_s = vigour**2 * full_beat_m_s
        return self._errors(np.where(np.isnan(self.readings), reckoned_m_s[:, None], self.readings))

    def _errors(self, states: Floats) -> Floats:
        turn_rad = wrap_angle(self.wanted_rad - states[:, HEADING])
        return np.column_stack([turn_rad, self.wanted_m_s - states[:, SPEED]])
