"""What netting does when bars break, and when it is sewn up. Lengths are in meshes."""

import heapq
import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

from aquatwin.core.arrays import Floats, Floats32, Mask
from aquatwin.sim.net.settings import HoleShape, tear_reach
from aquatwin.sim.net.strands import StrandMap, Strands, hanging, loose_ends, map_strands
from aquatwin.sim.net.weave import Weave, lattice_from_places, places_from_lattice

Range = tuple[float, float]


class Damage(NamedTuple):
    """How the netting behaves round one shape of hole. All are assumed."""

    recoil: Range  # as a share of an evenly stretched net's
    loose_ends: Range  # their length
    limpness: float  # of loose ends: 0 stays straight, 1 curls
    bunching: float  # how much spare twine lies along the rim


DAMAGE: dict[HoleShape, Damage] = {
    "round": Damage((0.55, 0.95), (0.2, 0.65), 1.0, 1.0),
    "worn": Damage((0.7, 1.25), (0.0, 0.2), 2.0, 3.0),
    "slit": Damage((0.1, 0.9), (0.1, 0.7), 0.8, 0.3),
    "ragged": Damage((0.2, 0.9), (0.1, 1.5), 1.0, 1.5),
    "flap": Damage((0.1, 0.7), (0.1, 0.8), 1.0, 0.5),
    "cut": Damage((0.0, 0.15), (0.0, 0.9), 0.05, 0.0),
}
FINE_REACH = 12  # a larger tear is mapped on a coarser grid


@dataclass(frozen=True)
class Tear:
    """A square of netting round a hole or a repair. At its edges the weave is undisturbed."""

    middle: Floats  # the lattice coordinates of its centre
    strands: StrandMap
    extent_m: Floats  # N x 2 places, spread over the square
    clearance: Floats32  # over the square: within the hole, the distance to twine; elsewhere 0
    opening_m: Floats  # N x 2 places round the hole; none for a repair


class _Patch(NamedTuple):
    """A square of whole netting about the origin."""

    reach: int
    knots: Floats
    bars: NDArray[np.int64]  # the pair of knots that each joins
    families: NDArray[np.int64]


def tear(
    weave: Weave, place_m: Floats, broken_bars: int, shape: HoleShape, rng: np.random.Generator
) -> Tear:
    """Break bars outward from a place, and let the rest of the net pull the hole open."""
    patch, damage = _patch(tear_reach(broken_bars)), DAMAGE[shape]
    turn = np.exp(1j * rng.choice([0, np.pi / 2, *rng.uniform(0, math.tau, 3)]))
    whole = _still_held(patch, ~_broken(patch, broken_bars, shape, turn, rng))
    knots = patch.knots + rng.uniform(*damage.recoil) * _recoil(patch, whole)
    strands = hanging(knots[patch.bars[whole]], patch.families[whole], rng)
    strands += _frayed_rim(patch._replace(knots=knots), whole, damage, float(weave.half_twine), rng)
    if shape == "flap":
        strands += _folded_back(patch, ~whole, turn, rng)
    clearance = _clearance(strands, patch.reach, float(weave.half_twine))
    return _placed(weave, place_m, strands, patch.reach, clearance)


def repair(weave: Weave, place_m: Floats, broken_bars: int, rng: np.random.Generator) -> Tear:
    """Netting that has been drawn together and laced, with thicker twine or under a patch."""
    patch = _patch(tear_reach(broken_bars))
    turn = np.exp(1j * rng.uniform(0, math.tau))
    sewn = _broken(patch, broken_bars, "slit" if rng.random() < 0.5 else "round", turn, rng)
    moves = -rng.uniform(0, 0.4) * _recoil(patch, _still_held(patch, ~sewn)).clip(-1, 1)
    tied = np.unique(patch.bars[sewn])
    moves[tied] += rng.normal(0, rng.uniform(0.05, 0.18), (len(tied), 2))
    ends = (patch.knots + moves)[patch.bars]
    strands = hanging(ends, patch.families, rng)
    swell = float(weave.half_twine) * rng.uniform(0, 1.5)
    for _ in range(rng.integers(0, 4)):
        lacing = ends[sewn] + rng.normal(0, 0.25, 2) + rng.normal(0, 0.15, ends[sewn].shape)
        laid = hanging(lacing, patch.families[sewn], rng, slack=rng.uniform(0, 0.4))
        strands += [each._replace(swell=swell) for each in laid]
    tails = ends[rng.choice(np.flatnonzero(sewn), rng.integers(0, 4))]
    paths = loose_ends(tails, rng.uniform(0.5, 2, len(tails)), 1.0, rng)
    strands.append(Strands(paths, np.zeros(len(tails), np.int64), swell))
    return _placed(weave, place_m, strands, patch.reach, np.zeros((3, 3), np.float32))


