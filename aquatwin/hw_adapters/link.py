"""What an adapter implements: one device's wire protocol, and no decisions about safety."""

from dataclasses import astuple, dataclass, fields, replace
from typing import Any, Protocol

import numpy as np

from aquatwin.core.camera import CameraModel
from aquatwin.core.commands import Command
from aquatwin.core.observation import Observation, Reading


@dataclass(frozen=True)
class DeviceState:
    """The newest that is known of a device.

    Readings are stamped with `time.monotonic()` as they arrive, and the observation's own time is
    ignored.
    """

    readings: Observation
    pilot: str | None = None  # the sign, since `arm`, that a pilot wants the vehicle
    fault: str | None = None  # why it cannot be driven, such as having disarmed itself
    camera: CameraModel | None = None  # the calibration that the device holds, if any


class Link(Protocol):
    """The connection to one real robot.

    Making one opens nothing. A method that fails raises RobotFault or OSError.

    `state` may be called from any thread at any time. The others are called one at a time.
    """

    @property
    def takes(self) -> type[Command]:
        """RovCommand or FishCommand."""

    @property
    def vital(self) -> tuple[str, ...]:
        """The readings, by their names in Observation, that a run cannot start or go on without."""

    def connect(self) -> None:
        """Start listening. This neither moves the device nor takes it from its pilot."""

    def state(self) -> DeviceState:
        """Never waits."""

    def arm(self) -> None:
        """Take control and forget earlier signs of a pilot. A resume calls this again."""

    def send(self, command: Command) -> None:
        """Called some 25 times a second while armed, with checked values. Never waits."""

    def hand_over(self) -> None:
        """Leave the device armed, to its pilot."""

    def disarm(self) -> None:
        """Undo what `arm` did, even if it failed halfway. What others armed stays armed."""

    def close(self) -> None:
        """Stop listening, even if `connect` failed halfway."""


def readings_of(observation: Observation) -> dict[str, Reading[Any]]:
    values = {field.name: getattr(observation, field.name) for field in fields(observation)}
    return {name: value for name, value in values.items() if isinstance(value, Reading)}


def updated(observation: Observation, time_s: float, **values: object) -> Observation:
    """The observation with these new readings, by their names. None is no news."""
    news: dict[str, Any] = {
        name: Reading(time_s, value)
        for name, value in values.items()
        if value is not None and is_finite(value)
    }
    return replace(observation, time_s=time_s, **news)


def is_finite(value: object) -> bool:
    """Whether a command or a reading is free of NaN and infinity."""
    if isinstance(value, Command):
        return is_finite(astuple(value))
    if isinstance(value, tuple):
        return all(map(is_finite, value))
    return not isinstance(value, float | np.floating | np.ndarray) or bool(np.isfinite(value).all())


def shifted(observation: Observation, by_s: float) -> Observation:
    """The same observation, on a clock that reads `by_s` more."""
    moved: dict[str, Any] = {
        name: Reading(reading.time_s + by_s, reading.value)
        for name, reading in readings_of(observation).items()
    }
    if (log := observation.log) is not None:
        entries = tuple(entry._replace(time_s=entry.time_s + by_s) for entry in log.value)
        moved["log"] = Reading(log.time_s + by_s, entries)
    return replace(observation, time_s=observation.time_s + by_s, **moved)
