"""What is searched, and what a set of gains costs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.envs.conditions import BatchRng
from aquatwin.envs.task import Task

WORST_SHARE, WORST_WEIGHT = 0.25, 4.0  # the worst quarter of the conditions counts four times


class Knob(NamedTuple):
    """A gain, which is searched on a logarithmic scale."""

    key: str  # dotted, under mission.gains
    low: float
    high: float
    optional: bool = False  # a term that the loop does without stays at zero, if it starts there


class Loop(NamedTuple):
    name: str
    unit: str  # of its error
    knobs: tuple[Knob, ...]


class Costs(NamedTuple):
    """Each vehicle's cost terms. They add up, and about 1 of each is just acceptable."""

    error: Floats
    overshoot: Floats
    effort: Floats
    chatter: Floats


class LoopResponse(NamedTuple):
    """How one loop fared. The columns are the vehicles: each candidate's conditions in turn."""

    time_s: Floats
    errors: Floats  # the true ones, a row for each tick
    commands: Floats
    costs: Costs


class Trial(ABC):
    """A mission's own controllers, closed round a task."""

    GENERATIONS: ClassVar[int]
    CONDITIONS: ClassVar[int]  # that each candidate of a generation meets

    loops: Sequence[Loop]

    @abstractmethod
    def run(self, gains: Sequence[Any], rng: BatchRng) -> list[LoopResponse]:
        """One episode for a vehicle with each `mission.gains`; a response for each loop."""


def play(task: Task, control: Callable[[], Floats], rng: BatchRng) -> tuple[Floats, Floats, Floats]:
    """The times, true errors and commands (axis x tick x vehicle) of a whole episode.

    A vehicle that fails goes on, so that a near miss costs less than a crash.
    """
    task.seed(rng)
    task.reset(np.arange(task.count))
    errors, commands = [], []
    for _ in range(task.episode_ticks):
        errors.append(task.true_errors().T)
        commands.append((actions := control()).T)
        task.step(actions)
    time_s = task.period_s * np.arange(task.episode_ticks, dtype=float)
    return time_s, np.stack(errors, axis=1), np.stack(commands, axis=1)


def lateness(since_s: Floats, allowed_s: float) -> Floats:
    """The weight of each tick: an error is excused just after a change, and then counts fully."""
    return np.minimum(since_s / allowed_s, 1.0) ** 2


def weighted_mean(values: Floats, weights: Floats) -> Floats:
    return np.asarray(weights @ values / weights.sum())


def overshoot(errors: Floats) -> Floats:
    """The largest error once the set-point has been crossed."""
    crossed = np.logical_or.accumulate(errors * errors[0] <= 0)
    return np.asarray((np.abs(errors) * crossed).max(axis=0))


def rms(commands: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(commands**2, axis=0)))


def travel_per_s(time_s: Floats, commands: Floats) -> Floats:
    return np.asarray(np.abs(np.diff(commands, axis=0)).sum(axis=0) / time_s[-1])


def pooled(costs: Floats) -> Floats:
    """From terms x ... x conditions to terms x ..., with the worst conditions counting most."""
    ranks = costs.sum(axis=0).argsort().argsort()
    weights = np.where(ranks >= (1 - WORST_SHARE) * costs.shape[-1], WORST_WEIGHT, 1.0)
    return np.asarray((costs * weights).sum(axis=-1) / weights.sum(axis=-1))
