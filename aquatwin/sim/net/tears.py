"""What netting does when bars break. Lengths here are in meshes, on the lattice."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

from aquatwin.core.arrays import Floats, Floats32, Mask
from aquatwin.sim.net.settings import tear_reach
from aquatwin.sim.net.weave import Weave, lattice_from_places, places_from_lattice

TEXELS_PER_MESH = 32
# The share of an evenly stretched net's recoil that slack twine shows (assumed).
RECOIL = (0.55, 0.95)
LOOSE_END_LENGTH = (0.2, 0.65)
_ALONG_A_STRAND = np.linspace(0, 1, 7)[:, None]


@dataclass(frozen=True)
class Tear:
    """A square of netting round a hole. At its edges the twine is as it is everywhere else."""

    middle: Floats  # the lattice coordinates of the central texel
    reach: int  # from there to each edge
    gaps: Floats32  # 2 x side x side: the distance to the nearest twine of each family
    opening_m: Floats  # N x 2 places, along the edge of the twine round the hole
    extent_m: Floats  # N x 2 places, spread over the square


class Strand(NamedTuple):
    path: Floats  # N x 2
    family: int  # 0: a bar at a whole u; 1: a bar at a whole v


def tear(weave: Weave, place_m: Floats, broken_bars: int, rng: np.random.Generator) -> Tear:
    """Break the bars nearest to a place, and let the rest of the net pull the hole open."""
    reach = tear_reach(broken_bars)
    knots, bars, families = _grid(reach)
    # Seen from a quarter of the way into a mesh, the two nearest bars meet at the knot.
    centre = rng.choice([-0.25, 0.25], 2)
    broken = _nearest(knots[bars].mean(axis=1) - centre, broken_bars, rng)
    whole = _still_held(bars, ~broken)
    knots += rng.uniform(*RECOIL) * _recoil(knots, bars[whole], reach)

    strands = [
        Strand(_hanging(knots[bar], rng), family)
        for bar, family in zip(bars[whole], families[whole], strict=True)
    ]
    strands += _frayed_rim(knots, bars, families, whole, rng)
    gaps = _distances(strands, reach)
    middle = np.rint(lattice_from_places(weave, place_m[None])[0])
    opening = _opening(gaps.min(axis=0), float(weave.half_twine)) - reach
    extent = reach * _grid(2)[0] / 2
    opening_m, extent_m = (places_from_lattice(weave, middle + part) for part in (opening, extent))
    return Tear(middle, reach, gaps, opening_m, extent_m)


def _grid(reach: int) -> tuple[Floats, NDArray[np.int64], NDArray[np.int64]]:
    """The knots of a square of net, the pair of knots that each bar joins, and its family."""
    steps = np.arange(-reach, reach + 1.0)
    knots = np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2)
    number = np.arange(len(knots)).reshape(len(steps), -1)
    upright = np.dstack([number[:-1], number[1:]]).reshape(-1, 2)
    level = np.dstack([number[:, :-1], number[:, 1:]]).reshape(-1, 2)
    return knots, np.vstack([upright, level]), np.repeat([0, 1], len(upright))


def _nearest(offsets: Floats, count: int, rng: np.random.Generator) -> Mask:
    """The `count` offsets that fall within an ellipse of random shape."""
    turned = (offsets[:, 0] + 1j * offsets[:, 1]) * np.exp(1j * rng.uniform(0, np.pi))
    distance = np.hypot(turned.real, turned.imag * rng.uniform(1, 1.6))
    return np.isin(np.arange(len(offsets)), np.argsort(distance)[:count])


def _still_held(bars: NDArray[np.int64], unbroken: Mask) -> Mask:
    """Leave out each bar that is the last one at its knot: it hangs as a loose end."""
    bars_at_knot = np.bincount(bars[unbroken].ravel(), minlength=bars.max() + 1)
    held: Mask = unbroken & (bars_at_knot[bars] > 1).all(axis=1)
    return held


def _recoil(knots: Floats, bars: NDArray[np.int64], reach: int) -> Floats:
    """How far each knot moves until the tensions of its remaining bars balance."""
    links = sparse.coo_array((np.ones(len(bars)), bars.T), shape=(len(knots),) * 2)
    laplacian = sparse.csgraph.laplacian(links + links.T).tocsr()
    free = (np.abs(knots).max(axis=1) < reach - 1) & (laplacian.diagonal() > 0)
    moves = np.zeros_like(knots)
    moves[free] = spsolve(laplacian[free][:, free], -(laplacian @ knots)[free])
    return moves


def _hanging(ends: Floats, rng: np.random.Generator, slack: float = 0.0) -> Floats:
    """A bar between two knots. One that is longer than the gap bows to a side."""
    chord = ends[1] - ends[0]
    spare = max(1 - math.hypot(*chord), 0) + slack
    bow = rng.uniform(-2, 2) * spare * np.array([chord[1], -chord[0]])
    t = _ALONG_A_STRAND
    return np.asarray(ends[0] + t * chord + t * (1 - t) * bow)


def _frayed_rim(
    knots: Floats,
    bars: NDArray[np.int64],
    families: NDArray[np.int64],
    whole: Mask,
    rng: np.random.Generator,
) -> list[Strand]:
    """The remains of the broken bars: some hang loose, and the rest bunch along the rim."""
    on_rim = np.intersect1d(bars[~whole], bars[whole])
    strands = []
    for bar, family in zip(bars[~whole], families[~whole], strict=True):
        for root, tip in (bar, bar[::-1]):
            if root in on_rim:
                strands.append(Strand(_loose_end(knots[root], knots[tip], rng), family))
    bunching = 1 - 2 / np.count_nonzero(~whole)  # a larger hole has more spare twine
    for index in np.flatnonzero(whole & np.isin(bars, on_rim).any(axis=1)):
        if rng.random() < bunching * np.isin(bars[index], on_rim).mean() ** 2:
            ends = knots[bars[index]] + rng.normal(0, 0.06, (2, 2))
            strands.append(Strand(_hanging(ends, rng, slack=0.4), families[index]))
    return strands


def _loose_end(root: Floats, toward: Floats, rng: np.random.Generator) -> Floats:
    """A stub that sets out as its bar ran, and curls away."""
    curl = rng.choice([-1, 1]) * (rng.uniform(0.2, 1.1) + rng.uniform(0.5, 2) * _ALONG_A_STRAND)
    heading = math.atan2(toward[1] - root[1], toward[0] - root[0]) + curl
    steps = np.hstack([np.cos(heading), np.sin(heading)]) / len(heading)
    path: Floats = root + rng.uniform(*LOOSE_END_LENGTH) * (np.cumsum(steps, axis=0) - steps[0])
    return path


def _distances(strands: list[Strand], reach: int) -> Floats32:
    side = 2 * reach * TEXELS_PER_MESH + 1
    gaps = np.empty((2, side, side), np.float32)
    for family in (0, 1):
        paths = [strand.path for strand in strands if strand.family == family]
        texels = np.rint((np.array(paths) + reach) * TEXELS_PER_MESH).astype(np.int32)
        clear = cv2.polylines(np.ones((side, side), np.uint8), list(texels), False, (0,))
        gaps[family] = cv2.distanceTransform(clear, cv2.DIST_L2, 5) / TEXELS_PER_MESH
    return gaps


def _opening(gap: Floats32, half_twine: float) -> Floats:
    """The outline of the clear region that holds the widest gap."""
    _, regions = cv2.connectedComponents((gap > half_twine).astype(np.uint8), connectivity=4)
    hole = (regions == regions.flat[gap.argmax()]).astype(np.uint8)
    (outline,), _ = cv2.findContours(hole, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return np.asarray(outline[:, 0] / TEXELS_PER_MESH, dtype=float)
