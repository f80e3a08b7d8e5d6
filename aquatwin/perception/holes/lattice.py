"""Tell the cells of a mesh from other openings: cells repeat, in rows and columns."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from aquatwin.core.arrays import Floats, Floats32, Mask
from aquatwin.core.numerics.compiled import kernel
from aquatwin.perception.holes.blocks import Points, find_blocks, find_neighbours
from aquatwin.perception.holes.openings import Labels, Openings

MIN_AREA_PX = 4.0
MAX_ELONGATION = 4.0  # a square seen 75 degrees off its normal

# Rock, weed and noise form blocks by chance, but only in small groups of ragged openings. A group's
# weight is its number of cells, times the square of how well their openings fill their tiles.
SURE_WEIGHT = 12.0
COARSE_WEIGHT, COARSE_SHARE = 2.4, 0.06  # enough, if the openings take up this much of the picture
FRAGMENT_WEIGHT = 1.2  # enough for more of a net that a heavier group has proved,
FRAGMENT_AREA_RATIO = 3.0  # if its cells are within this factor of that group's


@dataclass(frozen=True)
class Cells:
    """The openings that belong to a regular mesh."""

    label: Labels
    centre_px: Floats
    open_px: Floats  # the area of the opening
    steps_px: Floats  # N x 2 x 2: to the next cell in the row, and in the column
    bar_ridge: Floats  # how strongly the fainter of the two directions of twine shows
    group: Labels  # shared by the cells of one unbroken piece of mesh

    def __len__(self) -> int:
        return len(self.label)

    @cached_property
    def tile_px(self) -> Floats:
        """The area of each cell from knot to knot."""
        row, column = self.steps_px[:, 0], self.steps_px[:, 1]
        return np.abs(row[:, 0] * column[:, 1] - row[:, 1] * column[:, 0])

    def select(self, which: Mask | Labels) -> "Cells":
        rows = np.arange(len(self))[which]  # taking rows is several times quicker than masking them
        return Cells(*(getattr(self, table.name).take(rows, axis=0) for table in fields(self)))


def find_cells(openings: Openings) -> Cells:
    """The openings that lie in an evenly spaced block of like ones."""
    xx, xy, yy = openings.spread_px2.T
    elongation = (xx + yy) / np.sqrt(xx * yy - xy * xy)  # the ratio of the axes, plus its inverse
    compact = elongation < MAX_ELONGATION + 1 / MAX_ELONGATION
    area = openings.area_px * (compact & (openings.area_px >= MIN_AREA_PX))
    centre = openings.centre_px.view(np.complex128).ravel()
    neighbours = find_neighbours(openings.labels, centre, area)
    steps, group = find_blocks(centre, area, openings.spread_px2, neighbours)
    label = np.flatnonzero(steps[:, 0]).astype(np.int32)
    cells = Cells(
        label=label,
        centre_px=openings.centre_px[label],
        open_px=area[label],
        steps_px=steps[label].view(np.float64).reshape(-1, 2, 2),
        bar_ridge=_bar_ridges(openings.ridge, centre[label], steps[label]),
        group=group[label],
    )
    return cells.select(_beyond_chance(cells, openings.labels.size))


def _beyond_chance(cells: Cells, picture_px: int) -> Mask:
    count, open_px, tile_px = (
        np.bincount(cells.group, weights)[cells.group]
        for weights in (None, cells.open_px, cells.tile_px)
    )
    weight = count * (open_px / tile_px) ** 2
    coarse = (weight >= COARSE_WEIGHT) & (open_px >= COARSE_SHARE * picture_px)
    sure: Mask = coarse | (weight >= SURE_WEIGHT)
    if not sure.any():
        return sure
    size_ratio = tile_px / count / cells.tile_px[sure].mean()
    like_sized = (size_ratio < FRAGMENT_AREA_RATIO) & (size_ratio > 1 / FRAGMENT_AREA_RATIO)
    return np.asarray(sure | (like_sized & (weight >= FRAGMENT_WEIGHT)))


@kernel
def _bar_ridges(ridge: Floats32, centre: Points, steps: Points) -> Floats:
    """For each cell, the mean ridge of the fainter pair of opposite bars."""
    height, width = ridge.shape
    fainter = np.full(len(centre), np.inf)
    for cell in range(len(centre)):
        for axis in range(2):
            pair = 0.0
            for side in (-1.0, 1.0):
                crest = 0.0
                for reach in (0.35, 0.425, 0.5, 0.575, 0.65):
                    point = centre[cell] + side * reach * steps[cell, axis]
                    x = min(max(int(point.real + 0.5), 0), width - 1)
                    y = min(max(int(point.imag + 0.5), 0), height - 1)
                    crest = max(crest, ridge[y, x])
                pair += crest / 2
            fainter[cell] = min(fainter[cell], pair)
    return fainter
