"""What a mission answers to each observation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from aquatwin.core.commands import Command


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
