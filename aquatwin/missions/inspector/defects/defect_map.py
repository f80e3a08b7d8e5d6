"""The defect map: it joins sightings into landmarks, so that each defect is reported once."""

import itertools
import math
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from aquatwin.core.arrays import Floats
from aquatwin.core.net import Defect, DefectKind
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector.defects.association import GATE
from aquatwin.missions.inspector.defects.landmark import (
    CONFIRMING_LOG_ODDS,
    INDEPENDENT_S,
    LEAST_LOG_ODDS,
    MAX_BLIND_S,
    MISS_LOG_ODDS,
    Landmark,
)
from aquatwin.missions.inspector.defects.sighting import DefectFrame, DefectSighting
from aquatwin.perception.mesh.motion import ImageMotion
from aquatwin.perception.tracking.pairing import pair

KEPT_FRAMES = 32  # a detector's result may be about a frame a second old, at 30 Hz
FIRST_FRAME_S = 0.2  # the time that a video's first frame stands for
HINDSIGHT_S = 0.7  # how far back earlier frames can refute a new landmark
TIMEOUT_S = 1.2  # how long a refuted landmark may go unseen
MEMORY_S = 60.0  # likewise any other that has no place on the net


class PastFrame(NamedTuple):
    frame: DefectFrame
    motion: ImageMotion | None  # from the frame before to this one
    weight: float  # of its evidence


class MapUpdate(NamedTuple):
    """What one frame changed. A candidate keeps its id when it is confirmed."""

    defects: list[Defect]  # confirmed, or seen better than before
    candidates: list[Defect]  # likewise
    settled: list[int]  # candidates that are now confirmed or refuted


class DefectMap:
    def __init__(
        self, first_id: int, pen: PenLayout | None = None, dense_interval_s: float = math.inf
    ) -> None:
        """A feeder that skips to keyframes gives the interval at which it follows a candidate.

        A first sighting then stands for no longer than that, as it may be a passing glint.
        """
        self._first_weight = dense_interval_s / INDEPENDENT_S
        self.next_id = first_id
        self.landmarks: list[Landmark] = []
        self.past: deque[PastFrame] = deque(maxlen=KEPT_FRAMES)  # the newest is last
        self._pen = pen

    def predict(self, frame: DefectFrame, motion: ImageMotion | None) -> None:
        """Move on to the next frame."""
        elapsed_s = frame.time_s - self.past[-1].frame.time_s if self.past else FIRST_FRAME_S
        self.past.append(PastFrame(frame, motion, min(elapsed_s / INDEPENDENT_S, 1.0)))
        self.landmarks = [each for each in self.landmarks if _is_kept(each, frame.time_s)]
        for landmark in self.landmarks:
            landmark.predict(frame, motion, elapsed_s)

    def update(
        self, sightings: Sequence[DefectSighting], sparse: Collection[DefectKind] = ()
    ) -> MapUpdate:
        """The newest frame's sightings. `sparse` kinds are sought in few frames, each apart."""
        frame, _, weight = self.past[-1]
        matches = self._associate(sightings)
        for landmark, sighting in matches.items():
            distance = landmark.distance(sighting, self._pen)
            if sighting.kind in sparse:
                landmark.update(sighting, distance, frame, 1.0)
            elif landmark.sightings:
                landmark.update(sighting, distance, frame, weight)
            else:
                self._look_back(landmark)
                landmark.update(sighting, distance, frame, min(weight, self._first_weight))
        for landmark in self.landmarks:
            if not (landmark in matches or landmark.confirmed or landmark.last.kind in sparse):
                self._note_absence(landmark, matches)
        return self._news(matches)

    def refute(self, landmark: Landmark) -> None:
        """Whatever shows in its place from now on must be confirmed afresh."""
        landmark.confirmed, landmark.log_odds = False, LEAST_LOG_ODDS

    def _associate(self, sightings: Sequence[DefectSighting]) -> dict[Landmark, DefectSighting]:
        """Confirmed landmarks choose first, or a stray one could take a known defect over."""

        def cost(landmark: Landmark, sighting: DefectSighting) -> float:
            return landmark.distance(sighting, self._pen) / GATE

        matches: dict[Landmark, DefectSighting] = {}
        free = sorted(sightings, key=lambda sighting: -sighting.quality)
        for confirmed in (True, False):
            choosing = [each for each in self.landmarks if each.confirmed == confirmed]
            pairs = pair(choosing, free, cost)
            matches |= {choosing[i]: free[j] for i, j in pairs.items()}
            free = [sighting for j, sighting in enumerate(free) if j not in pairs.values()]
        for sighting in free:
            # The frame's edge or a fish may divide one defect into parts.
            if sighting.in_picture.whole or all(cost(each, sighting) >= 1 for each in matches):
                self.landmarks.append(Landmark.of(sighting))
                matches[self.landmarks[-1]] = sighting
        return matches

    def _note_absence(self, landmark: Landmark, matches: dict[Landmark, DefectSighting]) -> None:
        """Whole mesh in its place counts against it. A defect there shows it to be a part."""
        frame, _, weight = self.past[-1]
        if (window := landmark.expected_in(frame, landmark.centre_px, self._pen)) is None:
            return
        if frame.condition.shows_intact(*window):
            landmark.count(weight * MISS_LOG_ODDS)
        for other, sighting in matches.items():
            is_alike = other.confirmed and sighting.kind == landmark.last.kind
            if is_alike and sighting.box.holds(*window.centre_px):
                self.refute(landmark)

    def _look_back(self, landmark: Landmark) -> None:
        """What the frames just before showed in its place counts too."""
        for frame, centre_px, weight in self._earlier_views(landmark):
            if landmark.shows_intact(frame, centre_px, self._pen):
                landmark.count(weight * MISS_LOG_ODDS)

    def _earlier_views(self, landmark: Landmark) -> Iterator[tuple[DefectFrame, Floats, float]]:
        centre_px, newest_first = landmark.centre_px, list(reversed(self.past))
        for later, earlier in itertools.pairwise(newest_first):
            if landmark.last.time_s - earlier.frame.time_s > HINDSIGHT_S:
                return
            if later.motion is not None:
                centre_px = later.motion.carry_back(centre_px)
            elif landmark.on_net is None or earlier.frame.viewpoint.place is None:
                return
            yield earlier.frame, centre_px, later.weight

    def _news(self, matches: dict[Landmark, DefectSighting]) -> MapUpdate:
        news = MapUpdate([], [], [])
        for landmark in self.landmarks:
            before = landmark.confirmed, landmark.reported_as_candidate
            placed = self._pen is None or landmark.best.on_net is not None  # a pen's must be
            landmark.confirmed |= placed and landmark.log_odds >= CONFIRMING_LOG_ODDS
            landmark.reported_as_candidate = landmark.is_candidate
            after = landmark.confirmed, landmark.reported_as_candidate
            if any(after) and (after != before or landmark.best is matches.get(landmark)):
                if landmark.id is None:
                    landmark.id, self.next_id = self.next_id, self.next_id + 1
                reports = news.defects if landmark.confirmed else news.candidates
                reports.append(landmark.as_defect(landmark.id, self._pen))
            if landmark.id is not None and before[1] and not after[1]:
                news.settled.append(landmark.id)
        return news


def _is_kept(landmark: Landmark, time_s: float) -> bool:
    unseen_s = time_s - landmark.last.time_s
    if not (landmark.confirmed or landmark.reported_as_candidate):
        return unseen_s <= TIMEOUT_S
    return landmark.on_net is not None or (unseen_s <= MEMORY_S and landmark.blind_s <= MAX_BLIND_S)
