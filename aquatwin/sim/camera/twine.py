"""The per-pixel work of drawing the net. Lengths are in meshes unless their names say otherwise.

Each inner loop runs along one row in single precision and without branches, so it vectorises.
Unnamed factors set only how the surface looks; they were chosen by eye beside farm footage.
"""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy import float32 as f32
from numpy import uint32 as u32

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.sim.camera.lens import Widened, fill_row
from aquatwin.sim.net import Net
from aquatwin.sim.net.gores import ENDLESS_M, Gores, gore_at, on_gore, short_way, to_seam_m
from aquatwin.sim.net.strands import StrandMap, gap_to_strands
from aquatwin.sim.net.weave import (
    FUZZ_FREQUENCY,
    MAX_HALF_WIDTH,
    TUFT_FREQUENCY,
    Weave,
    fouling_noise,
    lushness,
    to_lattice,
)
from aquatwin.sim.procedural import ease, mix, nearest_whole, saturate, turned_noise
from aquatwin.sim.solids import linear_from_srgb

# The pixel's filter is the slope of `ease`: nearly a Gaussian, and this many deviations wide.
FILTER_WIDTH = f32(2 * 7**0.5)
# A pattern has faded to its mean when a pixel's footprint is this share of its period. With the
# sharpest lens that is a period of 2 px, the finest that pixels can hold.
UNRESOLVED = f32(0.25)
KNOT_RADIUS = f32(4.0)  # relative to half the twine's thickness
GRAIN_FREQUENCY = f32(9.1)  # of the specks in fouling and the braid of twine
WISPINESS = f32(0.4)  # how soft the edge of fouling is, relative to its thickness
ROPE_LAY = f32(1.1)  # rope diameters from one strand to the next
_TINY = f32(1e-4)  # keeps a divisor from zero

Span: TypeAlias = tuple[int, int]  # the first, and one past the last


class Look(NamedTuple):
    """What the camera needs to know of a net, besides its weave."""

    along_per_lattice: tuple[f32, f32]  # the inverse of the weave's matrix, in meshes
    down_per_lattice: tuple[f32, f32]
    meshes_per_m: f32
    gores: Gores
    half_length: f32
    depth: f32
    half_rope: f32
    rope_spacing: tuple[f32, f32]
    twine: tuple[f32, f32, f32]  # reflectance
    fouling: tuple[f32, f32, f32]


@lru_cache(maxsize=1)
def look_of(net: Net) -> Look:
    settings, round_pen = net.settings, net.settings.is_closed
    along, down = np.linalg.inv(net.weave.lattice_per_m * net.mesh_m).astype(f32)
    return Look(
        along_per_lattice=tuple(along),
        down_per_lattice=tuple(down),
        meshes_per_m=f32(1 / net.mesh_m),
        gores=net.gores,
        half_length=f32((ENDLESS_M if round_pen else settings.length_m / 2) / net.mesh_m),
        depth=f32(settings.netting_depth_m / net.mesh_m),
        half_rope=f32(settings.rope_mm / settings.mesh_mm / 2),
        rope_spacing=tuple(np.divide(settings.ropes_apart_m, net.mesh_m, dtype=f32)),
        twine=tuple(linear_from_srgb(settings.colour)),
        fouling=tuple(linear_from_srgb(settings.fouling_colour)),
    )


@kernel
def trace(lattice: Floats32, ropes: Floats32, fields: Widened, weave: Weave, look: Look) -> None:
    """Fill four pictures: each pixel's u and v, and its gap to the nearest bar of each family.

    And two more: its gap to the nearest rope, and how far inside the net's edge it is.
    `fields` are those of `NetSight`: its places, and its ending.
    """
    _, height, width = lattice.shape
    along_m, depth_m = np.empty(width, f32), np.empty(width, f32)
    sunk, to_seam, ending = np.empty(width, f32), np.empty(width, f32), np.empty(width, f32)
    for y in range(height):
        fill_row(fields, 0, y, along_m)
        fill_row(fields, 1, y, depth_m)
        fill_row(fields, 2, y, ending)
        _flatten(along_m, depth_m, sunk, to_seam, look)
        us, vs, gaps_u, gaps_v = lattice[0, y], lattice[1, y], lattice[2, y], lattice[3, y]
        for x in range(width):
            u, v = to_lattice(weave, along_m[x], depth_m[x])
            us[x], vs[x] = u, v
            gaps_u[x], gaps_v[x] = abs(u - nearest_whole(u)), abs(v - nearest_whole(v))
        _find_ropes(ropes[0, y], ropes[1, y], us, vs, sunk, to_seam, ending, look)


