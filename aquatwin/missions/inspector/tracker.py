"""Follow sightings from frame to frame, so that each physical defect is reported once."""

import math
import statistics
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from aquatwin.core.arrays import Floats
from aquatwin.core.net import Defect, NetPlace
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector.examiner import Sighting
from aquatwin.perception.mesh.motion import ImageMotion
from aquatwin.perception.tracking.pairing import assign

# Confidences add up to a score. It takes three frames, or two that a learned detector backs.
CONFIRMING_SCORE, BACKED_SCORE = 2.01, 1.01
# A hole moves with the net. A sighting that strays may be a fish, and counts only if very sure.
STRAY_MISFIT, STRAY_PENALTY = 0.4, 0.7
PATIENCE_S = 1.2  # how long an unconfirmed defect may go unseen; detectors run at 2 Hz
BETTER_VIEW = 1.15  # a view must be this much clearer to replace the reported one
KEPT_SIZES = 25
# A box this much larger than the last few has taken in a fish, and is no better view.
SUDDEN_GROWTH, KEPT_SPANS = 1.8, 7

# On the net, how far a defect's place may wander.
SAME_PASS_M = 0.15
LATER_PASS_M = 0.4  # odometry drifts by up to 0.25 m between lanes
# Along a pen, after a whole lap: whichever is the more. Depth stays as good as it was.
LATER_LAP_M, LATER_LAP_TURNS = 0.8, 0.01
LAP_S = 15.0  # at the least

# In the picture, when places are unknown.
BOX_JITTER = 0.2  # of a box's shorter side
MOTION_ERROR = 0.15  # of the distance that a defect is carried
BLIND_SPEED = 0.6  # diagonals a second: how fast the net may move when that cannot be measured
MAX_DOUBT = 0.35  # diagonals
MAX_BLIND_S = 4.0  # after this, a defect that shows up may well be another one
MEMORY_S = 60.0


def pen_misfit(pen: PenLayout, one: NetPlace, other: NetPlace, elapsed_s: float) -> float:
    """Below 1, two places that were seen this long apart may be one."""
    lap_m = max(LATER_LAP_M, LATER_LAP_TURNS * pen.circumference_m)
    along_m = lap_m if abs(elapsed_s) > LAP_S else LATER_PASS_M
    return pen.misfit(one, other, along_m, LATER_PASS_M)


@dataclass(eq=False)
class _Track:
    pen: PenLayout | None  # on which places repeat
    last: Sighting
    expected_px: Floats  # the last sighting, carried along with the net
    first_px: Floats  # where it was first seen
    first_carried_px: Floats
    doubt_px: float = 0.0  # how far off that may be
    blind_s: float = 0.0  # since the last sighting, the time over which motion was unknown
    place: NetPlace | None = None
    score: float = 0.0
    needed_score: float = CONFIRMING_SCORE
    sizes_m: deque[float] = field(default_factory=lambda: deque(maxlen=KEPT_SIZES))
    id: int | None = None  # given on confirmation
    reported: Sighting | None = None
    spans_px: deque[float] = field(default_factory=lambda: deque(maxlen=KEPT_SPANS))

    @property
    def confirmed(self) -> bool:
        return self.id is not None

    def misfit(self, sighting: Sighting) -> float:
        """How far a sighting is from where this defect should be; below 1, it may be this one."""
        if sighting.kind != self.last.kind:
            return math.inf
        if sighting.place is not None and self.place is not None:
            if self.pen and self.reported is not None:
                # A passing fish may have led the last sighting astray, but not the best one.
                return min(
                    pen_misfit(
                        self.pen, sighting.place, known.place, sighting.time_s - known.time_s
                    )
                    for known in (replace(self.last, place=self.place), self.reported)
                    if known.place is not None
                )
            reach_m = LATER_PASS_M if self.confirmed else SAME_PASS_M
            apart_m = self.pen.apart_m if self.pen else math.dist
            return apart_m(sighting.place, self.place) / reach_m
        if self.blind_s > MAX_BLIND_S:
            return math.inf
        size_px = max(self.last.box.width, self.last.box.height)
        reach_px = self.doubt_px + (2 * size_px if self.confirmed else size_px)
        return math.dist(sighting.centre_px, self.expected_px) / reach_px

    def absorb(self, sighting: Sighting) -> None:
        strayed = sighting.kind == "hole" and self.misfit(sighting) > STRAY_MISFIT
        if not self._pinned(sighting):
            self.score += max(sighting.confidence - STRAY_PENALTY * strayed, 0.0)
        self.last, self.expected_px = sighting, sighting.centre_px
        self.doubt_px = self.blind_s = 0.0
        self.place = sighting.place or self.place
        self.spans_px.append(math.hypot(sighting.box.width, sighting.box.height))
        if sighting.size_m is not None and sighting.whole:
            self.sizes_m.append(sighting.size_m)

    @property
    def has_better_view(self) -> bool:
        """Whether the last sighting should be reported."""
        if self.reported is None:
            return True
        steady = self.spans_px[-1] < SUDDEN_GROWTH * statistics.median(self.spans_px)
        return steady and self.last.clarity > BETTER_VIEW * self.reported.clarity

    def _pinned(self, sighting: Sighting) -> bool:
        """Whether it stays put while the net moves on, like an overlay or a vehicle's part."""
        net_moved_px = math.dist(self.first_carried_px, self.first_px)
        moved_px = math.dist(sighting.centre_px, self.first_px)
        jitter_px = BOX_JITTER * min(sighting.box.width, sighting.box.height)
        return net_moved_px > jitter_px and moved_px < net_moved_px / 2

    def alive(self, time_s: float) -> bool:
        unseen_s = time_s - self.last.time_s
        if not self.confirmed:
            return unseen_s <= PATIENCE_S
        return self.place is not None or (unseen_s <= MEMORY_S and self.blind_s <= MAX_BLIND_S)


