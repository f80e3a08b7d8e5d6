"""Setting counted passages against true ones, one to one, so that errors cannot cancel."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from aquatwin.core.arrays import Floats
from aquatwin.core.passages import DIRECTIONS, Direction
from aquatwin.missions.fish.species import species_key

LEVEL_TOLERANCE = 0.35  # of the picture's height
BATCH = 100  # passages that are matched at a time, with as many more in view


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
    pairs: dict[int, int] = {}
    for direction in DIRECTIONS:
        (ours, our_rows), (theirs, their_rows) = (_in_order(x, direction) for x in (counted, true))
        pairs |= {ours[i]: theirs[j] for i, j in _pairs(our_rows, their_rows, tolerance_s)}
    return pairs


def scores(
    counted: Sequence[Crossing], true: Sequence[Crossing], pairs: dict[int, int]
) -> dict[str, float]:
    metrics = {
        "precision": len(pairs) / len(counted) if counted else 1.0,
        "recall": len(pairs) / len(true) if true else 1.0,
    }
    named = [(counted[i].species, true[j].species) for i, j in pairs.items() if true[j].species]
    if named:
        right = sum(a == b or species_key(a) == species_key(b) for a, b in named)
        metrics["species_right"] = right / len(named)
    return metrics


def _in_order(crossings: Sequence[Crossing], direction: Direction) -> tuple[list[int], Floats]:
    """The positions of those that go one way, and for each its time, its end and its level."""
    positions = [i for i, x in enumerate(crossings) if x.direction == direction]
    positions.sort(key=lambda i: crossings[i].time_s)
    rows = [(x.time_s, x.time_s + x.lasts_s, x.level) for x in (crossings[i] for i in positions)]
    return positions, np.array(rows, float).reshape(-1, 3)


def _pairs(ours: Floats, theirs: Floats, tolerance_s: float) -> Iterator[tuple[int, int]]:
    """The least-cost assignment in a window that slides, so the work grows as the passages do."""
    times_s, free = theirs[:, 0].tolist(), np.ones(len(theirs), bool)
    reach_s = tolerance_s + (theirs[:, 1] - theirs[:, 0]).max(initial=0)
    for first in range(0, len(ours), BATCH):
        window = ours[first : first + 2 * BATCH]
        low = bisect_left(times_s, window[0, 0] - reach_s)
        near = low + np.flatnonzero(free[low : bisect_right(times_s, window[-1, 0] + tolerance_s)])
        (time_s, _, level), (start_s, end_s, true_level) = window.T[..., None], theirs[near].T
        apart_s = np.maximum(start_s - time_s, time_s - end_s).clip(min=0)
        apart = np.nan_to_num(level - true_level) / LEVEL_TOLERANCE
        costs = np.hypot(apart_s / tolerance_s, apart).clip(max=1)  # 1 is to go unmatched
        # Of two that fit alike, the earlier is taken first, as the later may serve the next batch.
        earliest = 1e-9 * np.arange(len(near))
        for i, j in zip(*linear_sum_assignment(costs + earliest), strict=True):
            if i < BATCH and costs[i, j] < 1:
                free[near[j]] = False
                yield first + i, near[j]
