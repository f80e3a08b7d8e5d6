"""One thing that is being followed, and how well a sighting or another track fits it."""

import math
from weakref import WeakSet

import numpy as np

from aquatwin.core.detection import Box
from aquatwin.perception.tracking.box_filter import BoxFilter
from aquatwin.perception.tracking.boxes import area, grown, overlap, shared_area
from aquatwin.perception.tracking.sightings import SURE, Sighting
from aquatwin.perception.tracking.trail import Trail

SURE_ERROR, DOUBTFUL_ERROR = 0.05, 0.15  # of an edge, as a share of the box's size
MIN_OVERLAP = 0.15  # with the expected box, once both are grown by the doubt about it
MAX_DOUBT = (0.12, 0.05)  # across and down
OTHER_SPECIES_MISFIT = 0.1

UNCONFIRMED_S = 0.35  # how long a track may go unseen: one that may be no fish,
LEAVING_S = 0.6  # a fish that must be out of the picture by now,
COASTING_S = 1.5  # any other fish, while it is looked for along its course,
MISSING_S = 10.0  # and then anywhere near, unless it had reached the far doorway
STILL_S = 60.0  # what matches the background for this long is a part of it

DOORWAY = 0.12  # the share of the width, at each side, in which a fish may come or go
EDGE = 0.2  # of the width, at each side
MIN_SPEED = 0.05  # pictures a second; a slower fish is going nowhere
BACK_STEP = 0.04  # of the width: more than a box jitters
NEARLY_OUT = 0.4  # of its length. With less showing, a fish has no room to turn in view
BESIDE = 0.03  # of the picture, between two boxes
REJOINING_REACH = 0.3  # from where a lost fish was, or would be by now
MAX_DEPTH_RATIO = 2.2  # between the heights of two boxes round one fish


class Track:
    """`parent` is a known fish that it began beside: it is a part of that, or was hidden by it."""

    def __init__(self, first: Sighting, parent: "Track | None" = None) -> None:
        self.trail = Trail(first)
        self.parent = parent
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

    def take_over(self, lost: "Track") -> None:
        """Become the rest of a fish that was lost."""
        lost.trail.extend(self.trail)
        self.trail, self.parent = lost.trail, None
        self.strangers |= lost.strangers

    def misfit(self, sighting: Sighting) -> float:
        """Below 1, the sighting may be of this fish."""
        label = self.trail.vote[0]
        other_species = None not in (label, sighting.label) and label != sighting.label
        if self._would_hand_over(sighting, other_species):
            return math.inf
        doubt = np.minimum(self.filter.doubt, MAX_DOUBT).tolist()
        fit = overlap(grown(self.filter.box, *doubt), grown(sighting.box, *doubt))
        # Doubt widens the search, but must not make a lost fish a better fit than one in view.
        fit *= 1 - 0.5 * min(self.unseen_s / COASTING_S, 1)
        return (1 - fit) / (1 - MIN_OVERLAP) + OTHER_SPECIES_MISFIT * other_species

    def misfit_as_sequel(self, lost: "Track") -> float:
        """Below 1, this track may be the same fish as one that is lost."""
        if self.confirmed:
            parted = lost is self.parent and lost.unseen_s > UNCONFIRMED_S
            return 0.0 if parted and lost.is_beside(self.trail.last.box) else math.inf
        first, last = min(self.trail.surest, key=lambda x: x.shot.time_s).box, lost.trail.last.box
        depths = sorted((self.filter.box.height, max(x.box.height for x in lost.trail.surest)))
        if lost in self.strangers or depths[1] > MAX_DEPTH_RATIO * depths[0]:
            return math.inf
        if doorway(first) * self.filter.velocity[0] < -MIN_SPEED and not at_the_edge(last):
            return math.inf  # it has just come in
        course = np.linspace(last.centre, lost.filter.box.centre, 5)
        return float(np.linalg.norm(course - first.centre, axis=1).min()) / REJOINING_REACH

    def is_beside(self, box: Box) -> bool:
        return shared_area(grown(self.filter.box, BESIDE, BESIDE), box) > 0

    @property
    def is_over(self) -> bool:
        if not self.confirmed:
            return self.unseen_s > UNCONFIRMED_S
        patience_s = MISSING_S
        if self.is_leaving or (self.trail.has_passed and at_the_edge(self.trail.last.box)):
            patience_s = COASTING_S if area(self.filter.box) else LEAVING_S
        return self.unseen_s > patience_s or self.still_s > STILL_S

    @property
    def is_leaving(self) -> bool:
        last = self.trail.last.box
        return at_the_edge(last) and bool(doorway(last) * self.filter.velocity[0] > MIN_SPEED)

    def _would_hand_over(self, sighting: Sighting, other_species: bool) -> bool:
        """What goes out at a doorway must not pass its past to something that comes in there."""
        sure, speed = sighting.confidence >= SURE, self.filter.velocity[0]
        if not self.confirmed:
            return bool(sure and self.trail.crossing and doorway(sighting.box) * speed > MIN_SPEED)
        if not (self.is_leaving and self.trail.has_passed):
            return False
        if min(sighting.box.x0, 1 - sighting.box.x1) > BACK_STEP:
            return False  # what is only now coming in would be cut by the edge
        expected = self.filter.box  # a fish slows down before it turns, and then is not leaving
        back = expected.x0 - sighting.box.x0 if speed > 0 else sighting.box.x1 - expected.x1
        if other_species or not sure:
            return back > BACK_STEP
        nearly_out = expected.width < NEARLY_OUT * max(x.box.width for x in self.trail.surest)
        return nearly_out and back > BACK_STEP + float(self.filter.doubt[0])


def doorway(box: Box) -> int:
    """-1 for a box at the picture's left edge, 1 at its right edge, and 0 at neither or both."""
    return int(box.x1 > 1 - DOORWAY) - int(box.x0 < DOORWAY)


def at_the_edge(box: Box) -> bool:
    """In a doorway, and with no more than its own end showing if it is a long fish."""
    return bool(doorway(box)) and abs(box.centre[0] - 0.5) > 0.5 - EDGE


def _error(sighting: Sighting) -> float:
    return SURE_ERROR if sighting.confidence >= SURE else DOUBTFUL_ERROR