def _placed(
    weave: Weave, place_m: Floats, strands: list[Strands], reach: int, clearance: Floats32
) -> Tear:
    middle = np.rint(lattice_from_places(weave, place_m[None])[0])
    outlines, _ = cv2.findContours(
        (clearance > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    opening = reach * (2 * np.reshape(outlines, (-1, 2)) / (len(clearance) - 1) - 1)
    extent = reach * _patch(4).knots / 4
    extent_m, opening_m = (places_from_lattice(weave, middle + part) for part in (extent, opening))
    mapped = map_strands(strands, reach, 12 if reach <= FINE_REACH else 5)
    return Tear(middle, mapped, extent_m, clearance, opening_m)


def _patch(reach: int) -> _Patch:
    steps = np.arange(-reach, reach + 1.0)
    knots = np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2)
    number = np.arange(len(knots)).reshape(len(steps), -1)
    upright = np.dstack([number[:-1], number[1:]]).reshape(-1, 2)
    level = np.dstack([number[:, :-1], number[:, 1:]]).reshape(-1, 2)
    return _Patch(reach, knots, np.vstack([upright, level]), np.repeat([0, 1], len(upright)))


def _broken(
    patch: _Patch, count: int, shape: HoleShape, turn: complex, rng: np.random.Generator
) -> Mask:
    """The tear spreads from mesh to mesh, always through the weakest bar on its rim."""
    middles = patch.knots[patch.bars].mean(axis=1) @ (1, 1j)
    # Seen from a quarter of the way into a mesh, the two nearest bars meet at the knot.
    origin = (0.5 if shape == "slit" else 0.25) * complex(*rng.choice([-1, 1], 2))
    strength = _strength((middles - origin) * turn, count, shape, rng)
    strength[np.maximum(abs(middles.real), abs(middles.imag)) > patch.reach - 3] += patch.reach**2
    # Doubled, the middle of each bar and of each mesh has whole coordinates.
    bar_at = dict(zip((2 * middles).tolist(), range(len(middles)), strict=True))
    first = int(strength.argmin())
    rim, met, broken = [(0.0, first)], {first}, np.zeros(len(middles), bool)
    for _ in range(count):
        _, bar = heapq.heappop(rim)
        broken[bar] = True
        across = 1j if patch.families[bar] else 1
        for step in (2, 1 + 1j, 1 - 1j, -2, -1 + 1j, -1 - 1j):
            if (other := bar_at.get(2 * middles[bar] + step * across, first)) not in met:
                met.add(other)
                heapq.heappush(rim, (strength[other], other))
    return broken


def _strength(
    offsets: NDArray[np.complex128], count: int, shape: HoleShape, rng: np.random.Generator
) -> Floats:
    """It rises outward from the tear's origin, and its contours have the hole's shape."""
    along, across = offsets.real, offsets.imag
    strength: Floats = np.hypot(along, across * rng.uniform(1, 1.6))
    if shape == "slit":
        strength = np.hypot(along, across * min(rng.uniform(4, 12), 2 + 30 / math.sqrt(count)))
    elif shape == "cut":
        strength = np.maximum(abs(along), abs(across) * rng.uniform(1, 3))
    elif shape == "flap":
        strength = np.maximum(abs(along) + across * rng.uniform(0.3, 1.2), -4 * across)
    elif shape == "ragged":
        lobes = np.arange(2, 7)[:, None]
        waves = np.cos(lobes * np.angle(offsets) + rng.uniform(0, math.tau, lobes.shape))
        strength *= np.exp((rng.uniform(0, 0.5, lobes.shape) * waves / np.sqrt(lobes)).sum(axis=0))
        strength += rng.normal(0, 0.4, len(offsets))
    return strength


def _still_held(patch: _Patch, unbroken: Mask) -> Mask:
    """Leave out bars that hang by one end, and scraps that have come away."""
    bars_at_knot = np.bincount(patch.bars[unbroken].ravel(), minlength=len(patch.knots))
    held = unbroken & (bars_at_knot[patch.bars] > 1).all(axis=1)
    _, pieces = sparse.csgraph.connected_components(_links(patch, held), directed=False)
    return np.asarray(held & (pieces[patch.bars[:, 0]] == pieces[0]))


def _links(patch: _Patch, whole: Mask) -> sparse.coo_array:
    bars = patch.bars[whole]
    return sparse.coo_array((np.ones(len(bars)), bars.T), shape=(len(patch.knots),) * 2)


def _recoil(patch: _Patch, whole: Mask) -> Floats:
    """How far each knot moves until the tensions of its remaining bars balance."""
    links = _links(patch, whole)
    laplacian = sparse.csgraph.laplacian(links + links.T).tocsr()
    free = (np.abs(patch.knots).max(axis=1) < patch.reach - 1) & (laplacian.diagonal() > 0)
    moves = np.zeros_like(patch.knots)
    moves[free] = spsolve(laplacian[free][:, free], -(laplacian @ patch.knots)[free])
    return moves


def _frayed_rim(
    patch: _Patch, whole: Mask, damage: Damage, half_twine: float, rng: np.random.Generator
) -> list[Strands]:
    """The remains of the broken bars: some hang loose, and the rest bunch along the rim."""
    _, knots, bars, families = patch
    on_rim = np.isin(bars, np.intersect1d(bars[~whole], bars[whole]))
    stubs, roots = np.nonzero(on_rim & ~whole[:, None])
    ends = knots[np.column_stack([bars[stubs, roots], bars[stubs, 1 - roots]])]
    broken_count = np.count_nonzero(~whole)
    lengths = rng.uniform(*damage.loose_ends, len(stubs)).clip(max=0.45 * broken_count**0.55)
    strands = [Strands(loose_ends(ends, lengths, damage.limpness, rng), families[stubs])]

    spare = damage.bunching * (1 - 1.5 / broken_count)  # a larger hole has more spare twine
    for layer in range(math.ceil(spare)):
        chance = min(spare - layer, 1) * on_rim.mean(axis=1) ** 2
        bunched = np.flatnonzero(whole & (rng.random(len(bars)) < chance))
        ends = knots[bars[bunched]] + rng.normal(0, 0.06, (len(bunched), 2, 2))
        swell = layer * half_twine * rng.random() ** 2
        strands += [x._replace(swell=swell) for x in hanging(ends, families[bunched], rng, 0.3)]
    return strands


def _folded_back(
    patch: _Patch, torn: Mask, turn: complex, rng: np.random.Generator
) -> list[Strands]:
    """The torn bars, turned over along the hole's straight side."""
    places = patch.knots @ (1, 1j) * turn
    hinge = places[patch.bars[torn]].imag.min() + 0.5
    places = places.real + 1j * (hinge - rng.uniform(0.25, 0.9) * abs(places.imag - hinge))
    places = (places + rng.normal(0, 0.2) * (places.imag - hinge)) / turn
    ends = np.column_stack([places.real, places.imag])[patch.bars[torn]]
    inside = (np.abs(ends) < patch.reach - 1.5).all(axis=(1, 2))
    return hanging(ends[inside], patch.families[torn][inside], rng)


def _clearance(strands: list[Strands], reach: int, half_twine: float) -> Floats32:
    texels = 32 if reach <= FINE_REACH else 8
    clear = np.ones((2 * reach * texels + 1,) * 2, np.uint8)
    for each in strands:
        paths = np.rint((each.paths + reach) * texels).astype(np.int32)
        cv2.polylines(clear, list(paths), False, (0,))
    gaps = cv2.distanceTransform(clear, cv2.DIST_L2, 5) / texels - half_twine
    _, regions = cv2.connectedComponents((gaps > 0).view(np.uint8), connectivity=4)
    areas = np.bincount(regions.ravel())
    return np.where(regions == 1 + areas[1:].argmax(), gaps, 0).astype(np.float32)
