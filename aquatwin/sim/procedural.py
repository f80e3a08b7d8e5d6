"""Randomness that is a function of place, and the small curves that shape it.

Compiled loops call these for every pixel. The noise stays in single precision and reads no table,
so those loops vectorise, and a pattern made from it never repeats.
"""

import numpy as np
from numpy import float32 as f32
from numpy import int32 as i32
from numpy import uint32 as u32

from aquatwin.core.arrays import Floats32
from aquatwin.core.numerics.compiled import inlined

# Arbitrary odd numbers with well-mixed bits.
_ACROSS, _DOWN, _MIXER = u32(0x9E3779B1), u32(0x85EBCA77), u32(0x2C1B3C6D)


@inlined
def mix(start: f32, end: f32, share: f32) -> f32:
    return start + (end - start) * share


@inlined
def saturate(value: f32) -> f32:
    """Limited to between 0 and 1."""
    return min(max(value, f32(0)), f32(1))


@inlined
def ease(value: f32) -> f32:
    """A step from 0 at 0 to 1 at 1, with no slope or curvature at either end."""
    t = saturate(value)
    return t * t * t * (f32(10) + t * (f32(6) * t - f32(15)))


@inlined
def nearest_whole(value: f32) -> f32:
    return f32(np.floor(value + f32(0.5)))


@inlined
def sample(pictures: Floats32, number: int, y: float, x: float) -> f32:
    """Interpolate one of several pictures. Past its edges it stays as it is at them."""
    last_row, last_column = pictures.shape[1] - 1, pictures.shape[2] - 1
    x, y = max(x, 0.0), max(y, 0.0)
    left, top = min(int(x), last_column), min(int(y), last_row)
    right, bottom = min(left + 1, last_column), min(top + 1, last_row)
    upper = mix(pictures[number, top, left], pictures[number, top, right], f32(x - left))
    lower = mix(pictures[number, bottom, left], pictures[number, bottom, right], f32(x - left))
    return mix(upper, lower, f32(y - top))


@inlined
def scramble(bits: u32) -> u32:
    return u32(u32(bits ^ u32(bits >> u32(15))) * _MIXER)


@inlined
def site(column: int, row: int, key: u32) -> u32:
    """Bits that identify one point of a whole-numbered grid."""
    return u32(u32(u32(column) * _ACROSS) + u32(u32(row) * _DOWN) + key)


@inlined
def noise(x: f32, y: f32, key: u32) -> f32:
    """Smooth noise from -1 to 1, with features about one unit across. `key` picks the pattern."""
    left, top = f32(np.floor(x)), f32(np.floor(y))
    across, down = x - left, y - top
    across *= across * (f32(3) - f32(2) * across)
    down *= down * (f32(3) - f32(2) * down)
    corner = site(int(i32(left)), int(i32(top)), key)
    upper = mix(_signed(corner), _signed(u32(corner + _ACROSS)), across)
    lower = mix(_signed(u32(corner + _DOWN)), _signed(u32(corner + _DOWN + _ACROSS)), across)
    return mix(upper, lower, down) * f32(2.0**-31)


@inlined
def turned_noise(x: f32, y: f32, frequency: f32, key: u32) -> f32:
    """Noise whose grid lies at an odd angle, so that its features do not line up with the axes."""
    cos, sin = f32(0.851) * frequency, f32(0.525) * frequency
    return noise(cos * x + sin * y, cos * y - sin * x, key)


@inlined
def _signed(bits: u32) -> f32:
    return f32(i32(scramble(bits)))
