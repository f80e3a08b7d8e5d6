"""Serving any robot behind a device's wire protocol, in real time."""

import socket
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol, Self, runtime_checkable

from aquatwin.core.arrays import Floats
from aquatwin.core.autopilot import Firmware, HullState
from aquatwin.core.commands import Command
from aquatwin.core.observation import Observation
from aquatwin.core.protocols import Mission
from aquatwin.core.step import Step
from aquatwin.hw_adapters.link import readings_of, shifted
from aquatwin.hw_adapters.pacing import Pacer

LOOPBACK = "127.0.0.1"
STANDBY_PERIOD_S = 0.1


class Emulator(Protocol):
    """A device's side of its protocol. Entering opens its sockets, on loopback only."""

    def __enter__(self) -> Self: ...

    def __exit__(self, *exception: object) -> None: ...

    @property
    def takes(self) -> type[Command]:
        """RovCommand or FishCommand."""

    @property
    def url(self) -> str:
        """What to give to `--robot`."""

    @property
    def driven(self) -> bool:
        """From when a client arms the device until it lets go or leaves. A pause is neither."""

    def publish(self, observation: Observation) -> None:
        """Give the device its sensors' newest readings. Without these calls it falls silent."""

    def command(self) -> Command:
        """What the device does now, after its own gains and failsafes."""


@runtime_checkable
class FirmwareEmulator(Emulator, Firmware, Protocol):
    """One that can drive a twin's thrusters itself, and then keeps the twin to real time."""

    def fits(self, thrust_matrix: Floats) -> bool:
        """Whether its mixer is for these thrusters."""

    def hold(self, hull: HullState, duration_s: float) -> None:
        """Run with the vehicle held still in this place."""


class FreshReadings:
    """Lets an emulator send each reading once, so that a failed sensor falls silent."""

    def __init__(self) -> None:
        self._stamps: dict[str, float] = {}

    def since_last(self, observation: Observation) -> Observation:
        readings = readings_of(observation)
        news = {name: new for name, new in readings.items() if new.time_s != self._stamps.get(name)}
        self._stamps = {name: reading.time_s for name, reading in readings.items()}
        return Observation(observation.time_s, **news)


class Relay:
    """Stands where a mission would in the run loop, and passes on a client's commands instead.

    Scoring needs to know what was wanted when, and a client does not say. So the scenario's own
    mission looks on as a `witness`: its status and findings are recorded, its commands dropped.
    """

    def __init__(
        self, emulator: Emulator, witness: Mission, hold: Callable[[float], None] | None = None
    ) -> None:
        """`hold` passes the time on standby for firmware, which keeps the pace of a session too."""
        self._emulator, self._witness, self._hold = emulator, witness, hold
        self._testimony = Step(emulator.takes())
        self._pacer = Pacer()
        self._time_s = 0.0
        self._stood_by_s = 0.0  # by which the device's clock leads the robot's

    def stand_by(self, observation: Observation) -> None:
        """Show one moment over and over, until a client arms the device."""
        wait = self._hold or self._pacer.wait
        wait(0.0)
        while not self._emulator.driven:
            self._emulator.publish(shifted(observation, self._stood_by_s - observation.time_s))
            wait(STANDBY_PERIOD_S)
            self._stood_by_s += STANDBY_PERIOD_S

    def step(self, observation: Observation) -> Step:
        """The command is taken halfway through the tick that it is held for."""
        half_tick_s, self._time_s = (observation.time_s - self._time_s) / 2, observation.time_s
        half_tick_s = 0.0 if self._hold else half_tick_s
        self._pacer.wait(half_tick_s)
        self._emulator.publish(shifted(observation, self._stood_by_s))
        if self._testimony.status.outcome == "running":
            self._testimony = self._witness.step(observation)
        else:
            self._testimony = replace(self._testimony, findings=())
        self._pacer.wait(half_tick_s)
        status = replace(self._testimony.status, outcome="running")
        if not self._emulator.driven:
            status = replace(status, outcome="done", reason="the client let go")
        return Step(self._emulator.command(), self._testimony.findings, status)


def free_port(kind: socket.SocketKind = socket.SOCK_STREAM) -> int:
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])
