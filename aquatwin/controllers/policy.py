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
        self._scales = np.array(signals.error_scales)
        self._errors = np.full((count, len(self._scales), 3), np.nan)
        self._actions = np.zeros((count, signals.actions, _PER_ACTION))

    def observe(self, errors: Floats, actions: Floats, dt_s: float) -> Floats32:
        """`actions` were in force for the `dt_s` that led to these errors."""
        observations = np.zeros((len(errors), self._size), np.float32)
        _observe(errors / self._scales, actions, dt_s, self._errors, self._actions, observations)
        return observations

    def reset(self, rows: NDArray[np.intp]) -> None:
        self._errors[rows] = np.nan
        self._actions[rows] = 0.0


@kernel
def _observe(
    errors: Floats, actions: Floats, dt_s: float, past: Floats, means: Floats, out: Floats32
) -> None:
    recent, lasting = dt_s / (RECENT_S + dt_s), dt_s / (LASTING_S + dt_s)
    for row in range(len(errors)):
        for axis in range(errors.shape[1]):
            error, kept, at = errors[row, axis], past[row, axis], _PER_ERROR * axis
            if np.isnan(error + kept[_LATEST]):  # no rate is taken across a gap
                kept[_RATE] = kept[_MEAN] = 0.0
            else:
                kept[_RATE] += (error - kept[_LATEST] - dt_s * kept[_RATE]) / (RECENT_S + dt_s)
                kept[_MEAN] += lasting * (error - kept[_MEAN])
            kept[_LATEST] = error
            if not np.isnan(error):
                for which in (_LATEST, _RATE, _MEAN):
                    out[row, at + which] = _squashed(kept[which])
                out[row, at + 3] = 1.0
        for axis in range(actions.shape[1]):
            mean, at = means[row, axis], _PER_ERROR * errors.shape[1] + _PER_ACTION * axis
            mean[0] += recent * (actions[row, axis] - mean[0])
            mean[1] += lasting * (actions[row, axis] - mean[1])
            out[row, at], out[row, at + 1] = mean[0], mean[1]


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
