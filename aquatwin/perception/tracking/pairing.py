"""Matching one to one: any two lists, and the tracks of every tracker with their sightings."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment


class Followed(Protocol):
    """The track of a fish, or of a net's defect."""

    @property
    def confirmed(self) -> bool: ...

    def misfit(self, sighting: Any) -> float:
        """Below 1, the sighting may be of this thing."""


First = TypeVar("First")
Second = TypeVar("Second")
AnyTrack = TypeVar("AnyTrack", bound=Followed)


def pair(
    firsts: Sequence[First], seconds: Sequence[Second], misfit: Callable[[First, Second], float]
) -> dict[int, int]:
    """Positions in `firsts` to those in `seconds`, with the least misfit in all.

    Only a misfit below 1 makes a pair, and going without one costs as much as that.
    """
    if not firsts or not seconds:
        return {}
    costs = np.array([[misfit(a, b) for b in seconds] for a in firsts]).clip(max=1)
    rows, columns = linear_sum_assignment(costs)
    return {int(i): int(j) for i, j in zip(rows, columns, strict=True) if costs[i, j] < 1}


def assign(tracks: Sequence[AnyTrack], sightings: Sequence[object]) -> dict[int, AnyTrack]:
    """Positions in `sightings` to the tracks that they continue. The rest are of new things.

    Confirmed tracks choose first, or a stray sighting's track could take a known thing over.
    """
    taken: dict[int, AnyTrack] = {}
    for confirmed in (True, False):
        choosing = [track for track in tracks if track.confirmed == confirmed]
        free = [position for position in range(len(sightings)) if position not in taken]
        pairs = pair(choosing, free, lambda track, position: track.misfit(sightings[position]))
        taken |= {free[j]: choosing[i] for i, j in pairs.items()}
    return taken
