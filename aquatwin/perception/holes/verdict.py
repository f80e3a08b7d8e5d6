"""Decide which gaps are holes: wide, inside the mesh, sharply rimmed and full of plain water."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from aquatwin.core.detection import Box
from aquatwin.perception.holes.evidence import Gap
from aquatwin.perception.holes.gaps import find_gaps
from aquatwin.perception.holes.mesh import TracedMesh

# A ridge under this share of the nearby bars' is not twine. At close range, drifting specks are as
# large and bright as the bars, and only a rim of bunched twine stands above them.
QUIET_SHARE, CLOSE_UP_QUIET_SHARE = 0.35, 0.7
CLOSE_UP_CELLS = 12  # across the picture, or fewer
MIN_RIM_OVER_QUIET = 1.8  # twine that fades away is barely above the level at which it is lost
MIN_BAR_RIDGE = 1.5  # grey levels; compression wipes out fainter bars in patches

# One broken bar opens two cells and lets no wider a fish through. Two open three or more.
MIN_WIDTH_CELLS = 1.35
MIN_AREA_CELLS = 2.5
MAX_TEXTURE = 0.25
MAX_COLOUR_SHIFT = 0.35
ROUND_ELONGATION = 1.75
LONG_CONFIDENCE = 0.7
MAX_LONG_COLOUR_SHIFT = 0.12  # a long gap may be a fish, so it must match the water more closely

# A tear along one row is no wider than a cell. Faint bars look much the same, but leave a trace.
SLIT_WIDTH_CELLS, SLIT_AREA_CELLS = 0.85, 3.5
SLIT_SOLIDITY = 0.7
MAX_SLIT_TEXTURE = 0.1

ENCLOSED_SHARE = 0.8  # of the rim, with regular cells beside it
# A rope, the picture's edge or the end of the light may border a gap that is plainly a hole.
PLAIN_WIDTH_CELLS = 1.75
PLAIN_SOLIDITY = 0.78
PLAIN_MESHED_SHARE, CLOSE_UP_MESHED_SHARE = 0.6, 0.15
PLAIN_HEMMED_SHARE = 0.35
MAX_CUT_SHARE = 0.2


@dataclass(frozen=True)
class Hole:
    box: Box
    width_cells: float  # the largest circle that passes through, in bar lengths
    confidence: float


def find_holes(mesh: TracedMesh) -> list[Hole]:
    """The holes in a mesh, which must have cells. Boxes are in source pixels."""
    holes: list[Gap] = []
    for gap in sorted(_open_gaps(mesh), key=lambda gap: -gap.width_cells):
        if not any(gap.touches(wider) for wider in holes):
            holes.append(gap)
    return [_as_hole(gap, mesh.scale) for gap in holes]


def _open_gaps(mesh: TracedMesh) -> Iterator[Gap]:
    close_up = min(mesh.shade.shape) < CLOSE_UP_CELLS * mesh.pitch_px
    for outline in find_gaps(mesh, QUIET_SHARE):
        gap = Gap(mesh, outline)
        in_mesh = _is_large(gap) and (_is_enclosed(gap) or _is_plain(gap, close_up))
        if in_mesh and _shows_water(gap, QUIET_SHARE):
            yield gap
    for outline in find_gaps(mesh, CLOSE_UP_QUIET_SHARE) if close_up else ():
        gap = Gap(mesh, outline)
        if _is_large(gap) and _is_plain(gap, close_up) and _shows_water(gap, CLOSE_UP_QUIET_SHARE):
            yield gap


def _is_large(gap: Gap) -> bool:
    if gap.cut_share > MAX_CUT_SHARE or gap.bar_ridge < MIN_BAR_RIDGE:
        return False
    if gap.width_cells >= MIN_WIDTH_CELLS:
        return gap.area_cells >= MIN_AREA_CELLS
    return (
        gap.width_cells >= SLIT_WIDTH_CELLS
        and gap.area_cells >= SLIT_AREA_CELLS
        and gap.solidity >= SLIT_SOLIDITY
        and gap.texture <= MAX_SLIT_TEXTURE
    )


def _is_enclosed(gap: Gap) -> bool:
    return gap.cut_share == 0 and gap.meshed_share >= ENCLOSED_SHARE


def _is_plain(gap: Gap, close_up: bool) -> bool:
    return (
        gap.width_cells >= PLAIN_WIDTH_CELLS
        and gap.solidity >= PLAIN_SOLIDITY
        and gap.meshed_share >= (CLOSE_UP_MESHED_SHARE if close_up else PLAIN_MESHED_SHARE)
        and gap.hemmed_share >= PLAIN_HEMMED_SHARE
    )


def _is_round(gap: Gap) -> bool:
    return gap.elongation <= ROUND_ELONGATION


def _shows_water(gap: Gap, quiet_share: float) -> bool:
    return (
        gap.rim_strength >= MIN_RIM_OVER_QUIET * quiet_share
        and gap.texture <= MAX_TEXTURE
        and gap.colour_shift <= (MAX_COLOUR_SHIFT if _is_round(gap) else MAX_LONG_COLOUR_SHIFT)
    )


def _as_hole(gap: Gap, scale: float) -> Hole:
    corners = np.hstack([gap.outline_px.min(axis=0), gap.outline_px.max(axis=0) + 1]) / scale
    confidence = (1 - gap.texture) * (1.0 if _is_round(gap) else LONG_CONFIDENCE)
    return Hole(Box(*corners.tolist()), gap.width_cells, confidence)
