"""Follow a pair of crossing waves from patch to patch, for as far as the mesh goes.

Any texture has a few peaks in one patch. Only a mesh has the same two in the patches around it.
"""

import math
import statistics
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.perception.mesh.peaks import Peaks

MIN_SEED_PROMINENCE = 8.0  # twice that of chance
MAX_SEEDS = 10  # bounds the time that a picture of rubble takes
MIN_CROSSING_SINE = 0.5  # the families cross at 30 degrees or more
MAX_ASPECT = 2.5  # of one family's frequency to the other's
REACH_SPANS = 1.5  # the eight patches around one
# How far the waves of two patches may differ, as a share of their length: a part for crooked twine,
# and a part for perspective that grows with their distance in picture diagonals.
TOLERANCE, TOLERANCE_PER_DIAGONAL, MAX_TOLERANCE = 0.08, 1.3, 0.28
CHANCE_PROMINENCE = 4.0  # a patch counts for a region by how far it exceeds this
MIN_EVIDENCE = 3.0  # about 1 real picture in 300 with no net reaches this
MIN_PATCHES = 4  # fewer are a marker, a grating or the scales of a fish
MIN_CLEAREST_AMPLITUDE = 0.9  # grey levels; the grids of JPEG and of enlarged video reach 0.7
MAX_PERIOD_RATIO = 1.35  # in one place; a harmonic of one family makes it the root of 2

_ODD_ORDERS = np.array([(2, 1), (2, -1), (1, 2), (1, -2)])
_EVEN_ORDERS = np.array([(2, 0), (0, 2), (1, 1), (1, -1)])

Indices = NDArray[np.int64]


class Patches(NamedTuple):
    """N patches that show a mesh."""

    centres_px: Floats  # N x 2
    spans_px: Floats
    waves: Floats  # N x 2 x 2: the two families, in cycles per pixel
    amplitudes: Floats  # the geometric mean of the two
    prominence: Floats  # the lesser of the two

    @property
    def evidence(self) -> float:
        """How strongly they speak for a mesh."""
        return _evidence(self.centres_px, self.spans_px, self.prominence)

    def select(self, which: Mask | Indices) -> "Patches":
        return Patches(*(field[which] for field in self))


def follow_mesh(peaks: Peaks, diagonal_px: float) -> Patches:
    """Grow a region from each of the clearest patches, and keep those that are beyond chance."""
    seeds = _seed_pairs(peaks.waves, peaks.amplitudes)
    clarity = np.take_along_axis(peaks.prominence, seeds, axis=1).min(axis=1) * (seeds[:, 1] >= 0)
    kept = np.full_like(seeds, -1)
    for _ in range(MAX_SEEDS):
        seed = int(np.argmax(clarity))
        if clarity[seed] < MIN_SEED_PROMINENCE:
            break
        pairs = _grow(peaks, seed, seeds[seed], kept[:, 0] < 0, diagonal_px)
        clarity[seed] = 0
        if _is_mesh(peaks, pairs):
            inside = pairs[:, 0] >= 0
            kept[inside], clarity[inside] = pairs[inside], 0
    return _without_harmonics(_patches(peaks, kept))


def _patches(peaks: Peaks, pairs: Indices) -> Patches:
    inside = np.flatnonzero(pairs[:, 0] >= 0)
    chosen = inside[:, None], pairs[inside]
    return Patches(
        centres_px=peaks.seats_px[chosen].mean(axis=1),
        spans_px=peaks.spans_px[inside],
        waves=peaks.waves[chosen],
        amplitudes=np.sqrt(peaks.amplitudes[chosen].prod(axis=1)),
        prominence=peaks.prominence[chosen].min(axis=1),
    )


def _is_mesh(peaks: Peaks, pairs: Indices) -> bool:
    if np.count_nonzero(pairs[:, 0] >= 0) < MIN_PATCHES:
        return False
    region = _patches(peaks, pairs)
    if region.evidence < MIN_EVIDENCE:
        return False
    # A chessboard is as much dark as light, so it has only odd overtones. Twine has even ones.
    odd, even = (_overtones(peaks, pairs, orders) for orders in (_ODD_ORDERS, _EVEN_ORDERS))
    chequered = odd > 2 * even + region.amplitudes.sum() / 5
    deciles = statistics.quantiles(region.amplitudes.tolist(), n=10, method="inclusive")
    return not chequered and deciles[-1] >= MIN_CLEAREST_AMPLITUDE


def _without_harmonics(patches: Patches) -> Patches:
    """Where two overlapping patches read different periods, keep the likelier fundamental."""
    periods = np.abs(np.linalg.det(patches.waves)) ** -0.5
    merit = patches.amplitudes**2 * patches.prominence * periods
    return patches.select(_unopposed(patches.centres_px, patches.spans_px, periods, merit))


@kernel
def _unopposed(centres_px: Floats, spans_px: Floats, periods: Floats, merit: Floats) -> Mask:
    unopposed = np.full(len(merit), True)
    for patch in range(len(merit)):
        for other in range(len(merit)):
            apart = _distance(centres_px, patch, other) / max(spans_px[patch], spans_px[other])
            if apart < 0.6 and merit[other] > merit[patch]:
                allowed = math.log(MAX_PERIOD_RATIO) * max(3 * apart, 1.0)  # perspective adds to it
                unopposed[patch] &= abs(math.log(periods[other] / periods[patch])) <= allowed
    return unopposed


