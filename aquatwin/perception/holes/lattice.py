"""Tell the cells of a mesh from other openings: cells repeat, in rows and columns."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from aquatwin.core.arrays import Floats, Floats32, Mask
from aquatwin.core.compiled import inlined, kernel
from aquatwin.perception.holes.openings import Labels, Openings

Points: TypeAlias = np.ndarray[tuple[int, ...], np.dtype[np.complex128]]
"""Pixels as x + iy, which keeps vector sums readable in compiled code."""

RAYS = 12  # cast from each opening to find its neighbours
MIN_AREA_PX = 4.0
MAX_AREA_RATIO = 2.3  # between neighbours; perspective and fouling make them differ
MAX_ELONGATION = 4.0  # a square seen 75 degrees off its normal
MAX_MISPLACEMENT = 0.22  # of a step: how far a cell may lie from where its neighbours put it
MIN_SINE = 0.55  # of the angle between rows and columns
OPEN_SHARES = (0.15, 1.1)  # of its tile, that an opening may fill
CLEAN_OPEN_SHARE = 0.4  # four openings this full, and shaped like their tiles, are seldom chance
MAX_SHAPE_ERROR = 0.35
SHEARED = 1.3  # steps this much longer (squared) than a cell's best run along a diagonal

# Rock, weed and noise form blocks by chance, but only in small groups of ragged openings. A group's
# weight is its number of cells, times the square of how well their openings fill their tiles.
SURE_WEIGHT = 12.0
COARSE_WEIGHT, COARSE_SHARE = 2.4, 0.06  # enough, if the openings take up this much of the picture
FRAGMENT_WEIGHT = 1.2  # enough for more of a net that a heavier group has proved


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
        tables = self.label, self.centre_px, self.open_px, self.steps_px, self.bar_ridge, self.group
        return Cells(*(table[which] for table in tables))


def find_cells(openings: Openings) -> Cells:
    """The openings that lie in an evenly spaced block of like ones."""
    xx, xy, yy = openings.spread_px2.T
    elongation = (xx + yy) / np.sqrt(xx * yy - xy * xy)  # the ratio of the axes, plus its inverse
    compact = elongation < MAX_ELONGATION + 1 / MAX_ELONGATION
    area = openings.area_px * (compact & (openings.area_px >= MIN_AREA_PX))
    centre = openings.centre_px.view(np.complex128).ravel()
    neighbours = _neighbours(openings.labels, centre, area)
    steps, group = _blocks(centre, area, openings.spread_px2, neighbours)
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
    like_sized = np.abs(np.log(tile_px / count / cells.tile_px[sure].mean())) < math.log(3)
    return sure | (like_sized & (weight >= FRAGMENT_WEIGHT))


@kernel
def _neighbours(labels: Labels, centre: Points, area: Floats) -> Labels:
    """For each opening, those of like area that rays from it meet first; 0 ends the list."""
    height, width = labels.shape
    neighbours = np.zeros((len(area), RAYS + 1), np.int32)
    rays = [
        complex(math.cos(math.tau * i / RAYS), math.sin(math.tau * i / RAYS)) for i in range(RAYS)
    ]
    for label in range(len(area)):
        if area[label] == 0:
            continue
        stride = math.sqrt(area[label]) / 3
        for ray in rays:
            for strides in range(2, 9):
                point = centre[label] + ray * (strides * stride)
                x, y = int(point.real + 0.5), int(point.imag + 0.5)
                other = labels[y, x] if 0 <= x < width and 0 <= y < height else label
                if other != label and _alike(area[label], area[other]):
                    slot = 0
                    while neighbours[label, slot] != 0 and neighbours[label, slot] != other:
                        slot += 1
                    neighbours[label, slot] = other
                    break
    return neighbours


@kernel
def _blocks(
    centre: Points, area: Floats, spread: Floats, neighbours: Labels
) -> tuple[Points, Labels]:
    """For each opening, the two steps of its tightest block (zero if none), and its group.

    A block is two by three openings, or two by two clean ones.
    """
    steps = np.zeros((len(area), 2), np.complex128)
    group = np.arange(len(area), dtype=np.int32)
    for cell in range(len(area)):
        for ahead in neighbours[cell]:
            if ahead == 0:
                break
            row = centre[ahead] - centre[cell]
            behind = _neighbour_at(centre, neighbours, cell, -row)
            for beside in neighbours[cell]:
                if beside == 0:
                    break
                column = centre[beside] - centre[cell]
                tightest = _squared(steps[cell, 0]) + _squared(steps[cell, 1])
                loose = 0 < SHEARED * tightest < _squared(row) + _squared(column)
                if loose or not _spans_tile(row, column, area[cell]):
                    continue
                corner = _neighbour_at(centre, neighbours, ahead, column)
                block = (np.int32(cell), ahead, beside, corner if corner else beside)
                if corner == 0:
                    regular = behind != 0 and _clean(block, area, spread, row, column)
                else:
                    long = behind != 0 and _neighbour_at(centre, neighbours, behind, column) != 0
                    regular = long or _clean(block, area, spread, row, column)
                if regular:
                    _join(block, steps, group, row, column)
    for cell in range(len(area)):
        group[cell] = group[group[cell]]  # a group is named by its lowest member
    return steps, group


@inlined
def _alike(area: float, other: float) -> bool:
    return area < MAX_AREA_RATIO * other and other < MAX_AREA_RATIO * area


@inlined
def _squared(step: complex) -> float:
    return step.real * step.real + step.imag * step.imag


@inlined
def _cross(row: complex, column: complex) -> float:
    return row.real * column.imag - row.imag * column.real


@inlined
def _neighbour_at(centre: Points, neighbours: Labels, label: int, step: complex) -> np.int32:
    """The neighbour that lies this step away, or 0."""
    for slot in range(RAYS):
        other: np.int32 = neighbours[label, slot]
        miss = centre[other] - centre[label] - step
        if other == 0 or _squared(miss) < MAX_MISPLACEMENT**2 * _squared(step):
            return other
    return np.int32(0)


@inlined
def _spans_tile(row: complex, column: complex, area: float) -> bool:
    """Whether two steps, turning clockwise, span a tile that this opening could fill."""
    tile = _cross(row, column)
    square_enough = tile * tile > MIN_SINE**2 * _squared(row) * _squared(column)
    return square_enough and OPEN_SHARES[0] * tile < area < OPEN_SHARES[1] * tile


@inlined
def _clean(
    block: tuple[np.int32, ...], area: Floats, spread: Floats, row: complex, column: complex
) -> bool:
    """Whether each opening of a block is a smaller copy of the tile."""
    tile = abs(_cross(row, column))
    tile_xx = row.real * row.real + column.real * column.real
    tile_xy = row.real * row.imag + column.real * column.imag
    tile_yy = row.imag * row.imag + column.imag * column.imag
    for cell in block:
        xx, xy, yy = spread[cell, 0], spread[cell, 1], spread[cell, 2]
        # An opening's moments, in the tile's own coordinates, sum to this. Any other shape of the
        # same area than a parallelogram like the tile, or an ellipse like it, gives more.
        moments = (xx * tile_yy - 2 * xy * tile_xy + yy * tile_xx) / tile**2
        share = area[cell] / tile
        if share < CLEAN_OPEN_SHARE or moments > (1 + MAX_SHAPE_ERROR) * share / 6:
            return False
    return True


@inlined
def _join(
    block: tuple[np.int32, ...], steps: Points, group: Labels, row: complex, column: complex
) -> None:
    for cell in block:
        length = _squared(steps[cell, 0]) + _squared(steps[cell, 1])
        if length == 0 or _squared(row) + _squared(column) < length:
            steps[cell, 0], steps[cell, 1] = row, column
        one, other = _root(group, cell), _root(group, block[0])
        group[max(one, other)] = min(one, other)


@inlined
def _root(group: Labels, cell: np.int32) -> np.int32:
    while group[cell] != cell:
        group[cell] = group[group[cell]]
        cell = group[cell]
    return cell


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
