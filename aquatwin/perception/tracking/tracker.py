"""Following fish from frame to frame, and through the times when they cannot be seen.

A fish comes and goes only at the picture's edges. One that is lost in mid-water is therefore kept
for a while, and one that appears in mid-water is taken to be it.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

from aquatwin.perception.tracking.boxes import area, nested, overlap
from aquatwin.perception.tracking.pairing import assign, pair
from aquatwin.perception.tracking.sightings import SURE, Sighting
from aquatwin.perception.tracking.track import COASTING_S, UNCONFIRMED_S, Track, at_the_edge
from aquatwin.perception.tracking.trail import Trail

CONFIRMING_DETECTIONS, CONFIRMING_CONFIDENCE = 3, 0.2
CERTAIN = 0.7  # two detections this confident are two fish, however they overlap
APART = 0.25  # of the smaller of two fish, at most, inside the other's box
SAME_PLACE = 0.5  # the overlap of two tracks' boxes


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
        self._part_from_parents()
        gone = [track for track in self.tracks if track.is_over]
        self.tracks = [track for track in self.tracks if track not in gone]
        return [track.trail for track in gone if track.confirmed]

    def finish(self) -> list[Trail]:
        """The trails of the fish that are still in view, which are then forgotten."""
        tracks, self.tracks = self.tracks, []
        return [track.trail for track in tracks if track.confirmed]

    def _assign(self, sightings: Sequence[Sighting]) -> None:
        """The best evidence goes first."""
        waiting = [t for t in self.tracks if t.unseen_s <= COASTING_S and area(t.filter.box)]
        grades: tuple[Callable[[Sighting], bool], ...] = (
            lambda sighting: sighting.confidence >= SURE,
            lambda sighting: sighting.confidence < SURE and sighting.label is not None,
            lambda sighting: sighting.label is None,
        )
        for grade in grades:
            offered = list(filter(grade, sightings))
            taken = assign(waiting, offered)
            for position, sighting in enumerate(offered):
                if track := taken.get(position):
                    track.absorb(sighting)
                    waiting.remove(track)
                elif sighting.moving:
                    self.tracks.append(Track(sighting, self._parent_of(sighting)))

    def _parent_of(self, sighting: Sighting) -> Track | None:
        near = [t for t in self.tracks if t.confirmed and t.is_beside(sighting.box)]
        if at_the_edge(sighting.box) or not near:
            return None
        return max(near, key=lambda track: overlap(track.filter.box, sighting.box))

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
        heirs = new + [t for t in self.tracks if t.confirmed and t.parent and not t.unseen_s]
        for i, j in pair(heirs, lost, Track.misfit_as_sequel).items():
            heirs[i].take_over(lost[j])
            self.tracks.remove(lost[j])
        for track in new:
            track.confirmed = True

    def _part_from_parents(self) -> None:
        """A fish that comes out from behind another in mid-water came in with it."""
        for track in self.tracks:
            if (parent := track.parent) not in self.tracks:
                track.parent = None
            elif parent and track.confirmed and _plainly_two(track, parent):
                track.trail.begin_with(parent.trail)
                track.parent = None


def _plainly_two(a: Track, b: Track) -> bool:
    certain = all(not x.unseen_s and x.trail.last.confidence >= CERTAIN for x in (a, b))
    return certain and not nested(a.trail.last.box, b.trail.last.box, APART)


def _convincing(trail: Trail) -> bool:
    return trail.detections >= CONFIRMING_DETECTIONS and trail.confidence >= CONFIRMING_CONFIDENCE
