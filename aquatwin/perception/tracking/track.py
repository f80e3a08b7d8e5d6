"""The sightings of one thing, in order of time."""

from collections.abc import Iterable
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from aquatwin.core.arrays import Image
from aquatwin.perception.tracking.kinematics import TrackState, state_at
from aquatwin.perception.tracking.sightings import Sighting

STRIPS = 12  # upright ones, that the picture is cut into
END_SIGHTINGS = 16  # at each end: more than a velocity is fitted to
MAX_SIGHTINGS = 1000  # those of a fish that stays longer are thinned out
# Log odds that a sighting is of a thing, and no flicker or second box, at a confidence of 0 and 1.
SIGHTING_LOG_ODDS = (0.3, 4.0)


class KeyFrame(NamedTuple):
    sighting: Sighting
    image: Image | None


def strip_of(sighting: Sighting) -> int:
    return int(sighting.box.centre[0] * STRIPS)


class Track:
    """One fish's sightings, with the frame of the most confident one in each strip."""

    def __init__(self, sightings: Iterable[Sighting], views: Iterable[KeyFrame]) -> None:
        self.sightings = list(sightings)
        if len(self.sightings) > MAX_SIGHTINGS:
            del self.sightings[END_SIGHTINGS:-END_SIGHTINGS:2]
        ranked = sorted(views, key=lambda view: (view.sighting.confidence, view.sighting.box.width))
        self.views = list({strip_of(view.sighting): view for view in ranked}.values())
        # How far across the picture it began and ended. Hindsight may reach beyond its sightings.
        self.origin, self.destination = (self.sightings[i].box.centre[0] for i in (0, -1))

    @classmethod
    def of(cls, sighting: Sighting, image: Image | None) -> "Track":
        return cls([sighting], [KeyFrame(sighting, image)])

    @classmethod
    def joined(cls, *tracks: "Track") -> "Track":
        sightings = list(tracks[0].sightings)
        for track in tracks[1:]:
            last_s = sightings[-1].shot.footage_s
            sightings += (x for x in track.sightings if x.shot.footage_s > last_s)
        return cls(sightings, (view for track in tracks for view in track.views))

    @property
    def start_s(self) -> float:
        return self.sightings[0].shot.footage_s

    @property
    def end_s(self) -> float:
        return self.sightings[-1].shot.footage_s

    @cached_property
    def start(self) -> TrackState:
        return state_at(self.sightings[:END_SIGHTINGS])

    @cached_property
    def end(self) -> TrackState:
        return state_at(self.sightings[: -END_SIGHTINGS - 1 : -1])

    @cached_property
    def mean_confidence(self) -> float:
        return fmean(x.confidence for x in self.sightings)

    @cached_property
    def log_odds(self) -> float:
        """That it follows anything at all. What matches the background is a part of that."""
        low, high = SIGHTING_LOG_ODDS
        if not any(x.moving for x in self.sightings):
            low, high = 0, high / 4
        return sum(low + (high - low) * x.confidence for x in self.sightings)
