"""The two tail links in water: Lighthill's large-amplitude elongated-body theory, plus drag.

    F = [-m w^2 t / 2 + m w u n] at the tip - d/dt (integral of m w n ds) + drag

t points along a link to the tip and n across it, u and w are the link's speeds through the water
in those directions, and m is the added mass of each metre. The links swing in the hull's
horizontal plane, so motions and loads here are `Planar`: surge, sway and yaw.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from aquatwin.core.numerics.compiled import inlined
from aquatwin.sim.fish.vehicle import Tail
from aquatwin.sim.physics.body import Record
from aquatwin.sim.physics.vectors import Vector, add, dot, scale

Planar: TypeAlias = Vector

FRONT, REAR = 0, 1
STRIPS = 3  # a link; at Gauss's points, three give a tapered plate's inertia exactly
SERVO_LAG_S = 0.03  # assumed: a hobby servo's position loop

TAIL = np.dtype(
    [
        ("behind_m", float),
        ("length_m", float, 2),
        ("along_m", float, (2, STRIPS)),  # from each link's own joint
        ("added_mass_kg", float, (2, STRIPS)),
        ("linear_drag", float, (2, STRIPS)),  # N s/m
        ("quadratic_drag", float, (2, STRIPS)),  # N s2/m2
        ("tip_mass_kg_m", float),
        ("servo_inertia_kg_m2", float, 2),
        ("servo_speed_rad_s", float),
        ("servo_torque_n_m", float),
        ("servo_travel_rad", float),
    ],
    align=True,
)
# Positive angles swing the tail to the right. The rear joint's is measured from the front link.
JOINTS = np.dtype([("angle_rad", float, 2), ("rate_rad_s", float, 2)], align=True)


class Strip(NamedTuple):
    """How fast each motion moves a point of a link across the water.

    The same numbers turn a force across the link there into a load on the hull and the servos.
    """

    hull: Planar
    front_m: float
    rear_m: float


class TailLoad(NamedTuple):
    hull: Planar
    front_n_m: float
    rear_n_m: float


def pack_tail(tail: Tail, density_kg_m3: float, sway_kg: float, yaw_kg_m2: float) -> Record:
    """A TAIL record, for a hull of the given inertia in sway and yaw."""
    points, weights = np.polynomial.legendre.leggauss(STRIPS)
    links = (tail.front, tail.rear)
    length_m = np.array([link.length_m for link in links])
    span_m = np.array([np.interp(points, (-1, 1), (k.root_span_m, k.tip_span_m)) for k in links])
    area_m2 = np.outer(length_m, weights / 2) * span_m

    model = np.zeros(1, TAIL)[0]
    model["behind_m"] = tail.behind_m
    model["length_m"] = length_m
    model["along_m"] = np.outer(length_m, (points + 1) / 2)
    model["added_mass_kg"] = math.pi / 4 * density_kg_m3 * span_m * area_m2
    model["linear_drag"] = tail.linear_drag_n_s_m3 * area_m2
    model["quadratic_drag"] = density_kg_m3 / 2 * tail.drag_coefficient * area_m2
    model["tip_mass_kg_m"] = math.pi / 4 * density_kg_m3 * tail.rear.tip_span_m**2
    model["servo_inertia_kg_m2"] = _servo_inertia(model, sway_kg, yaw_kg_m2)
    model["servo_speed_rad_s"] = math.radians(tail.servo_speed_deg_s)
    model["servo_torque_n_m"] = tail.servo_torque_n_m
    model["servo_travel_rad"] = math.radians(tail.servo_travel_deg)
    return model


def _servo_inertia(tail: Record, sway_kg: float, yaw_kg_m2: float) -> Record:
    """The inertia that each servo meets with the tail straight and the hull free to recoil."""
    front_m = (tail["along_m"] + [[0.0], [tail["length_m"][FRONT]]]).ravel()
    rear_m = (tail["along_m"] * [[0.0], [1.0]]).ravel()
    levers = np.array([np.ones_like(front_m), -tail["behind_m"] - front_m, front_m, rear_m])
    mass = np.diag([sway_kg, yaw_kg_m2, 0, 0]) + levers * tail["added_mass_kg"].ravel() @ levers.T
    recoil = mass[2:, :2] @ np.linalg.solve(mass[:2, :2], mass[:2, 2:])
    return np.diag(mass[2:, 2:] - recoil)


@inlined
def carried_momentum(tail: Record, joints: Record, motion: Planar) -> Planar:
    """The momentum of the water that moves with the links."""
    momentum = (0.0, 0.0, 0.0)
    for link in (FRONT, REAR):
        root = _root(tail, joints, link)
        for index in range(STRIPS):
            strip = _along(root, link, tail.along_m[link, index])
            impulse = tail.added_mass_kg[link, index] * _crossflow(strip, joints, motion)
            momentum = add(momentum, scale(strip.hull, impulse))
    return momentum


@inlined
def add_carried_mass(
    tail: Record, joints: Record, rows: tuple[Planar, Planar, Planar]
) -> tuple[Planar, Planar, Planar]:
    """The hull's planar mass matrix, plus that water's."""
    surge, sway, yaw = rows
    for link in (FRONT, REAR):
        root = _root(tail, joints, link)
        for index in range(STRIPS):
            across = _along(root, link, tail.along_m[link, index]).hull
            x, y, z = scale(across, tail.added_mass_kg[link, index])
            surge = add(surge, scale(across, x))
            sway = add(sway, scale(across, y))
            yaw = add(yaw, scale(across, z))
    return surge, sway, yaw


@inlined
def flow_load(tail: Record, joints: Record, motion: Planar) -> TailLoad:
    """Every term but the change of carried momentum: the tip's, and the drag."""
    load = _tip_load(tail, joints, motion)
    for link in (FRONT, REAR):
        root = _root(tail, joints, link)
        for index in range(STRIPS):
            strip = _along(root, link, tail.along_m[link, index])
            speed = _crossflow(strip, joints, motion)
            drag = tail.linear_drag[link, index] + tail.quadratic_drag[link, index] * abs(speed)
            load = _plus(load, strip, -drag * speed)
    return load


