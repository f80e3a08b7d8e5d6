"""A smooth sheet of netting that goes all the way round a pen: its wall, or its cone.

The sheet's shape in still water is a formula. What the sea adds to that is a cubic B-spline through
a coarse grid of displacements, so the surface has no facets, and an undisturbed one is exact.
"""

import math
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.sim.physics.vectors import Vector, add, cross, dot, load, scale, store, subtract

# Newton's method leaves about the square of its last step over the net's radius: a micrometre.
_RAY_SETTLED_M, _RAY_STEPS, _LONGEST_STEP_M = 2e-3, 10, 3.0
_FOOT_SETTLED_M, _FOOT_STEPS = 1e-5, 40
_LEAST_GIRTH = 0.01  # a cone is continued past its tip as a thin pipe


class Sheet(NamedTuple):
    """Seen from above it is four straights joined by quarter circles. A circle has no straights."""

    straight_m: float
    corner_m: float  # the radius
    handedness: float  # 1 with the vehicle inside, -1 with it outside
    top_m: float  # the depth of its upper edge
    length_m: float  # of netting, from there to its lower edge
    slope_rad: float  # from the horizontal
    moves_m: Floats  # rows x columns x 3, with a row of padding above and below: see `padded`


class Patch(NamedTuple):
    """A point of a sheet, and how far it moves for each metre of netting."""

    point_m: Vector
    along: Vector
    down: Vector


def padded(moves_m: Floats) -> Floats:
    """With rows that carry on straight past the edges, which makes the spline pass through them."""
    return np.concatenate(
        [2 * moves_m[:1] - moves_m[1:2], moves_m, 2 * moves_m[-1:] - moves_m[-2:-1]]
    )


@kernel
def patch(sheet: Sheet, along_m: float, depth_m: float) -> Patch:
    still, moved = _in_still_water(sheet, along_m, depth_m), _displacement(sheet, along_m, depth_m)
    return Patch(
        add(still.point_m, moved.point_m),
        add(still.along, moved.along),
        add(still.down, moved.down),
    )


@inlined
def lap_m(sheet: Sheet) -> float:
    return 4 * sheet.straight_m + math.tau * sheet.corner_m


@inlined
def _in_still_water(sheet: Sheet, along_m: float, depth_m: float) -> Patch:
    half_m, quarter_m = sheet.straight_m / 2, lap_m(sheet) / 4
    wall = math.floor(along_m / quarter_m + 0.5)
    straight_m = min(max(along_m - wall * quarter_m, -half_m), half_m)
    turn_rad = (along_m - wall * quarter_m - straight_m) / sheet.corner_m
    cos, sin = math.cos(turn_rad), math.sin(turn_rad)
    north_m, east_m = half_m + sheet.corner_m * cos, straight_m + sheet.corner_m * sin
    for _ in range(wall % 4):
        north_m, east_m, cos, sin = -east_m, north_m, -sin, cos

    hand, apothem_m, below_m = sheet.handedness, half_m + sheet.corner_m, depth_m - sheet.top_m
    taper, drop = math.cos(sheet.slope_rad) / apothem_m, math.sin(sheet.slope_rad)
    girth = max(1 - taper * below_m, _LEAST_GIRTH)
    return Patch(
        (hand * (girth * north_m - apothem_m), girth * east_m, sheet.top_m + drop * below_m),
        (-hand * girth * sin, girth * cos, 0.0),
        (-hand * taper * north_m, -taper * east_m, drop),
    )


