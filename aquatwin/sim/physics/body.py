"""A rigid body's state, and the direct integrator.

A force model writes a body's two accelerations. A driver then moves it: `integrate` here, or
`BulletBody` where it may touch something.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import Pose
from aquatwin.core.numerics.compiled import inlined
from aquatwin.sim.physics.vectors import add, dot, load, scale, store, to_world

Record: TypeAlias = Any
"""An element of a structured array. Kernels read `record.name`, and Python `record["name"]`."""
Records: TypeAlias = NDArray[np.void]

BODY = np.dtype(
    [
        ("position_m", float, 3),  # of the centre of gravity, in the world
        ("quaternion", float, 4),  # world from body: x, y, z, w
        ("velocity_m_s", float, 3),  # over the ground, in the world's axes
        ("spin_rad_s", float, 3),  # in the body's axes
        ("acceleration_m_s2", float, 3),  # in the world's axes
        ("spin_up_rad_s2", float, 3),  # in the body's axes
    ],
    align=True,
)


def place(body: Record, pose: Pose) -> None:
    body["position_m"] = pose.position_m
    body["quaternion"] = Rotation.from_matrix(pose.rotation).as_quat()


def pose_of(body: Record) -> Pose:
    rotation = np.empty((3, 3))
    _fill_rotation(body, rotation)
    return Pose(body["position_m"].copy(), rotation)


@inlined
def integrate(body: Record, dt_s: float) -> None:
    """Semi-implicit Euler, as in Bullet, so that the two drivers agree."""
    velocity = add(load(body.velocity_m_s), scale(load(body.acceleration_m_s2), dt_s))
    spin = add(load(body.spin_rad_s), scale(load(body.spin_up_rad_s2), dt_s))
    store(body.velocity_m_s, velocity)
    store(body.spin_rad_s, spin)
    store(body.position_m, add(load(body.position_m), scale(velocity, dt_s)))

    # Two terms of tan(angle / 2) turn the quaternion with no call to sin or cos.
    a, b, c = scale(spin, dt_s / 2 * (1 + dot(spin, spin) * dt_s**2 / 12))
    q = body.quaternion
    x = q[0] + q[3] * a + q[1] * c - q[2] * b
    y = q[1] + q[3] * b + q[2] * a - q[0] * c
    z = q[2] + q[3] * c + q[0] * b - q[1] * a
    w = q[3] - q[0] * a - q[1] * b - q[2] * c
    to_unit = 1 / math.sqrt(x * x + y * y + z * z + w * w)
    q[0], q[1], q[2], q[3] = x * to_unit, y * to_unit, z * to_unit, w * to_unit


@inlined
def _fill_rotation(body: Record, rotation: Floats) -> None:
    store(rotation[:, 0], to_world(body.quaternion, (1.0, 0.0, 0.0)))
    store(rotation[:, 1], to_world(body.quaternion, (0.0, 1.0, 0.0)))
    store(rotation[:, 2], to_world(body.quaternion, (0.0, 0.0, 1.0)))
