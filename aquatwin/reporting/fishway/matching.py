"""Setting counted passages against true ones, one to one, so that errors cannot cancel."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from aquatwin.core.passages import Direction
from aquatwin.missions.fish.species import species_key
from aquatwin.perception.tracking.pairing import pair

LEVEL_TOLERANCE = 0.35  # of the picture's height


class Crossing(NamedTuple):
    """A passage as either side knows it."""

    time_s: float
    direction: Direction
    species: str  # empty if it was not noted
    level: float | None = None
    lasts_s: float = 0.0  # how long the fish stayed at the middle, or how vague the time is


def match(
    counted: Sequence[Crossing], true: Sequence[Crossing], tolerance_s: float
) -> dict[int, int]:
    """Positions in `counted` to those in `true`. Species has no say, as it is to be scored."""

    def misfit(a: Crossing, b: Crossing) -> float:
        if a.direction != b.direction:
            return math.inf
        apart = 0.0 if a.level is None or b.level is None else a.level - b.level
        apart_s = max(b.time_s - a.time_s, a.time_s - b.time_s - b.lasts_s, 0)
        return math.hypot(apart_s / tolerance_s, apart / LEVEL_TOLERANCE)

    pairs: dict[int, int] = {}
    for ours, theirs in _bouts(counted, true, tolerance_s):
        found = pair([counted[i] for i in ours], [true[j] for j in theirs], misfit)
        pairs |= {ours[i]: theirs[j] for i, j in found.items()}
    return pairs


def scores(
    counted: Sequence[Crossing], true: Sequence[Crossing], tolerance_s: float
) -> dict[str, float]:
    pairs = match(counted, true, tolerance_s)
    metrics = {
        "precision": len(pairs) / len(counted) if counted else 1.0,
        "recall": len(pairs) / len(true) if true else 1.0,
    }
    named = [(counted[i].species, true[j].species) for i, j in pairs.items() if true[j].species]
    if named:
        metrics["species_right"] = sum(species_key(a) == species_key(b) for a, b in named) / len(
            named
        )
    return metrics


def _bouts(
    counted: Sequence[Crossing], true: Sequence[Crossing], tolerance_s: float
) -> list[tuple[list[int], list[int]]]:
    """Groups too far apart in time to share a pair. A season is too much for one matrix."""
    events = sorted(
        (crossing.time_s, crossing.lasts_s, side, position)
        for side, crossings in enumerate((counted, true))
        for position, crossing in enumerate(crossings)
    )
    bouts: list[tuple[list[int], list[int]]] = []
    previous_s = -math.inf
    for time_s, lasts_s, side, position in events:
        if time_s - previous_s > tolerance_s:
            bouts.append(([], []))
        bouts[-1][side].append(position)
        previous_s = max(previous_s, time_s + lasts_s)
    return bouts
