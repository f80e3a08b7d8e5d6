"""The per-pixel work of drawing the net. Lengths are in meshes unless their names say otherwise.

Each inner loop runs along one row in single precision and without branches, so it vectorises.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from aquatwin.core.arrays import Floats32
from aquatwin.core.compiled import inlined, kernel
from aquatwin.sim.camera.lens import fill_row
from aquatwin.sim.net import Net
from aquatwin.sim.net.weave import (
    FUZZ_FREQUENCY,
    MAX_HALF_WIDTH,
    TUFT_FREQUENCY,
    Weave,
    fouling_noise,
    lushness,
    to_lattice,
)
from aquatwin.sim.procedural import ease, mix, nearest_whole, saturate
from aquatwin.sim.solids import linear_from_srgb

# The pixel's filter is the slope of `ease`: nearly a Gaussian, and this many deviations wide.
FILTER_WIDTH = f32(2 * 7**0.5)
# A pattern has faded to its mean when a pixel's footprint is this share of its period. With the
# sharpest lens that is a period of 2 px, the finest that pixels can hold.
UNRESOLVED = f32(0.25)
KNOT_SWELL, KNOT_RADIUS = f32(0.6), f32(4.0)  # relative to half the twine's thickness
ROPE_LAY = f32(1.1)  # rope diameters from one strand to the next
_ENDLESS_M = 1e6


class Look(NamedTuple):
    """What the camera needs to know of a net, besides its weave."""

    mesh_m: f32
    lap_m: f32  # after which a pen's wall comes round again
    half_length_m: f32
    depth_m: f32
    half_rope: f32
    rope_spacing: tuple[f32, f32]
    twine: tuple[f32, f32, f32]  # reflectance
    fouling: tuple[f32, f32, f32]


def look_of(net: Net) -> Look:
    settings, round_pen = net.settings, net.settings.shape == "cylinder"
    return Look(
        mesh_m=f32(net.mesh_m),
        lap_m=f32(settings.length_m if round_pen else _ENDLESS_M),
        half_length_m=f32(_ENDLESS_M if round_pen else settings.length_m / 2),
        depth_m=f32(settings.depth_m),
        half_rope=f32(settings.rope_mm / settings.mesh_mm / 2),
        rope_spacing=tuple(np.divide(settings.rope_spacing_m, net.mesh_m, dtype=f32)),
        twine=tuple(linear_from_srgb(settings.colour)),
        fouling=tuple(linear_from_srgb(settings.fouling_colour)),
    )


@kernel
def trace(places_m: Floats32, weave: Weave, look: Look, height: int, width: int) -> Floats32:
    """Four pictures: each pixel's u and v, and its distances to the nearest bar of each family."""
    lattice = np.empty((4, height, width), f32)
    along_m, depth_m = np.empty(width, f32), np.empty(width, f32)
    for y in range(height):
        fill_row(places_m[0], y, along_m)
        fill_row(places_m[1], y, depth_m)
        us, vs, gaps_u, gaps_v = lattice[0, y], lattice[1, y], lattice[2, y], lattice[3, y]
        for x in range(width):
            unrolled_m = along_m[x] - look.lap_m * nearest_whole(along_m[x] / look.lap_m)
            u, v = to_lattice(weave, unrolled_m, depth_m[x])
            us[x], vs[x] = u, v
            gaps_u[x], gaps_v[x] = abs(u - nearest_whole(u)), abs(v - nearest_whole(v))
    return lattice


@kernel
def shade(
    radiance: Floats32,
    hidden: Floats32,
    lattice: Floats32,
    shading: Floats32,
    weave: Weave,
    look: Look,
) -> None:
    height, width = hidden.shape
    footprints = np.empty((2, width), f32)
    growth = np.empty((3, width), f32)
    paint = np.empty((3, width), f32)
    gain, veil = np.empty(width, f32), np.empty(width, f32)
    for y in range(height):
        u, v, gaps_u, gaps_v = lattice[0, y], lattice[1, y], lattice[2, y], lattice[3, y]
        fill_row(shading[0], y, footprints[0])
        fill_row(shading[1], y, footprints[1])
        _grow(growth, u, v, footprints, weave)
        _paint_bars(paint, gaps_u, gaps_v, footprints, growth, weave)
        _paint_ropes(paint, u, v, footprints, growth, weave, look)
        for c in range(3):
            fill_row(shading[2 + c], y, gain)
            fill_row(shading[5 + c], y, veil)
            _blend(radiance[c, y], hidden[y], paint, gain, veil, look.twine[c], look.fouling[c])