@inlined
def _displacement(sheet: Sheet, along_m: float, depth_m: float) -> Patch:
    cells_down, cells_round = sheet.moves_m.shape[0] - 3, sheet.moves_m.shape[1]
    columns_per_m, rows_per_m = cells_round / lap_m(sheet), cells_down / sheet.length_m
    within_m = min(max(depth_m - sheet.top_m, 0.0), sheet.length_m)
    column, row = (
        math.floor(along_m * columns_per_m),
        min(int(within_m * rows_per_m), cells_down - 1),
    )
    across, across_rate = _spline_weights(along_m * columns_per_m - column)
    upright, upright_rate = _spline_weights(within_m * rows_per_m - row)

    move = along = down = (0.0, 0.0, 0.0)
    j = (column - 1) % cells_round
    for a in range(4):
        strip = strip_rate = (0.0, 0.0, 0.0)
        for b in range(4):
            node = load(sheet.moves_m[row + b, j])
            strip = add(strip, scale(node, upright[b]))
            strip_rate = add(strip_rate, scale(node, upright_rate[b]))
        move = add(move, scale(strip, across[a]))
        along = add(along, scale(strip, across_rate[a] * columns_per_m))
        down = add(down, scale(strip_rate, across[a] * rows_per_m))
        j = j + 1 if j + 1 < cells_round else 0

    # Past an edge the displacement carries on with no kink, and levels off within about a metre.
    beyond_m = depth_m - sheet.top_m - within_m
    easing = 1 / (1 + abs(beyond_m))
    return Patch(add(move, scale(down, beyond_m * easing)), along, scale(down, easing**2))


@inlined
def _spline_weights(t: float) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Those of four nodes, at a share `t` of the way between the middle two; then their slopes."""
    s = 1 - t
    weights = s**3 / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - s * s * (1 - s / 2), t**3 / 6
    return weights, (-s * s / 2, t * (1.5 * t - 2), s * (2 - 1.5 * s), t * t / 2)


@inlined
def _normal(here: Patch) -> Vector:
    normal = cross(here.along, here.down)
    return scale(normal, 1 / math.sqrt(dot(normal, normal)))


@kernel
def points_and_normals(sheet: Sheet, places_m: Floats) -> Floats:
    """For N x 2 places: N x 6."""
    found = np.empty((len(places_m), 6))
    for i in range(len(places_m)):
        here = patch(sheet, places_m[i, 0], places_m[i, 1])
        store(found[i, :3], here.point_m)
        store(found[i, 3:], _normal(here))
    return found


@kernel
def nodes(sheet: Sheet) -> Floats:
    """Rows x columns x 8: the place of each node of the grid, its point and its normal."""
    rows, columns = sheet.moves_m.shape[0] - 2, sheet.moves_m.shape[1]
    found = np.empty((rows, columns, 8))
    for row in range(rows):
        for column in range(columns):
            node = found[row, column]
            node[0] = lap_m(sheet) * column / columns
            node[1] = sheet.top_m + sheet.length_m * row / (rows - 1)
            here = patch(sheet, node[0], node[1])
            store(node[2:], here.point_m)
            store(node[5:], _normal(here))
    return found


@kernel
def feet(sheet: Sheet, landmarks: Floats, points_m: Floats) -> Floats:
    """For N x 3 points: the nearest place, and the distance from it on the vehicle's side.

    Each search sets out from one of `landmarks`, which are the `nodes` in one list.
    """
    found = np.empty((len(points_m), 3))
    for i in range(len(points_m)):
        point_m, nearest, least_m2 = load(points_m[i]), 0, math.inf
        for k in range(len(landmarks)):
            gap_m = subtract(point_m, load(landmarks[k], 2))
            if dot(gap_m, gap_m) < least_m2:
                nearest, least_m2 = k, dot(gap_m, gap_m)
        store(found[i], _foot(sheet, point_m, landmarks[nearest, 0], landmarks[nearest, 1]))
    return found


@inlined
def _foot(sheet: Sheet, point_m: Vector, along_m: float, depth_m: float) -> Vector:
    """Gauss-Newton, with a stride that halves whenever it overshoots, as it does round a corner."""
    here, stride = patch(sheet, along_m, depth_m), 1.0
    for _ in range(_FOOT_STEPS):
        gap_m = subtract(point_m, here.point_m)
        to_along, to_depth, _ = _components(gap_m, here, _normal(here))
        if stride * (abs(to_along) + abs(to_depth)) < _FOOT_SETTLED_M:
            break
        there = patch(sheet, along_m + stride * to_along, depth_m + stride * to_depth)
        left_m = subtract(point_m, there.point_m)
        if dot(left_m, left_m) < dot(gap_m, gap_m):
            here, along_m, depth_m = there, along_m + stride * to_along, depth_m + stride * to_depth
        else:
            stride /= 2
    return _wrapped(sheet, along_m), depth_m, dot(subtract(here.point_m, point_m), _normal(here))


@kernel
def cast(sheet: Sheet, landmarks: Floats, origin_m: Floats, directions: Floats) -> Floats:
    """For N x 3 rays: the place where each meets the vehicle's side of the sheet, and its reach.

    Neighbouring rays are the quickest, as each sets out from where the last two point to.
    """
    origin, found = load(origin_m), np.empty((len(directions), 3))
    facing = _facing(landmarks, origin)
    last = before = (0.0, 0.0, math.inf)
    for i in range(len(directions)):
        ray, hit = load(directions[i]), (0.0, 0.0, math.inf)
        if last[2] < math.inf:
            on = subtract(last, before)
            near = abs(on[0]) + abs(on[1]) < _LONGEST_STEP_M / 10
            hit = _meet(sheet, origin, ray, last[0] + near * on[0], last[1] + near * on[1])
        if hit[2] == math.inf:
            k = _nearest_to_ray(landmarks, facing, origin, ray)
            hit = _meet(sheet, origin, ray, landmarks[k, 0], landmarks[k, 1])
        store(found[i], (_wrapped(sheet, hit[0]), hit[1], hit[2]))
        last, before = hit, last
    return found


@inlined
def _facing(landmarks: Floats, origin: Vector) -> list[int]:
    """The numbers of those that show the vehicle's side to a point."""
    return [
        k
        for k in range(len(landmarks))
        if dot(subtract(load(landmarks[k], 2), origin), load(landmarks[k], 5)) > 0
    ]


