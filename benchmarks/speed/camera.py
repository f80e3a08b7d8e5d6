"""The complete camera against PyBullet's CPU renderer drawing one textured wall, at 640x360."""

import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import pybullet

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import BODY_FROM_CAMERA, Pose
from aquatwin.sim.camera import CameraSettings, Renderer, Scene, View
from aquatwin.sim.net import Net, NetSettings
from aquatwin.sim.water import Water
from aquatwin.sim.wildlife import School, SchoolSettings
from benchmarks.speed.timing import Timing

AIMED_RATIO = 12.0
BASELINE = "PyBullet's renderer"
FRAMES, FRAMES_PER_TURN = 120, 10
CAMERA, NET = CameraSettings(), NetSettings(random_holes=5, random_plastic=2)

Draw = Callable[[int], object]


def sweep(frame: int) -> View:
    """Passes at 1 m from the net, which between them see the whole inspected section."""
    row, step = divmod(frame, 30)
    position_m = np.array([-1.0, step * 8 / 30, 1.4 + 0.75 * row])
    sideways_m_s = np.array([0, 0.2, 0])
    return View(Pose(position_m, BODY_FROM_CAMERA), sideways_m_s, lights=0.5, time_s=frame / 10)


def net_camera() -> Draw:
    scene, renderer = Scene(Water(), Net(NET, seed=0)), Renderer(CAMERA, seed=0)
    return lambda frame: renderer.render(scene, sweep(frame))


def school_camera() -> Draw:
    school = School(SchoolSettings(species="nile_tilapia", centre_m=(1.6, 0, 2)), seed=0)
    renderer, pose = Renderer(CAMERA, seed=0), Pose(np.array([0, 0, 2.0]), BODY_FROM_CAMERA)
    return lambda frame: renderer.render(Scene(Water(), None, school.solids(frame)), View(pose))


def pybullet_wall(folder: Path, camera: CameraSettings = CAMERA) -> Draw:
    """Two triangles that fill the view, with no shadows and no segmentation mask."""
    texture = folder / "wall.png"
    cv2.imwrite(str(texture), np.random.default_rng(0).integers(0, 256, (512, 512, 3), np.uint8))
    pybullet.connect(pybullet.DIRECT)
    shape = pybullet.createVisualShape(
        pybullet.GEOM_MESH,
        vertices=[(1, -1, -0.5), (1, 1, -0.5), (1, 1, 0.5), (1, -1, 0.5)],
        indices=[0, 2, 1, 0, 3, 2],
        uvs=[(0, 0), (1, 0), (1, 1), (0, 1)],
        normals=[(-1, 0, 0)] * 4,
    )
    wall = pybullet.createMultiBody(baseVisualShapeIndex=shape)
    pybullet.changeVisualShape(wall, -1, textureUniqueId=pybullet.loadTexture(str(texture)))
    view = pybullet.computeViewMatrix((0, 0, 0), (1, 0, 0), (0, 0, 1))
    vfov_deg = 2 * np.degrees(np.arctan(camera.height / 2 / camera.model.fy))
    lens = pybullet.computeProjectionMatrixFOV(vfov_deg, camera.width / camera.height, 0.05, 20)
    options = {"renderer": pybullet.ER_TINY_RENDERER, "flags": pybullet.ER_NO_SEGMENTATION_MASK}
    return lambda _: pybullet.getCameraImage(camera.width, camera.height, view, lens, **options)


def seconds_per_frame(draws: Sequence[Draw]) -> Floats:
    """Mean processor time. They take turns, so that other load weighs on all alike."""
    for draw in draws:
        for frame in range(0, FRAMES, FRAMES_PER_TURN // 2):
            draw(frame)  # compiles whatever these frames need
    totals_s = np.zeros(len(draws))
    for first in range(0, FRAMES, FRAMES_PER_TURN):
        for number, draw in enumerate(draws):
            started_s = time.process_time()
            for frame in range(first, first + FRAMES_PER_TURN):
                draw(frame)
            totals_s[number] += time.process_time() - started_s
    return totals_s / FRAMES


def measure() -> list[Timing]:
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        draws = pybullet_wall(Path(folder)), net_camera(), school_camera()
        wall_s, net_s, school_s = seconds_per_frame(draws)
    return [
        Timing("Camera: a frame of a net", net_s, BASELINE, wall_s, wall_s / AIMED_RATIO),
        Timing("Camera: a frame of 12 fish", school_s, BASELINE, wall_s),
    ]
