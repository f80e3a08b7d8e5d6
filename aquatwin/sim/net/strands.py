"""Twine that has left its place in the weave. Lengths are in meshes, on the lattice."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.sim.procedural import saturate

FAR = f32(1.1)  # twine that is further off than this changes no pixel
_ALONG = np.linspace(0, 1, 7)[:, None]
_STRAIGHT = 0.02  # a bar with less spare length than this is one segment


class Strands(NamedTuple):
    """N lengths of twine, each a line through K points."""

    paths: Floats  # N x K x 2
    families: NDArray[np.int64]  # 0: from a bar at a whole u; 1: at a whole v
    swell: float | Floats = 0.0  # added to the twine's radius


class StrandMap(NamedTuple):
    """Straight segments, and a grid that says which of each family is nearest to each texel."""

    segments: Floats32  # N x 5: a start, the step to the end, and the swell
    nearest: NDArray[np.int32]  # 2 x side x side, about the origin
    texels_per_mesh: int


def hanging(
    ends: Floats, families: NDArray[np.int64], rng: np.random.Generator, slack: float = 0.0
) -> list[Strands]:
    """Bars between N x 2 knots. One that is longer than its gap bows to a side."""
    chords = ends[:, 1] - ends[:, 0]
    spare = np.maximum(1 - np.hypot(*chords.T), 0) + slack
    bows = (rng.uniform(-2, 2, len(ends)) * spare)[:, None] * chords[:, ::-1] * (1, -1)
    paths = ends[:, :1] + _ALONG * chords[:, None] + _ALONG * (1 - _ALONG) * bows[:, None]
    taut = spare < _STRAIGHT
    return [Strands(ends[taut], families[taut]), Strands(paths[~taut], families[~taut])]


def loose_ends(
    bars: Floats, lengths: Floats, limpness: float, rng: np.random.Generator
) -> NDArray[np.float64]:
    """The paths of stubs that set out as N x 2 broken bars ran, and curl away."""
    count = len(bars), 1, 1
    curls = rng.uniform(0.2, 1.1, count) + rng.uniform(0.5, 2, count) * _ALONG
    ran_u, ran_v = (bars[:, 1] - bars[:, 0]).T
    headings = np.arctan2(ran_v, ran_u)[:, None, None]
    headings = headings + limpness * rng.choice([-1, 1], count) * curls
    steps = np.dstack([np.cos(headings), np.sin(headings)]) / len(_ALONG)
    paths: Floats = bars[:, :1] + lengths[:, None, None] * (np.cumsum(steps, axis=1) - steps[:, :1])
    return paths


def map_strands(strands: Sequence[Strands], reach: int, texels_per_mesh: int) -> StrandMap:
    rows, families = [], []
    for paths, family, swell in strands:
        swells = np.broadcast_to(np.reshape(swell, (-1, 1)), paths[:, 1:, 0].shape)
        rows.append(np.dstack([paths[:, :-1], np.diff(paths, axis=1), swells]).reshape(-1, 5))
        families.append(np.repeat(family, paths.shape[1] - 1))
    nowhere = [4.0 * reach, 4.0 * reach, 0, 0, 0]  # the nearest of texels that have none near
    segments = np.vstack([nowhere, *rows], dtype=f32)
    nearest = _nearest(segments, np.concatenate([[0], *families]), reach, texels_per_mesh)
    return StrandMap(segments, nearest, texels_per_mesh)


@inlined
def gap_to_strands(strands: StrandMap, family: int, u: f32, v: f32) -> f32:
    """The exact distance to the nearest twine of one family, however coarse the grid."""
    middle, gap = strands.nearest.shape[1] // 2, FAR
    column = int(middle + u * strands.texels_per_mesh)
    row = int(middle + v * strands.texels_per_mesh)
    last = -1
    for corner in range(4):
        number = strands.nearest[family, row + corner // 2, column + corner % 2]
        if number != last:
            gap, last = min(gap, _gap(strands.segments, number, u, v)), number
    return max(gap, f32(0))


@inlined
def _gap(segments: Floats32, number: int, u: f32, v: f32) -> f32:
    across, down = u - segments[number, 0], v - segments[number, 1]
    step_u, step_v = segments[number, 2], segments[number, 3]
    share = saturate((across * step_u + down * step_v) / (step_u**2 + step_v**2 + f32(1e-9)))
    across, down = across - share * step_u, down - share * step_v
    return f32(f32(np.sqrt(across * across + down * down)) - segments[number, 4])


@kernel
def _nearest(
    segments: Floats32, families: NDArray[np.int64], reach: int, texels: int
) -> NDArray[np.int32]:
    side = 2 * reach * texels + 1
    nearest, gaps = np.zeros((2, side, side), np.int32), np.full((2, side, side), FAR)
    for number in range(1, len(segments)):
        u, v, step_u, step_v, _ = segments[number]
        left, right = _texel_span(u + reach, step_u, texels, side)
        top, bottom = _texel_span(v + reach, step_v, texels, side)
        for row in range(top, bottom):
            best, best_gaps = nearest[families[number], row], gaps[families[number], row]
            for column in range(left, right):
                gap = _gap(
                    segments, number, f32(column / texels - reach), f32(row / texels - reach)
                )
                if gap < best_gaps[column]:
                    best[column], best_gaps[column] = number, gap
    return nearest


@inlined
def _texel_span(start: float, step: float, texels: int, side: int) -> tuple[int, int]:
    low, high = min(start, start + step) - FAR, max(start, start + step) + FAR
    return max(math.ceil(low * texels), 0), min(int(high * texels) + 1, side)
