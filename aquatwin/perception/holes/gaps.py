"""Find the gaps in a mesh: stretches with no twine that are larger than a cell."""

import math

import cv2
import numpy as np

from aquatwin.core.numerics.statistics import quantile
from aquatwin.perception.holes.mesh import TracedMesh
from aquatwin.perception.holes.openings import Labels

MIN_AREA_CELLS = 1.2  # of the picture's smaller cells
MIN_AREA_TO_RIM_PITCHES = 0.2  # half the width of a long slit
MIN_SOLIDITY = 0.65


def find_gaps(mesh: TracedMesh, quiet_share: float, leak_pitches: float) -> list[Labels]:
    """The outline (N x 2 working pixels) of each gap. Specks inside a gap are part of it.

    A ridge below `quiet_share` of the nearby bars' is not twine. A channel narrower than
    `leak_pitches` is a faint spot in a bar, and no part of a gap.
    """
    free = (mesh.openings.ridge < quiet_share * mesh.nearby_bar_ridge) & mesh.outside_cells
    wide = cv2.morphologyEx(free.view(np.uint8), cv2.MORPH_OPEN, disc(leak_pitches * mesh.pitch_px))
    outlines, _ = cv2.findContours(wide, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    small_pitch_px = math.sqrt(quantile(mesh.cells.tile_px, 0.25))
    return [np.asarray(o[:, 0]) for o in outlines if _is_roomy(o, small_pitch_px)]


def _is_roomy(outline: cv2.typing.MatLike, pitch_px: float) -> bool:
    """A quick test that leaves out slivers and mazes, of which faint mesh has hundreds."""
    # OpenCV walks round a region one way, and round an island in it the other.
    area_px = -cv2.contourArea(outline, oriented=True)
    return (
        area_px > MIN_AREA_CELLS * pitch_px**2
        and area_px > MIN_AREA_TO_RIM_PITCHES * pitch_px * cv2.arcLength(outline, closed=True)
        and area_px > MIN_SOLIDITY * cv2.contourArea(cv2.convexHull(outline))
    )


def disc(diameter_px: float) -> cv2.typing.MatLike:
    side = max(round(diameter_px) | 1, 3)
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
