"""Measure a gap against the cells round it, so that no figure depends on range, water or light."""

import math
from functools import cached_property

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from aquatwin.core.arrays import Floats, Floats32, Mask
from aquatwin.core.numerics.compiled import kernel
from aquatwin.core.numerics.statistics import quantile
from aquatwin.perception.holes.gaps import disc
from aquatwin.perception.holes.lattice import Cells
from aquatwin.perception.holes.mesh import TWINE_PITCHES, TracedMesh
from aquatwin.perception.holes.openings import Labels

RIM_POINTS = 32  # stand for the whole outline
NEAR_CELLS = 6  # at least this many give the scale
MARGIN_CELLS = 2  # of mesh all round, to compare the gap with
SQUARED_PITCH_PX = 16  # a gap is measured on a drawing with square cells of this side
MESHED_REACH_CELLS = 1.8  # a tear pulls the first row of cells out of shape, but not the second
HEMMED_REACH_CELLS = 1.2
BLURRED_PITCH_PX = 5.3  # here the twine in a cell's middle equals its contrast; fitted on renders
TOUCHING_PITCHES = 0.6  # less than the whole cell that parts two separate holes
CELL_LIKE_AREAS = (0.25, 2.5)  # of a regular opening's


class Gap:
    """One gap in a mesh. Each figure is worked out on demand, as most gaps fail early."""

    def __init__(self, mesh: TracedMesh, outline_px: Labels) -> None:
        self._mesh = mesh
        self.outline_px = outline_px
        on_rim = np.arange(RIM_POINTS) * len(outline_px) // RIM_POINTS
        self._rim_px = outline_px[on_rim].astype(np.float64)
        self._cells = self._nearest_cells()
        self.pitch_px = math.sqrt(quantile(self._cells.tile_px, 0.5))
        self._margin_px = round(MARGIN_CELLS * self.pitch_px)
        self.bar_ridge = float(quantile(self._cells.bar_ridge, 0.5))

    def touches(self, other: "Gap") -> bool:
        """Whether no more than a strand of twine parts the two."""
        apart_px = cdist(self._rim_px, other.outline_px).min()
        return bool(apart_px < TOUCHING_PITCHES * self.pitch_px)

    @cached_property
    def solidity(self) -> float:
        """Its area over its hull's. Tension rounds a hole; a patch of faint twine is ragged."""
        return cv2.contourArea(self.outline_px) / cv2.contourArea(cv2.convexHull(self.outline_px))

    @cached_property
    def cut_share(self) -> float:
        """Of the outline: the part that is the picture's edge."""
        return int(np.count_nonzero(self._on_edge)) / len(self.outline_px)

    @cached_property
    def width_cells(self) -> float:
        """The diameter of the largest circle that passes through, in bar lengths."""
        clear = 2 * cv2.distanceTransform(self._squared, cv2.DIST_L2, 5).max() / SQUARED_PITCH_PX
        # The ridge filter draws twine two smoothing lengths wide, however thin it is.
        return float(clear + 2 * self._mesh.smoothing_px / self.pitch_px - TWINE_PITCHES)

    @cached_property
    def area_cells(self) -> float:
        """How many cells it would take to mend."""
        twine = round(SQUARED_PITCH_PX * (1 - math.sqrt(self._opening_px) / self.pitch_px))
        to_mid_twine = cv2.dilate(self._squared, np.ones((max(twine, 1),) * 2, np.uint8))
        return np.count_nonzero(to_mid_twine) / SQUARED_PITCH_PX**2

    @property
    def elongation(self) -> float:
        """Its area over that of a square as wide: about 1.4 for a round hole, over 2 for a fish."""
        return self.area_cells / self.width_cells**2

    @cached_property
    def meshed_share(self) -> float:
        """Of the rim: the part with regular cells close by."""
        return self._rim_share_near(self._cells.centre_px, MESHED_REACH_CELLS)

    @cached_property
    def hemmed_share(self) -> float:
        """Of the rim: the part with an opening of about a cell's size just outside it."""
        return self._rim_share_near(self._neighbours_px, HEMMED_REACH_CELLS)

    @cached_property
    def rim_strength(self) -> float:
        """How strongly the fainter stretches of the rim show, against the bars nearby.

        Twine ends sharply at a hole. Behind a cloud or out of the lamp's beam, it fades.
        """
        crest = cv2.dilate(self._ridge, disc(0.6 * self.pitch_px))
        x, y = (self.outline_px[~self._on_edge] - self._origin_px).T
        return float(quantile(crest[y, x], 0.2)) / self.bar_ridge

    @cached_property
    def texture(self) -> float:
        """The detail inside, in any colour, against that of the mesh outside. Water has none."""
        detail = np.linalg.norm(cv2.Laplacian(self._colour, -1), axis=2)
        inside, outside = detail[self._core], detail[self._depth_px == 0]
        return float(quantile(inside, 0.5) / quantile(outside, 0.75))

    @cached_property
    def clutter(self) -> float:
        """The mean ridge inside, against the bars nearby. Specks add little, lettering much."""
        return float(self._ridge[self._core].mean()) / self.bar_ridge

    @cached_property
    def colour_shift(self) -> float:
        """How the colour inside differs from that in the cells beside it; twine differs by 1.

        Each cell is set against the nearest part of the gap, as the light varies across it.
        """
        beside = np.unique(cdist(self._rim_px, self._neighbours_px).argmin(axis=1))
        cells_px = (self._neighbours_px[beside] - self._origin_px).astype(int)[:, ::-1]
        deep_px = np.argwhere(self._depth_px > min(0.8 * self.pitch_px, 0.7 * self._depth_px.max()))
        water = self._colour[*cells_px.T]
        inside = self._colour[*deep_px[cdist(cells_px, deep_px).argmin(axis=1)].T]
        shift = np.clip(0, quantile(inside - water, 0.25), quantile(inside - water, 0.75))
        twine = quantile(self._colour[self._ridge >= quantile(self._ridge.ravel(), 0.85)], 0.5)
        contrast = twine - quantile(water, 0.5)
        # Blur mixes twine into the middle of a small cell, so a hole shows purer water than it.
        most_purer = (BLURRED_PITCH_PX / self.pitch_px) ** 4
        purer = np.clip(-(shift @ contrast) / (contrast @ contrast + 1), 0, most_purer)
        return float(np.linalg.norm(shift + purer * contrast) / (np.linalg.norm(contrast) + 1))

    def _nearest_cells(self) -> Cells:
        distance = _to_nearest(self._mesh.cells.centre_px, self._rim_px)
        reach = np.sort(distance)[:NEAR_CELLS][-1] + self._mesh.pitch_px
        return self._mesh.cells.select(distance <= reach)

    def _rim_share_near(self, points_px: Floats, reach_cells: float) -> float:
        distance = _to_nearest(self._rim_px @ self._to_cells, points_px @ self._to_cells)
        return int(np.count_nonzero(distance < reach_cells)) / RIM_POINTS

    @cached_property
    def _on_edge(self) -> Mask:
        (width, height), (x, y) = self._mesh.size_px, self.outline_px.T
        return np.asarray((x == 0) | (x == width - 1) | (y == 0) | (y == height - 1))

    @cached_property
    def _opening_px(self) -> float:
        """The area of a cell's opening here, where growth has not narrowed it."""
        return float(quantile(self._cells.open_px, 0.75))

    @cached_property
    def _to_cells(self) -> Floats:
        """The map from pixels to bar lengths, which undoes the slant of the view."""
        steps = (self._cells.steps_px / np.sqrt(self._cells.tile_px)[:, None, None]).reshape(-1, 2)
        (xx, xy), (_, yy) = (steps.T @ steps).tolist()
        # The Cholesky root of that matrix's inverse, scaled to give a typical cell an area of 1.
        area = math.sqrt(xx * yy - xy * xy)
        root = np.array([[yy, 0.0], [-xy, area]])
        return np.asarray(root / (math.sqrt(yy * area) * self.pitch_px))

    @cached_property
    def _squared(self) -> cv2.typing.MatLike:
        """The gap, drawn as if seen square on."""
        outline = self.outline_px @ self._to_cells * SQUARED_PITCH_PX
        corners = np.round(outline - outline.min(axis=0) + SQUARED_PITCH_PX).astype(np.int32)
        drawing = np.zeros(corners.max(axis=0)[::-1] + SQUARED_PITCH_PX, np.uint8)
        return cv2.fillPoly(drawing, [corners], 1)

    @cached_property
    def _origin_px(self) -> Labels:
        return np.asarray(np.maximum(self.outline_px.min(axis=0) - self._margin_px, 0))

    @cached_property
    def _window(self) -> tuple[slice, slice]:
        """The gap and its margin."""
        x0, y0 = self._origin_px
        x1, y1 = self.outline_px.max(axis=0) + self._margin_px + 1
        return slice(y0, y1), slice(x0, x1)

    @property
    def _ridge(self) -> Floats32:
        return self._mesh.openings.ridge[self._window]

    @cached_property
    def _colour(self) -> Floats32:
        picture = self._mesh.picture[self._window].astype(np.float32)
        return np.asarray(cv2.GaussianBlur(picture, (0, 0), self._mesh.smoothing_px))

    @cached_property
    def _depth_px(self) -> Floats32:
        """Over the window: how far inside the gap each pixel lies."""
        drawing = np.zeros(self._ridge.shape, np.uint8)
        cv2.fillPoly(drawing, [self.outline_px - self._origin_px], 1)
        return np.asarray(cv2.distanceTransform(drawing, cv2.DIST_L2, 3))

    @cached_property
    def _core(self) -> Mask:
        """The part of the gap that the blur of its rim does not reach."""
        return self._depth_px > min(0.25 * self.pitch_px, 0.6 * self._depth_px.max())

    @cached_property
    def _neighbours_px(self) -> Floats:
        """The centres of the openings round the gap that could be cells, however misshapen."""
        openings = self._mesh.openings
        areas = openings.area_px / self._opening_px
        centres = openings.centre_px[(areas > CELL_LIKE_AREAS[0]) & (areas < CELL_LIKE_AREAS[1])]
        local = centres - self._origin_px
        in_window = ((local >= 0) & (local < self._depth_px.shape[::-1])).all(axis=1)
        x, y = local[in_window].astype(int).T
        return np.asarray(centres[in_window][self._depth_px[y, x] == 0])


@kernel
def _to_nearest(points: Floats, others: Floats) -> Floats:
    """How far each point is from the nearest of the others."""
    least = np.full(len(points), np.inf)
    for other in range(len(others)):
        x, y = others[other, 0], others[other, 1]
        for i in range(len(points)):
            least[i] = min(least[i], (points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2)
    for i in range(len(points)):
        least[i] = math.sqrt(least[i])
    return least
