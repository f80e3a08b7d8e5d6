"""Fouling: the share of a net's openings that growth has blocked.

Growth makes the bars look wider than twine. So do blur and thick twine, but those narrow every
opening alike, whereas growth comes in patches.
"""

import math

import numpy as np

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.numerics.statistics import quantile
from aquatwin.perception.holes.mesh import TWINE_PITCHES, Tint, TracedMesh
from aquatwin.perception.holes.patches import Patches, patches_of

COVERED_CONTRAST = 0.3  # of the bars': a sample that differs this much from water is not water
BLUR_PX = 3.0  # how wide the thinnest line looks at that contrast
MIN_PITCH_PX = 3 * BLUR_PX  # in a finer mesh, even heavy growth reads as none
# Growth blocks at most this many times the log ratio of the wider openings to the narrower ones.
# On rendered nets from 15% to 70% fouled it blocks between 1.2 and 2.1 times that.
MAX_BLOCKED_PER_UNEVENNESS = 2.0


def blocked_share(mesh: TracedMesh) -> float | None:
    """From patches spread over the mesh, which must have cells; None if they are too small."""
    if mesh.focus.pitch_px < MIN_PITCH_PX:
        return None
    patches = patches_of(mesh)
    widths = _bar_widths(patches, mesh.focus.tint)
    sharp = np.sqrt(np.maximum(widths**2 - BLUR_PX**2 / patches.tile_px, TWINE_PITCHES**2))
    blocked = 1 - ((1 - sharp) / (1 - TWINE_PITCHES)) ** 2
    open_shares = mesh.cells.open_px / mesh.cells.tile_px
    unevenness = math.log(quantile(open_shares, 0.8) / quantile(open_shares, 0.2))
    most = MAX_BLOCKED_PER_UNEVENNESS * unevenness
    return min(float(np.average(blocked, weights=patches.tile_px)), most)


def _bar_widths(patches: Patches, tint: Tint) -> Floats:
    """For each patch, the width in pitches of bars that would hide as much water as it shows."""
    colour = patches.colour
    water = _mean_of_top_quarter(colour, -colour @ np.array(tint, np.float32))
    bars = _mean_of_top_quarter(colour, patches.ridge)
    limit = COVERED_CONTRAST**2 * _squared(bars - water)
    return np.asarray(1 - np.sqrt((_squared(colour - water) <= limit).mean(axis=1)))


def _mean_of_top_quarter(colour: Floats32, rank: Floats32) -> Floats32:
    cut = np.sort(rank, axis=1)[:, 3 * rank.shape[1] // 4, None]
    top = (rank >= cut).astype(np.float32)[:, None]
    return np.asarray(top @ colour / top.sum(axis=2, keepdims=True))


def _squared(colour: Floats32) -> Floats32:
    return np.asarray(np.einsum("psc,psc->ps", colour, colour))