@inlined
def _nearest_to_ray(landmarks: Floats, facing: list[int], origin: Vector, ray: Vector) -> int:
    """Distance along the ray counts a little too, as nearer netting hides farther."""
    unit, best, least_m2 = scale(ray, 1 / math.sqrt(dot(ray, ray))), 0, math.inf
    for k in facing:
        sight_m = subtract(load(landmarks[k], 2), origin)
        miss_m2 = dot(sight_m, sight_m) - 0.99 * max(dot(sight_m, unit), 0.0) ** 2
        if miss_m2 < least_m2 and dot(load(landmarks[k], 5), unit) > 0:
            best, least_m2 = k, miss_m2
    return best


@kernel
def _meet(sheet: Sheet, origin: Vector, ray: Vector, along_m: float, depth_m: float) -> Vector:
    """Newton's method from a place. The reach is infinite if that finds no face of the sheet."""
    for _ in range(_RAY_STEPS):
        here = patch(sheet, along_m, depth_m)
        if dot(cross(here.along, here.down), ray) <= 0:
            break
        to_along, to_depth, back = _components(subtract(origin, here.point_m), here, ray)
        step_m = abs(to_along) + abs(to_depth)
        if step_m < _RAY_SETTLED_M:
            return along_m + to_along, depth_m + to_depth, -back if back < 0 else math.inf
        stride = min(1.0, _LONGEST_STEP_M / step_m)
        along_m, depth_m = along_m + stride * to_along, depth_m + stride * to_depth
    return 0.0, 0.0, math.inf


@inlined
def _components(vector: Vector, here: Patch, third: Vector) -> Vector:
    """How much of a patch's two tangents, and of a third direction, add up to a vector (Cramer)."""
    area, swept = cross(here.along, here.down), cross(third, vector)
    return scale(
        (dot(here.down, swept), -dot(here.along, swept), dot(area, vector)), 1 / dot(area, third)
    )


@inlined
def _wrapped(sheet: Sheet, along_m: float) -> float:
    return along_m - lap_m(sheet) * math.floor(along_m / lap_m(sheet) + 0.5)
