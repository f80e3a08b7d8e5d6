"""How much of a section was truly seen well enough to show a hole."""

import numpy as np

from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.net import NetView
from aquatwin.missions.net.settings import Sweep
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.net.schema import NetScenario
from aquatwin.scenarios.net.truth import camera_pose, origin_along_m, true_at
from aquatwin.sim.net import Net

GRID_M = 0.05
REACH_M = 3.0  # along the net; no camera resolves a mesh farther to its side
# A hole shows only as a gap in a readable mesh, with a ring of whole cells round it.
MIN_MESH_PX = 7.0
MIN_HOLE_PX = 8.0
RING_CELLS = 1.5
MAX_BLUR_CELLS = 1 / 3
MIN_TRANSMISSION = 0.1  # of the twine's contrast, in the colour that carries best


def coverage(scenario: NetScenario, sweep: Sweep, net: Net, run: RecordedRun) -> float:
    """Only frames that were searched for defects count."""
    along_m, depth_m = np.meshgrid(
        origin_along_m(run) + np.arange(GRID_M / 2, sweep.width_m, GRID_M),
        np.arange(sweep.top_m + GRID_M / 2, sweep.bottom_m, GRID_M),
    )
    points_m, normals = net.point(along_m, depth_m), net.normal(along_m, depth_m)
    seen = np.zeros(along_m.shape, dtype=bool)
    for view in run.found(NetView):
        position_m = camera_pose(run, view.time_s).position_m
        fresh = ~seen & (np.abs(points_m - position_m).max(axis=-1) < REACH_M)
        seen[fresh] = _would_show(scenario, run, view.time_s, points_m[fresh], normals[fresh])
    return float(seen.mean())


def _would_show(
    scenario: NetScenario, run: RecordedRun, time_s: float, points_m: Floats, normals: Floats
) -> Mask:
    camera, mesh_m = scenario.sensors.camera, scenario.world.net.mesh_mm / 1000
    hole_m = scenario.scoring.smallest_hole_mm / 1000
    pose = camera_pose(run, time_s)
    local_m = pose.to_local(points_m)
    ahead = local_m[:, 2] > 0.01
    local_m[~ahead, 2] = 1.0
    # The square root of the ratio of areas between the picture and the net.
    range_m = np.sum((points_m - pose.position_m) * normals, axis=1).clip(min=0)
    px_per_m = camera.model.fx * np.sqrt(range_m / local_m[:, 2] ** 3)

    margin_px = ((hole_m / 2 + RING_CELLS * mesh_m) * px_per_m)[:, None]
    pixels = camera.model.project(local_m)
    inside = (pixels >= margin_px) & (pixels <= np.array([camera.width, camera.height]) - margin_px)
    resolved = px_per_m >= max(MIN_MESH_PX / mesh_m, MIN_HOLE_PX / hole_m)
    sharp = true_at(run, "speed_m_s", time_s) * camera.exposure_s <= MAX_BLUR_CELLS * mesh_m

    water = scenario.water.model_copy(
        update={"turbidity_ntu": true_at(run, "turbidity_ntu", time_s)}
    )
    attenuation_per_m = min(water.coefficients.absorption) + water.coefficients.scattering
    transmission = np.exp(-attenuation_per_m * np.linalg.norm(local_m, axis=1))
    shown: Mask = ahead & inside.all(axis=1) & resolved & sharp & (transmission >= MIN_TRANSMISSION)
    return shown
