"""The coverage planner: laps from the top down, then back to what they missed."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.net import NetPlace
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector.survey.coverage import CoverageGrid
from aquatwin.missions.net.plans.route import Route
from aquatwin.missions.net.settings import PenSurvey

# A row of the map counts as done if a lap saw this much of what it saw at its own depth.
WHOLE_ROW = 0.97
LEAST_DESCENT = 0.25  # of a view's height, so that a lap that saw nothing is not repeated
SLIVER_CELLS = 3  # what is thinner than this, as along the wall's edges, is not worth a journey
PATCH_M = (1.0, 0.5)  # along and down: about what one view shows
MIN_PATCH_M2 = 0.06
STOP_COST_M = 2.0  # slowing for a patch takes as long as travelling this far


class _Patch(NamedTuple):
    """What is unseen of one view's worth of wall."""

    tile: tuple[float, ...]  # its column and row, on a wall tiled with PATCH_M
    middle: NetPlace
    area_m2: float


class CoveragePlanner:
    """The planner of routes over a pen's wall.

    Every route stays within one turn of the start, so the tether never winds.
    """

    def __init__(
        self, survey: PenSurvey, pen: PenLayout, coverage: CoverageGrid, start: NetPlace
    ) -> None:
        self.laps = 0
        self.returning = self.finished = False
        self.route = Route(start, [], survey.speed_m_s)
        self._survey, self._pen, self._coverage = survey, pen, coverage
        self._ends_m = start.along_m, start.along_m + pen.circumference_m
        self._lap_depth_m = self._lap_bottom_m = 0.0
        self._return_budget_s = 0.0
        self._tried: set[tuple[float, ...]] = set()

    def advance(self, vehicle: NetPlace, view_height_m: float, dt_s: float) -> None:
        """Move the target on. Time on laps earns the time that going back may spend."""
        self._return_budget_s += dt_s * (-1 if self.returning else self._survey.return_share)
        self.route.advance(vehicle, dt_s)
        if not self.route.finished:
            return
        corners = [] if self.returning else self._next_lap(view_height_m)
        if not corners:
            self.returning, corners = True, self._next_patch(vehicle)
        self.finished = not corners
        self.route = Route(self.route.target, corners, self._survey.speed_m_s)

    def _next_lap(self, view_height_m: float) -> list[NetPlace]:
        """Share what is left evenly between as few laps as can cover it."""
        top_m = min(self._lap_bottom_m, self._seen_down_to_m(view_height_m))
        left_m = self._pen.depth_m - top_m
        if left_m < SLIVER_CELLS * self._coverage.cell_m[1]:
            return []
        laps = math.ceil(left_m / (view_height_m * (1 - self._survey.overlap)))
        self._lap_depth_m, self._lap_bottom_m = top_m + left_m / laps / 2, top_m + left_m / laps
        ends_m = self._ends_m[::-1] if self.laps % 2 else self._ends_m
        self.laps += 1
        return [NetPlace(along_m, self._lap_depth_m) for along_m in ends_m]

    def _seen_down_to_m(self, view_height_m: float) -> float:
        """The last lap may have seen less than it was meant to, from closer up."""
        row_m = float(self._coverage.cell_m[1])
        shares = self._coverage.seen[int(self._lap_depth_m / row_m) :].mean(axis=1)
        whole_rows = int(np.cumprod(shares > WHOLE_ROW * shares[0]).sum())  # up to the first gap
        return self._lap_depth_m + max(whole_rows * row_m, LEAST_DESCENT * view_height_m)

    def _next_patch(self, vehicle: NetPlace) -> list[NetPlace]:
        """The patch with the most unseen wall for the way there. Each is tried once."""
        untried = [patch for patch in self._unseen_patches() if patch.tile not in self._tried]
        if not untried or self._return_budget_s <= 0:
            return []
        best = max(untried, key=lambda p: p.area_m2 / (math.dist(p.middle, vehicle) + STOP_COST_M))
        self._tried.add(best.tile)
        return [best.middle]

    def _unseen_patches(self) -> Iterator[_Patch]:
        places_m = self._unseen_places_m()
        tiles, tile_of_cell = np.unique(places_m // PATCH_M, axis=0, return_inverse=True)
        counts = np.bincount(tile_of_cell)
        middles_m = np.transpose([np.bincount(tile_of_cell, axis) / counts for axis in places_m.T])
        for tile, middle_m, count in zip(tiles.tolist(), middles_m.tolist(), counts, strict=True):
            if (area_m2 := count * math.prod(self._coverage.cell_m)) >= MIN_PATCH_M2:
                yield _Patch(tuple(tile), NetPlace(*middle_m), area_m2)

    def _unseen_places_m(self) -> Floats:
        """N x 2 middles of the unseen cells, less slivers, within the turn that the laps make."""
        thick = np.ones((SLIVER_CELLS, SLIVER_CELLS), np.uint8)
        unseen = np.pad(~self._coverage.seen, 1).view(np.uint8)
        cells = np.argwhere(cv2.morphologyEx(unseen, cv2.MORPH_OPEN, thick)[1:-1, 1:-1])
        places_m: Floats = (cells[:, ::-1] + 0.5) * self._coverage.cell_m
        start_m = self._ends_m[0]
        places_m[:, 0] = start_m + (places_m[:, 0] - start_m) % self._pen.circumference_m
        return places_m
