"""How a pen's wall leans, and so how much netting hangs above each depth."""

import numpy as np

from aquatwin.core.net import WallLean
from aquatwin.core.pen import PenLayout

SECTORS = 24
LAYER_M = 0.25
# Above the highest view, the wall is taken to lean as it does there. That will do near the
# surface, or on a pen that leans only mildly anywhere.
NEAR_SURFACE_M, MILD_STRETCH = 0.5, 1.3
TRUSTED_VIEWS = 10  # of one cell, before its lean can count as more than mild
MEMORY = 50  # views of one cell; older ones fade, as the current changes


class LeanMap:
    """The stretch, or metres of netting for each metre of depth, in sectors and layers of a pen."""

    def __init__(self, pen: PenLayout) -> None:
        self._sector_m = pen.circumference_m / SECTORS
        self._depths_m = np.arange(LAYER_M / 2, pen.depth_m + LAYER_M, LAYER_M)
        self._stretch = np.ones((SECTORS, len(self._depths_m)))
        self._views = np.zeros(self._stretch.shape, int)

    def note(self, lean: WallLean, views: int = 1) -> None:
        layer = int(np.abs(self._depths_m - lean.water_depth_m).argmin())
        cell = round(lean.along_m / self._sector_m) % SECTORS, layer
        self._views[cell] = min(self._views[cell] + views, MEMORY)
        weight = views / self._views[cell]
        self._stretch[cell] += weight * (1 / lean.steepness - self._stretch[cell])

    @property
    def is_mild(self) -> bool:
        return bool((self._stretch[self._views >= TRUSTED_VIEWS] < MILD_STRETCH).all())

    def is_seen_from_the_top(self, along_m: float) -> bool:
        near_surface = self._views[:, self._depths_m < NEAR_SURFACE_M]
        return all(near_surface[sector].any() for sector in self._sectors(along_m))

    def netting_above_m(self, along_m: float, depth_m: float) -> float:
        """From the surface to a place. Near views stand in for missing ones."""
        if not (weights := self._sectors(along_m)):
            return depth_m
        stretches = [self._mean_stretch(sector, depth_m) for sector in weights]
        return depth_m * float(np.average(stretches, weights=list(weights.values())))

    def _sectors(self, along_m: float) -> dict[int, float]:
        """Those either side of a place that have been seen, and the weight of each."""
        left, share = divmod(along_m / self._sector_m, 1)
        weights = {int(left) % SECTORS: 1 - share, int(left + 1) % SECTORS: share}
        return {sector: weight for sector, weight in weights.items() if self._views[sector].any()}

    def _mean_stretch(self, sector: int, depth_m: float) -> float:
        seen = self._views[sector] > 0
        above_m = np.linspace(0, depth_m, 20)
        return float(np.interp(above_m, self._depths_m[seen], self._stretch[sector, seen]).mean())
