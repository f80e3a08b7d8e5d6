"""A map of the net that has been judged, and of what was left out."""

import math
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats, Floats32, Mask
from aquatwin.core.net import NetPlace, NetView
from aquatwin.core.pen import PenLayout

CELL_M = 0.05
_FRACTION_BITS = 4  # OpenCV draws outlines to a sixteenth of a cell


class Gap(NamedTuple):
    """A patch that was not seen. One that crosses a pen's origin runs past its circumference."""

    corner: NetPlace  # upper left
    opposite: NetPlace
    area_m2: float


class CoverageGrid:
    """Rows run down the net, and columns along it. With `wraps`, the last meets the first."""

    def __init__(self, corner: NetPlace, opposite: NetPlace, wraps: bool = False) -> None:
        self.corner, self.opposite, self.wraps = corner, opposite, wraps
        size_m = np.subtract(opposite, corner)
        columns, rows = np.maximum(np.rint(size_m / CELL_M), 1).astype(int).tolist()
        self.cell_m: Floats = size_m / (columns, rows)  # along and down
        self.seen: Mask = np.zeros((rows, columns), bool)
        # The smallest that would have shown in any view; NaN where that is not known.
        self.smallest_hole_m: Floats32 = np.full((rows, columns), np.nan, np.float32)
        self._fouling_sum: Floats32 = np.zeros((rows, columns), np.float32)
        self._fouling_views: NDArray[np.int32] = np.zeros((rows, columns), np.int32)

    @classmethod
    def of_pen(cls, pen: PenLayout) -> Self:
        return cls(NetPlace(0.0, 0.0), NetPlace(pen.circumference_m, pen.depth_m), wraps=True)

    @property
    def share(self) -> float:
        return float(self.seen.mean())

    @property
    def fouling(self) -> Floats:
        """The mean over the views of each cell; NaN where none could tell."""
        views = np.where(self._fouling_views > 0, self._fouling_views, np.nan)
        return self._fouling_sum / views

    def add(self, view: NetView) -> None:
        if view.hindrance is not None or len(view.footprint) < 3:
            return
        cells = self._judged_cells(view)
        self.seen[cells] = True
        if view.smallest_hole_m is not None:
            self.smallest_hole_m[cells] = np.fmin(self.smallest_hole_m[cells], view.smallest_hole_m)
        if view.fouling is not None:
            self._fouling_sum[cells] += view.fouling
            self._fouling_views[cells] += 1

    def gaps(self) -> list[Gap]:
        """Largest first."""
        # Cut a pen open where most was seen, so that the cut divides no gap if it can be helped.
        first = int(self.seen.sum(axis=0).argmax()) if self.wraps else 0
        unseen = np.roll(~self.seen, -first, axis=1).view(np.uint8)
        gaps = []
        for left, top, width, height, cells in cv2.connectedComponentsWithStats(unseen)[2][1:]:
            corner = np.array([(left + first) % unseen.shape[1], top])
            ends_m = self.corner + self.cell_m * np.cumsum([corner, (width, height)], axis=0)
            area_m2 = float(cells * math.prod(self.cell_m))
            gaps.append(Gap(NetPlace(*ends_m[0].tolist()), NetPlace(*ends_m[1].tolist()), area_m2))
        return sorted(gaps, key=lambda gap: -gap.area_m2)

    def _judged_cells(self, view: NetView) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        outline, *blind_spots = (
            np.subtract(places, self.corner) / self.cell_m - 0.5
            for places in (view.footprint, *view.blind_spots)
        )
        first = np.floor(outline.min(axis=0)).astype(int) - 1
        patch = np.zeros(np.ceil(outline.max(axis=0) - first).astype(int)[::-1] + 2, np.uint8)
        _fill(patch, outline - first, 1)
        for spot in blind_spots:
            _fill(patch, spot - first, 0)
        # A hole shows only with whole cells all round it, and so not at the very edge.
        rows, columns = np.nonzero(cv2.erode(patch, np.ones((3, 3), np.uint8)))
        rows, columns = rows + first[1], columns + first[0]
        height, width = self.seen.shape
        if self.wraps:
            columns %= width
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        return rows[inside], columns[inside]


def _fill(patch: NDArray[np.uint8], outline: Floats, value: int) -> None:
    corners = np.rint(outline * 2**_FRACTION_BITS).astype(np.int32)
    cv2.fillPoly(patch, [corners], (value,), shift=_FRACTION_BITS)
