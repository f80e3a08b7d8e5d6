"""One suspected defect: where it is, and the evidence for and against it."""

import math
import statistics
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import logit

from aquatwin.core.arrays import Floats
from aquatwin.core.net import Defect, NetPlace
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector.defects.association import (
    MAX_DRIFT_M,
    Estimate,
    Vector,
    drift_sigma_m,
    mahalanobis,
)
from aquatwin.missions.inspector.defects.sighting import POSSIBLE, DefectFrame, DefectSighting
from aquatwin.perception.mesh.motion import ImageMotion

# Evidence is in log-odds. Frames this far apart count in full, and closer ones share their errors.
INDEPENDENT_S = 0.5
CONFIRMING_LOG_ODDS = 2.5
MISS_LOG_ODDS = -1.6  # whole mesh where it should be: one view in five misses a small, real hole
POSSIBLE_LOG_ODDS = 1.0  # unsure sightings add up to this much, which outweighs a miss or two
LEAST_LOG_ODDS = -1.5  # so that a nearer view can still overturn any number of far ones
SUREST = 0.995  # no confidence counts for more

# A thing that stays put in the picture while the net moves this far is no part of the net.
PINNED_DIAGONALS, PINNED_SIDES = 0.02, 0.2

# Following a landmark across the picture, where places on the net are unknown.
MOTION_SIGMA = 0.05  # of the distance that it is carried
BLIND_DIAGONALS_S = 0.35  # how fast its sigma grows while the net's motion cannot be measured
MAX_SIGMA_DIAGONALS = 0.2
MAX_BLIND_S = 4.0  # after this, a defect that shows up may well be another one

BETTER_VIEW = 1.15  # a view must be this much better to replace the reported one
KEPT_SIZES = 25


class SearchWindow(NamedTuple):
    centre_px: Floats
    reach_px: float


