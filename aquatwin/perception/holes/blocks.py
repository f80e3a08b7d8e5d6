"""Compiled search for small, evenly spaced blocks of like openings.

An opening is its row in the tables. Row 0 stands for "none", and an area of 0 rules an opening out.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.perception.holes.openings import Labels

Points: TypeAlias = NDArray[np.complex128]
"""Pixels as x + iy, which keeps vector sums readable in compiled code."""

RAYS = np.exp(2j * np.pi * np.arange(12) / 12)  # cast from each opening to find its neighbours
MAX_AREA_RATIO = 2.3  # between neighbours; perspective and fouling make them differ
MAX_MISPLACEMENT = 0.22  # of a step: how far a cell may lie from where its neighbours put it
MIN_SINE = 0.55  # of the angle between rows and columns
OPEN_SHARES = (0.15, 1.1)  # of its tile, that an opening may fill
CLEAN_OPEN_SHARE = 0.4  # four openings this full, and shaped like their tiles, are seldom chance
MAX_SHAPE_ERROR = 0.35  # in an opening's second moments
SHEARED = 1.3  # steps this much longer (squared) than a cell's best run along a diagonal


@kernel
def find_neighbours(labels: Labels, centre: Points, area: Floats) -> Labels:
    """For each opening, those of like area that rays from it meet first; 0 ends the list."""
    height, width = labels.shape
    neighbours = np.zeros((len(area), len(RAYS) + 1), np.int32)
    for label in range(len(area)):
        if area[label] == 0:
            continue
        stride = math.sqrt(area[label]) / 3
        for ray in RAYS:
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
def find_blocks(
    centre: Points, area: Floats, spread: Floats, neighbours: Labels
) -> tuple[Points, Labels]:
    """For each opening, the two steps of its tightest block (zero if none), and its group.

    A block is two by three openings. Clean ones need only make a square of four, or a T.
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
                six = corner and behind and _neighbour_at(centre, neighbours, behind, column)
                if six or ((corner or behind) and _clean(block, area, spread, row, column)):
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
def _neighbour_at(
    centre: Points, neighbours: Labels, label: int | np.int32, step: complex
) -> np.int32:
    """The neighbour that lies this step away, or 0."""
    for slot in range(len(RAYS)):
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
    tile = _cross(row, column)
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
    """Put a block's openings in one group, and give each these steps unless it has tighter ones."""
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
