"""A finished run as columns, for scoring and plotting."""

import math
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.commands import Command
from aquatwin.core.fish import Alarm
from aquatwin.core.step import Ending, Finding, Tick
from aquatwin.reporting.recording.reader import Recording

AnyFinding = TypeVar("AnyFinding", bound=Finding)


@dataclass(frozen=True)
class RecordedRun:
    """A recording as columns, with a row for each tick and NaN where a tick had no value."""

    time_s: Floats
    states: Sequence[str]
    commands: Sequence[Command]
    values: Mapping[str, Floats]  # from the mission's status
    truth: Mapping[str, Floats]  # empty in a field run
    findings: Sequence[Finding]
    ending: Ending
    recording: Recording | None = None  # where the camera's frames are, unless kept in memory only

    @classmethod
    def read(cls, recording: Recording, ending: Ending | None = None) -> Self:
        ticks = recording.ticks(images=False, sensors=False)
        return replace(cls.from_ticks(ticks, ending or recording.ending()), recording=recording)

    @classmethod
    def from_ticks(cls, ticks: Iterable[Tick], ending: Ending) -> Self:
        """No tick is kept: hours of them would take gigabytes."""
        times_s, values, truth = array("d"), Columns(), Columns()
        states: list[str] = []
        commands: list[Command] = []
        findings: list[Finding] = []
        for tick in ticks:
            times_s.append(tick.observation.time_s)
            states.append(tick.step.status.state)
            commands.append(tick.step.command)
            values.add(tick.step.status.values)
            truth.add(tick.truth)
            findings.extend(tick.step.findings)
        return cls(
            np.array(times_s), states, commands, values.arrays(), truth.arrays(), findings, ending
        )

    def value(self, name: str) -> Floats:
        """A column of `values`, which is all NaN if the mission never stated it."""
        return self.values.get(name, np.full_like(self.time_s, np.nan))

    def found(self, kind: type[AnyFinding]) -> list[AnyFinding]:
        return [finding for finding in self.findings if isinstance(finding, kind)]

    def alarms(self) -> list[Alarm]:
        """Each as it finally stood: a later one replaces that with the same id."""
        return list({alarm.id: alarm for alarm in self.found(Alarm)}.values())


class Columns:
    """Rows of named numbers, packed as they come."""

    def __init__(self, rows: Iterable[Mapping[str, float]] = ()) -> None:
        self._rows = 0
        self._packed: dict[str, array[float]] = {}
        for row in rows:
            self.add(row)

    def add(self, row: Mapping[str, float]) -> None:
        for name in row:
            if name not in self._packed:
                self._packed[name] = array("d", [math.nan]) * self._rows
        for name, column in self._packed.items():
            column.append(row.get(name, math.nan))
        self._rows += 1

    def arrays(self) -> dict[str, Floats]:
        return {name: np.frombuffer(column) for name, column in self._packed.items()}
