"""A job for a fleet of vehicles in open water. Environments and `tune` both drive these."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from aquatwin.controllers.policy import Observer, Signals
from aquatwin.core.arrays import Floats, Image, Mask
from aquatwin.core.numerics.compiled import kernel
from aquatwin.envs.conditions import BatchRng
from aquatwin.envs.link import Indices
from aquatwin.scenarios.schema import Scenario

# A tick with no error earns 1.
EFFORT_PENALTY = 0.1  # for full commands on every axis
CHATTER_PENALTY = 0.1  # for a change of 1 on every axis
FAILURE_PENALTY = 10.0


class Task(ABC):
    """A control task for a batch of vehicles.

    Every array has a row for each vehicle, and is up to date after `reset` and `step`.
    """

    KIND: ClassVar[str]  # of scenario
    SCENARIO: ClassVar[str]  # the built-in one that serves by default
    OVERRIDES: ClassVar[Mapping[str, Any]] = {}  # of any scenario's settings, under the user's
    SIGNALS: ClassVar[Signals]
    TRUTH: ClassVar[tuple[str, ...]]  # the columns of `truth`
    TOLERANCES: ClassVar[Mapping[str, float]]  # for each true error: where its reward is halved

    rng: BatchRng
    observations: Any

    def __init__(self, scenario: Scenario, count: int, period_s: float, episode_ticks: int) -> None:
        self.scenario, self.count = scenario, count
        self.period_s, self.episode_ticks = period_s, episode_ticks
        self.reward_names = (*self.TOLERANCES, "effort", "chatter", "failure")
        self.ticks = np.zeros(count, np.intp)
        self.truth = np.zeros((count, len(self.TRUTH)))
        self.rewards = np.zeros((count, len(self.reward_names)))
        self.failed = np.zeros(count, bool)
        self._actions = np.zeros((count, self.SIGNALS.actions))
        self._tolerances = np.array(list(self.TOLERANCES.values()))
        self._observer = Observer(self.SIGNALS, count)

    @property
    def action_space(self) -> spaces.Box:
        return spaces.Box(-1.0, 1.0, (self.SIGNALS.actions,), np.float32)

    @property
    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(-1.0, 1.0, (self.SIGNALS.observation_size,), np.float32)

    def reset(self, rows: Indices, rng: BatchRng) -> None:
        """Begin a new episode for these vehicles."""
        self.rng = rng
        self._restart(rows)
        self._observe(0.0)

    def step(self, actions: Floats, restarting: Indices | None = None) -> None:
        """Hold the commands, clipped to 1, for a period. Some vehicles may start anew instead."""
        actions = np.ascontiguousarray(actions, float)
        if actions.shape != self._actions.shape or not np.isfinite(actions).all():
            raise ValueError(f"each vehicle's action must be {self.SIGNALS.actions} finite numbers")
        before, self._actions = self._actions, np.minimum(np.maximum(actions, -1.0), 1.0)
        self.ticks += 1
        self._advance(self._actions)
        self.failed = self._has_failed()
        misses = self.true_errors() / self._tolerances
        _reward(misses, self._actions, before, self.failed, self.rewards)
        if restarting is not None and len(restarting):
            self._restart(restarting)
        self._observe(self.period_s)

    def _restart(self, rows: Indices) -> None:
        self.ticks[rows] = self._actions[rows] = self.rewards[rows] = self.failed[rows] = 0
        self._launch(rows)
        self._observer.reset(rows)

    def _observe(self, dt_s: float) -> None:
        self.errors = self._measured_errors(dt_s)
        self.observations = self._observer.observe(self.errors, self._actions, dt_s)

    @abstractmethod
    def true_errors(self) -> Floats:
        """Wanted minus true, in the order of TOLERANCES."""

    @abstractmethod
    def picture(self, row: int) -> Image:
        """One vehicle's state, for a person to watch."""

    @abstractmethod
    def _launch(self, rows: Indices) -> None:
        """Draw these vehicles' conditions, put them at their starts, and take first readings."""

    @abstractmethod
    def _advance(self, actions: Floats) -> None:
        """Move every vehicle, and take its readings."""

    @abstractmethod
    def _has_failed(self) -> Mask:
        """The vehicles whose episodes have come to a bad end."""

    @abstractmethod
    def _measured_errors(self, dt_s: float) -> Floats:
        """What a mission would hand to its controller, `dt_s` after the last time."""


@kernel
def _reward(misses: Floats, actions: Floats, before: Floats, failed: Mask, terms: Floats) -> None:
    errors, axes = misses.shape[1], actions.shape[1]
    for row in range(len(terms)):
        for error in range(errors):
            terms[row, error] = 1 / (1 + abs(misses[row, error])) / errors
        effort = chatter = 0.0
        for axis in range(axes):
            effort += actions[row, axis] ** 2 / axes
            chatter += (actions[row, axis] - before[row, axis]) ** 2 / axes
        terms[row, errors] = -EFFORT_PENALTY * effort
        terms[row, errors + 1] = -CHATTER_PENALTY * chatter
        terms[row, errors + 2] = -FAILURE_PENALTY * failed[row]
