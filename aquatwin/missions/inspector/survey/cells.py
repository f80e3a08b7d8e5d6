"""The cells into which a map divides the netting."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.net import NetPlace
from aquatwin.core.pen import Part, PenLayout

CELL_M = 0.05
MAX_PLAN_PX = 600
_WIDEST_SHEAR = 1.5  # beside the corners of a square bottom, `along_m` changes this much faster

Index = tuple[NDArray[np.intp], NDArray[np.intp]]  # rows and columns


class PlanView(NamedTuple):
    """A square picture of a pen's bottom from above, with north at the top."""

    cells: Index  # that each pixel shows
    inside: Mask
    half_m: float  # from the centre to the picture's edge


class Cells:
    """Rows run down the net, and columns along it.

    On a pen the last column meets the first, and cells narrow toward the centre of the bottom.
    """

    def __init__(self, corner: NetPlace, opposite: NetPlace, pen: PenLayout | None = None) -> None:
        self.corner, self.opposite, self.pen = corner, opposite, pen
        size_m = np.subtract(opposite, corner)
        columns, rows = np.maximum(np.rint(size_m / CELL_M), 1).astype(int).tolist()
        self.shape: tuple[int, int] = rows, columns
        self.cell_m: Floats = size_m / (columns, rows)  # along and down
        self.depths_m: Floats = corner.depth_m + (np.arange(rows) + 0.5) * self.cell_m[1]
        self.areas_m2: Floats = self._girth(self.depths_m) * self.cell_m.prod()  # by row

    @classmethod
    def of_pen(cls, pen: PenLayout) -> Self:
        return cls(NetPlace(0.0, 0.0), NetPlace(pen.circumference_m, pen.length_m), pen)

    def rows(self, top_m: float, end_m: float) -> slice:
        return slice(*np.searchsorted(self.depths_m, (top_m, end_m)).tolist())

    def row_at(self, depth_m: ArrayLike) -> NDArray[np.intp]:
        """Past an edge, the row at that edge."""
        rows = np.subtract(depth_m, self.corner.depth_m) / self.cell_m[1]
        return np.asarray(rows.clip(0, self.shape[0] - 1), np.intp)

    def column_at(self, along_m: ArrayLike) -> NDArray[np.intp]:
        """Of a pen."""
        return np.asarray(np.divide(along_m, self.cell_m[0]) // 1 % self.shape[1], np.intp)

    def area_m2(self, chosen: Mask) -> float:
        return float(chosen.sum(axis=1) @ self.areas_m2)

    def share_of(self, chosen: Mask, rows: slice = slice(None)) -> float:
        """By area."""
        return float(np.average(chosen[rows].mean(axis=1), weights=self.areas_m2[rows]))

    def shares_by_part(self, chosen: Mask) -> dict[Part, float]:
        parts = self.pen.parts if self.pen else {}
        return {part: self.share_of(chosen, self.rows(*span)) for part, span in parts.items()}

    def even_sample(self) -> Mask:
        """Cells that stand for equal areas: all of a wall's, and fewer where they narrow."""
        ends = np.outer(self._girth(self.depths_m), np.arange(self.shape[1] + 1))
        sampled: Mask = np.diff(np.floor(ends), axis=1) > 0
        return sampled

    def centre_near(self, place_m: Floats) -> NetPlace:
        """Of the cell that holds a place, or would if the map went on."""
        cell = np.floor((place_m - self.corner) / self.cell_m)
        return NetPlace(*(self.corner + (cell + 0.5) * self.cell_m).tolist())

    def offsets_m(self, places_m: ArrayLike, origin: NetPlace) -> Floats:
        """True metres along the netting and down it."""
        return self.pen.offsets_m(places_m, origin) if self.pen else np.subtract(places_m, origin)

    def near(self, origin: NetPlace, reach_m: float) -> tuple[Index, Floats]:
        """At least the cells within reach of a place, and their N x 2 `offsets_m` from it."""
        rows = np.arange(self.shape[0])[np.abs(self.depths_m - origin.depth_m) <= reach_m]
        girth = float(self._girth(origin.depth_m + reach_m))
        aside_m = reach_m if girth == 1 else _WIDEST_SHEAR * reach_m / girth
        middle, width = (origin.along_m - self.corner.along_m) // self.cell_m[0], self.shape[1]
        aside = math.ceil(aside_m / self.cell_m[0])
        first, end = int(middle) - aside, int(middle) + aside + 1
        if self.pen:
            columns = np.arange(first, min(end, first + width)) % width
        else:
            columns = np.arange(max(first, 0), min(end, width))
        along_m = self.corner.along_m + (columns + 0.5) * self.cell_m[0]
        if self.pen:
            offsets_m = self.pen.grid_offsets_m(along_m, self.depths_m[rows, None], origin)
        else:
            offsets_m = np.dstack(np.meshgrid(along_m, self.depths_m[rows])) - origin
        return (rows.repeat(len(columns)), np.tile(columns, len(rows))), offsets_m.reshape(-1, 2)

    def from_above(self, pen: PenLayout) -> PlanView:
        half_m = pen.apothem_m * (math.sqrt(2) if pen.shape == "square" else 1)
        side = min(math.ceil(2 * half_m / CELL_M), MAX_PLAN_PX)
        east_m = ((np.arange(side) + 0.5) / side - 0.5) * 2 * half_m
        north_m = -east_m[:, None]
        bearing_rad = np.arctan2(east_m, north_m)
        along_m = pen.along_m(bearing_rad)
        toward_wall = np.abs(np.cos(bearing_rad - pen.facing_rad(along_m)))
        girth = np.hypot(east_m, north_m) * toward_wall / pen.apothem_m
        rows = self.row_at(pen.length_m - girth * pen.bottom_m)
        return PlanView((rows, self.column_at(along_m)), girth <= 1, half_m)

    def _girth(self, depth_m: ArrayLike) -> Floats:
        return self.pen.girth(depth_m) if self.pen else np.ones(np.shape(depth_m))
