"""The coverage planner: laps of the wall, spokes over the bottom, then back to what they missed."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.net import NetPlace
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector.survey.coverage import CoverageGrid
from aquatwin.missions.net.plans.pen.creases import Creases
from aquatwin.missions.net.plans.pen.schedule import SPOKE_TOP, Swath, spokes_along_m, wall_end_m
from aquatwin.missions.net.plans.route import Route
from aquatwin.missions.net.settings import PenSurvey

# A row of the map counts as done if a lap saw this much of what it saw at its own depth.
WHOLE_ROW = 0.97
SEEN_ROW = 0.9  # a row that an earlier dive saw this much of is left to the patches
FLOWN_ROW = 0.6  # so is one above that with this much: glare or fish hid the rest of it
LEAST_DESCENT = 0.25  # of a view's height, so that no lap repeats a depth
SLIVER_CELLS = 3  # what is thinner than this, as along the wall's edges, is not worth a journey
PATCH_VIEWS = 0.65  # of a view's sides
MIN_PATCH_VIEWS = 0.05  # of its area
STOP_COST_M = 2.0  # slowing for a patch takes as long as travelling this far


class _Patch(NamedTuple):
    """What is unseen of one view's worth of netting."""

    tile: tuple[int, int]
    middle: NetPlace
    area_m2: float


