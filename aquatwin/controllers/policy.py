"""A learned policy as a controller, and what it sees in training and on a mission alike."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aquatwin.controllers.net_following import when_blind
from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.errors import InputError, RobotFault
from aquatwin.core.numerics.compiled import inlined, kernel

RECENT_S = 0.2  # about the age of the commands that are still on their way
LASTING_S = 3.0  # long enough to show a steady load, as a PID's integral does
_LATEST, _RATE, _MEAN = range(3)
_PER_ERROR, _PER_ACTION = 4, 2


class Signals(NamedTuple):
    """What a controller is given, and what it answers."""

    error_scales: tuple[float, ...]  # an error that is worth acting on, in each one's unit
    actions: int

    @property
    def observation_size(self) -> int:
        return _PER_ERROR * len(self.error_scales) + _PER_ACTION * self.actions


NET_FOLLOW = Signals(error_scales=(0.2, 0.2, 0.2, 0.2), actions=4)
FISH_DEPTH = Signals(error_scales=(0.05, 0.01, 0.005), actions=1)


class Observer:
    """A policy's input scaling: errors to observations from -1 to 1, a row for each vehicle.

    For each error: its value, its rate, its lasting mean, and 1 if it is measured (else all are 0).
    Then for each action: its recent mean and its lasting one.
    """

    def __init__(self, signals: Signals, count: int) -> None:
        self._size = signals.observation_size
        self._scales = np.tile(signals.error_scales, (count, 1))
        self._errors = np.full((3, *self._scales.shape), np.nan)
        self._actions = np.zeros((_PER_ACTION, count, signals.actions))

    def observe(self, errors: Floats, actions: Floats, dt_s: float) -> Floats32:
        """`actions` were in force for the `dt_s` that led to these errors."""
        observations = np.empty((len(errors), self._size), np.float32)
        past, means = self._errors.reshape(3, -1), self._actions.reshape(_PER_ACTION, -1)
        _observe((errors / self._scales).ravel(), actions.ravel(), dt_s, past, means, observations)
        return observations

    def reset(self, rows: NDArray[np.intp]) -> None:
        self._errors[:, rows] = np.nan
        self._actions[:, rows] = 0.0


@kernel
def _observe(
    errors: Floats, actions: Floats, dt_s: float, past: Floats, means: Floats, out: Floats32
) -> None:
    """All vehicles' errors and actions come flat, so that the loops over them vectorise."""
    of_errors = np.empty(_PER_ERROR * len(errors), np.float32)
    of_actions = np.empty(_PER_ACTION * len(actions), np.float32)
    _observe_errors(errors, dt_s, past, of_errors)
    _observe_actions(actions, dt_s, means, of_actions)
    first, second = len(of_errors) // len(out), len(of_actions) // len(out)
    for row in range(len(out)):
        for i in range(first):
            out[row, i] = of_errors[row * first + i]
        for i in range(second):
            out[row, first + i] = of_actions[row * second + i]


@inlined
def _observe_errors(errors: Floats, dt_s: float, past: Floats, out: Floats32) -> None:
    latest, rates, means = past[_LATEST], past[_RATE], past[_MEAN]
    for i in range(len(errors)):
        error, change = errors[i], errors[i] - latest[i]
        rate = rates[i] + (change - dt_s * rates[i]) / (RECENT_S + dt_s)
        mean = means[i] + (error - means[i]) * dt_s / (LASTING_S + dt_s)
        if np.isnan(change):  # no rate is taken across a gap
            rate = mean = 0.0
        latest[i], rates[i], means[i] = error, rate, mean
        measured, at = not np.isnan(error), _PER_ERROR * i
        out[at + _LATEST] = _squashed(error if measured else 0.0)
        out[at + _RATE], out[at + _MEAN], out[at + 3] = _squashed(rate), _squashed(mean), measured


@inlined
def _observe_actions(actions: Floats, dt_s: float, means: Floats, out: Floats32) -> None:
    recent, lasting = means[0], means[1]
    for i in range(len(actions)):
        recent[i] += (actions[i] - recent[i]) * dt_s / (RECENT_S + dt_s)
        lasting[i] += (actions[i] - lasting[i]) * dt_s / (LASTING_S + dt_s)
        out[_PER_ACTION * i], out[_PER_ACTION * i + 1] = recent[i], lasting[i]


@inlined
def _squashed(value: float) -> float:
    return value / (1 + abs(value))


def is_policy(name: str) -> bool:
    return name.lower().endswith(".onnx")


class Policy:
    """An ONNX network from 1 x `observation_size` floats to 1 x `actions`, as a controller."""

    def __init__(self, path: Path, signals: Signals) -> None:
        import onnxruntime

        self._path = path
        self._observer = Observer(signals, count=1)
        self._actions = np.zeros((1, signals.actions))
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            answer = self._answer(np.zeros((1, signals.observation_size), np.float32))
            answer.reshape(signals.actions)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(
                f"{path}: not a policy for this mission, which needs an ONNX model from "
                f"{signals.observation_size} float32 observations to {signals.actions} actions"
            ) from error

    def update(self, errors: Floats, dt_s: float) -> Floats:
        answer = self._answer(self._observer.observe(errors[None], self._actions, dt_s))
        if not np.isfinite(answer).all():
            raise RobotFault(f"the policy {self._path.name} answered {answer.tolist()}")
        self._actions[0] = self._made_safe(answer.clip(-1.0, 1.0), errors)
        return self._actions.flatten()

    def _made_safe(self, actions: Floats, errors: Floats) -> Floats:
        return actions

    def _answer(self, observation: Floats32) -> Floats:
        actions, *_ = self._session.run(None, {self._session.get_inputs()[0].name: observation})
        return np.asarray(actions, float).ravel()


class NetPolicy(Policy):
    """Whatever it has learned, a blind vehicle does not drive toward the net."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, NET_FOLLOW)

    def _made_safe(self, actions: Floats, errors: Floats) -> Floats:
        return when_blind(actions, errors, surge=actions[0])
