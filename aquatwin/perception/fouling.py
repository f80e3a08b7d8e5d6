"""Fouling: the share of a net's openings that growth has blocked.

Growth makes the bars look wider than twine. So do blur and thick twine, but those narrow every
opening alike, whereas growth comes in patches.
"""

import math

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.perception.holes.gaps import quantile
from aquatwin.perception.holes.mesh import TWINE_PITCHES, TracedMesh

PATCHES = 32
PATCH_CELLS, PATCH_SAMPLES = 2.0, 17  # along each side; the samples fall out of step with the bars
COVERED_CONTRAST = 0.3  # of the bars': a sample that differs this much from water is not water
BLUR_PX = 3.0  # how wide the thinnest line looks at that contrast
# Growth blocks at most this many times the log ratio of the wider openings to the narrower ones.
# On rendered nets from 15% to 70% fouled it blocks between 1.2 and 2.1 times that.
MAX_BLOCKED_PER_UNEVENNESS = 2.0

_STEPS = ((np.arange(PATCH_SAMPLES) + 0.5) / PATCH_SAMPLES - 0.5) * PATCH_CELLS
_GRID = np.dstack(np.meshgrid(_STEPS, _STEPS)).reshape(-1, 2)
_SLOPES = np.linalg.pinv(_GRID).astype(np.float32)


def blocked_share(mesh: TracedMesh) -> float:
    """From patches spread over the mesh, which must have cells."""
    chosen = np.linspace(0, len(mesh.cells) - 1, PATCHES).astype(np.int32)
    cells = mesh.cells.select(chosen)
    widths = _bar_widths(mesh, cells.centre_px[:, None] + _GRID @ cells.steps_px)
    sharp = np.sqrt(np.maximum(widths**2 - BLUR_PX**2 / cells.tile_px, TWINE_PITCHES**2))
    blocked = 1 - ((1 - sharp) / (1 - TWINE_PITCHES)) ** 2
    open_shares = mesh.cells.open_px / mesh.cells.tile_px
    unevenness = math.log(quantile(open_shares, 0.8) / quantile(open_shares, 0.2))
    most = MAX_BLOCKED_PER_UNEVENNESS * unevenness
    return min(float(np.average(blocked, weights=cells.tile_px)), most)


def _bar_widths(mesh: TracedMesh, samples_px: Floats) -> Floats:
    """For each patch, the width in pitches of bars that would hide as much water as it shows."""
    colour = _sample(mesh.picture, samples_px)
    colour -= _GRID.astype(np.float32) @ (_SLOPES @ colour)  # the light varies across a patch
    water = _mean_of_top_quarter(colour, -colour @ np.array(mesh.focus.tint, np.float32))
    bars = _mean_of_top_quarter(colour, _sample(mesh.openings.ridge, samples_px))
    limit = COVERED_CONTRAST**2 * _squared(bars - water)
    return np.asarray(1 - np.sqrt((_squared(colour - water) <= limit).mean(axis=1)))


def _sample(layer: cv2.typing.MatLike, points_px: Floats) -> Floats32:
    lookup = points_px.astype(np.float32)
    values = cv2.remap(layer, lookup, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return values.astype(np.float32)


def _mean_of_top_quarter(colour: Floats32, rank: Floats32) -> Floats32:
    cut = np.sort(rank, axis=1)[:, 3 * rank.shape[1] // 4, None]
    top = (rank >= cut).astype(np.float32)[:, None]
    return np.asarray(top @ colour / top.sum(axis=2, keepdims=True))


def _squared(colour: Floats32) -> Floats32:
    return np.asarray(np.einsum("psc,psc->ps", colour, colour))