class CoveragePlanner:
    """The planner of routes over a pen's netting. It leaves out what the map already holds.

    Every route stays within one turn of the start, so the tether never winds. A spoke runs from the
    wall toward the middle of the bottom and back, so that dead reckoning begins afresh for each.
    """

    def __init__(
        self,
        survey: PenSurvey,
        pen: PenLayout,
        coverage: CoverageGrid,
        start: NetPlace,
        speed_m_s: float,
    ) -> None:
        self.laps = 0
        self.returning = self.finished = False
        self.route = Route(start, [], speed_m_s)
        self._survey, self._pen, self._coverage, self._speed_m_s = survey, pen, coverage, speed_m_s
        self._creases, self._start_m = Creases(pen), start.along_m
        self._swath = Swath(math.nan, math.nan, math.nan)
        self._routes = self._plan()
        self._return_budget_s = 0.0

    def advance(self, vehicle: NetPlace, swath: Swath, dt_s: float) -> None:
        """Move the target on. Time on lanes earns the time that going back may spend."""
        self._return_budget_s += dt_s * (-1 if self.returning else self._survey.return_share)
        self._swath = swath
        self.route.advance(vehicle, dt_s)
        if self.route.finished:
            corners = [self._creases.readable(x, swath.range_m) for x in next(self._routes, [])]
            self.finished = not corners
            self.route = Route(self.route.target, corners, self._speed_m_s)

    def _plan(self) -> Iterator[list[NetPlace]]:
        """Each route is made when the one before has been flown."""
        yield from self._laps()
        if self._pen.bottom_m:
            yield from self._spokes()
        self.returning = True
        yield from self._patches()

    def _laps(self) -> Iterator[list[NetPlace]]:
        """What is left is shared evenly between as few laps as can cover it."""
        top_m = 0.0
        while True:
            top_m = self._past_seen_rows_m(top_m)
            left_m = wall_end_m(self._pen, self._swath) - top_m
            if left_m < SLIVER_CELLS * self._coverage.cell_m[1]:
                return
            spacing_m = left_m / math.ceil(left_m / (self._swath.height_m * self._fresh_share))
            depth_m, self.laps = top_m + spacing_m / 2, self.laps + 1
            unseen = self._unseen(top_m, top_m + spacing_m).max(axis=0)
            yield [NetPlace(along_m, depth_m) for along_m in self._ends_m(unseen)]
            top_m = min(top_m + spacing_m, self._seen_down_to_m(depth_m))

    def _past_seen_rows_m(self, top_m: float) -> float:
        """A lap sees below its own band too, so only more than half a view is passed over."""
        first = max(self._row(top_m), SLIVER_CELLS)  # the very top edge is seldom seen whole
        shares = self._coverage.seen[first:].mean(axis=1)
        whole = np.flatnonzero(shares[: _leading(shares >= FLOWN_ROW)] >= SEEN_ROW)
        rows = int(whole.max(initial=-1)) + 1
        seen_m = float((first + rows) * self._coverage.cell_m[1])
        if seen_m - top_m < self._swath.height_m / 2 and seen_m < self._pen.depth_m:
            return top_m
        return seen_m - self._survey.overlap * self._swath.height_m / 2

    def _seen_down_to_m(self, lap_depth_m: float) -> float:
        """A lap may have seen less than it was meant to, from closer up."""
        shares = self._coverage.seen[self._row(lap_depth_m) :].mean(axis=1)
        whole_m = _leading(shares > WHOLE_ROW * shares[0]) * float(self._coverage.cell_m[1])
        return lap_depth_m + max(whole_m, LEAST_DESCENT * self._swath.height_m)

    def _ends_m(self, unseen: Mask) -> tuple[float, float]:
        """Of the quickest run over these columns: from here if it can, and so as to unwind."""
        here_m, lap_m = self.route.target.along_m, self._pen.circumference_m
        way = -1 if here_m > self._start_m + self._swath.width_m else 1
        runs = [(here_m, here_m + way * lap_m)]
        columns_m = (np.flatnonzero(unseen) + 0.5) * self._coverage.cell_m[0]
        gaps_m = np.diff(columns_m, append=columns_m[:1] + lap_m)
        if len(gaps_m) and gaps_m.max() > 2 * self._swath.width_m:
            right_m = float(columns_m[gaps_m.argmax()])
            for turns in range(-2, 3):
                end_m = right_m + (turns + self._start_m // lap_m) * lap_m
                ends_m = end_m - lap_m + float(gaps_m.max()), end_m
                if max(abs(end_m - self._start_m) for end_m in ends_m) <= lap_m:
                    runs += [ends_m, ends_m[::-1]]
        return min(runs, key=lambda run: abs(run[0] - here_m) + abs(run[1] - run[0]))

    def _spokes(self) -> Iterator[list[NetPlace]]:
        """In pairs, down one and up the next, only as far as their wedge is unseen."""
        pen, here_m = self._pen, self.route.target.along_m
        way = -1 if here_m > self._start_m else 1
        spokes_m = spokes_along_m(pen, self._swath, self._fresh_share)
        half_m = pen.circumference_m / len(spokes_m) / 2
        onward_m = np.sort((way * (spokes_m - here_m) + half_m) % pen.circumference_m) - half_m
        for pair_m in (here_m + way * onward_m).reshape(-1, 2).tolist():
            top_m = max(pen.depth_m - SPOKE_TOP * self._swath.range_m, pen.depth_m / 2)
            end_m = self._unseen_down_to_m(min(pair_m) - half_m, max(pair_m) + half_m, top_m)
            if end_m > top_m:
                end_m = max(end_m - LEAST_DESCENT * self._swath.height_m, top_m)
                down_m, up_m = pair_m
                corners = (down_m, top_m), (down_m, end_m), (up_m, end_m), (up_m, top_m)
                yield list(map(NetPlace._make, corners))

    def _unseen_down_to_m(self, left_m: float, right_m: float, top_m: float) -> float:
        along_m, down_m = self._coverage.cell_m
        columns = np.arange(round(left_m / along_m), round(right_m / along_m))
        counts = self._unseen(top_m, math.inf).take(columns, axis=1, mode="wrap").sum(axis=1)
        girths = self._pen.girth(top_m + down_m * np.arange(len(counts)))
        below_m2 = np.cumsum((counts * girths)[::-1]) * along_m * down_m
        return float(top_m + down_m * np.count_nonzero(below_m2 >= self._least_m2))

    def _patches(self) -> Iterator[list[NetPlace]]:
        """The patch with the most unseen netting for the way there. Each is tried once."""
        tried: set[tuple[int, int]] = set()
        tile_m = PATCH_VIEWS * np.array([self._swath.width_m, self._swath.height_m])
        while self._return_budget_s > 0:
            untried = [patch for patch in self._unseen_patches(tile_m) if patch.tile not in tried]
            if not untried:
                return
            here = self.route.target
            best = max(untried, key=lambda p: p.area_m2 / (math.dist(p.middle, here) + STOP_COST_M))
            tried.add(best.tile)
            yield [best.middle]

    def _unseen_patches(self, tile_m: Floats) -> Iterator[_Patch]:
        """Each on the turn of the pen that is nearest, of those that the tether allows."""
        pen, here_m = self._pen, self.route.target.along_m
        places_m = (np.argwhere(self._unseen(0.0, math.inf))[:, ::-1] + 0.5) * self._coverage.cell_m
        areas_m2 = math.prod(self._coverage.cell_m) * pen.girth(places_m[:, 1])
        tiles, tile_of_cell = np.unique(places_m // tile_m, axis=0, return_inverse=True)
        totals_m2 = np.bincount(tile_of_cell, areas_m2)
        middles_m = [np.bincount(tile_of_cell, areas_m2 * x) / totals_m2 for x in places_m.T]
        for (column, row), along_m, depth_m, area_m2 in zip(
            tiles, *middles_m, totals_m2, strict=True
        ):
            along_m = here_m + pen.offset_m(float(along_m), here_m)
            along_m -= pen.circumference_m * int((along_m - self._start_m) / pen.circumference_m)
            if area_m2 >= self._least_m2:
                yield _Patch((int(column), int(row)), NetPlace(along_m, float(depth_m)), area_m2)

    def _unseen(self, top_m: float, bottom_m: float) -> Mask:
        """These rows of the map, less slivers."""
        rows = slice(self._row(top_m), self._row(min(bottom_m, self._pen.length_m)) + 1)
        unseen = np.pad(~self._coverage.seen[rows], 1).view(np.uint8)
        thick = np.ones((SLIVER_CELLS, SLIVER_CELLS), np.uint8)
        return np.asarray(cv2.morphologyEx(unseen, cv2.MORPH_OPEN, thick)[1:-1, 1:-1], bool)

    def _row(self, depth_m: float) -> int:
        return min(int(depth_m / self._coverage.cell_m[1]), len(self._coverage.seen) - 1)

    @property
    def _fresh_share(self) -> float:
        return 1 - self._survey.overlap

    @property
    def _least_m2(self) -> float:
        return MIN_PATCH_VIEWS * self._swath.width_m * self._swath.height_m


def _leading(flags: Mask) -> int:
    """How many are true before the first that is false."""
    return int(np.cumprod(flags).sum())