@kernel
def _evidence(centres_px: Floats, spans_px: Floats, prominence: Floats) -> float:
    """Patches of one size that overlap share a voice."""
    evidence = 0.0
    for patch in range(len(spans_px)):
        sharers = 0.0
        for other in range(len(spans_px)):
            if spans_px[other] == spans_px[patch]:
                sharers += max(1 - 2 * _distance(centres_px, patch, other) / spans_px[patch], 0.0)
        evidence += math.log(prominence[patch] / CHANCE_PROMINENCE) / sharers
    return evidence


@inlined
def _distance(points: Floats, one: int, other: int) -> float:
    across, down = points[one, 0] - points[other, 0], points[one, 1] - points[other, 1]
    return math.sqrt(across * across + down * down)


@kernel
def _seed_pairs(waves: Floats, amplitudes: Floats) -> Indices:
    """Each patch's two likeliest families, or -1.

    A harmonic or a diagonal can be as strong as the twine that makes it, but is always finer.
    """
    pairs = np.full((len(waves), 2), -1)
    for patch in range(len(waves)):
        for family in range(2):
            best = 0.0
            for peak in range(waves.shape[1]):
                wave = waves[patch, peak]
                if amplitudes[patch, peak] == 0:
                    break
                merit = amplitudes[patch, peak] ** 2 / math.hypot(wave[0], wave[1])
                if merit > best and (family == 0 or _cross(wave, waves[patch, pairs[patch, 0]])):
                    best, pairs[patch, family] = merit, peak
    return pairs


@inlined
def _cross(a: Floats, b: Floats) -> bool:
    """Whether two waves could be the two families of one mesh."""
    length_a, length_b = math.hypot(a[0], a[1]), math.hypot(b[0], b[1])
    sine = abs(a[0] * b[1] - a[1] * b[0]) / (length_a * length_b)
    return sine >= MIN_CROSSING_SINE and 1 / MAX_ASPECT <= length_a / length_b <= MAX_ASPECT


@kernel
def _grow(peaks: Peaks, seed: int, seed_pair: Indices, free: Mask, diagonal_px: float) -> Indices:
    """Every patch's pair of peaks in the seed's region; -1 outside it.

    It spreads from its clearest patch first, so that a doubtful one cannot lead it astray.
    """
    spans, waves, prominence = peaks.spans_px, peaks.waves, peaks.prominence
    pairs = np.full((len(free), 2), -1)
    pairs[seed, 0], pairs[seed, 1] = seed_pair[0], seed_pair[1]
    frontier = np.zeros(len(free))  # the clarity of the patches that have yet to be spread from
    here = seed
    while here >= 0:
        for there in range(len(free)):
            if not free[there] or pairs[there, 0] >= 0:
                continue
            smaller, larger = min(spans[here], spans[there]), max(spans[here], spans[there])
            distance = _distance(peaks.centres_px, here, there)
            if larger > 2 * smaller or distance > REACH_SPANS * smaller:
                continue
            slack = min(TOLERANCE + TOLERANCE_PER_DIAGONAL * distance / diagonal_px, MAX_TOLERANCE)
            first = _match(waves[here, pairs[here, 0]], waves[there], slack)
            second = _match(waves[here, pairs[here, 1]], waves[there], slack)
            if min(first, second) >= 0 and _cross(waves[there, first], waves[there, second]):
                pairs[there, 0], pairs[there, 1] = first, second
                frontier[there] = min(prominence[there, first], prominence[there, second])
        here = _pop_highest(frontier)
    return pairs


@kernel
def _overtones(peaks: Peaks, pairs: Indices, orders: Indices) -> float:
    """The summed amplitude, over a region, at these whole combinations of its two waves."""
    total, overtone = 0.0, np.zeros(2)
    for patch in range(len(pairs)):
        if pairs[patch, 0] < 0:
            continue
        first, second = peaks.waves[patch, pairs[patch, 0]], peaks.waves[patch, pairs[patch, 1]]
        for order in orders:
            for axis in range(2):
                overtone[axis] = order[0] * first[axis] + order[1] * second[axis]
            match = _match(overtone, peaks.waves[patch], TOLERANCE)
            if match >= 0:
                total += peaks.amplitudes[patch, match]
    return total


@inlined
def _pop_highest(values: Floats) -> int:
    """Clear the highest value and return its index; -1 when all are clear."""
    best = 0
    for index in range(len(values)):
        if values[index] > values[best]:
            best = index
    highest, values[best] = values[best], 0.0
    return best if highest > 0 else -1


@inlined
def _match(wave: Floats, candidates: Floats, tolerance: float) -> int:
    """The strongest candidate that is close to a wave or to its opposite, or -1."""
    for index in range(len(candidates)):
        other = candidates[index]
        squares = wave[0] ** 2 + wave[1] ** 2 + other[0] ** 2 + other[1] ** 2
        if squares - 2 * abs(wave[0] * other[0] + wave[1] * other[1]) < tolerance**2 * squares / 2:
            return index
    return -1
