"""Fossen's model of a hull in water: M dv/dt + C(v) v + D(v) v + g = tau.

v is the velocity through the water. The origin is the centre of gravity, and the mass and drag
matrices are diagonal. Six-vectors run surge, sway, heave, roll, pitch, yaw.
"""

from typing import NamedTuple

import numpy as np

from aquatwin.core.numerics.compiled import inlined
from aquatwin.sim.physics.body import Record
from aquatwin.sim.physics.vectors import (
    Vector,
    add,
    cross,
    divide,
    load,
    multiply,
    scale,
    store,
    subtract,
    to_body,
    to_world,
)

GRAVITY_M_S2 = 9.81

HULL = np.dtype(
    [
        ("inertia", float, 6),  # the body's own plus the water's added: kg, then kg m2
        ("linear_drag", float, 6),  # N s/m, then N m s/rad
        ("quadratic_drag", float, 6),  # N s2/m2, then N m s2/rad2
        ("weight_n", float),
        ("buoyancy_n", float),  # when wholly under water
        ("buoyancy_centre_m", float, 3),
        ("height_m", float),  # buoyancy and drag fade over this as the hull leaves the water
    ],
    align=True,
)


class Wrench(NamedTuple):
    """A load in the body's axes, about its centre of gravity."""

    force_n: Vector
    moment_n_m: Vector


@inlined
def velocity_through_water(body: Record, current_m_s: Vector) -> Vector:
    """In the body's axes."""
    return to_body(body.quaternion, subtract(load(body.velocity_m_s), current_m_s))


@inlined
def submerged_share(hull: Record, body: Record) -> float:
    share: float = 0.5 + body.position_m[2] / hull.height_m
    return min(max(share, 0.0), 1.0)


@inlined
def accelerate(hull: Record, body: Record, current_m_s: Vector, applied: Wrench) -> None:
    """Set the body's accelerations under `applied`, drag, weight, buoyancy and Coriolis forces.

    Added mass stands in the mass matrix. As a force computed from the last step's acceleration, it
    would diverge as soon as it exceeded the body's own mass.
    """
    velocity, spin = velocity_through_water(body, current_m_s), load(body.spin_rad_s)
    mass, inertia = load(hull.inertia), load(hull.inertia, 3)
    wet = submerged_share(hull, body)
    restoring = _restoring(hull, body, wet)
    force = add(add(applied.force_n, restoring.force_n), scale(_drag(hull, velocity, 0), wet))
    moment = add(add(applied.moment_n_m, restoring.moment_n_m), scale(_drag(hull, spin, 3), wet))

    # C(v) v in Kirchhoff's form. The last term is the Munk moment, which turns a hull broadside.
    momentum = multiply(mass, velocity)
    force = subtract(force, cross(spin, momentum))
    moment = subtract(moment, add(cross(spin, multiply(inertia, spin)), cross(velocity, momentum)))

    acceleration_body = add(divide(force, mass), cross(spin, velocity))
    store(body.acceleration_m_s2, to_world(body.quaternion, acceleration_body))
    store(body.spin_up_rad_s2, divide(moment, inertia))


@inlined
def _drag(hull: Record, rate: Vector, first_axis: int) -> Vector:
    speed = abs(rate[0]), abs(rate[1]), abs(rate[2])
    quadratic = multiply(load(hull.quadratic_drag, first_axis), speed)
    return scale(multiply(add(load(hull.linear_drag, first_axis), quadratic), rate), -1.0)


@inlined
def _restoring(hull: Record, body: Record, wet: float) -> Wrench:
    down = to_body(body.quaternion, (0.0, 0.0, 1.0))
    lift = scale(down, -hull.buoyancy_n * wet)
    return Wrench(add(scale(down, hull.weight_n), lift), cross(load(hull.buoyancy_centre_m), lift))
