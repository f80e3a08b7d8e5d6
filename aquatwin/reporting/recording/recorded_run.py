"""A finished run as columns, for scoring and plotting."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.commands import Command
from aquatwin.core.fish import Alarm
from aquatwin.core.net import Defect
from aquatwin.core.step import Ending, Finding, Tick
from aquatwin.reporting.recording.reader import Recording

AnyFinding = TypeVar("AnyFinding", bound=Finding)
Revisable = TypeVar("Revisable", Alarm, Defect)


@dataclass(frozen=True)
class RecordedRun:
    """Every column has a row for each tick, with NaN where a tick had no such value."""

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
        run = cls.from_ticks(recording.ticks(images=False), ending or recording.ending())
        return replace(run, recording=recording)

    @classmethod
    def from_ticks(cls, ticks: Iterable[Tick], ending: Ending) -> Self:
        rows = [(tick.observation.time_s, tick.step, tick.truth) for tick in ticks]
        steps = [step for _, step, _ in rows]
        return cls(
            time_s=np.array([time_s for time_s, _, _ in rows]),
            states=[step.status.state for step in steps],
            commands=[step.command for step in steps],
            values=_columns([step.status.values for step in steps]),
            truth=_columns([truth for _, _, truth in rows]),
            findings=[finding for step in steps for finding in step.findings],
            ending=ending,
        )

    def found(self, kind: type[AnyFinding]) -> list[AnyFinding]:
        return [finding for finding in self.findings if isinstance(finding, kind)]

    def latest(self, kind: type[Revisable]) -> list[Revisable]:
        """Each finding as it finally stood: a later one replaces that with the same id."""
        return list({finding.id: finding for finding in self.found(kind)}.values())


def _columns(rows: Sequence[Mapping[str, float]]) -> dict[str, Floats]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: np.array([row.get(name, np.nan) for row in rows], float) for name in names}
