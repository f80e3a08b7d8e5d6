"""Fouling: the share of a net's openings that growth has blocked."""

import numpy as np

from aquatwin.core.arrays import Mask
from aquatwin.perception.holes.mesh import TracedMesh


def blocked_share(mesh: TracedMesh, judged: Mask) -> float | None:
    if not judged.any():
        return None
    clean = np.percentile(mesh.cells.open_px / mesh.cells.tile_px, 90)
    open_share = mesh.gather(mesh.cells.open_px)[judged].sum() / (judged.mean() * mesh.shade.size)
    return float(np.clip(1 - open_share / clean, 0, 1))
