"""A defect as a report lists it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from aquatwin.core.detection import Box
from aquatwin.core.net import Defect, DefectKind, NetPlace


@dataclass(frozen=True)
class Entry:
    id: int
    kind: DefectKind
    source: str | None = None
    time_s: float | None = None  # of its best frame
    box: Box | None = None  # None for one that a person added
    confidence: float | None = None
    size_mm: float | None = None
    place: NetPlace | None = None
    place_error_m: float | None = None
    second_look: bool = False
    candidate: bool = False  # neither confirmed nor refuted
    dismissed: bool = False  # by a closer look or by a person: it counts for nothing
    reviewed: bool = False  # a person has decided on it
    corrected: bool = False  # and has changed something
    found_as: str = ""  # its kind and size, where a person changed them
    note: str = ""

    @classmethod
    def of(cls, defect: Defect, source: str, candidate: bool = False) -> Self:
        return cls(
            id=defect.id,
            kind=defect.kind,
            source=source,
            time_s=defect.time_s,
            box=defect.box,
            confidence=defect.confidence,
            size_mm=None if defect.size_m is None else defect.size_m * 1000,
            place=defect.place,
            place_error_m=defect.place_error_m,
            second_look=defect.second_look,
            candidate=candidate,
        )

    @property
    def counts(self) -> bool:
        return not (self.candidate or self.dismissed)

    @property
    def added(self) -> bool:
        return self.box is None


def ranked(entries: Iterable[Entry]) -> list[Entry]:
    """In the order to mend them: holes before plastic, and the largest first."""
    return sorted(entries, key=lambda x: (x.kind != "hole", -round(x.size_mm or 0), x.id))