@dataclass(eq=False)
class Landmark:
    """A defect in the map: a candidate until it is confirmed or refuted."""

    first: DefectSighting
    last: DefectSighting
    best: DefectSighting
    anchor_px: Vector  # the centre of `first`, carried along with the net
    centre_px: Vector  # that of `last`, likewise
    sigma_px: float = 0.0  # that carrying has added
    blind_s: float = 0.0  # since the last sighting, the time over which motion was unknown
    log_odds: float = 0.0
    confidence: float = 0.0  # the highest of any sighting
    sightings: int = 0
    just_seen: bool = False  # in the newest frame
    sizes_m: tuple[float, ...] = ()
    id: int | None = None  # given when it is first reported
    reported_as_candidate: bool = False
    confirmed: bool = False
    second_look: bool = False

    @classmethod
    def of(cls, sighting: DefectSighting) -> Self:
        centre_px = sighting.in_picture.centre
        return cls(sighting, sighting, sighting, centre_px, centre_px)

    @classmethod
    def recalled(cls, sighting: DefectSighting, defect: Defect, confirmed: bool) -> Self:
        """One that an earlier dive reported. Only its place on the net can match it."""
        return replace(
            cls.of(sighting),
            blind_s=math.inf,
            log_odds=CONFIRMING_LOG_ODDS * confirmed,
            confidence=defect.confidence,
            sightings=1,
            sizes_m=() if defect.size_m is None else (defect.size_m,),
            id=defect.id,
            reported_as_candidate=not confirmed,
            confirmed=confirmed,
            second_look=defect.second_look,
        )

    @property
    def is_recalled(self) -> bool:
        """Whether only an earlier dive has seen it."""
        return self.last.time_s == -math.inf

    @property
    def is_candidate(self) -> bool:
        return not self.confirmed and self.log_odds >= 0 and self.confidence >= POSSIBLE

    @property
    def on_net(self) -> Estimate | None:
        return self.last.on_net or self.best.on_net

    @property
    def place(self) -> NetPlace | None:
        return self.last.place or self.best.place

    def distance(self, sighting: DefectSighting, pen: PenLayout | None) -> float:
        """Mahalanobis: on the net where both have a place, and otherwise in the picture."""
        if sighting.kind != self.last.kind:
            return math.inf
        if sighting.on_net is not None and self.on_net is not None:
            least_m = MAX_DRIFT_M * self.confirmed  # a slip of the odometry must not double it
            # A passing fish may have led the last sighting astray, but not the best one.
            return min(
                mahalanobis(
                    known.on_net.widened(
                        drift_sigma_m(sighting.time_s - known.time_s, pen).clip(least_m)
                    ),
                    sighting.on_net,
                    pen,
                )
                for known in (self.last, self.best)
                if known.on_net is not None
            )
        if self.blind_s > MAX_BLIND_S:
            return math.inf
        expected = self.last.in_picture._replace(centre=self.centre_px).widened(self.sigma_px)
        return mahalanobis(expected, sighting.in_picture)

    def predict(self, frame: DefectFrame, motion: ImageMotion | None, elapsed_s: float) -> None:
        """Carry it into the next frame, by the net's motion in the picture."""
        self.just_seen = False
        if motion is None:
            # Open water after a part of a tear may be the rest of it, however long that lasts.
            within_it = not (frame.condition.is_visible or self.last.in_picture.whole)
            self.blind_s += 0.0 if within_it else elapsed_s
            self.sigma_px += BLIND_DIAGONALS_S * elapsed_s * frame.diagonal_px
        else:
            carried_px = motion.carry(self.centre_px)
            self.sigma_px += MOTION_SIGMA * math.dist(carried_px, self.centre_px)
            self.centre_px, self.anchor_px = carried_px, motion.carry(self.anchor_px)
        self.sigma_px = min(self.sigma_px, MAX_SIGMA_DIAGONALS * frame.diagonal_px)

    def update(
        self, sighting: DefectSighting, distance: float, frame: DefectFrame, weight: float
    ) -> None:
        """A defect moves with the net, so a sighting counts less the further it has strayed."""
        if self._is_pinned(sighting, frame):
            self.count(weight * MISS_LOG_ODDS)
        else:
            support = float(logit(min(sighting.confidence, SUREST))) - distance**2 / 2
            possible = sighting.confidence >= POSSIBLE and self.log_odds < POSSIBLE_LOG_ODDS
            self.count(weight * max(support, POSSIBLE_LOG_ODDS * possible))
        self.last, self.centre_px = sighting, sighting.in_picture.centre
        self.sigma_px = self.blind_s = 0.0
        self.sightings, self.just_seen = self.sightings + 1, True
        self.confidence = max(self.confidence, sighting.confidence)
        if sighting.quality > BETTER_VIEW * self.best.quality or (
            sighting.on_net and not self.best.on_net
        ):
            self.best = sighting
        if sighting.size_m is not None and sighting.in_picture.whole:
            self.sizes_m = (*self.sizes_m, sighting.size_m)[-KEPT_SIZES:]

    def count(self, log_odds: float) -> None:
        self.log_odds = max(self.log_odds + log_odds, LEAST_LOG_ODDS)

    def expected_in(
        self, frame: DefectFrame, centre_px: Floats, pen: PenLayout | None
    ) -> SearchWindow | None:
        """Where a frame should show it: at its place on the net, or else at these pixels."""
        if self.on_net is None or frame.viewpoint.place is None:
            reach_px = (self.last.in_picture.size or 0.0) / 2 + self.sigma_px
            return None if self.blind_s else SearchWindow(centre_px, reach_px)
        reach_m = (self.on_net.size or 0.0) / 2 + drift_sigma_m(
            frame.time_s - self.last.time_s, pen
        )
        place, offsets_m = NetPlace(*self.on_net.centre), np.outer([-1, 1], reach_m)
        places_m = pen.moved(place, offsets_m) if pen else offsets_m + place
        if (corners_px := frame.viewpoint.project(frame.camera, places_m, pen)) is None:
            return None
        return SearchWindow(corners_px.mean(axis=0), np.ptp(corners_px, axis=0).max() / 2)

    def shows_intact(self, frame: DefectFrame, centre_px: Floats, pen: PenLayout | None) -> bool:
        window = self.expected_in(frame, centre_px, pen)
        return window is not None and frame.condition.shows_intact(*window)

    def as_defect(self, number: int, pen: PenLayout | None) -> Defect:
        defect = self.best.as_defect(number)
        return replace(
            defect,
            confidence=self.confidence,
            size_m=statistics.median(self.sizes_m) if self.sizes_m else defect.size_m,
            place=pen.wrapped(defect.place) if pen and defect.place else defect.place,
            second_look=self.second_look,
        )

    def _is_pinned(self, sighting: DefectSighting, frame: DefectFrame) -> bool:
        """As an overlay is, or a part of the vehicle."""
        anchor_px = self.anchor_px
        if self.first.on_net is not None:
            projected = frame.viewpoint.project(frame.camera, self.first.on_net.centre[None], None)
            anchor_px = anchor_px if projected is None else projected[0]
        # A tear that runs from edge to edge looks the same however far the net moves along it.
        margins_px = np.subtract(sighting.box, frame.condition.window).reshape(2, 2)
        has_an_end = np.abs(margins_px).max(axis=0) > PINNED_DIAGONALS * frame.diagonal_px
        net_moved_px = math.hypot(*(anchor_px - self.first.in_picture.centre) * has_an_end)
        jitter_px = PINNED_SIDES * min(sighting.box.width, sighting.box.height)
        moved_px = np.abs(np.subtract(sighting.box, self.first.box)).max()
        enough_px = max(jitter_px, PINNED_DIAGONALS * frame.diagonal_px, 3 * moved_px)
        return bool(net_moved_px > enough_px)