@inlined
def _flatten(
    along_m: Floats32, depth_m: Floats32, sunk: Floats32, to_seam: Floats32, look: Look
) -> None:
    """Turn a row of places into flat netting.

    Fill two more rows: how far down that moved each, and its gap to a seam (on the wall, -1).
    """
    gores, any_low = look.gores, False
    for x in range(len(along_m)):
        along_m[x], sunk[x], to_seam[x] = short_way(gores, along_m[x]), f32(0), f32(-1)
        any_low |= depth_m[x] > gores.foot_m
    for x in range(len(along_m) if any_low else 0):
        along, depth = along_m[x], depth_m[x]
        middle, low = gore_at(gores, along), depth > gores.foot_m
        flat_along, flat_depth = on_gore(gores, middle, along, depth)
        seam = to_seam_m(gores, middle, along, depth) * look.meshes_per_m
        along_m[x], depth_m[x] = flat_along if low else along, flat_depth if low else depth
        sunk[x], to_seam[x] = (depth_m[x] - depth) * look.meshes_per_m, seam if low else f32(-1)


@inlined
def _find_ropes(
    gaps: Floats32,
    to_edges: Floats32,
    u: Floats32,
    v: Floats32,
    sunk: Floats32,
    to_seam: Floats32,
    ending: Floats32,
    look: Look,
) -> None:
    """Ropes follow the waviness of the twine. The edges are roped too."""
    for x in range(len(u)):
        along, down = _along_and_down(u[x], v[x], look)
        down -= sunk[x]
        upright = _to_rope(along, look.rope_spacing[0]) if to_seam[x] < 0 else to_seam[x]
        to_edge = min(look.half_length - abs(along), min(down, look.depth - down))
        to_foot = look.gores.foot_m * look.meshes_per_m - down
        if abs(ending[x]) > f32(0.5):
            to_edge = min(to_edge, to_foot if ending[x] > 0 else -to_foot)
        gap = min(upright, _to_rope(down, look.rope_spacing[1]))
        gaps[x], to_edges[x] = min(gap, abs(to_edge - look.half_rope)), to_edge


@kernel
def open_tear(lattice: Floats32, torn: StrandMap, knot: Floats, rows: Span, columns: Span) -> None:
    """Give the pixels that look at a tear round `knot` its gaps, for those of whole netting."""
    # The outer ring of meshes is whole, and leaving it out lets two tears lie nearer each other.
    reach = torn.nearest.shape[1] // 2 // torn.texels_per_mesh - 1
    for y in range(rows[0], rows[1]):
        for x in range(columns[0], columns[1]):
            u, v = f32(lattice[0, y, x] - knot[0]), f32(lattice[1, y, x] - knot[1])
            if abs(u) < reach and abs(v) < reach:
                lattice[2, y, x] = gap_to_strands(torn, 0, u, v)
                lattice[3, y, x] = gap_to_strands(torn, 1, u, v)


@kernel
def shade(
    radiance: Floats32,
    hidden: Floats32,
    lattice: Floats32,
    ropes: Floats32,
    shading: Widened,
    weave: Weave,
    look: Look,
) -> None:
    height, width = hidden.shape
    footprints, crowding = np.empty((2, width), f32), np.empty(width, f32)
    growth = np.empty((3, width), f32)
    paint = np.empty((3, width), f32)
    gain, veil = np.empty(width, f32), np.empty(width, f32)
    for y in range(height):
        u, v, gaps_u, gaps_v = lattice[0, y], lattice[1, y], lattice[2, y], lattice[3, y]
        fill_row(shading, 0, y, footprints[0])
        fill_row(shading, 1, y, footprints[1])
        fill_row(shading, 8, y, crowding)
        _grow(growth, u, v, footprints, weave)
        _paint_bars(paint, gaps_u, gaps_v, footprints, growth, crowding, weave)
        _paint_ropes(paint, u, v, ropes[0, y], ropes[1, y], footprints, growth, look)
        for c in range(3):
            fill_row(shading, 2 + c, y, gain)
            fill_row(shading, 5 + c, y, veil)
            _blend(radiance[c, y], hidden[y], paint, gain, veil, look.twine[c], look.fouling[c])


