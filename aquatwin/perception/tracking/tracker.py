"""Following fish with hindsight.

From frame to frame, only what is beyond doubt is joined, into tracklets. These are linked afresh
as more come, and a track is given out once nothing that is still to come could change it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from aquatwin.core.arrays import Image
from aquatwin.perception.tracking.boxes import grown, overlap, shared_area
from aquatwin.perception.tracking.kinematics import TrackState, continuation_log_odds
from aquatwin.perception.tracking.linking import MAX_GAP_S, leaving, link
from aquatwin.perception.tracking.sightings import CERTAIN, Sighting
from aquatwin.perception.tracking.track import Track
from aquatwin.perception.tracking.visits import extend_unseen, visits

MIN_SIGHTINGS = 3  # for a tracklet's velocity to be known
MIN_LOG_ODDS = (0.0, 1.5)  # for a sighting to continue one with fewer, and one with as many
COAST_S = 0.25  # for which a tracklet may go unseen
BESIDE = 0.03  # of the picture, between two boxes
SAME_PLACE = 0.6  # the overlap of two boxes
LINK_EVERY_S = 0.5
GONE_S = 1.5  # after which a fish that went out at a side is settled
SURELY_LEAVING = 0.7
# What stays longer is scenery, or weed that waves: at a confidence of 0.2 or less, and 0.6 or more.
MAX_STAY_S = (60.0, 3600.0)


class FishTracker:
    def __init__(self) -> None:
        self._open: list[Track] = []  # tracklets that the last frame continued
        self._closed: list[Track] = []
        self._first_s: float | None = None
        self._now_s = self._linked_s = 0.0

    @property
    def sources(self) -> set[str]:
        """Those of the sightings that are not yet settled."""
        return {x.shot.source for track in (*self._closed, *self._open) for x in track.sightings}

    def update(
        self, sightings: Sequence[Sighting], footage_s: float, image: Image | None = None
    ) -> list[Track]:
        """Take in one frame. Returns the tracks that are now settled."""
        self._now_s = footage_s
        if self._first_s is None:
            self._first_s = self._linked_s = footage_s
        self._continue([Track.of(_among(x, sightings), image) for x in sightings])
        if footage_s - self._linked_s < LINK_EVERY_S:
            return []
        return self._settle()

    def finish(self) -> list[Track]:
        """The footage ends here. Returns all that is left."""
        tracks = [x for chain in self._link() for x in self._visits(Track.joined(*chain))]
        self._open, self._closed, self._first_s = [], [], None
        return tracks

    def _continue(self, new: list[Track]) -> None:
        """Those whose velocity is known choose first, or a stray box could take a fish over."""
        seen: list[Track] = []
        unseen: list[Track] = []
        for established in (True, False):
            old = [x for x in self._open if _has_a_course(x) == established]
            pairs = _pairs(old, new, MIN_LOG_ODDS[established])
            seen += (Track.joined(old[i], new[j]) for i, j in pairs.items())
            unseen += (x for i, x in enumerate(old) if i not in pairs)
            new = [x for j, x in enumerate(new) if j not in pairs.values()]
        self._open = seen + new
        boxes = [x.sightings[-1].box for x in self._open]
        for tracklet in unseen:
            # Left open in another's place, it would take that fish's boxes in turn with it.
            taken = any(overlap(tracklet.sightings[-1].box, box) > SAME_PLACE for box in boxes)
            if not taken and self._now_s - tracklet.end_s < COAST_S:
                self._open.append(tracklet)
            elif _has_a_course(tracklet):
                self._closed.append(tracklet)

    def _link(self) -> list[list[Track]]:
        tracklets = [*self._closed, *filter(_has_a_course, self._open)]
        return link(tracklets, self._first_s or 0.0, self._now_s)

    def _visits(self, track: Track) -> list[Track]:
        parts = list(visits(track))
        for part in parts:
            extend_unseen(part, self._first_s or 0.0, self._now_s)
        return parts

    def _settle(self) -> list[Track]:
        self._linked_s, horizon_s = self._now_s, self._now_s - MAX_GAP_S
        settled, merged, done = [], [], {x for x in self._closed if x.end_s < horizon_s}
        for chain in self._link():
            if self._is_over(track := Track.joined(*chain)):
                settled += self._visits(track)
                done.update(chain)
            elif old := [x for x in chain if x.end_s < horizon_s]:  # their links now stand
                merged.append(Track.joined(*old))
        self._closed = [*merged, *(x for x in self._closed if x not in done)]
        self._open = [x for x in self._open if x not in done]
        return settled

    def _is_over(self, track: Track) -> bool:
        timeout_s = GONE_S if leaving(track.end, 1) > SURELY_LEAVING else MAX_GAP_S
        max_stay_s = np.interp(track.mean_confidence, (0.2, 0.6), MAX_STAY_S)
        return bool(
            self._now_s - track.end_s > timeout_s or track.end_s - track.start_s > max_stay_s
        )


def _among(sighting: Sighting, frame: Sequence[Sighting]) -> Sighting:
    around = grown(sighting.box, BESIDE, BESIDE)
    covers = (x.box for x in frame if x is not sighting and x.confidence >= CERTAIN)
    return replace(sighting, crowded=any(shared_area(around, box) for box in covers))


def _has_a_course(tracklet: Track) -> bool:
    """A shorter one would let a track turn about through it at no cost."""
    return len(tracklet.sightings) >= MIN_SIGHTINGS


def _pairs(old: Sequence[Track], new: Sequence[Track], min_log_odds: float) -> dict[int, int]:
    if not old or not new:
        return {}
    ends, starts = (
        TrackState.stacked([x.end for x in old]),
        TrackState.stacked([x.end for x in new]),
    )
    gains = np.maximum(continuation_log_odds(ends, starts) - min_log_odds, 0)
    pairs = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
    return {int(i): int(j) for i, j in pairs if gains[i, j] > 0}
