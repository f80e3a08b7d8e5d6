"""A pen as nodes joined by cords, and one step of their motion.

Rows run from the collar down the wall to the sinkers, and on down the cone. Cords pull but do not
push, and none runs across a cell, as netting has no stiffness in shear. They are kept to length by
position-based dynamics in small steps (Macklin et al. 2019), which is stable for any pen.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.sim.pen.screen import Screen, load_pa
from aquatwin.sim.physics.vectors import Vector, add, cross, dot, scale, subtract
from aquatwin.sim.sea import Flow, current_at_depth, orbit

WAKE_EDGE = 0.2  # cosines: netting goes from exposed to sheltered as it turns through edge-on


class Grid(NamedTuple):
    """What does not change. Nodes are numbered row by row, and the first row is the collar."""

    columns: int
    still_m: Floats  # N x 3: where the nodes hang in still water
    areas_m2: Floats
    masses_kg: Floats  # with the water that moves with them
    weights_n: Floats  # in water
    cords: NDArray[np.int64]  # M x 2 nodes
    lengths_m: Floats
    struts: Mask  # the cords along the sinker tube, which push as well
    tube_start: int  # the first node of the row that the sinker tube is tied to
    tube_stiffness_n_m: float  # against a node leaving the line between its neighbours
    handedness: float  # 1 if the columns go round clockwise, and otherwise -1
    screen: Screen
    density_kg_m3: float
    substeps: int


@kernel
def step(
    grid: Grid, points_m: Floats, velocities_m_s: Floats, flow: Flow, time_s: float, dt_s: float
) -> None:
    """Move the nodes on from `time_s`.

    Drag stops netting within milliseconds, so it is linearised about the present velocities and
    integrated by the implicit Euler method.
    """
    forces_n, dampings = loads(grid, points_m, velocities_m_s, flow, time_s)
    before_m, substep_s = np.empty_like(points_m), dt_s / grid.substeps
    mobilities = np.zeros(len(points_m))  # one over the mass; no force moves the collar
    for i in range(grid.columns, len(points_m)):
        mobilities[i] = 1 / (grid.masses_kg[i] + dampings[i] * substep_s)
        _nudge(forces_n, i, _row(velocities_m_s, i), dampings[i])
    _float_collar(grid, points_m, velocities_m_s, flow, time_s + dt_s, dt_s)
    for _ in range(grid.substeps):
        for i in range(len(points_m)):
            for axis in range(3):
                before_m[i, axis], velocity_m_s = points_m[i, axis], velocities_m_s[i, axis]
                force_n = forces_n[i, axis] - dampings[i] * velocity_m_s
                points_m[i, axis] += (
                    velocity_m_s + force_n * mobilities[i] * substep_s
                ) * substep_s
        _bend_tube(grid, points_m, mobilities, substep_s)
        _pull_cords(grid, points_m, mobilities)
        for i in range(len(points_m)):
            for axis in range(3):
                velocities_m_s[i, axis] = (points_m[i, axis] - before_m[i, axis]) / substep_s


@kernel
def loads(
    grid: Grid, points_m: Floats, velocities_m_s: Floats, flow: Flow, time_s: float
) -> tuple[Floats, Floats]:
    """Each node's drag, lift and weight; and the most that they change with its speed, in N s/m."""
    forces_n, dampings = np.empty_like(points_m), np.empty(len(points_m))
    for i in range(len(points_m)):
        point_m, outward = _row(points_m, i), _outward(grid, points_m, i)
        water_m_s = add(
            _current_m_s(grid, flow, point_m, outward), orbit(flow, point_m, time_s).velocity_m_s
        )
        through_m_s = subtract(water_m_s, _row(velocities_m_s, i))
        pressure_pa = load_pa(grid.screen, grid.density_kg_m3, outward, through_m_s)
        _put(forces_n, i, add(scale(pressure_pa, grid.areas_m2[i]), (0.0, 0.0, grid.weights_n[i])))
        drag_area_m2 = grid.screen.face_on_drag * grid.areas_m2[i]
        dampings[i] = grid.density_kg_m3 * drag_area_m2 * _length(through_m_s)
    return forces_n, dampings


