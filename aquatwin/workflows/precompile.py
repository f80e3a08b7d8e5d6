"""Compiling a first run's kernels on several cores.

Numba compiles one kernel at a time in a process. So each stage of the loop is rehearsed on a
small input, in a worker if a core is free, and the run finds its kernels in the cache on disk.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numba
import numpy as np

from aquatwin.core.numerics.compiled import CORES, cache_folder
from aquatwin.core.process.garbage import collector_paused
from aquatwin.core.process.worker import WorkerProcess

Stage: TypeAlias = Callable[[], None]


def _camera() -> None:
    """A frame of a hole, and one of plastic."""
    from aquatwin.core.frames import BODY_FROM_CAMERA, Pose
    from aquatwin.sim.camera import CameraSettings, Renderer, Scene, View
    from aquatwin.sim.net import Net, NetSettings
    from aquatwin.sim.water import Water

    net = Net(NetSettings(random_holes=1, random_plastic=1), seed=0)
    renderer = Renderer(CameraSettings(width=64, height=64), seed=0)
    hole_m = net.point(*net.tears[0].extent_m.mean(axis=0))
    for seen_m in hole_m, net.plastic[0].surface.vertices_m[0]:
        renderer.render(Scene(Water(), net), View(Pose(seen_m - (1, 0, 0), BODY_FROM_CAMERA)))


def _sensor() -> None:
    """The camera's last step, apart so that the cores have about as much to compile."""
    from aquatwin.sim.camera import CameraSettings, sensor

    sensor.develop(np.ones((3, 64, 64), np.float32), CameraSettings(), np.uint32(0))


def _mesh() -> None:
    from aquatwin.perception.mesh.reading import read_mesh

    bars = np.arange(360) % 12 < 2
    read_mesh(np.dstack([np.uint8(200) * (bars | bars[:, None])] * 3))


STAGES: tuple[Stage, ...] = (_camera, _sensor, _mesh)  # a worker takes the longest


@cache
def start_workers() -> dict[Stage, WorkerProcess]:
    """The sooner the better: they then compile while this process is still importing."""
    workers = {stage: WorkerProcess(_rehearse) for stage in _uncompiled()[: CORES - 1]}
    for stage, worker in workers.items():
        worker.call(stage)
        worker.dismiss()
    return workers


def precompile() -> None:
    """Compile what no worker has taken. The run need not wait for them, as it can compile too."""
    workers = start_workers()
    for stage in _uncompiled() if workers else ():
        if stage not in workers:
            _rehearse(stage)


def _rehearse(stage: Stage) -> None:
    with collector_paused():
        stage()
    if stamp := _stamp(stage):
        stamp.write_text(_installation())


def _uncompiled() -> list[Stage]:
    """None, where there is no cache to share."""
    return [
        stage
        for stage in STAGES
        if (stamp := _stamp(stage))
        and not (stamp.exists() and stamp.read_text() == _installation())
    ]


def _stamp(stage: Stage) -> Path | None:
    folder = cache_folder()
    return folder and folder / f"{stage.__name__}.compiled"


def _installation() -> str:
    return f"{numba.__version__} {Path(__file__).stat().st_mtime_ns}"