@kernel
def _grow(growth: Floats32, u: Floats32, v: Floats32, footprints: Floats32, weave: Weave) -> None:
    """Fill three rows: the fouling's thickness, the surface's brightness, and its pallor."""
    for x in range(len(u)):
        footprint = f32(0.5) * (footprints[0, x] + footprints[1, x])
        patch, tuft, fuzz = fouling_noise(u[x], v[x], weave.key)
        # One wave of noise spans two of its features.
        tuft *= _resolved(f32(0.5) * footprint * TUFT_FREQUENCY)
        fuzz *= _resolved(f32(0.4) * footprint * FUZZ_FREQUENCY)
        thickness = weave.growth * lushness(patch, tuft, fuzz)
        roughness = f32(0.3) + saturate(f32(20) * weave.growth) * f32(0.7)
        growth[0, x] = thickness
        growth[1, x] = f32(1) + roughness * (f32(0.5) * fuzz + f32(0.3) * tuft)
        growth[2, x] = saturate(f32(2.5) * thickness * (tuft + f32(0.6)))


@kernel
def _paint_bars(
    paint: Floats32,
    gaps_u: Floats32,
    gaps_v: Floats32,
    footprints: Floats32,
    growth: Floats32,
    weave: Weave,
) -> None:
    """Fill three rows: the net's opacity, and the amounts of twine's and of fouling's colour."""
    for x in range(len(gaps_u)):
        gap_u, gap_v, thickness = gaps_u[x], gaps_v[x], growth[0, x]
        knot = saturate(f32(1) - (gap_u + gap_v) / (KNOT_RADIUS * weave.half_twine))
        half = min(weave.half_twine * (f32(1) + KNOT_SWELL * knot) + thickness, MAX_HALF_WIDTH)
        upright = _bars(gap_u, half, footprints[0, x])
        level = _bars(gap_v, half, footprints[1, x])
        opacity = upright + level - upright * level
        # Level bars catch more of the light from above than upright ones.
        bright = (f32(0.8) * opacity + f32(0.3) * level) * growth[1, x]
        fouled = saturate(f32(1.3) * thickness / half) * (f32(1) - f32(0.6) * growth[2, x])
        paint[0, x] = opacity
        paint[1, x] = bright * (f32(1) - fouled + f32(0.3) * growth[2, x])
        paint[2, x] = bright * fouled


@kernel
def _paint_ropes(
    paint: Floats32,
    u: Floats32,
    v: Floats32,
    footprints: Floats32,
    growth: Floats32,
    weave: Weave,
    look: Look,
) -> None:
    """Lay the ropes over the bars, and cut the net off at its edges."""
    cos, sin = weave.cos_per_m * look.mesh_m, weave.sin_per_m * look.mesh_m
    roped = f32(1) if look.half_rope > 0 else f32(0)
    lay = f32(2) * ROPE_LAY * look.half_rope + f32(1e-3)
    for x in range(len(u)):
        along, down = cos * u[x] - sin * v[x], sin * u[x] + cos * v[x]
        footprint = f32(0.5) * (footprints[0, x] + footprints[1, x]) + f32(1e-4)
        sharpness = f32(1) / (FILTER_WIDTH * footprint)
        gap = min(_to_rope(along, look.rope_spacing[0]), _to_rope(down, look.rope_spacing[1]))
        half = look.half_rope + growth[0, x]
        rope = roped * _band(gap, half, sharpness)
        twist = (along + down) / lay
        strand = (f32(0.25) - abs(twist - nearest_whole(twist))) * _resolved(footprint / lay)
        bright = (f32(1.15) + f32(2) * strand - f32(0.5) * saturate(gap / half)) * growth[1, x]
        fouled = saturate(f32(3) * growth[0, x] / half)

        to_side = look.half_length_m / look.mesh_m - abs(along)
        to_edge = min(to_side, min(down, look.depth_m / look.mesh_m - down))
        within = saturate(f32(0.5) + to_edge * sharpness)
        paint[0, x] = within * mix(paint[0, x], f32(1), rope)
        paint[1, x] = within * mix(paint[1, x], bright * (f32(1) - fouled), rope)
        paint[2, x] = within * mix(paint[2, x], bright * fouled, rope)


@kernel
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
def _bars(gap: f32, half: f32, footprint: f32) -> f32:
    """The share of a pixel that one family of bars covers."""
    sharpness = f32(1) / (FILTER_WIDTH * footprint + f32(1e-4))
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