@inlined
def turn_servo(
    tail: Record, joints: Record, joint: int, target_rad: float, load_n_m: float, dt_s: float
) -> None:
    """Follow the target as far as the motor's torque, which falls with its speed, allows."""
    target_rad = min(max(target_rad, -tail.servo_travel_rad), tail.servo_travel_rad)
    wanted = (target_rad - joints.angle_rad[joint]) / SERVO_LAG_S
    rate, top_rate = joints.rate_rad_s[joint], tail.servo_speed_rad_s
    most_n_m = tail.servo_torque_n_m * min(1.0, 1 - rate / top_rate)
    least_n_m = -tail.servo_torque_n_m * min(1.0, 1 + rate / top_rate)
    gain = dt_s / tail.servo_inertia_kg_m2[joint]
    rate = min(
        max(wanted, rate + gain * (load_n_m + least_n_m)), rate + gain * (load_n_m + most_n_m)
    )
    joints.rate_rad_s[joint] = min(max(rate, -top_rate), top_rate)
    joints.angle_rad[joint] += joints.rate_rad_s[joint] * dt_s


@inlined
def _tip_load(tail: Record, joints: Record, motion: Planar) -> TailLoad:
    root = _root(tail, joints, REAR)
    sine, cosine, _ = root.hull
    offset_m = tail.length_m[FRONT] * math.sin(joints.angle_rad[REAR])
    lengthwise = Strip((-cosine, sine, -tail.behind_m * sine - offset_m), offset_m, 0.0)
    tip = _along(root, REAR, tail.length_m[REAR])
    across_m_s = _crossflow(tip, joints, motion)
    # A tip that moves backwards is a leading edge, and sheds nothing.
    along_m_s = min(_crossflow(lengthwise, joints, motion), 0.0)
    momentum = tail.tip_mass_kg_m * across_m_s
    shed = _plus(TailLoad((0.0, 0.0, 0.0), 0.0, 0.0), tip, momentum * along_m_s)
    return _plus(shed, lengthwise, -momentum * across_m_s / 2)


@inlined
def _root(tail: Record, joints: Record, link: int) -> Strip:
    """The strip at a link's own joint."""
    angle_rad, front_m = joints.angle_rad[FRONT], 0.0
    if link == REAR:
        angle_rad += joints.angle_rad[REAR]
        front_m = tail.length_m[FRONT] * math.cos(joints.angle_rad[REAR])
    sine, cosine = math.sin(angle_rad), math.cos(angle_rad)
    return Strip((sine, cosine, -tail.behind_m * cosine - front_m), front_m, 0.0)


@inlined
def _along(root: Strip, link: int, along_m: float) -> Strip:
    hull = add(root.hull, (0.0, 0.0, -along_m))
    return Strip(hull, root.front_m + along_m, along_m if link == REAR else 0.0)


@inlined
def _crossflow(strip: Strip, joints: Record, motion: Planar) -> float:
    swing: float = strip.front_m * joints.rate_rad_s[FRONT] + strip.rear_m * joints.rate_rad_s[REAR]
    return dot(strip.hull, motion) + swing


@inlined
def _plus(load: TailLoad, strip: Strip, force_n: float) -> TailLoad:
    return TailLoad(
        add(load.hull, scale(strip.hull, force_n)),
        load.front_n_m + strip.front_m * force_n,
        load.rear_n_m + strip.rear_m * force_n,
    )
