"""How much of a section, or of a pen, was truly seen well enough to show a hole."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.net import NetPlace
from aquatwin.missions.inspector.survey.cells import Index
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.net.settings import NetSetup
from aquatwin.scenarios.net.truth import camera_view, hull_pose
from aquatwin.sim.camera import View
from aquatwin.sim.camera.contrast import MeshContrast
from aquatwin.sim.camera.light import OPEN_WATER_M
from aquatwin.sim.pen.stock import Onlooker
from aquatwin.sim.rov.surroundings import Surroundings

GRID_M = 0.05
REACH_M = 3.0  # along the net; no camera resolves a mesh farther to its side
# A hole shows as a gap in a resolved mesh. benchmarks/planted_holes.py checks these limits.
MIN_MESH_PX, MIN_HOLE_PX = 5.0, 7.0
# The bars' contrast over the noise, averaged along the pixels that a bar has beyond those.
MIN_SIGNIFICANCE = 5.5
LEAST_NOISE = 1.5  # levels; compression alone takes away detail this faint
RING_CELLS = 1.5  # of whole mesh, which must be in the picture all round it
_PROBES = 5  # the rays each way by which the camera's exposure is metered
# To save testing every cell, blocks of this many each way are first tested against the view.
_BLOCK_CELLS, _BLOCK_RADIUS_M = 6, 0.37  # at its most sheared, in the corner of a square bottom
_REFRESH_M = 0.5  # the camera moves this far before the blocks near it are listed again


class _Blocks(NamedTuple):
    """Those near one position of the camera: their middles, and a row of cells for each."""

    camera_m: Floats
    along_m: Floats
    depth_m: Floats
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]


class Visibility:
    """Where a hole would be whole in the picture, resolved, and clear of the murk and the noise."""

    def __init__(self, scenario: NetSetup) -> None:
        self._camera = camera = scenario.sensors.camera.model
        self._contrast = MeshContrast(scenario.sensors.camera, scenario.world.net)
        self._mesh_m = scenario.world.net.mesh_mm / 1000
        self._hole_m = scenario.smallest_hole_mm / 1000
        sides = (np.linspace(0, side, _PROBES) for side in (camera.width, camera.height))
        self._probes = camera.rays(np.dstack(np.meshgrid(*sides)))

    def shows(self, around: Surroundings, view: View, along_m: Floats, depth_m: Floats) -> Mask:
        camera, pose, mesh_m, hole_m = self._camera, view.pose, self._mesh_m, self._hole_m
        points_m = around.shape.point(along_m, depth_m)
        local_m, away_m = pose.to_local(points_m), points_m - pose.position_m
        range_m = np.sum(away_m * around.shape.normal(along_m, depth_m), axis=1)
        ahead = (local_m[:, 2] > 0.01) & (range_m > 0) & (np.abs(away_m).max(axis=1) < REACH_M)
        local_m[~ahead, 2] = range_m[~ahead] = 1.0  # anything that projects: they are left out
        # The square root of the ratio of areas between the picture and the net.
        px_per_m = camera.fx * np.sqrt(range_m / local_m[:, 2] ** 3)

        margin_px = ((hole_m / 2 + RING_CELLS * mesh_m) * px_per_m)[:, None]
        pixels, size = camera.project(local_m), np.array([camera.width, camera.height])
        inside = ((pixels >= margin_px) & (pixels <= size - margin_px)).all(axis=1)
        shown: Mask = ahead & inside & (px_per_m * hole_m >= MIN_HOLE_PX)
        if shown.any():
            shown[shown] = self._stands_out(around, view, local_m[shown], px_per_m[shown])
        return shown

    def _stands_out(
        self, around: Surroundings, view: View, local_m: Floats, px_per_m: Floats
    ) -> Mask:
        pose = view.pose
        reach = around.shape.intersect(pose.position_m, self._probes @ pose.rotation.T).reach
        metered_m = self._probes * np.minimum(reach, OPEN_WATER_M)[:, None]
        contrast, noise = self._contrast.at(around.water, view, local_m, px_per_m, metered_m)
        spare_px = (px_per_m * self._mesh_m - MIN_MESH_PX).clip(min=0)
        significance: Floats = contrast * np.sqrt(spare_px) / max(noise, LEAST_NOISE)
        return significance >= MIN_SIGNIFICANCE


class TrueCoverage:
    """A rectangle of the unrolled net. Rows run down it, and columns along it."""

    def __init__(
        self, scenario: NetSetup, run: RecordedRun, corner: NetPlace, opposite: NetPlace
    ) -> None:
        self._scenario, self._run = scenario, run
        self._camera, self._visibility = scenario.sensors.camera.model, Visibility(scenario)
        self._along_m = np.arange(corner.along_m + GRID_M / 2, opposite.along_m, GRID_M)
        self._depth_m = np.arange(corner.depth_m + GRID_M / 2, opposite.depth_m, GRID_M)
        self.seen: Mask = np.zeros((len(self._depth_m), len(self._along_m)), dtype=bool)
        self._near: _Blocks | None = None

    def share(self, top_m: float = -math.inf, end_m: float = math.inf) -> float:
        """By area, of the netting between two depths."""
        rows = (top_m <= self._depth_m) & (self._depth_m < end_m)
        girths = self._scenario.world.net.girth(self._depth_m[rows])
        return float(np.average(self.seen[rows].mean(axis=1), weights=girths))

    def add(self, around: Surroundings) -> None:
        """Count the frame that was taken at the surroundings' present time."""
        view = camera_view(self._run, around.time_s)
        hull_m = hull_pose(self._scenario.vehicle, self._run, around.time_s).position_m
        onlooker = Onlooker(self._camera, view.pose, hull_m)
        rows, columns = self._unseen_cells_ahead(around, onlooker)
        if not len(rows):
            return
        along_m, depth_m = self._along_m[columns], self._depth_m[rows]
        if not (shown := self._visibility.shows(around, view, along_m, depth_m)).any():
            return
        points_m = around.shape.point(along_m[shown], depth_m[shown])
        hidden = around.hidden_by_fish(onlooker, points_m)
        shown[shown] = ~(hidden | around.scenery.hides(view.pose.position_m, points_m))
        self.seen[rows, columns] = shown

    def _unseen_cells_ahead(self, around: Surroundings, onlooker: Onlooker) -> Index:
        camera_m = onlooker.pose.position_m
        if self._near is None or math.dist(camera_m, self._near.camera_m) > _REFRESH_M:
            self._near = self._unseen_blocks_near(around, camera_m)
        middles_m = around.shape.point(self._near.along_m, self._near.depth_m)
        within = np.abs(middles_m - camera_m).max(axis=1) < REACH_M + _BLOCK_RADIUS_M
        ahead = within & onlooker.may_see(middles_m, np.array(_BLOCK_RADIUS_M))
        rows, columns = self._near.rows[ahead], self._near.columns[ahead]
        unseen = ~self.seen[rows, columns]
        return rows[unseen], columns[unseen]

    def _unseen_blocks_near(self, around: Surroundings, camera_m: Floats) -> _Blocks:
        net, (height, width) = around.net.settings, self.seen.shape
        along_m, depth_m, _ = map(float, around.shape.locate(camera_m))
        middle_m = (_BLOCK_CELLS - 1) / 2 * GRID_M
        across_m, down_m = (x[::_BLOCK_CELLS] + middle_m for x in (self._along_m, self._depth_m))
        (abreast,) = np.nonzero(np.abs(down_m - depth_m) < 2 * REACH_M)
        aside_m = np.outer(net.girth(down_m[abreast]), net.offset_m(across_m, along_m))
        row, column = np.nonzero(np.abs(aside_m) < 2 * REACH_M)
        row = abreast[row]
        down, across = np.divmod(np.arange(_BLOCK_CELLS**2), _BLOCK_CELLS)
        rows = np.minimum(_BLOCK_CELLS * row[:, None] + down, height - 1)
        columns = np.minimum(_BLOCK_CELLS * column[:, None] + across, width - 1)
        left = ~self.seen[rows, columns].all(axis=1)
        return _Blocks(
            camera_m, across_m[column[left]], down_m[row[left]], rows[left], columns[left]
        )
