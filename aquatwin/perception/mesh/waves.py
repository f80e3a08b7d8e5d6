"""Find the two families of twine in the spectrum of a patch.

Each family of parallel twines is a wave across the picture, and so a peak in the spectrum.
Frequencies here are in cycles per patch.
"""

import math

import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.compiled import inlined, kernel
from aquatwin.perception.mesh.spectra import PATCH_PX

MIN_CYCLES = 2.5  # fewer merge with the lighting
MAX_CYCLES = 20  # a period of 3.2 px
MIN_AMPLITUDE = 0.15  # grey levels; rounding and compression leave fainter patterns in plain water
MIN_PROMINENCE = 4.0  # of a peak's power over its surroundings
MIN_CROSSING_SINE = 0.5  # the families cross at 30 degrees or more
MAX_ASPECT = 2.8  # of one family's frequency to the other's

# The columns of the table that `find_waves` returns.
WAVES, CENTRE, PROMINENCE, AMPLITUDE = slice(0, 4), slice(4, 6), 6, 7

_MIDDLE = PATCH_PX // 2
Spectrum = NDArray[np.complex64]


@kernel
def find_waves(spectra: Spectrum) -> Floats:
    """A row for each patch, of zeros where it lacks two crossing waves."""
    table = np.zeros((len(spectra), 8))
    power = np.zeros((PATCH_PX, _MIDDLE + 1), np.float32)
    peaks = np.zeros((PATCH_PX * _MIDDLE // 4, 4))
    for patch in range(len(spectra)):
        spectrum = spectra[patch]
        for row in range(PATCH_PX):
            for column in range(_MIDDLE + 1):
                value = spectrum[row, column]
                power[row, column] = value.real * value.real + value.imag * value.imag
        found = peaks[: _list_peaks(power, peaks)]
        first = _strongest(found, -1)
        second = _strongest(found, first)
        if second < 0 or _is_chequered(power, found[first], found[second]):
            continue
        out = table[patch]
        for family, peak in enumerate((found[first], found[second])):
            out[2 * family], out[2 * family + 1] = peak[0], peak[1]
            x, y = _seat(spectrum, round(peak[0]), round(peak[1]))
            out[4] += x / 2
            out[5] += y / 2
        out[PROMINENCE] = min(found[first, 3], found[second, 3])
        out[AMPLITUDE] = (found[first, 2] * found[second, 2]) ** 0.25
    return table


@kernel
def _list_peaks(power: Floats32, peaks: Floats) -> int:
    """Fill rows of frequency across, frequency down, power and prominence; return how many."""
    count = 0
    for v in range(-MAX_CYCLES, MAX_CYCLES + 1):
        for u in range(0 if v > 0 else 1, MAX_CYCLES + 1):
            top = power[v, u]
            if top < MIN_AMPLITUDE**2 or not MIN_CYCLES**2 <= u * u + v * v <= MAX_CYCLES**2:
                continue
            left, right = _bin(power, u - 1, v), power[v, u + 1]
            above, below = power[v - 1, u], power[v + 1, u]
            if top <= max(left, right, above, below):
                continue
            x, y = u + _summit(left, top, right), v + _summit(above, top, below)
            prominence = top / _surroundings(power, x, y)
            if prominence >= MIN_PROMINENCE:
                peaks[count, 0], peaks[count, 1] = x, y
                peaks[count, 2], peaks[count, 3] = top, prominence
                count += 1
    return count


@inlined
def _summit(before: float, top: float, after: float) -> float:
    """How far a wave lies from its highest bin. Exact for a Hann window (Grandke, 1983)."""
    low, middle, high = math.sqrt(before), math.sqrt(top), math.sqrt(after)
    return 2 * (high - low) / (low + 2 * middle + high)


@kernel
def _surroundings(power: Floats32, x: float, y: float) -> float:
    """The power that this frequency would have if there were no mesh.

    A rope or an edge is a streak through the origin, and a harmonic has its fundamental at a half
    or its sibling at two thirds of the way in: both raise the power on the peak's own ray. Natural
    texture falls with the square of frequency, and is as strong to either side.
    """
    inner = _at(power, x / 2, y / 2) / 4
    if x * x + y * y > 36:  # nearer in, two thirds is still on the peak's own flank
        inner = max(inner, _at(power, x * 2 / 3, y * 2 / 3) * 4 / 9)
    outer = _at(power, x * 1.5, y * 1.5) * 2.25
    beside = 0.0
    for turn in (-0.9, -0.7, -0.5, 0.5, 0.7, 0.9):
        cos, sin = math.cos(turn), math.sin(turn)
        beside += _at(power, x * cos - y * sin, x * sin + y * cos) / 6
    return max(inner, (inner + outer) / 2, beside, 1e-6)


@kernel
def _strongest(peaks: Floats, crossing: int) -> int:
    """The row of the strongest peak that could cross the given one (any, for -1); or -1."""
    best = -1
    for row in range(len(peaks)):
        if best >= 0 and peaks[row, 2] <= peaks[best, 2]:
            continue
        if crossing < 0 or _can_cross(peaks[row], peaks[crossing]):
            best = row
    return best


@inlined
def _can_cross(a: Floats, b: Floats) -> bool:
    length_a, length_b = math.hypot(a[0], a[1]), math.hypot(b[0], b[1])
    sine = abs(a[0] * b[1] - a[1] * b[0]) / (length_a * length_b)
    return bool(sine >= MIN_CROSSING_SINE and 1 / MAX_ASPECT <= length_a / length_b <= MAX_ASPECT)


@kernel
def _is_chequered(power: Floats32, a: Floats, b: Floats) -> bool:
    """A chessboard is half dark and half light, so it has odd overtones only. Twine has even."""
    odd = even = 0.0
    for i, j in ((2, 1), (2, -1), (1, 2), (1, -2)):
        odd += _at(power, i * a[0] + j * b[0], i * a[1] + j * b[1])
    for i, j in ((2, 0), (0, 2), (1, 1), (1, -1)):
        even += _at(power, i * a[0] + j * b[0], i * a[1] + j * b[1])
    return bool(odd > 3 * even and odd > 0.02 * (a[2] + b[2]))


@kernel
def _seat(spectrum: Spectrum, u: int, v: int) -> tuple[float, float]:
    """Where in the patch a wave is centred, from how its phase turns between bins.

    Perspective changes the frequency across a patch, so it matters where it was measured.
    """
    across = down = 0j
    for row in range(v - 1, v + 2):
        for column in range(u - 1, u + 2):
            here = _phasor(spectrum, column, row)
            if column <= u:
                across -= here * _phasor(spectrum, column + 1, row).conjugate()
            if row <= v:
                down -= here * _phasor(spectrum, column, row + 1).conjugate()
    to_px = PATCH_PX / math.tau
    return (
        _MIDDLE + math.atan2(across.imag, across.real) * to_px,
        _MIDDLE + math.atan2(down.imag, down.real) * to_px,
    )


@inlined
def _phasor(spectrum: Spectrum, u: int, v: int) -> complex:
    return complex(spectrum[v, u] if u >= 0 else spectrum[-v, -u].conjugate())


@inlined
def _bin(power: Floats32, u: int, v: int) -> float:
    return float(power[v, u] if u >= 0 else power[-v, -u])


@kernel
def _at(power: Floats32, x: float, y: float) -> float:
    """The power between bins; none beyond the highest frequency."""
    if x < 0:
        x, y = -x, -y
    if max(x, abs(y)) >= _MIDDLE:
        return 0.0
    u, v = math.floor(x), math.floor(y)
    upper = power[v, u] + (x - u) * (power[v, u + 1] - power[v, u])
    lower = power[v + 1, u] + (x - u) * (power[v + 1, u + 1] - power[v + 1, u])
    return float(upper + (y - v) * (lower - upper))