@inlined
def _grow(growth: Floats32, u: Floats32, v: Floats32, footprints: Floats32, weave: Weave) -> None:
    """Fill three rows: the fouling's thickness, the surface's brightness, and its pallor."""
    roughness = f32(0.35) + f32(0.65) * saturate(f32(40) * weave.growth)
    for x in range(len(u)):
        footprint, scale = f32(0.5) * (footprints[0, x] + footprints[1, x]), weave.growth_frequency
        patch, tuft, fuzz = fouling_noise(scale * u[x], scale * v[x], weave.key)
        # One wave of noise spans two of its features.
        tuft *= _resolved(f32(0.5) * footprint * scale * TUFT_FREQUENCY)
        fuzz *= _resolved(f32(0.35) * footprint * scale * FUZZ_FREQUENCY)
        grain = turned_noise(u[x], v[x], GRAIN_FREQUENCY, weave.key)
        grain *= _resolved(f32(0.35) * footprint * GRAIN_FREQUENCY)
        thickness = weave.growth * lushness(patch, tuft, fuzz) * (f32(1) + f32(0.5) * grain)
        speckle = f32(0.45) * fuzz + f32(0.2) * tuft + f32(0.35) * grain
        growth[0, x] = thickness
        growth[1, x] = f32(1) + roughness * speckle * (f32(1) + f32(0.6) * speckle)
        growth[2, x] = saturate(f32(3) * thickness * (tuft + f32(0.5) * fuzz + f32(0.3)))


@inlined
def _paint_bars(
    paint: Floats32,
    gaps_u: Floats32,
    gaps_v: Floats32,
    footprints: Floats32,
    growth: Floats32,
    crowding: Floats32,
    weave: Weave,
) -> None:
    """Fill three rows: the net's opacity, and the amounts of twine's and of fouling's colour."""
    for x in range(len(gaps_u)):
        gap_u, gap_v, thickness = gaps_u[x], gaps_v[x], growth[0, x]
        knot = saturate(f32(1) - (gap_u + gap_v) / (KNOT_RADIUS * weave.half_twine))
        half = crowding[x] * weave.half_twine * (f32(1) + weave.knots * knot)
        half = min(half + thickness, MAX_HALF_WIDTH)
        wisps = WISPINESS * min(thickness, f32(0.3))
        upright = _bars(gap_u, half, footprints[0, x], wisps)
        level = _bars(gap_v, half, footprints[1, x], wisps)
        opacity = upright + level - upright * level
        # Round bars are bright along their middles, and level ones catch more light from above.
        footprint = footprints[0, x] + footprints[1, x]
        crest = f32(0.3) - f32(0.6) * saturate(min(gap_u, gap_v) / half)
        crest *= saturate(f32(2) - footprint / half)
        bright = (f32(0.75) * opacity + f32(0.25) * level) * growth[1, x] * (f32(1) + crest)
        pallor = growth[2, x]
        fouled = saturate(f32(2) * thickness / half - crest) * (f32(1) - f32(0.7) * pallor)
        paint[0, x] = opacity
        paint[1, x] = bright * (f32(1) - fouled) * (f32(1) - f32(0.25) * pallor)
        paint[2, x] = bright * fouled


