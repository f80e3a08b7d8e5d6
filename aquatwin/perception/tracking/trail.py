"""What is remembered of a fish's way through the picture. It does not grow with time."""

from collections import defaultdict
from statistics import fmean

from aquatwin.core.detection import Box
from aquatwin.core.passages import Side
from aquatwin.perception.tracking.box_filter import MAX_RESIZE
from aquatwin.perception.tracking.boxes import nested
from aquatwin.perception.tracking.sightings import SURE, Sighting

STRIPS = 12  # upright ones, that the picture is cut into
PROVING_STRIPS = 3
EMERGING_S = 1.0
SIDE_SHARE = 0.375  # of the width, at each side. A fish between the two has gone nowhere yet


def side_of(box: Box) -> Side | None:
    x = box.centre[0]
    return "left" if x < SIDE_SHARE else "right" if x > 1 - SIDE_SHARE else None


class Trail:
    """Evidence counts by the ground covered and not by time, as waving weed has time enough."""

    def __init__(self, first: Sighting) -> None:
        self.first = self.last = self.last_sure = first
        self.came_from = side_of(first.box)
        self.crossing: Sighting | None = None  # the first one after it last crossed the middle
        self.detections = 0
        self._surest: dict[int, Sighting] = {}  # in each strip
        self._votes: dict[str, float] = defaultdict(float)

    def move_to(self, sighting: Sighting) -> None:
        if (sighting.box.centre[0] < 0.5) != (self.last.box.centre[0] < 0.5):
            self.crossing = sighting
        if self.came_from is None and self._shows_more_than_the_first(sighting):
            self.came_from = side_of(sighting.box)
        self.last = sighting

    def credit(self, sighting: Sighting) -> None:
        """Take a sighting as evidence that this is a fish, and of which kind."""
        if sighting.label is not None:
            self.detections += 1
            if sighting.confidence >= SURE:
                self.last_sure = sighting
            self._keep_if_surest(sighting)
            # The more of a fish that shows, the better it can be named.
            self._votes[sighting.label] += sighting.confidence**2 * sighting.box.width

    def extend(self, later: "Trail") -> None:
        """Take another trail to be the rest of this one."""
        self.move_to(later.first)
        self.last, self.crossing = later.last, later.crossing or self.crossing
        self.last_sure = later.last_sure
        self.detections += later.detections
        for sighting in later._surest.values():
            self._keep_if_surest(sighting)
        for label, weight in later._votes.items():
            self._votes[label] += weight

    def begin_with(self, other: "Trail") -> None:
        """Take one that began in mid-water to have come from where another did."""
        if self.came_from is None:
            self.came_from, self.crossing = other.came_from, self.crossing or self.first

    @property
    def went_to(self) -> Side | None:
        # Motion alone can leave a track on waving weed in mid-water, after its fish has gone.
        return side_of(self.last.box) or side_of(self.last_sure.box)

    @property
    def has_passed(self) -> bool:
        return {self.came_from, self.went_to} == {"left", "right"}

    @property
    def surest(self) -> list[Sighting]:
        """The best detection in each strip that has one, from left to right."""
        return [sighting for _, sighting in sorted(self._surest.items())]

    @property
    def confidence(self) -> float:
        """That this is a fish: the detector must have said so in several places."""
        confidences = [sighting.confidence for sighting in self._surest.values()]
        return fmean(sorted(confidences + [0.0] * PROVING_STRIPS)[-PROVING_STRIPS:])

    @property
    def vote(self) -> tuple[str | None, float]:
        """The leading label, and its share of the vote."""
        if not (total := sum(self._votes.values())):
            return None, 0.0
        label = max(self._votes, key=self._votes.__getitem__)
        return label, self._votes[label] / total

    def _shows_more_than_the_first(self, sighting: Sighting) -> bool:
        """Of a fish that comes out of glare or gloom, the head is boxed before the whole."""
        soon = sighting.shot.time_s - self.first.shot.time_s < EMERGING_S
        whole, part = sighting.box, self.first.box
        longer = whole.width > MAX_RESIZE * part.width and nested(whole, part)
        return soon and longer and sighting.confidence >= SURE

    def _keep_if_surest(self, sighting: Sighting) -> None:
        strip = int(sighting.box.centre[0] * STRIPS)
        if sighting.confidence > self._surest.setdefault(strip, sighting).confidence:
            self._surest[strip] = sighting
