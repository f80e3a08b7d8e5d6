"""Follow sightings from frame to frame, so that each physical defect is reported once."""

import math
import statistics
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.detection import Box
from aquatwin.core.net import Defect, DefectKind, NetPlace
from aquatwin.perception.mesh.motion import ImageMotion

CONFIRMING_SCORE = 2.01  # confidences add up, so that it takes three frames or more
PATIENCE_S = 1.2  # how long a defect not yet confirmed may go unseen; detectors run at 2 Hz
MEMORY_S = 60.0  # how long a confirmed one is looked for, when it has no place on the net
SAME_PASS_M = 0.15  # how far a defect's place may wander while it stays in view
LATER_PASS_M = 0.4  # and by the time that a later lane sees it again
BLIND_SPEED = 0.6  # picture diagonals a second: how fast the net may move when that is unknown
MAX_BLIND_REACH = 0.35  # picture diagonals
BETTER_VIEW = 1.15  # a view must be this much better to replace the reported one
KEPT_SIZES = 25


@dataclass(frozen=True)
class Sighting:
    """A defect as one frame showed it."""

    kind: DefectKind
    time_s: float
    box: Box
    confidence: float
    centre_px: Floats  # where it is in the newest frame, which a detector's source frame is not
    clarity: float  # ranks the views of one defect
    size_m: float | None = None
    place: NetPlace | None = None

    def as_defect(self, number: int, size_m: float | None) -> Defect:
        return Defect(number, self.kind, self.time_s, self.box, self.confidence, size_m, self.place)


@dataclass(eq=False)
class _Track:
    last: Sighting
    expected_px: Floats  # the last sighting, carried along with the net
    doubt_px: float = 0.0  # how far the net may have moved unmeasured since then
    score: float = 0.0
    sizes_m: deque[float] = field(default_factory=lambda: deque(maxlen=KEPT_SIZES))
    id: int | None = None  # given on confirmation
    reported_clarity: float = 0.0

    def misfit(self, sighting: Sighting) -> float:
        """How far a sighting is from where this defect should be; below 1, it may be this one."""
        if sighting.kind != self.last.kind:
            return math.inf
        if sighting.place is not None and self.last.place is not None:
            reach_m = SAME_PASS_M if self.id is None else LATER_PASS_M
            return math.dist(sighting.place, self.last.place) / reach_m
        reach_px = max(self.last.box.width, self.last.box.height) + self.doubt_px
        return math.dist(sighting.centre_px, self.expected_px) / reach_px

    def alive(self, time_s: float) -> bool:
        unseen_s = time_s - self.last.time_s
        if self.id is None:
            return unseen_s <= PATIENCE_S
        return self.last.place is not None or unseen_s <= MEMORY_S


class DefectTracker:
    def __init__(self, first_id: int) -> None:
        self.next_id = first_id
        self._tracks: list[_Track] = []

    def move(self, motion: ImageMotion | None, elapsed_s: float, diagonal_px: float) -> None:
        """Carry the defects into the next frame."""
        for track in self._tracks:
            if motion is None:
                doubt_px = track.doubt_px + BLIND_SPEED * elapsed_s * diagonal_px
                track.doubt_px = min(doubt_px, MAX_BLIND_REACH * diagonal_px)
            else:
                track.expected_px = motion.carry(track.expected_px)

    def update(self, sightings: Sequence[Sighting], time_s: float) -> list[Defect]:
        """The defects that these sightings confirm, or show better than before."""
        pairs = self._pair(sightings)
        news = [self._absorb(track, sighting) for track, sighting in pairs]
        self._tracks = [track for track in self._tracks if track.alive(time_s)]
        return [defect for defect in news if defect is not None]

    def _pair(self, sightings: Sequence[Sighting]) -> list[tuple[_Track, Sighting]]:
        """Match the closest first. A sighting that is left over starts a track."""
        misfits = np.array([[t.misfit(s) for t in self._tracks] for s in sightings])
        found: dict[int, _Track] = {}
        for flat in np.argsort(misfits, axis=None):
            row, column = divmod(int(flat), len(self._tracks))
            track = self._tracks[column]
            if misfits[row, column] < 1 and row not in found and track not in found.values():
                found[row] = track
        for row, sighting in enumerate(sightings):
            if row not in found:
                found[row] = _Track(sighting, sighting.centre_px)
                self._tracks.append(found[row])
        return [(track, sightings[row]) for row, track in found.items()]

    def _absorb(self, track: _Track, sighting: Sighting) -> Defect | None:
        track.last, track.expected_px, track.doubt_px = sighting, sighting.centre_px, 0.0
        track.score += sighting.confidence
        if sighting.size_m is not None:
            track.sizes_m.append(sighting.size_m)
        if track.id is None and track.score >= CONFIRMING_SCORE:
            track.id = self.next_id
            self.next_id += 1
        if track.id is None or sighting.clarity <= BETTER_VIEW * track.reported_clarity:
            return None
        track.reported_clarity = sighting.clarity
        size_m = statistics.median(track.sizes_m) if track.sizes_m else None
        return sighting.as_defect(track.id, size_m)
