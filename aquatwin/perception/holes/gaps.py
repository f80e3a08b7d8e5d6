"""Find the gaps in a mesh: stretches with no twine that are larger than a cell."""

import cv2
import numpy as np

from aquatwin.perception.holes.mesh import TracedMesh
from aquatwin.perception.holes.openings import Labels

LEAK_PITCHES = 0.15  # a channel narrower than this is a faint spot in a bar
MIN_AREA_CELLS = 0.9


def find_gaps(mesh: TracedMesh, quiet_share: float) -> list[Labels]:
    """The outline (N x 2 working pixels) of each gap. Specks inside a gap are part of it."""
    is_cell = np.zeros(len(mesh.openings.area_px), np.uint8)
    is_cell[mesh.cells.label] = 1
    bars = np.exp(mesh.spread(np.log(mesh.cells.bar_ridge + 1e-3)))
    quiet = mesh.openings.ridge < cv2.resize(quiet_share * bars, mesh.shade.shape[::-1])
    free = cv2.subtract(quiet.view(np.uint8), is_cell.take(mesh.openings.labels))
    free = cv2.morphologyEx(free, cv2.MORPH_OPEN, disc(LEAK_PITCHES * mesh.pitch_px))
    outlines, _ = cv2.findContours(free, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    min_area = MIN_AREA_CELLS * np.percentile(mesh.cells.tile_px, 25)
    # OpenCV walks round a region one way, and round an island in it the other.
    return [o[:, 0] for o in outlines if -cv2.contourArea(o, oriented=True) > min_area]


def disc(diameter_px: float) -> cv2.typing.MatLike:
    side = max(round(diameter_px) | 1, 3)
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
