"""The cameras of a fleet, on every core."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.process.worker import WorkerProcess
from aquatwin.envs.cores import shares
from aquatwin.sim.camera import CameraSettings, Renderer, Scene, View
from aquatwin.sim.net import Net, NetSettings
from aquatwin.sim.physics.body import Record, Records, pose_of
from aquatwin.sim.water import Water
from aquatwin.sim.world.scenery import Scenery

LEAST_FRAMES = 4  # for a process in each step: fewer would not repay its memory


class CameraRig(NamedTuple):
    """What all of a fleet's pictures have in common."""

    camera: CameraSettings
    mount_m: Sequence[float]
    lights: float
    water: Water
    net: NetSettings
    seed: int


class FleetRenderer:
    def __init__(self, rig: CameraRig) -> None:
        self._rig, self._mount_m = rig, np.array(rig.mount_m)
        self._renderer = Renderer(rig.camera, rig.seed)
        self._net, self._scenery = Net(rig.net, rig.seed), Scenery()

    def __reduce__(self) -> tuple[type, tuple[CameraRig]]:
        """A worker builds its own."""
        return FleetRenderer, (self._rig,)

    def __call__(self, bodies: Records, turbidities_ntu: Floats, times_s: Floats) -> list[Image]:
        views = list(map(self._view, bodies, times_s.tolist()))
        return self._renderer.render_batch(list(map(self._scene, turbidities_ntu.tolist())), views)

    def _view(self, body: Record, time_s: float) -> View:
        pose = pose_of(body)
        camera, turn_rate_rad_s = pose.camera(self._mount_m), pose.rotation @ body["spin_rad_s"]
        return View(camera, body["velocity_m_s"], turn_rate_rad_s, self._rig.lights, time_s)

    def _scene(self, turbidity_ntu: float) -> Scene:
        water = self._rig.water.model_copy(update={"turbidity_ntu": turbidity_ntu})
        return Scene(water, self._net, scenery=self._scenery)


class Cameras:
    """Shares a batch of frames among processes. Threads would queue for Python's lock."""

    def __init__(self, rig: CameraRig) -> None:
        self._rig, self._render = rig, FleetRenderer(rig)
        self._workers: list[WorkerProcess] = []

    def pictures(self, bodies: Records, turbidities_ntu: Floats, times_s: Floats) -> list[Image]:
        own, *others = (
            (bodies[rows], turbidities_ntu[rows], times_s[rows])
            for rows in shares(len(bodies), LEAST_FRAMES)
        )
        try:
            while len(self._workers) < len(others):
                self._workers.append(WorkerProcess(self._render))
            workers = self._workers[: len(others)]
            for worker, share in zip(workers, others, strict=True):
                worker.call(*share)
            return self._render(*own) + [image for worker in workers for image in worker.result()]
        except BaseException:
            self.close()  # or the next step would get the pictures of this one
            raise

    def close(self) -> None:
        while self._workers:
            self._workers.pop().close()
