"""A small push on each axis, to see that the vehicle goes the way that it is told."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aquatwin.controllers.net_following import NetGains
from aquatwin.controllers.pid import Pid
from aquatwin.core.commands import Command, RovCommand
from aquatwin.core.errors import RobotFault
from aquatwin.core.fish import FishCommand, Gait, Syringes
from aquatwin.core.frames import wrap_angle
from aquatwin.core.observation import Observation
from aquatwin.hw_adapters.safety.guard import Mode
from aquatwin.hw_adapters.safety.limits import made_safe
from aquatwin.hw_adapters.safety.robot import TICK_S, SafeRobot
from aquatwin.missions.net.navigator import Navigator

DRIFT_S = 1.0
THRUST = 0.08  # about 0.2 m/s, if it were kept up
LIGHTS = 0.5
HELD_GAUGES = {"heave": "depth_m", "yaw": "heading_rad"}


class Pulse(NamedTuple):
    axis: str
    push: Command
    undo: Command
    gauge: str  # the field of Gauges that should change
    goal: float  # by this much, signed: well clear of the gauge's noise
    timeout_s: float = 3.0


class Gauges(NamedTuple):
    """The readings that a test pulse should change. NaN where one is not known."""

    time_s: float
    range_m: float
    along_m: float
    depth_m: float
    heading_rad: float


class PulseResponse(NamedTuple):
    axis: str
    sign: float  # 1: as told; -1: the other way; 0: it did not move; NaN: nothing could tell
    taken_s: float


def _rov_pulse(axis: str, thrust: float, gauge: str, goal: float) -> Pulse:
    push, undo = (RovCommand(**{axis: way * thrust}, lights=LIGHTS) for way in (1, -1))
    return Pulse(axis, push, undo, gauge, goal)


_RIGHT_TURN = Gait(frequency_hz=1.0, front_rad=0.2, rear_rad=0.3, lag_rad=1.0, bias_rad=0.3)
PULSES: dict[type[Command], tuple[Pulse, ...]] = {
    RovCommand: (
        _rov_pulse("heave", THRUST, "depth_m", 0.08),
        _rov_pulse("yaw", THRUST, "heading_rad", math.radians(4)),
        _rov_pulse("surge", -THRUST, "range_m", 0.08),  # away from the net
        _rov_pulse("sway", THRUST, "along_m", 0.08),
    ),
    FishCommand: (
        Pulse("turn", FishCommand(_RIGHT_TURN), FishCommand(), "heading_rad", math.radians(15), 10),
        Pulse("dive", FishCommand(syringes=Syringes(1, 1)), FishCommand(), "depth_m", 0.05, 60),
    ),
}


class PulseTest:
    """Depth and heading are held as they began, each from when its axis has proved its sign."""

    def __init__(self, robot: SafeRobot, navigator: Navigator | None) -> None:
        self._robot, self._navigator = robot, navigator
        self._origin: Gauges | None = None
        self._last: Gauges | None = None
        self._held: dict[str, Pid] = {}

    def response(self, pulse: Pulse) -> PulseResponse:
        """Movement counts over and above the drift of the second before."""
        first, *_, start = self._hold(made_safe(pulse.push), DRIFT_S)
        drift_per_s = _moved(first, start, pulse.gauge) / (start.time_s - first.time_s)
        for place in self._hold(pulse.push, pulse.timeout_s):
            taken_s = place.time_s - start.time_s
            progress = (_moved(start, place, pulse.gauge) - drift_per_s * taken_s) / pulse.goal
            if abs(progress) >= 1 or math.isnan(drift_per_s):
                break
        sign = float(np.trunc(np.clip(progress, -1, 1)))
        for _ in self._hold(pulse.undo, taken_s):
            pass
        if sign > 0 and pulse.axis in HELD_GAUGES:
            self._held[pulse.axis] = Pid(getattr(NetGains(), pulse.axis))
        return PulseResponse(pulse.axis, sign, taken_s)

    def _hold(self, command: Command, duration_s: float) -> Iterator[Gauges]:
        until_s = math.inf
        while True:
            self._robot.act(self._steadied(command))
            if self._robot.control.mode is Mode.PILOT:
                raise RobotFault(self._robot.control.reason)
            place = self._last = self._place(self._robot.observe())
            self._origin = self._origin or place
            yield place
            until_s = min(until_s, place.time_s + duration_s)
            if place.time_s >= until_s:
                return

    def _steadied(self, command: Command) -> Command:
        if not (self._origin and self._last and isinstance(command, RovCommand)):
            return command
        efforts = {
            axis: float(pid.update(_moved(self._last, self._origin, HELD_GAUGES[axis]), TICK_S))
            for axis, pid in self._held.items()
        }
        return replace(command, **efforts)

    def _place(self, observation: Observation) -> Gauges:
        fix = self._navigator.update(observation) if self._navigator else None
        depth, heading = observation.depth_m, observation.heading_rad
        return Gauges(
            observation.time_s,
            fix.range_m if fix else math.nan,
            fix.along_m if fix else math.nan,
            depth.value if depth else math.nan,
            heading.value if heading else math.nan,
        )


def _moved(start: Gauges, end: Gauges, gauge: str) -> float:
    change: float = getattr(end, gauge) - getattr(start, gauge)
    return wrap_angle(change) if gauge == "heading_rad" else change
