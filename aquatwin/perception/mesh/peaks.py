"""Find the waves that stand out in the spectrum of each patch.

Each family of parallel twines is a wave across the picture, and so a peak in the spectrum.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.perception.mesh.spectra import PATCH_PX, Octave

MIN_CYCLES = 2.3  # to a patch; fewer merge with the lighting
MAX_CYCLES = 20  # a period of 3.2 px
MAX_COARSE_CYCLES = 14  # above the finest octave; more are left to the next finer one
MIN_AMPLITUDE = 0.15  # grey levels; rounding and compression leave fainter patterns in plain water
MIN_PROMINENCE = 3.0  # low, because a peak counts only if the patches around bear it out
MIN_RING_CYCLES = 5.0  # a smaller ring has no room between the peaks of a mesh
PEAKS_PER_PATCH = 10  # room for two families, with their diagonals and first harmonics

_MIDDLE = PATCH_PX // 2
# Cosines and sines of the turns at which a peak's ring is sampled, clear of the peak itself.
_RING = tuple((math.cos(turn), math.sin(turn)) for turn in np.linspace(0.45, math.pi - 0.45, 8))
_MEAN_PER_TYPICAL = 1.5  # the arithmetic mean of noise power over its geometric mean, interpolated

Spectra = NDArray[np.complex64]


class Peaks(NamedTuple):
    """N patches with their K strongest peaks, strongest first. An unused place has no amplitude."""

    centres_px: Floats  # N x 2
    spans_px: Floats  # N
    waves: Floats  # N x K x 2, in cycles per pixel
    amplitudes: Floats  # N x K, in grey levels
    prominence: Floats  # N x K: power, over what that frequency would have without a mesh
    seats_px: Floats  # N x K x 2: where in the picture each wave is centred


def find_peaks(octaves: Iterable[Octave]) -> Peaks:
    return Peaks(*map(np.concatenate, zip(*map(_octave_peaks, octaves), strict=True)))


def _octave_peaks(octave: Octave) -> Peaks:
    table = _tabulate(octave.spectra, MAX_CYCLES if octave.scale == 1 else MAX_COARSE_CYCLES)
    centres = (octave.corners_px + (PATCH_PX - 1) / 2) * octave.scale
    span = float(PATCH_PX * octave.scale)
    return Peaks(
        centres_px=centres,
        spans_px=np.full(len(centres), span),
        waves=table[..., :2] / span,
        amplitudes=table[..., 2],
        prominence=table[..., 3],
        seats_px=centres[:, None] + table[..., 4:] * span,
    )


@kernel
def _tabulate(spectra: Spectra, max_cycles: int) -> Floats:
    """For each patch and peak: frequency (2), amplitude, prominence and seat (2)."""
    table = np.zeros((len(spectra), PEAKS_PER_PATCH, 6))
    power = np.zeros((PATCH_PX, _MIDDLE + 1), np.float32)
    for patch in range(len(spectra)):
        spectrum, peaks = spectra[patch], table[patch]
        for row in range(PATCH_PX):
            for column in range(_MIDDLE + 1):
                value = spectrum[row, column]
                power[row, column] = value.real * value.real + value.imag * value.imag
        _list_peaks(power, max_cycles, peaks)
        for peak in peaks:
            if peak[2] > 0:
                peak[4], peak[5] = _seat(spectrum, round(peak[0]), round(peak[1]))
    return table


@inlined
def _list_peaks(power: Floats32, max_cycles: int, peaks: Floats) -> None:
    floor = MIN_AMPLITUDE**2
    for v in range(-max_cycles, max_cycles + 1):
        for u in range(0 if v > 0 else 1, int(math.sqrt(max_cycles**2 - v * v)) + 1):
            top = power[v, u]
            if top <= floor:
                continue
            left, right = _bin(power, u - 1, v), power[v, u + 1]
            above, below = power[v - 1, u], power[v + 1, u]
            if top <= max(left, right, above, below):
                continue
            x, y = u + _summit(left, top, right), v + _summit(above, top, below)
            if x * x + y * y < MIN_CYCLES**2:
                continue
            prominence = top / _surroundings(power, x, y)
            if prominence >= MIN_PROMINENCE:
                peak = _make_room(peaks, math.sqrt(top))
                peak[0], peak[1], peak[2], peak[3] = x, y, math.sqrt(top), prominence
                floor = max(floor, peaks[-1, 2] ** 2)


@inlined
def _make_room(peaks: Floats, amplitude: float) -> Floats:
    """The row for a peak of this amplitude; weaker ones move down, and the last drops out."""
    row = len(peaks) - 1
    while row > 0 and peaks[row - 1, 2] < amplitude:
        for column in range(peaks.shape[1]):
            peaks[row, column] = peaks[row - 1, column]
        row -= 1
    vacant: Floats = peaks[row]
    return vacant


@inlined
def _summit(before: float, top: float, after: float) -> float:
    """How far a wave lies from its highest bin, given three powers. Exact for a Hann window."""
    low, middle, high = math.sqrt(before), math.sqrt(top), math.sqrt(after)
    return 2 * (high - low) / (low + 2 * middle + high)


@inlined
def _surroundings(power: Floats32, x: float, y: float) -> float:
    """The power that this frequency would have if there were no mesh.

    Natural texture is as strong in other directions; a geometric mean of those overlooks the mesh's
    other peaks. A rope or an edge is a streak through the origin, and so is strong further in and
    out too. A harmonic has its fundamental half-way in. Those two count for a quarter, because
    perspective spreads a true peak along the same line.
    """
    widening = max(MIN_RING_CYCLES / math.hypot(x, y), 1.0)
    product = 1.0
    for cos, sin in _RING:
        product *= _at(power, widening * (x * cos - y * sin), widening * (x * sin + y * cos))
    inner, outer = _at(power, x / 2, y / 2), _at(power, x * 1.5, y * 1.5)
    typical = math.sqrt(math.sqrt(math.sqrt(product)))  # the eighth root, but faster than a power
    ring = _MEAN_PER_TYPICAL * typical * widening**2  # texture falls with the frequency squared
    return max(ring, math.sqrt(inner * outer) / 4, inner / 4, MIN_AMPLITUDE**2 / 100)


@inlined
def _seat(spectrum: Spectra, u: int, v: int) -> tuple[float, float]:
    """Where a wave is centred, in patches from the middle, from how its phase turns between bins.

    Perspective changes the frequency across a patch, so it matters where it was measured.
    """
    across = down = 0j
    for side in range(-1, 2):
        for step in range(-1, 1):
            across -= _turn(spectrum, u + step, v + side, 1, 0)
            down -= _turn(spectrum, u + side, v + step, 0, 1)
    return (
        math.atan2(across.imag, across.real) / math.tau,
        math.atan2(down.imag, down.real) / math.tau,
    )


@inlined
def _turn(spectrum: Spectra, u: int, v: int, right: int, down: int) -> complex:
    return _phasor(spectrum, u, v) * _phasor(spectrum, u + right, v + down).conjugate()


@inlined
def _phasor(spectrum: Spectra, u: int, v: int) -> complex:
    """A real picture's spectrum is stored for u >= 0; the rest is its mirror image."""
    return complex(spectrum[v, u] if u >= 0 else spectrum[-v, -u].conjugate())


@inlined
def _bin(power: Floats32, u: int, v: int) -> float:
    return float(power[v, u] if u >= 0 else power[-v, -u])


@inlined
def _at(power: Floats32, x: float, y: float) -> float:
    """The power between bins."""
    if x < 0:
        x, y = -x, -y
    u, v = math.floor(x), math.floor(y)
    upper = power[v, u] + (x - u) * (power[v, u + 1] - power[v, u])
    lower = power[v + 1, u] + (x - u) * (power[v + 1, u + 1] - power[v + 1, u])
    return float(upper + (y - v) * (lower - upper))