class DefectTracker:
    def __init__(self, first_id: int, pen: PenLayout | None = None) -> None:
        self.next_id = first_id
        self._pen = pen
        self._tracks: list[_Track] = []

    @property
    def in_doubt(self) -> bool:
        """Whether something that looked like a hole has yet to be confirmed or dropped."""
        return any(not track.confirmed and track.last.kind == "hole" for track in self._tracks)

    def move(self, motion: ImageMotion | None, elapsed_s: float, diagonal_px: float) -> None:
        """Carry the defects into the next frame."""
        for track in self._tracks:
            if motion is None:
                track.blind_s += elapsed_s
                track.doubt_px += BLIND_SPEED * elapsed_s * diagonal_px
            else:
                carried_px = motion.carry(track.expected_px)
                track.doubt_px += MOTION_ERROR * math.dist(carried_px, track.expected_px)
                track.expected_px = carried_px
                track.first_carried_px = motion.carry(track.first_carried_px)
            track.doubt_px = min(track.doubt_px, MAX_DOUBT * diagonal_px)

    def back(self, hints: Sequence[Sighting]) -> None:
        """Confirm sooner the defects that a learned detector sees too. A hint starts no track."""
        for track in self._tracks:
            if any(track.misfit(hint) < 1 for hint in hints):
                track.needed_score = BACKED_SCORE

    def forget(self, defect_id: int) -> None:
        self._tracks = [track for track in self._tracks if track.id != defect_id]

    def update(self, sightings: Sequence[Sighting], time_s: float) -> list[Defect]:
        """The defects that these sightings confirm, or show better than before."""
        news = []
        for track, sighting in self._pair(sightings):
            track.absorb(sighting)
            if not track.confirmed and track.score >= track.needed_score:
                track.id = self.next_id
                self.next_id += 1
            if track.id is not None and track.has_better_view:
                track.reported = sighting
                size_m = statistics.median(track.sizes_m) if track.sizes_m else sighting.size_m
                place = self._pen.wrapped(track.place) if self._pen and track.place else track.place
                news.append(replace(sighting, size_m=size_m, place=place).as_defect(track.id))
        self._tracks = [track for track in self._tracks if track.alive(time_s)]
        return news

    def _pair(self, sightings: Sequence[Sighting]) -> list[tuple[_Track, Sighting]]:
        """A sighting that fits no track starts one."""
        taken = assign(self._tracks, sightings)
        for index, sighting in enumerate(sightings):
            if index not in taken:
                centre_px = sighting.centre_px
                taken[index] = _Track(self._pen, sighting, centre_px, centre_px, centre_px)
                self._tracks.append(taken[index])
        return [(taken[index], sighting) for index, sighting in enumerate(sightings)]
