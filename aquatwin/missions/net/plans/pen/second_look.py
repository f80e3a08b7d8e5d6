"""A second, closer look at each landmark of the defect map, which confirms it or withdraws it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from aquatwin.core.net import NetPlace, Withdrawal
from aquatwin.core.pen import PenLayout
from aquatwin.core.step import Finding
from aquatwin.missions.inspector import NetInspector
from aquatwin.missions.inspector.defects.defect_map import TIMEOUT_S
from aquatwin.missions.inspector.defects.landmark import Landmark
from aquatwin.missions.inspector.defects.sighting import LIKELY
from aquatwin.missions.net.plans.pen.creases import Creases

ABREAST_M = 0.3  # a look starts this far short of a landmark, which is about the way to stop
PASSED_RANGES = 1.5  # one that showed only as it left the picture can be this far behind
DECIDING_S = 1.6  # in clear, close views: enough for three of a detector's results
MAX_LOOK_S = 15.0


@dataclass
class _Look:
    landmark: Landmark
    elapsed_s: float = 0.0
    close_s: float = 0.0  # the part of that time with a close, clear view of its place
    confidence: float = 0.0  # the highest of a sighting from close up


class SecondLooks:
    """Candidates earn a look too, so that the vehicle stops while their place is still in view."""

    def __init__(self, inspector: NetInspector, pen: PenLayout) -> None:
        self._inspector, self._pen, self._creases = inspector, pen, Creases(pen)
        self._look: _Look | None = None
        self._looked_at: WeakKeyDictionary[Landmark, bool] = WeakKeyDictionary()  # was it confirmed
        self._view_s, self._range_m = -math.inf, 1.0

    def wanted(self, vehicle: NetPlace, course: ArrayLike = (1, 0)) -> NetPlace | None:
        """The place to look at now, once a vehicle on this course has come abreast of it."""
        if self._look is None or not self._is_reachable(self._look.landmark, vehicle):
            due = (x for x in self._inspector.map.landmarks if self._is_due(x, vehicle, course))
            self._look = next(map(_Look, due), None)
        if self._look is None or (place := self._look.landmark.place) is None:
            return None
        along_m = vehicle.along_m + self._pen.offset_m(place.along_m, vehicle.along_m)
        return NetPlace(along_m, place.depth_m)

    def review(self, is_close: bool, range_m: float = 1.0) -> Iterator[Finding]:
        """After each frame: the verdict of a look that it ends. `range_m` is the lanes'."""
        frame, self._range_m = self._inspector.frame, range_m
        dt_s, self._view_s = min(frame.time_s - self._view_s, TIMEOUT_S), frame.time_s
        if (look := self._look) is None:
            return
        landmark, look.elapsed_s = look.landmark, look.elapsed_s + dt_s
        sighted = landmark.just_seen
        if is_close and (sighted or landmark.shows_intact(frame, landmark.centre_px, self._pen)):
            look.close_s += dt_s
            look.confidence = max(look.confidence, sighted * landmark.last.confidence)
        refuted = not (landmark.confirmed or landmark.is_candidate)
        if refuted or look.close_s >= DECIDING_S or look.elapsed_s >= MAX_LOOK_S:
            self._look = None
            yield from self._verdict(look, frame.time_s)

    def _is_due(self, landmark: Landmark, vehicle: NetPlace, course: ArrayLike) -> bool:
        """Once as a candidate, and once more if it is confirmed only after that."""
        persists = landmark.sightings > 1 or landmark.is_recalled
        standing = landmark.confirmed or (landmark.is_candidate and persists)
        seen = landmark.second_look or self._looked_at.get(landmark) == landmark.confirmed
        if not standing or seen or (place := landmark.place) is None:
            return False
        offset_m = self._pen.offsets_m(place, vehicle)
        abreast = abs(float(np.dot(offset_m, course))) < ABREAST_M
        left_the_picture = self._view_s - landmark.last.time_s > TIMEOUT_S
        is_near = math.hypot(*offset_m) < PASSED_RANGES * self._range_m
        return is_near and (abreast or left_the_picture) and self._is_reachable(landmark, vehicle)

    def _is_reachable(self, landmark: Landmark, vehicle: NetPlace) -> bool:
        place = landmark.place
        return place is None or not self._creases.meet_between(vehicle, place, self._range_m)

    def _verdict(self, look: _Look, time_s: float) -> Iterator[Finding]:
        """A defect that could not be seen from close up stands as it was."""
        landmark = look.landmark
        if landmark.id and landmark.confirmed and look.confidence >= LIKELY:
            landmark.second_look = True
            yield landmark.as_defect(landmark.id, self._pen)
        elif look.close_s >= DECIDING_S and not look.confidence:
            if landmark.id and landmark.confirmed:
                yield Withdrawal(landmark.id, time_s)
            self._inspector.map.refute(landmark)
        self._looked_at[landmark] = landmark.confirmed
