"""Everything that an inspection found, gathered for its report."""

import math
from array import array
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple, get_args

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.detection import Detection
from aquatwin.core.net import Defect, Hindrance, NetPlace, NetView
from aquatwin.core.step import Finding
from aquatwin.hw_adapters.video.reader import FramePlace

HINDRANCES: tuple[Hindrance | None, ...] = (None, *get_args(Hindrance))
SAME_GLIMPSE_S = 2.0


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

    def place(self, row: int) -> FramePlace:
        return FramePlace(int(self.number[row]), float(self.time_s[row]))

    def hindrance(self, row: int) -> Hindrance | None:
        return HINDRANCES[int(self.hindrance_code[row])]

    def row_at(self, time_s: float) -> int:
        return int(np.abs(self.time_s - time_s).argmin())


class Source:
    """One video, still or camera. Frames are packed: an hour at 5 Hz takes under 2 MB."""

    def __init__(
        self,
        name: str,
        is_still: bool = False,
        duration_s: float | None = None,
        problem: str | None = None,
    ) -> None:
        self.name = name
        self.is_still = is_still
        self.duration_s = duration_s  # as the file states it, however much was analysed
        self.problem = problem  # why some or all of it could not be read
        self.defects: dict[int, Defect] = {}
        self.sightings: dict[int, tuple[Detection, ...]] = {}  # by row
        self.footprints: list[tuple[NetPlace, ...]] = []
        self._packed = array("d")
        self._frames: Frames | None = None

    def __len__(self) -> int:
        return len(self._packed) // len(Frames._fields)

    @property
    def frames(self) -> Frames:
        if self._frames is None or len(self._frames.number) != len(self):
            self._frames = Frames(*np.array(self._packed).reshape(-1, len(Frames._fields)).T)
        return self._frames

    @property
    def glimpses(self) -> list[int]:
        """The first row of each run of frames with what looked like a hole, confirmed or not."""
        rows = [row for row, seen in self.sightings.items() if "hole" in (s.label for s in seen)]
        starts = np.diff(self.frames.time_s[rows], prepend=-math.inf) > SAME_GLIMPSE_S
        return list(compress(rows, starts))

    def add_view(self, frame_number: int, view: NetView) -> None:
        if view.sightings:
            self.sightings[len(self)] = view.sightings
        if view.footprint and view.hindrance is None:
            self.footprints.append(view.footprint)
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
        )
        self._packed.extend(map(float, row))


class FoundDefect(NamedTuple):
    defect: Defect
    source: Source
    row: int  # of its best frame

    @property
    def size_mm(self) -> float | None:
        return None if self.defect.size_m is None else self.defect.size_m * 1000


class NetSurvey:
    """Findings by source, and what the inspection set out to cover.

    A source that `add` is the first to name is a whole video; give any others here. A mission may
    have a `section` to inspect, by two opposite corners, and an approach that lasts until
    `judged_from_s` and is not held against it.
    """

    def __init__(
        self,
        sources: Iterable[Source] = (),
        section: tuple[NetPlace, NetPlace] | None = None,
        judged_from_s: float = 0.0,
        finished: bool = True,
    ) -> None:
        self.section = section
        self.judged_from_s = judged_from_s
        self.finished = finished
        self._sources = {source.name: source for source in sources}

    def add(self, source_name: str, frame_number: int, findings: Iterable[Finding]) -> None:
        if source_name not in self._sources:
            self._sources[source_name] = Source(source_name)
        source = self._sources[source_name]
        for finding in findings:
            if isinstance(finding, NetView):
                source.add_view(frame_number, finding)
            elif isinstance(finding, Defect):
                source.defects[finding.id] = finding

    @property
    def sources(self) -> list[Source]:
        return list(self._sources.values())

    @property
    def videos(self) -> list[Source]:
        """Those with at least one analysed frame."""
        return [source for source in self.sources if len(source) and not source.is_still]

    @property
    def footprints(self) -> list[Floats]:
        """The outline on the net of each judged frame whose place is known."""
        return [np.array(outline) for source in self.sources for outline in source.footprints]

    @property
    def doubts(self) -> list[tuple[Source, int]]:
        """Each glimpse of a hole, by its row, in the sources where none was confirmed."""
        return [
            (source, row)
            for source in self.sources
            if all(defect.kind != "hole" for defect in source.defects.values())
            for row in source.glimpses
        ]

    @property
    def defects(self) -> list[FoundDefect]:
        return [
            FoundDefect(defect, source, source.frames.row_at(defect.time_s))
            for source in self.sources
            for _, defect in sorted(source.defects.items())
        ]
