"""Everything that an inspection found, gathered for its report."""

import copy
import math
from array import array
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, Self, get_args

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.detection import Detection
from aquatwin.core.net import Defect, Hindrance, NetPlace, NetView, Withdrawal
from aquatwin.core.observation import FramePlace
from aquatwin.core.pen import PenLayout
from aquatwin.core.step import Finding
from aquatwin.missions.inspector.survey.coverage import CoverageGrid
from aquatwin.missions.inspector.survey.entries import Entry

HINDRANCES: tuple[Hindrance | None, ...] = (None, *get_args(Hindrance))


class Frames(NamedTuple):
    """A source's analysed frames, one row each. NaN is unknown."""

    number: Floats
    time_s: Floats
    net_visible: Floats
    range_m: Floats
    yaw_deg: Floats
    pitch_deg: Floats
    gradient: Floats
    fouling: Floats
    judged_share: Floats
    smallest_hole_mm: Floats
    hindrance_code: Floats  # a position in HINDRANCES: 0 where the frame was judged
    along_m: Floats  # of the middle of what was judged
    depth_m: Floats

    def place(self, row: int) -> FramePlace:
        return FramePlace(int(self.number[row]), float(self.time_s[row]))

    def hindrance(self, row: int) -> Hindrance | None:
        return HINDRANCES[int(self.hindrance_code[row])]

    def row_at(self, time_s: float) -> int:
        return int(np.abs(self.time_s - time_s).argmin())


class Source:
    """One video, still or camera. Frames are packed: an hour at 5 Hz takes about 2 MB."""

    def __init__(
        self,
        name: str,
        is_still: bool = False,
        duration_s: float | None = None,
        problem: str | None = None,
        width_px: int | None = None,
    ) -> None:
        self.name = name
        self.width_px = width_px  # of its frames; needed only where smaller copies stand in
        self.is_still = is_still
        self.duration_s = duration_s  # as the file states it, however much was analysed
        self.problem = problem  # why some or all of it could not be read
        self.sightings: dict[int, tuple[Detection, ...]] = {}  # by row
        self.between: list[FramePlace] = []  # not analysed, but shown to keep a video's pace even
        self.has_candidates = False  # 0.3.0 recorded none
        self._packed = array("d")
        self._frames: Frames | None = None

    def __len__(self) -> int:
        return len(self._packed) // len(Frames._fields)

    @property
    def frames(self) -> Frames:
        if self._frames is None or len(self._frames.number) != len(self):
            self._frames = Frames(*np.array(self._packed).reshape(-1, len(Frames._fields)).T)
        return self._frames

    def add_view(self, frame_number: int, view: NetView) -> None:
        self.has_candidates |= view.candidates is not None
        if view.sightings:
            self.sightings[len(self)] = view.sightings
        placed = view.footprint and view.hindrance is None
        pose = view.pose
        row = (
            frame_number,
            view.time_s,
            view.net_visible,
            pose.range_m if pose else math.nan,
            math.degrees(pose.yaw_rad) if pose else math.nan,
            math.degrees(pose.pitch_rad) if pose else math.nan,
            view.gradient,
            math.nan if view.fouling is None else view.fouling,
            view.judged_share,
            math.nan if view.smallest_hole_m is None else view.smallest_hole_m * 1000,
            HINDRANCES.index(view.hindrance),
            *(np.mean(view.footprint, axis=0) if placed else (math.nan, math.nan)),
        )
        self._packed.extend(map(float, row))


class Shot(NamedTuple):
    """One analysed frame."""

    source: Source
    row: int


class NetSurvey:
    """Findings by source, and what the inspection set out to cover.

    A source that `add` is the first to name is a whole video; give any others here. A survey of a
    `pen`, or of a flat `section` between two corners, has a map. A mission's approach lasts until
    `judged_from_s` and is not held against it.
    """

    def __init__(
        self,
        sources: Iterable[Source] = (),
        *,
        pen: PenLayout | None = None,
        section: tuple[NetPlace, NetPlace] | None = None,
        judged_from_s: float = 0.0,
        finished: bool = True,
        sought_plastic: bool = True,
        filmed: datetime | None = None,
    ) -> None:
        self.pen = pen
        self.grid = CoverageGrid.of_pen(pen) if pen else CoverageGrid(*section) if section else None
        self.judged_from_s = judged_from_s
        self.finished = finished
        self.sought_plastic = sought_plastic
        self.filmed = filmed
        self._sources = {source.name: source for source in sources}
        self._entries: dict[int, Entry] = {}
        self._candidates: dict[int, Entry] = {}
        self._settled: dict[int, Entry] = {}

    def add(self, source_name: str, frame_number: int, findings: Iterable[Finding]) -> None:
        if source_name not in self._sources:
            self._sources[source_name] = Source(source_name)
        source = self._sources[source_name]
        for finding in findings:
            if isinstance(finding, NetView):
                source.add_view(frame_number, finding)
                self._note_candidates(finding, source_name)
                if self.grid is not None:
                    self.grid.add(finding)
            elif isinstance(finding, Defect):
                self._entries[finding.id] = Entry.of(finding, source_name)
            elif isinstance(finding, Withdrawal) and finding.id in self._entries:
                self._entries[finding.id] = replace(self._entries[finding.id], dismissed=True)

    def _note_candidates(self, view: NetView, source_name: str) -> None:
        self.sought_plastic |= view.candidates is not None
        for candidate in view.candidates or ():
            self._candidates[candidate.id] = Entry.of(candidate, source_name, candidate=True)
        for number in view.settled:
            if settled := self._candidates.pop(number, None):
                self._settled[number] = replace(settled, dismissed=True)

    def with_entries(self, entries: Iterable[Entry]) -> Self:
        """The same footage and map, with these defects in place of those found."""
        changed = copy.copy(self)
        changed._entries, changed._candidates = {entry.id: entry for entry in entries}, {}
        return changed

    @property
    def sources(self) -> list[Source]:
        return list(self._sources.values())

    @property
    def videos(self) -> list[Source]:
        """Those with at least one analysed frame."""
        return [source for source in self.sources if len(source) and not source.is_still]

    @property
    def lengths_s(self) -> dict[str, float]:
        """How far each source was analysed."""
        return {s.name: float(s.frames.time_s[-1]) for s in self.sources if len(s)}

    @property
    def track(self) -> Floats:
        """The middle of what each frame judged, as rows of along and depth. NaN is unknown."""
        places = [np.column_stack([s.frames.along_m, s.frames.depth_m]) for s in self.sources]
        return np.concatenate([np.empty((0, 2)), *places])

    @property
    def entries(self) -> list[Entry]:
        """By number, with the candidates and the dismissed."""
        return [entry for _, entry in sorted((self._candidates | self._entries).items())]

    @property
    def refuted(self) -> list[Entry]:
        """Former candidates. They are not listed, but a person may have decided on one earlier."""
        listed = self._candidates | self._entries
        return [entry for number, entry in self._settled.items() if number not in listed]

    @property
    def defects(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.counts]

    @property
    def candidates(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.candidate and not entry.dismissed]

    def defects_in(self, source: Source) -> list[Entry]:
        return [x for x in self._entries.values() if x.source == source.name and x.counts]

    def best_shot(self, entry: Entry) -> Shot | None:
        if entry.source is None or entry.time_s is None:
            return None
        source = self._sources[entry.source]
        return Shot(source, source.frames.row_at(entry.time_s))