@inlined
def _paint_ropes(
    paint: Floats32,
    u: Floats32,
    v: Floats32,
    gaps: Floats32,
    to_edges: Floats32,
    footprints: Floats32,
    growth: Floats32,
    look: Look,
) -> None:
    """Lay the ropes over the bars, and cut the net off at its edges."""
    roped = f32(1) if look.half_rope > 0 else f32(0)
    lay = f32(2) * ROPE_LAY * look.half_rope + _TINY
    first, end = _roped_span(gaps, to_edges, footprints, growth, look)
    for x in range(first, end):
        along, down = _along_and_down(u[x], v[x], look)
        gap, to_edge = gaps[x], to_edges[x]
        footprint = f32(0.5) * (footprints[0, x] + footprints[1, x]) + _TINY
        sharpness = f32(1) / (FILTER_WIDTH * footprint)
        half = look.half_rope + growth[0, x] + _TINY
        rope = roped * _band(gap, half, sharpness)
        twist = (along + down) / lay
        strand = (f32(0.25) - abs(twist - nearest_whole(twist))) * _resolved(footprint / lay)
        bright = (f32(1.15) + f32(2) * strand - f32(0.5) * saturate(gap / half)) * growth[1, x]
        fouled = saturate(f32(3) * growth[0, x] / half)

        within = saturate(f32(0.5) + to_edge * sharpness)
        paint[0, x] = within * mix(paint[0, x], f32(1), rope)
        paint[1, x] = within * mix(paint[1, x], bright * (f32(1) - fouled), rope)
        paint[2, x] = within * mix(paint[2, x], bright * fouled, rope)


@inlined
def _roped_span(
    gaps: Floats32, to_edges: Floats32, footprints: Floats32, growth: Floats32, look: Look
) -> tuple[u32, u32]:
    """The part of a row that a rope or an edge reaches. In most rows it is narrow, or empty."""
    first, end = len(gaps), 0
    for x in range(len(gaps)):
        blur = f32(0.25) * FILTER_WIDTH * (footprints[0, x] + footprints[1, x])
        reached = min(gaps[x] - look.half_rope - growth[0, x], to_edges[x]) < blur
        first, end = min(first, x + len(gaps) * (not reached)), max(end, (x + 1) * reached)
    return u32(first), u32(end)  # a loop between signed bounds would not vectorise


@inlined
def _along_and_down(u: f32, v: f32, look: Look) -> tuple[f32, f32]:
    along = look.along_per_lattice[0] * u + look.along_per_lattice[1] * v
    down = look.down_per_lattice[0] * u + look.down_per_lattice[1] * v
    return along, down


@inlined
def _blend(
    radiance: Floats32,
    hidden: Floats32,
    paint: Floats32,
    gain: Floats32,
    veil: Floats32,
    twine: f32,
    fouling: f32,
) -> None:
    for x in range(len(radiance)):
        reflected = (paint[1, x] * twine + paint[2, x] * fouling) * gain[x]
        radiance[x] += (f32(1) - hidden[x]) * (reflected + paint[0, x] * (veil[x] - radiance[x]))


@inlined
def _bars(gap: f32, half: f32, footprint: f32, wisps: f32) -> f32:
    """The share of a pixel that one family of bars covers."""
    sharpness = f32(1) / (FILTER_WIDTH * f32(np.sqrt(footprint**2 + wisps**2)) + _TINY)
    sharp = _band(gap, half, sharpness) + _band(max(f32(1) - gap, gap), half, sharpness)
    # Only in a hole is the nearest bar more than half a mesh away.
    mean = f32(2) * half * saturate(f32(2) * (f32(1) - gap))
    return saturate(mix(mean, sharp, _resolved(footprint)))


@inlined
def _band(gap: f32, half: f32, sharpness: f32) -> f32:
    """The share of a pixel's filter that falls on a band whose middle is `gap` away."""
    return ease(f32(0.5) + (gap + half) * sharpness) - ease(f32(0.5) + (gap - half) * sharpness)


@inlined
def _resolved(footprint_in_periods: f32) -> f32:
    """The share of a pattern that is drawn: all of it, until it nears the pixels' limit."""
    return saturate(f32(3) * (f32(1) - footprint_in_periods / UNRESOLVED))


@inlined
def _to_rope(place: f32, spacing: f32) -> f32:
    return abs(place - spacing * (f32(np.floor(place / spacing)) + f32(0.5)))
