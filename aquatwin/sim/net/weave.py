"""The twine and its fouling, as functions of place.

Lattice coordinates (u, v) count meshes: bars lie where either is a whole number, and knots where
both are. The twine's waviness is in the map from the unrolled net to the lattice.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy import uint32 as u32

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.sim.net.settings import NetSettings
from aquatwin.sim.procedural import nearest_whole, noise, saturate, turned_noise

# Amplitudes are in meshes and frequencies per mesh, all assumed from farm footage.
KINK_AMPLITUDE, KINK_FREQUENCY = f32(0.065), f32(1.37)  # of single bars
SAG_AMPLITUDE, SAG_FREQUENCY = f32(0.13), f32(0.083)  # of whole rows
PATCH_FREQUENCY, CLUMP_FREQUENCY, TUFT_FREQUENCY = f32(0.047), f32(0.23), f32(0.9)
FUZZ_FREQUENCY = f32(3.7)
CRIMP_AMPLITUDE = 0.085
MAX_HALF_WIDTH = f32(0.6)  # fouled bars this wide have closed the mesh between them

_CALIBRATION_POINTS = 20_000


class Weave(NamedTuple):
    """One net's pattern, in the form that compiled code takes."""

    u_per_m: tuple[f32, f32]  # along and down
    v_per_m: tuple[f32, f32]
    waviness: f32
    crimp: f32  # in meshes
    knots: f32
    half_twine: f32  # in meshes
    growth: f32  # meshes of fouling to each side of a bar, for each unit of `lushness`
    growth_frequency: f32  # relative to that of hydroids
    key: u32

    @property
    def lattice_per_m(self) -> Floats:
        """The matrix that takes (along, depth) to (u, v), but for the waviness."""
        return np.array([self.u_per_m, self.v_per_m], dtype=float)


def make_weave(settings: NetSettings, rng: np.random.Generator) -> Weave:
    skew = math.radians(settings.skew_deg)
    first = math.pi / 4 + skew / 2 if settings.hanging == "diamond" else 0.0
    slopes = np.array([first, first + math.pi / 2 - skew])
    bars_m = settings.mesh_mm / 1000 * np.array([np.cos(slopes), np.sin(slopes)])
    u_per_m, v_per_m = np.linalg.inv(bars_m).astype(f32)
    half_twine = settings.twine_mm / settings.mesh_mm / math.cos(skew) / 2
    key = u32(rng.integers(2**32))
    return Weave(
        tuple(u_per_m),
        tuple(v_per_m),
        f32(settings.waviness),
        f32(CRIMP_AMPLITUDE * settings.crimp),
        f32(settings.knots),
        f32(half_twine),
        f32(_growth_that_blocks(settings.fouling, half_twine, key, rng)),
        f32(1 / settings.fouling_scale),
        key,
    )


@inlined
def to_lattice(weave: Weave, along_m: f32, depth_m: f32) -> tuple[f32, f32]:
    u = weave.u_per_m[0] * along_m + weave.u_per_m[1] * depth_m
    v = weave.v_per_m[0] * along_m + weave.v_per_m[1] * depth_m
    stray_u = _stray(u, v, weave.key)
    stray_v = _stray(v, u, u32(weave.key + u32(1)))
    return (
        u + weave.waviness * stray_u + weave.crimp * _wave(v),
        v + weave.waviness * stray_v + weave.crimp * _wave(u),
    )


@inlined
def _wave(turns: f32) -> f32:
    """Nearly a sine, from two parabolas."""
    phase = turns - nearest_whole(turns)
    return f32(16) * phase * (f32(0.5) - abs(phase))


@inlined
def _stray(across: f32, along: f32, key: u32) -> f32:
    """How far a bar lies to one side of its straight line."""
    kink = noise(across * f32(0.61), along * KINK_FREQUENCY, key)
    sag = turned_noise(across, along, SAG_FREQUENCY, u32(key + u32(2)))
    return KINK_AMPLITUDE * kink + SAG_AMPLITUDE * sag


@inlined
def fouling_noise(u: f32, v: f32, key: u32) -> tuple[f32, f32, f32]:
    """Patches, tufts and fuzz, each between -1 and 1."""
    patch = f32(0.6) * turned_noise(u, v, PATCH_FREQUENCY, u32(key + u32(4)))
    patch += f32(0.4) * turned_noise(v, u, CLUMP_FREQUENCY, u32(key + u32(5)))
    tuft = turned_noise(u, v, TUFT_FREQUENCY, u32(key + u32(6)))
    return patch, tuft, turned_noise(v, u, FUZZ_FREQUENCY, u32(key + u32(7)))


@inlined
def lushness(patch: f32, tuft: f32, fuzz: f32) -> f32:
    """How thickly fouling grows: a film everywhere, and ragged tufts where a patch thrives."""
    thriving = saturate(f32(0.5) + f32(0.8) * patch)
    bushy = saturate(f32(0.8) * tuft + f32(0.6) * patch)
    film = f32(0.4) + f32(0.6) * thriving
    return (film + f32(4) * bushy * bushy * thriving) * (f32(1) + f32(0.65) * fuzz)


def lattice_from_places(weave: Weave, places_m: Floats) -> Floats:
    """The lattice coordinates of N x 2 places (along, depth)."""
    return _lattice_of_each(weave, np.ascontiguousarray(places_m, dtype=f32)).astype(float)


def places_from_lattice(weave: Weave, lattice: Floats) -> Floats:
    """The inverse of `lattice_from_places`."""
    to_metres = np.linalg.inv(weave.lattice_per_m).T
    places_m = lattice @ to_metres
    for _ in range(10):  # waviness and crimp are small strains, so this converges
        places_m += (lattice - lattice_from_places(weave, places_m)) @ to_metres
    return places_m


def _growth_that_blocks(
    share: float, half_twine: float, key: u32, rng: np.random.Generator
) -> float:
    """The growth at which fouling blocks this share of the clean net's openings."""
    lush = _lushness_of_each(rng.uniform(0, 2000, (_CALIBRATION_POINTS, 2)).astype(f32), key)
    growths = np.concatenate([[0], np.geomspace(0.002, 2, 40)]).astype(f32)
    blocked = _blocked(np.outer(growths, lush), half_twine).mean(axis=1)
    return float(np.interp(share, blocked, growths))


def blocked_shares(weave: Weave, lattice: Floats32) -> Floats32:
    """At N x 2 points, the share of a mesh's opening that the growth there would block."""
    lush = _lushness_of_each(lattice * weave.growth_frequency, weave.key)
    return _blocked(weave.growth * lush, float(weave.half_twine))


def _blocked(thickness: Floats32, half_twine: float) -> Floats32:
    return np.asarray(1 - np.maximum(1 - thickness / f32(0.5 - half_twine), 0) ** 2, f32)


@kernel
def _lattice_of_each(weave: Weave, places_m: Floats32) -> Floats32:
    lattice = np.empty_like(places_m)
    for i in range(len(places_m)):
        lattice[i, 0], lattice[i, 1] = to_lattice(weave, places_m[i, 0], places_m[i, 1])
    return lattice


@kernel
def _lushness_of_each(lattice: Floats32, key: u32) -> Floats32:
    lush = np.empty(len(lattice), f32)
    for i in range(len(lattice)):
        patch, tuft, fuzz = fouling_noise(lattice[i, 0], lattice[i, 1], key)
        lush[i] = lushness(patch, tuft, fuzz)
    return lush
