"""Whether a trail is a passage, and of what."""

from statistics import median
from typing import NamedTuple

from aquatwin.core.arrays import Image
from aquatwin.core.passages import ANY_FISH, SMALL_FISH, UNKNOWN, Glimpse, Passage, Side
from aquatwin.perception.tracking.sightings import Sighting
from aquatwin.perception.tracking.trail import Trail

MIN_CONFIDENCE = 0.5  # more likely a fish than not; drifting leaves and weed mostly score less
SMALL_LENGTH = 0.11  # of the width. A shorter fish shows too little to be named
MIN_VOTE = 0.5


class Counted(NamedTuple):
    passage: Passage
    images: tuple[Image, ...]  # the frames of its glimpses


def judge(trail: Trail, upstream: Side) -> Counted | None:
    """Only where a fish began and ended matters, not which way it faced or how it wandered."""
    crossing = trail.crossing
    if crossing is None or not trail.has_passed or trail.confidence < MIN_CONFIDENCE:
        return None
    shown = _coming_clearest_and_going(trail)
    passage = Passage(
        time_s=crossing.shot.time_s,
        source=crossing.shot.source,
        direction="upstream" if trail.went_to == upstream else "downstream",
        species=_species(trail),
        confidence=round(trail.confidence, 2),
        level=crossing.box.centre[1],
        glimpses=tuple(Glimpse(sighting.shot.time_s, sighting.box) for sighting in shown),
    )
    return Counted(passage, tuple(x.shot.image for x in shown if x.shot.image is not None))


def _species(trail: Trail) -> str:
    label, share = trail.vote
    if label == ANY_FISH:
        return label
    widths = sorted(sighting.box.width for sighting in trail.surest)
    if median(widths[len(widths) // 2 :]) < SMALL_LENGTH:  # the shorter ones may be cut or hidden
        return SMALL_FISH
    return label if label and share >= MIN_VOTE else UNKNOWN


def _coming_clearest_and_going(trail: Trail) -> tuple[Sighting, ...]:
    surest = trail.surest
    quarter = len(surest) // 4
    coming, going = sorted((surest[quarter], surest[-1 - quarter]), key=lambda x: x.shot.time_s)
    return coming, max(surest, key=lambda x: x.confidence * x.box.width), going
