"""Where a picture shows a mesh, and the shape of its cells there. No camera model is needed."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aquatwin.core.arrays import Floats, Floats32, Image, Mask
from aquatwin.core.compiled import inlined, kernel
from aquatwin.perception.mesh.spectra import PATCH_PX, Octave, octaves
from aquatwin.perception.mesh.waves import AMPLITUDE, CENTRE, PROMINENCE, WAVES, find_waves

HANDOVER_CYCLES = 9.0  # a mesh with more cells to a patch is left to the next finer octave
NEIGHBOUR_SPANS = 1.6  # patches this near are compared: the eight around one
# How far two patches' waves may differ, as a share of their length: a part for waviness, and a part
# for perspective that grows with their distance in picture diagonals.
WAVE_TOLERANCE, WAVE_TOLERANCE_PER_DIAGONAL = 0.1, 1.0
MIN_EVIDENCE = 5.0
MIN_SHARE = 0.05  # a smaller piece of pattern is a grating, a marker or the scales of a fish
_SHARE_GRID = (48, 32)


@dataclass(frozen=True)
class MeshReading:
    """The patches of one picture in which a mesh could be read, coarsest first."""

    width: int
    height: int
    centres_px: Floats  # N x 2
    spans_px: Floats  # the side of each patch
    bars_px: Floats  # N x 2 x 2: the two vectors from a knot to its neighbours
    prominence: Floats  # the weaker family's power, over what it would be without a mesh

    @property
    def found(self) -> bool:
        return len(self.centres_px) > 0

    @cached_property
    def periods_px(self) -> Floats:
        """The side of a square as large as each patch's cell."""
        return np.sqrt(np.abs(np.linalg.det(self.bars_px)))

    @cached_property
    def share(self) -> float:
        """How much of the picture shows a readable mesh."""
        return float(np.isfinite(self.period_map(*_SHARE_GRID)).mean())

    def period_map(self, width: int, height: int) -> Floats32:
        """The period in source pixels over a grid of any size; NaN where there is none."""
        periods = np.full((height, width), np.nan, np.float32)
        # Neighbouring patches meet, although their centres are drawn towards the clearest twine.
        reach = 0.6 * self.spans_px[:, None]
        edges = np.hstack([self.centres_px - reach, self.centres_px + reach])
        edges *= (width / self.width, height / self.height) * 2
        boxes = edges.round().clip(0).astype(int).tolist()
        for (x0, y0, x1, y1), period in zip(boxes, self.periods_px, strict=True):
            periods[y0:y1, x0:x1] = period
        return periods


def read_mesh(image: Image) -> MeshReading:
    """Read a colour or grey picture of any size."""
    height, width = image.shape[:2]
    table = np.vstack([np.empty((0, 9)), *map(_candidates, octaves(image))])[::-1]
    table = table[_corroborated(table.copy(), math.hypot(width, height))]
    reading = _as_reading(table, width, height)
    return reading if reading.share >= MIN_SHARE else _as_reading(table[:0], width, height)


_SPAN = 8


def _candidates(octave: Octave) -> Floats:
    """The table of `find_waves` in source pixels, with the span of each patch added."""
    table = find_waves(octave.spectra)
    cycles = np.minimum(np.hypot(table[:, 0], table[:, 1]), np.hypot(table[:, 2], table[:, 3]))
    keep = (cycles > 0) & ((cycles < HANDOVER_CYCLES) | (octave.scale == 1))
    span = PATCH_PX * octave.scale
    table[:, WAVES] /= span
    table[:, CENTRE] = (table[:, CENTRE] + octave.corners_px) * octave.scale
    return np.column_stack([table, np.full(len(table), span)])[keep]


def _as_reading(table: Floats, width: int, height: int) -> MeshReading:
    bars = np.linalg.inv(table[:, WAVES].reshape(-1, 2, 2)).transpose(0, 2, 1)
    return MeshReading(width, height, table[:, CENTRE], table[:, _SPAN], bars, table[:, PROMINENCE])


@kernel
def _corroborated(table: Floats, diagonal_px: float) -> Mask:
    """Which patches their neighbours bear out, with no better supported reading in their place."""
    count = len(table)
    evidence = np.zeros(count)
    for i in range(count):
        for j in range(count):
            distance, span = _distance(table[i], table[j]), max(table[i, _SPAN], table[j, _SPAN])
            if distance < NEIGHBOUR_SPANS * span and _agree(table[i], table[j], diagonal_px):
                evidence[i] += math.log(table[j, PROMINENCE] / 3) * min(distance / span + 0.2, 1.0)
    keep = evidence >= MIN_EVIDENCE
    for i in range(count):
        for j in range(count):
            span = max(table[i, _SPAN], table[j, _SPAN])
            if (
                evidence[j] >= MIN_EVIDENCE
                and _distance(table[i], table[j]) < span / 2
                and not _agree(table[i], table[j], diagonal_px)
                and evidence[j] * table[j, AMPLITUDE] > evidence[i] * table[i, AMPLITUDE]
            ):
                keep[i] = False
    return keep


@inlined
def _distance(a: Floats, b: Floats) -> float:
    return math.sqrt((a[4] - b[4]) ** 2 + (a[5] - b[5]) ** 2)


@kernel
def _agree(a: Floats, b: Floats, diagonal_px: float) -> bool:
    """Whether two patches show the same mesh, whichever family each lists first."""
    straight = max(_mismatch(a[0], a[1], b[0], b[1]), _mismatch(a[2], a[3], b[2], b[3]))
    swapped = max(_mismatch(a[0], a[1], b[2], b[3]), _mismatch(a[2], a[3], b[0], b[1]))
    tolerance = WAVE_TOLERANCE + WAVE_TOLERANCE_PER_DIAGONAL * _distance(a, b) / diagonal_px
    return min(straight, swapped) < min(tolerance, 0.35)


@inlined
def _mismatch(ax: float, ay: float, bx: float, by: float) -> float:
    """The distance between two waves over their mean length. A wave is also its own opposite."""
    squares = ax * ax + ay * ay + bx * bx + by * by
    return math.sqrt(max(2 - 4 * abs(ax * bx + ay * by) / squares, 0.0))
