"""How much of a section, or of a pen's wall, was truly seen well enough to show a hole."""

import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.frames import Pose
from aquatwin.core.net import NetPlace
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.net.schema import NetScenario
from aquatwin.scenarios.net.truth import camera_pose, hull_pose, true_at
from aquatwin.sim.pen.stock import Onlooker
from aquatwin.sim.rov.surroundings import Surroundings

GRID_M = 0.05
REACH_M = 3.0  # along the net; no camera resolves a mesh farther to its side
# A hole shows only as a gap in a readable mesh, with a ring of whole cells round it.
MIN_MESH_PX = 7.0
MIN_HOLE_PX = 8.0
RING_CELLS = 1.5
MAX_BLUR_CELLS = 1 / 3
MIN_TRANSMISSION = 0.1  # of the twine's contrast, in the colour that carries best
# To save testing every cell, a lattice of this many rays each way bounds what a frame can show.
_PROBES, _PROBE_SLACK_M = 5, 0.15


class TrueCoverage:
    """A rectangle of the unrolled net. Rows run down it, and columns along it."""

    def __init__(
        self, scenario: NetScenario, run: RecordedRun, corner: NetPlace, opposite: NetPlace
    ) -> None:
        self._scenario, self._run = scenario, run
        self._camera = camera = scenario.sensors.camera.model
        self._along_m = np.arange(corner.along_m + GRID_M / 2, opposite.along_m, GRID_M)
        self._depth_m = np.arange(corner.depth_m + GRID_M / 2, opposite.depth_m, GRID_M)
        self.seen: Mask = np.zeros((len(self._depth_m), len(self._along_m)), dtype=bool)
        sides = (np.linspace(0, side, _PROBES) for side in (camera.width, camera.height))
        self._probes = camera.rays(np.dstack(np.meshgrid(*sides)))

    def add(self, around: Surroundings) -> None:
        """Count the frame that was taken at the surroundings' present time."""
        pose = camera_pose(self._run, around.time_s)
        rows, columns = self._unseen_cells_ahead(around, pose)
        if not len(rows):
            return
        places_m = self._along_m[columns], self._depth_m[rows]
        points_m = around.shape.point(*places_m)
        shown = self._would_show(around, pose, points_m, around.shape.normal(*places_m))
        hull_m = hull_pose(self._scenario.vehicle, self._run, around.time_s).position_m
        shown[shown] = ~around.hidden_by_fish(Onlooker(self._camera, pose, hull_m), points_m[shown])
        self.seen[rows, columns] = shown

    def _unseen_cells_ahead(
        self, around: Surroundings, pose: Pose
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        offset_m = around.net.settings.offset_m
        along_m, depth_m, _ = map(float, around.shape.locate(pose.position_m))
        hits = around.shape.intersect(pose.position_m, self._probes @ pose.rotation.T)
        bounded = bool(np.isfinite(hits.reach).all())
        rows = _spanned(self._depth_m - depth_m, hits.depth_m - depth_m, bounded)
        columns = _spanned(
            offset_m(self._along_m, along_m), offset_m(hits.along_m, along_m), bounded
        )
        row, column = np.nonzero(~self.seen[np.ix_(rows, columns)])
        return rows[row], columns[column]

    def _would_show(
        self, around: Surroundings, pose: Pose, points_m: Floats, normals: Floats
    ) -> Mask:
        """Where a hole would be whole in the picture, resolved, sharp and not lost in the murk."""
        camera, mesh_m = self._camera, around.net.mesh_m
        hole_m = self._scenario.scoring.smallest_hole_mm / 1000
        local_m = pose.to_local(points_m)
        ahead = (local_m[:, 2] > 0.01) & (np.abs(points_m - pose.position_m).max(axis=1) < REACH_M)
        local_m[~ahead, 2] = 1.0  # any depth that projects: these points are left out below
        range_m = np.sum((points_m - pose.position_m) * normals, axis=1).clip(min=0)
        # The square root of the ratio of areas between the picture and the net.
        px_per_m = camera.fx * np.sqrt(range_m / local_m[:, 2] ** 3)

        margin_px = ((hole_m / 2 + RING_CELLS * mesh_m) * px_per_m)[:, None]
        pixels, size = camera.project(local_m), np.array([camera.width, camera.height])
        inside = ((pixels >= margin_px) & (pixels <= size - margin_px)).all(axis=1)
        resolved = px_per_m >= max(MIN_MESH_PX / mesh_m, MIN_HOLE_PX / hole_m)
        speed_m_s = true_at(self._run, "speed_m_s", around.time_s)
        sharp = speed_m_s * self._scenario.sensors.camera.exposure_s <= MAX_BLUR_CELLS * mesh_m

        water = around.water.coefficients
        attenuation_per_m = min(water.absorption) + water.scattering
        transmission = np.exp(-attenuation_per_m * np.linalg.norm(local_m, axis=1))
        shown: Mask = ahead & inside & resolved & sharp & (transmission >= MIN_TRANSMISSION)
        return shown


def _spanned(cells_m: Floats, probes_m: Floats, bounded: bool) -> NDArray[np.intp]:
    """Which cells lie among the probes, if those all met the net. Both count from the camera."""
    within = np.abs(cells_m) < 2 * REACH_M
    if bounded:
        within &= np.abs(cells_m - cells_m.clip(probes_m.min(), probes_m.max())) < _PROBE_SLACK_M
    return np.flatnonzero(within)
