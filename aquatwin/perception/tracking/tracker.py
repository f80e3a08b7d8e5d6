"""Following fish from frame to frame, and through the times when they cannot be seen.

A fish comes and goes only at the picture's edges. One that is lost in mid-water is therefore kept
for a while, and one that appears in mid-water is taken to be it.
"""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from weakref import WeakSet

import numpy as np

from aquatwin.core.detection import Box
from aquatwin.perception.tracking.box_filter import BoxFilter
from aquatwin.perception.tracking.pairing import pair, pair_in_turn
from aquatwin.perception.tracking.sightings import SURE, Sighting, area, nested, overlap
from aquatwin.perception.tracking.trail import Trail

DETECTION_ERROR, BLOB_ERROR = 0.05, 0.15  # of an edge, as a share of the box's size
CONFIRMING_DETECTIONS, CONFIRMING_CONFIDENCE = 3, 0.2
MIN_OVERLAP = 0.15  # with the expected box, once both are grown by the doubt about it
MAX_DOUBT = (0.12, 0.05)  # across and down
OTHER_SPECIES_MISFIT = 0.1
CERTAIN = 0.7  # two detections this confident are two fish, however they overlap
APART = 0.25  # of the smaller of two fish, at most, inside the other's box
SAME_PLACE = 0.5  # the overlap of two tracks' boxes

UNCONFIRMED_S = 0.35  # how long a track may go unseen: one that may be no fish,
LEAVING_S = 0.6  # a fish that was on its way out,
COASTING_S = 1.5  # any other fish, while it is looked for along its course,
MISSING_S = 10.0  # and then anywhere near
STILL_S = 60.0  # what matches the background for this long is a part of it

DOORWAY = 0.12  # the share of the width, at each side, in which a fish may come or go
MIN_SPEED = 0.05  # pictures a second; a slower fish is going nowhere
REJOINING_REACH = 0.3  # from where a lost fish was, or would be by now
MAX_DEPTH_RATIO = 2.2  # between the heights of two boxes round one fish


class Track:
    def __init__(self, first: Sighting) -> None:
        self.trail = Trail(first)
        self.filter = BoxFilter(first.box, _error(first))
        self.unseen_s = self.undetected_s = self.still_s = 0.0
        self.strangers: WeakSet[Track] = WeakSet()  # seen in the same frame, and apart
        self.confirmed = False

    def advance(self, elapsed_s: float) -> None:
        if self.unseen_s < COASTING_S:
            self.filter.predict(elapsed_s)
        self.unseen_s += elapsed_s
        self.undetected_s += elapsed_s
        self.still_s += elapsed_s

    def absorb(self, sighting: Sighting) -> None:
        self.filter.correct(sighting.box, _error(sighting))
        self.trail.move_to(sighting)
        self.unseen_s = 0.0
        if sighting.label is not None:
            self.undetected_s = 0.0
        if sighting.moving:
            self.still_s = 0.0

    def misfit(self, sighting: Sighting) -> float:
        """Below 1, the sighting may be of this fish."""
        going_out = _doorway(sighting.box) * self.filter.velocity[0] > MIN_SPEED
        if going_out and sighting.confidence >= SURE and self.trail.crossing and not self.confirmed:
            return math.inf  # flotsam on its way out must not pass its past to a fish coming in
        across, down = np.minimum(self.filter.doubt, MAX_DOUBT).tolist()
        expected, seen = _grown(self.filter.box, across, down), _grown(sighting.box, across, down)
        # Doubt widens the search, but must not make a lost fish a better fit than one in view.
        fit = overlap(expected, seen) * (1 - 0.5 * min(self.unseen_s / COASTING_S, 1))
        label = self.trail.vote[0]
        other_species = None not in (label, sighting.label) and label != sighting.label
        return (1 - fit) / (1 - MIN_OVERLAP) + OTHER_SPECIES_MISFIT * other_species

    def misfit_as_sequel(self, lost: "Track") -> float:
        """Below 1, this new track may be the same fish as one that is lost."""
        first, last = min(self.trail.surest, key=lambda x: x.shot.time_s).box, lost.trail.last.box
        depths = sorted((self.filter.box.height, max(x.box.height for x in lost.trail.surest)))
        if lost in self.strangers or depths[1] > MAX_DEPTH_RATIO * depths[0]:
            return math.inf
        if _doorway(first) * self.filter.velocity[0] < -MIN_SPEED and not _doorway(last):
            return math.inf  # it has just come in
        course = np.linspace(last.centre, lost.filter.box.centre, 5)
        return float(np.linalg.norm(course - first.centre, axis=1).min()) / REJOINING_REACH

    @property
    def is_over(self) -> bool:
        if not self.confirmed:
            return self.unseen_s > UNCONFIRMED_S
        return (
            self.unseen_s > (LEAVING_S if self.is_leaving else MISSING_S) or self.still_s > STILL_S
        )

    @property
    def is_leaving(self) -> bool:
        return bool(_doorway(self.trail.last.box) * self.filter.velocity[0] > MIN_SPEED)


class FishTracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []

    def update(self, sightings: Sequence[Sighting], elapsed_s: float) -> list[Trail]:
        """Take in one frame. Returns the trails of the fish that have now gone."""
        for track in self.tracks:
            track.advance(elapsed_s)
        self._assign(sightings)
        self._credit()
        self._drop_doubles()
        self._confirm()
        gone = [track for track in self.tracks if track.is_over]
        self.tracks = [track for track in self.tracks if track not in gone]
        return [track.trail for track in gone if track.confirmed]

    def finish(self) -> list[Trail]:
        """The trails of the fish that are still in view, which are then forgotten."""
        tracks, self.tracks = self.tracks, []
        return [track.trail for track in tracks if track.confirmed]

    def _assign(self, sightings: Sequence[Sighting]) -> None:
        """The best evidence goes first, and known fish choose before tracks that may be none."""
        waiting = [t for t in self.tracks if t.unseen_s <= COASTING_S and area(t.filter.box)]
        grades: tuple[Callable[[Sighting], bool], ...] = (
            lambda sighting: sighting.confidence >= SURE,
            lambda sighting: sighting.confidence < SURE and sighting.label is not None,
            lambda sighting: sighting.label is None,
        )
        for grade in grades:
            offered = list(filter(grade, sightings))
            groups = [t for t in waiting if t.confirmed], [t for t in waiting if not t.confirmed]
            taken = pair_in_turn(groups, offered, Track.misfit)
            for position, sighting in enumerate(offered):
                if track := taken.get(position):
                    track.absorb(sighting)
                    waiting.remove(track)
                elif sighting.moving:
                    self.tracks.append(Track(sighting))

    def _credit(self) -> None:
        """Two tracks are two fish only once seen apart. Until then, the better known one is it."""
        credited: list[Track] = []
        for track in sorted(self.tracks, key=lambda track: -track.trail.confidence):
            last = track.trail.last
            if track.unseen_s or last.label is None:
                continue
            rivals = [
                x for x in credited if min(x.trail.last.confidence, last.confidence) < CERTAIN
            ]
            if not any(nested(last.box, rival.trail.last.box) for rival in rivals):
                track.trail.credit(last)
                for other in credited:
                    if other not in rivals or not nested(last.box, other.trail.last.box, APART):
                        track.strangers.add(other)
                        other.strangers.add(track)
                credited.append(track)

    def _drop_doubles(self) -> None:
        """Two tracks on one fish would take its detections in turn, and both count."""
        known = [t for t in self.tracks if t.trail.detections and t.unseen_s < UNCONFIRMED_S]
        known.sort(key=lambda track: (not track.confirmed, -track.trail.confidence))
        for better, worse in combinations(known, 2):
            same_place = overlap(better.filter.box, worse.filter.box) > SAME_PLACE
            if same_place and worse not in better.strangers and worse in self.tracks:
                self.tracks.remove(worse)

    def _confirm(self) -> None:
        lost = [t for t in self.tracks if t.confirmed and t.unseen_s and not t.is_leaving]
        new = [track for track in self.tracks if not track.confirmed and _convincing(track.trail)]
        for i, j in pair(new, lost, Track.misfit_as_sequel).items():
            lost[j].trail.extend(new[i].trail)
            new[i].trail = lost[j].trail
            new[i].strangers |= lost[j].strangers
            self.tracks.remove(lost[j])
        for track in new:
            track.confirmed = True


def _convincing(trail: Trail) -> bool:
    return trail.detections >= CONFIRMING_DETECTIONS and trail.confidence >= CONFIRMING_CONFIDENCE


def _error(sighting: Sighting) -> float:
    return BLOB_ERROR if sighting.label is None else DETECTION_ERROR


def _grown(box: Box, across: float, down: float) -> Box:
    return Box(box.x0 - across, box.y0 - down, box.x1 + across, box.y1 + down)


def _doorway(box: Box) -> int:
    """-1 for a box at the picture's left edge, 1 at its right edge, and 0 at neither or both."""
    return (box.x1 > 1 - DOORWAY) - (box.x0 < DOORWAY)
