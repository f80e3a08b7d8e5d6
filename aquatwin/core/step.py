"""What a mission answers to each observation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from aquatwin.core.commands import Command
from aquatwin.core.observation import Observation


@dataclass(frozen=True)
class Finding:
    """The base of everything that a mission reports. Recordings store one by its class name."""


@dataclass(frozen=True)
class Status:
    state: str  # a word for what the mission is doing
    values: Mapping[str, float] = field(default_factory=dict)  # estimates and set-points to plot
    outcome: Literal["running", "done", "aborted"] = "running"
    reason: str = ""  # why it ended


@dataclass(frozen=True)
class Step:
    command: Command
    findings: tuple[Finding, ...] = ()
    status: Status = field(default_factory=lambda: Status("running"))


@dataclass(frozen=True)
class Tick:
    """One turn of the run loop, as its listeners hear it."""

    observation: Observation
    step: Step
    truth: Mapping[str, float] = field(default_factory=dict)  # empty unless the robot is a twin


@dataclass(frozen=True)
class Ending:
    completed: bool
    reason: str
