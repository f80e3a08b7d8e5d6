"""A job for a fleet of vehicles in open water. Environments and `tune` both drive these."""

import math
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

    def seed(self, rng: BatchRng) -> None:
        """Take every later draw from this generator."""
        self.rng = rng

    def reset(self, rows: Indices) -> None:
        """Begin a new episode for these vehicles."""
        self._restart(rows)
        self._observe(0.0)

    def step(self, actions: Floats, restarting: Indices | None = None) -> None:
        """Hold the commands, clipped to 1, for a period. Some vehicles may start anew instead."""
        actions = np.ascontiguousarray(actions, float)
        before, clipped = self._actions, np.empty_like(self._actions)
        if actions.shape != before.shape or not _clip(actions.ravel(), clipped.ravel()):
            raise ValueError(f"each vehicle's action must be {self.SIGNALS.actions} finite numbers")
        self._actions = clipped
        self.ticks += 1
        self._advance(self._actions)
        self.failed = self._has_failed()
        _reward(self.true_errors(), self._tolerances, clipped, before, self.failed, self.rewards)
        if restarting is not None and len(restarting):
            self._restart(restarting)
        self._observe(self.period_s)

    def observation(self, row: int) -> Any:
        batch = self.observations
        if isinstance(batch, dict):
            return {key: rows[row] for key, rows in batch.items()}
        return batch[row]

    def total_rewards(self) -> Floats:
        return self.rewards @ np.ones(len(self.reward_names))  # sum is slow on short rows

    def timed_out(self) -> Mask:
        return self.ticks >= self.episode_ticks

    def close(self) -> None:  # noqa: B027 (most tasks hold nothing)
        """End any worker processes."""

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
def _clip(actions: Floats, clipped: Floats) -> bool:
    """Whether all were finite."""
    finite = True
    for i in range(len(actions)):
        clipped[i] = min(max(actions[i], -1.0), 1.0)
        finite &= math.isfinite(actions[i])
    return finite


@kernel
def _reward(
    errors: Floats, tolerances: Floats, actions: Floats, before: Floats, failed: Mask, terms: Floats
) -> None:
    count, axes = len(tolerances), actions.shape[1]
    for row in range(len(terms)):
        for i in range(count):
            terms[row, i] = tolerances[i] / (count * (tolerances[i] + abs(errors[row, i])))
        effort = chatter = 0.0
        for axis in range(axes):
            effort += actions[row, axis] ** 2 / axes
            chatter += (actions[row, axis] - before[row, axis]) ** 2 / axes
        terms[row, count] = -EFFORT_PENALTY * effort
        terms[row, count + 1] = -CHATTER_PENALTY * chatter
        terms[row, count + 2] = -FAILURE_PENALTY * failed[row]
