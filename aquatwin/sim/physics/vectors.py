"""Three-vectors for kernels. They are tuples, which stay in registers and allocate nothing."""

from typing import TypeAlias

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.compiled import inlined

Vector: TypeAlias = tuple[float, float, float]


@inlined
def load(array: Floats, start: int = 0) -> Vector:
    return array[start], array[start + 1], array[start + 2]


@inlined
def store(array: Floats, a: Vector) -> None:
    array[0], array[1], array[2] = a


@inlined
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def scale(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def multiply(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inlined
def divide(a: Vector, b: Vector) -> Vector:
    return a[0] / b[0], a[1] / b[1], a[2] / b[2]


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def to_world(quaternion: Floats, a_body: Vector) -> Vector:
    """Rotate by a world-from-body quaternion (x, y, z, w)."""
    return _rotate(load(quaternion), quaternion[3], a_body)


@inlined
def to_body(quaternion: Floats, a_world: Vector) -> Vector:
    return _rotate(load(quaternion), -quaternion[3], a_world)


@inlined
def _rotate(axis: Vector, w: float, a: Vector) -> Vector:
    swing = scale(cross(axis, a), 2.0)
    return add(add(a, scale(swing, w)), cross(axis, swing))