@inlined
def _outward(grid: Grid, points_m: Floats, i: int) -> Vector:
    first, columns = i - i % grid.columns, grid.columns
    left, right = first + (i - 1) % columns, first + (i + 1) % columns
    above = i - columns if i >= columns else i
    below = i + columns if i + columns < len(points_m) else i
    normal = cross(
        subtract(_row(points_m, right), _row(points_m, left)),
        subtract(_row(points_m, below), _row(points_m, above)),
    )
    return scale(normal, grid.handedness / (_length(normal) + 1e-12))


@inlined
def _current_m_s(grid: Grid, flow: Flow, point_m: Vector, outward: Vector) -> Vector:
    """Water that leaves the pen has been slowed by the wall where it came in."""
    current_m_s = current_at_depth(flow, point_m[2])
    leaving = dot(current_m_s, outward) / (_length(current_m_s) + 1e-12)
    sheltered = min(max(0.5 + leaving / WAKE_EDGE, 0.0), 1.0)
    return scale(current_m_s, 1 - sheltered * (1 - grid.screen.wake))


@inlined
def _float_collar(
    grid: Grid, points_m: Floats, velocities_m_s: Floats, flow: Flow, due_s: float, dt_s: float
) -> None:
    """Its moorings hold it in place, and it bends freely to the waves."""
    for i in range(grid.columns):
        rise_m = orbit(flow, _row(grid.still_m, i), due_s).rise_m
        velocities_m_s[i, 2] = (-rise_m - points_m[i, 2]) / dt_s


@inlined
def _pull_cords(grid: Grid, points_m: Floats, mobilities: Floats) -> None:
    for k in range(len(grid.cords)):
        a, b = grid.cords[k, 0], grid.cords[k, 1]
        cord_m = subtract(_row(points_m, b), _row(points_m, a))
        excess = 1 - grid.lengths_m[k] / (_length(cord_m) + 1e-12)
        if excess > 0 or grid.struts[k]:
            pull = scale(cord_m, excess / (mobilities[a] + mobilities[b]))
            _nudge(points_m, a, pull, mobilities[a])
            _nudge(points_m, b, pull, -mobilities[b])


@inlined
def _bend_tube(grid: Grid, points_m: Floats, mobilities: Floats, substep_s: float) -> None:
    """A linear beam that springs back to its shape in still water."""
    stiffness_kg = grid.tube_stiffness_n_m * substep_s**2
    for column in range(grid.columns):
        a = grid.tube_start + (column - 1) % grid.columns
        b = grid.tube_start + column
        c = grid.tube_start + (column + 1) % grid.columns
        bend_m = subtract(_kink_m(points_m, a, b, c), _kink_m(grid.still_m, a, b, c))
        yielding = mobilities[a] + 4 * mobilities[b] + mobilities[c]
        push = scale(bend_m, stiffness_kg / (1 + stiffness_kg * yielding))
        _nudge(points_m, a, push, -mobilities[a])
        _nudge(points_m, b, push, 2 * mobilities[b])
        _nudge(points_m, c, push, -mobilities[c])


@inlined
def _kink_m(points_m: Floats, a: int, b: int, c: int) -> Vector:
    return subtract(add(_row(points_m, a), _row(points_m, c)), scale(_row(points_m, b), 2.0))


@inlined
def _length(vector: Vector) -> float:
    return math.sqrt(dot(vector, vector))


@inlined
def _row(vectors: Floats, i: int) -> Vector:
    return vectors[i, 0], vectors[i, 1], vectors[i, 2]


@inlined
def _put(vectors: Floats, i: int, vector: Vector) -> None:
    vectors[i, 0], vectors[i, 1], vectors[i, 2] = vector


@inlined
def _nudge(vectors: Floats, i: int, push: Vector, factor: float) -> None:
    _put(vectors, i, add(_row(vectors, i), scale(push, factor)))
