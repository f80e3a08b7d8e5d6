"""Serving any robot behind a device's wire protocol, in real time."""

import socket
from typing import Protocol, Self

from aquatwin.core.commands import Command
from aquatwin.core.observation import Observation
from aquatwin.core.step import Status, Step
from aquatwin.hw_adapters.link import shifted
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
        """Whether a client has armed the device, and has neither let go nor timed out."""

    def publish(self, observation: Observation) -> None:
        """Send the readings whose stamps have changed. Nothing is sent between calls."""

    def command(self) -> Command:
        """What the device does now, after its own gains and failsafes."""


class Relay:
    """Stands where a mission would in the run loop, and passes on a client's commands instead."""

    def __init__(self, emulator: Emulator) -> None:
        self._emulator = emulator
        self._pacer = Pacer()
        self._time_s = 0.0
        self._stood_by_s = 0.0  # by which the device's clock leads the robot's

    def stand_by(self, observation: Observation) -> None:
        """Show one moment over and over, until a client arms the device."""
        while not self._emulator.driven:
            self._emulator.publish(shifted(observation, self._stood_by_s))
            self._pacer.wait(STANDBY_PERIOD_S)
            self._stood_by_s += STANDBY_PERIOD_S

    def step(self, observation: Observation) -> Step:
        self._pacer.wait(observation.time_s - self._time_s)
        self._time_s = observation.time_s
        self._emulator.publish(shifted(observation, self._stood_by_s))
        if not self._emulator.driven:
            return Step(self._emulator.takes(), (), Status("let go", {}, "done", "the client left"))
        return Step(self._emulator.command(), (), Status("driven"))


def free_port(kind: socket.SocketKind = socket.SOCK_STREAM) -> int:
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])
