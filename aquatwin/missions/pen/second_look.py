"""A second, closer look at each suspected defect, which confirms it or withdraws it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from aquatwin.core.net import Defect, DefectKind, NetPlace, NetView, Withdrawal
from aquatwin.core.pen import PenLayout
from aquatwin.core.step import Finding
from aquatwin.missions.inspector import NetInspector
from aquatwin.missions.inspector.examiner import Sighting
from aquatwin.missions.inspector.tracker import PATIENCE_S, pen_misfit

SUSPICIOUS_SIGHTINGS = 2  # a passing fish can make one
ABREAST_M = 0.3  # a look starts this far short of a suspect, which is about the way to stop
PASSED_M = 1.5  # a suspect that showed only as it left the picture can be this far behind
CLEAR_MARGIN_M = 0.1  # of judged net round a place, for a view of it to count
DECIDING_S = 1.6  # in clear, close views: enough for three of a detector's results
MAX_LOOK_S = 15.0
MAX_LOOKS = 2  # at one place


@dataclass(eq=False)
class _Suspect:
    kind: DefectKind
    place: NetPlace
    seen_s: float
    sightings: int = 0
    looks: int = 0
    awaits_look: bool = True
    refuted: bool = False  # the last look showed whole, bare net


@dataclass
class _Look:
    suspect: _Suspect
    elapsed_s: float = 0.0
    close_s: float = 0.0  # the part of that time with a close, clear view of its place
    sighted: bool = False  # which confirms it
    hinted: bool = False  # seen too faintly to confirm, but too well to withdraw


class SecondLooks:
    """Stands between the inspector and the mission's findings.

    Whatever the inspector sights becomes a suspect, before it is sure enough to report a defect.
    So the vehicle can stop while the place is still in view.
    """

    def __init__(self, inspector: NetInspector, pen: PenLayout) -> None:
        self._inspector, self._pen = inspector, pen
        self._suspects: list[_Suspect] = []
        self._look: _Look | None = None
        self._defects: dict[int, Defect] = {}
        self._view_s = -math.inf

    def wanted(self, vehicle: NetPlace) -> NetPlace | None:
        """The place to look at now, once the vehicle has come abreast of it."""
        if self._look is None:
            self._look = next((_Look(s) for s in self._suspects if self._is_due(s, vehicle)), None)
        if self._look is None:
            return None
        along_m, depth_m = self._look.suspect.place
        return NetPlace(vehicle.along_m + self._pen.offset_m(along_m, vehicle.along_m), depth_m)

    def review(self, view: NetView, defects: Sequence[Defect], is_close: bool) -> list[Finding]:
        """The defects as they are to be reported, and the verdict of a look that this view ends."""
        dt_s, self._view_s = min(view.time_s - self._view_s, PATIENCE_S), view.time_s
        self._note_sightings(view.time_s)
        findings: list[Finding] = [self._keep(defect) for defect in defects if self._admit(defect)]
        if (look := self._look) is None:
            return findings
        look.elapsed_s += dt_s
        if is_close:
            self._look_closely(look, view, dt_s)
        if look.close_s >= DECIDING_S or look.elapsed_s >= MAX_LOOK_S:
            self._look = None
            findings += self._verdicts(look, view.time_s)
        return findings

    def _look_closely(self, look: _Look, view: NetView, dt_s: float) -> None:
        suspect = look.suspect
        look.sighted |= any(self._misfit(suspect, seen) < 1 for seen in self._inspector.sightings)
        look.hinted |= any(self._misfit(suspect, hint) < 1 for hint in self._inspector.hints)
        if look.sighted or look.hinted or self._shows_clearly(view, suspect.place):
            look.close_s += dt_s

    def _is_due(self, suspect: _Suspect, vehicle: NetPlace) -> bool:
        if not suspect.awaits_look or suspect.sightings < SUSPICIOUS_SIGHTINGS:
            return False
        abreast = abs(self._pen.offset_m(suspect.place.along_m, vehicle.along_m)) < ABREAST_M
        left_the_picture = self._view_s - suspect.seen_s > PATIENCE_S
        near = self._pen.apart_m(suspect.place, vehicle) < PASSED_M
        return near and (abreast or left_the_picture)

    def _note_sightings(self, time_s: float) -> None:
        for sighting in [*self._inspector.sightings, *self._inspector.hints]:
            if sighting.place is None:
                continue
            if (suspect := self._suspect_of(sighting)) is None:
                self._suspects.append(suspect := _Suspect(sighting.kind, sighting.place, time_s))
            suspect.place, suspect.seen_s = sighting.place, time_s
            suspect.sightings += 1
        self._suspects = [
            suspect
            for suspect in self._suspects
            if suspect.sightings >= SUSPICIOUS_SIGHTINGS or time_s - suspect.seen_s <= PATIENCE_S
        ]

    def _admit(self, defect: Defect) -> bool:
        """Whether to report a defect. It needs a place, and must not have been refuted for good.

        A new one earns its suspect another look, up to MAX_LOOKS.
        """
        if defect.id in self._defects:
            return defect.place is not None
        suspect = self._suspect_of(defect)
        if suspect and suspect.looks < MAX_LOOKS:
            suspect.awaits_look = True
        elif defect.place is None or (suspect and suspect.refuted):
            self._inspector.forget(defect.id)
            return False
        return True

    def _keep(self, defect: Defect) -> Defect:
        """The inspector knows nothing of second looks, so its updates must not undo one."""
        earlier = self._defects.get(defect.id, defect)
        self._defects[defect.id] = replace(defect, second_look=earlier.second_look)
        return self._defects[defect.id]

    def _verdicts(self, look: _Look, time_s: float) -> Iterator[Finding]:
        """A defect that could not be seen from close up stands as it was."""
        suspect = look.suspect
        suspect.awaits_look, suspect.looks = False, suspect.looks + 1
        suspect.refuted = look.close_s >= DECIDING_S and not (look.sighted or look.hinted)
        for defect in list(self._defects.values()):
            if defect.second_look or self._suspect_of(defect) is not suspect:
                continue
            if look.sighted:
                self._defects[defect.id] = replace(defect, second_look=True)
                yield self._defects[defect.id]
            elif suspect.refuted:
                del self._defects[defect.id]
                self._inspector.forget(defect.id)
                yield Withdrawal(defect.id, time_s)

    def _suspect_of(self, seen: Sighting | Defect) -> _Suspect | None:
        likely = (suspect for suspect in self._suspects if self._misfit(suspect, seen) < 1)
        return min(likely, key=lambda suspect: self._misfit(suspect, seen), default=None)

    def _misfit(self, suspect: _Suspect, seen: Sighting | Defect) -> float:
        """Below 1, they may be the same thing."""
        if seen.place is None or seen.kind != suspect.kind:
            return math.inf
        return pen_misfit(self._pen, seen.place, suspect.place, seen.time_s - suspect.seen_s)

    def _shows_clearly(self, view: NetView, place: NetPlace) -> bool:
        if view.hindrance is not None or not view.footprint:
            return False
        first_m = view.footprint[0].along_m
        point = first_m + self._pen.offset_m(place.along_m, first_m), place.depth_m
        # Each is the distance inside that outline, and negative outside it.
        inside_m, *hidden_m = (
            cv2.pointPolygonTest(np.array(outline, np.float32), point, measureDist=True)
            for outline in (view.footprint, *view.blind_spots)
        )
        return inside_m >= CLEAR_MARGIN_M and all(m <= -CLEAR_MARGIN_M for m in hidden_m)
