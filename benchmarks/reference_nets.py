"""Labelled frames of the reference net and camera, in random waters and with nothing in the way.

`aquatwin dataset` also varies the net and the camera, and hides defects behind gear. This set holds
what `net-inspection` sees. Run `python benchmarks/reference_nets.py DIR`, then `aquatwin eval`.
"""

import sys
from pathlib import Path

import numpy as np

from aquatwin.core.frames import BODY_FROM_CAMERA, Pose
from aquatwin.core.numerics.randomness import stream
from aquatwin.perception.labels.yolo import YoloWriter
from aquatwin.sim.camera import CameraSettings, Renderer, Scene
from aquatwin.sim.net import Net, NetSettings
from aquatwin.sim.water import Water
from aquatwin.workflows.dataset import conditions
from aquatwin.workflows.dataset.nets import DISTANCES, MIN_CLARITY, SHOTS

SEEDS = range(1000, 1200)
NET = NetSettings(random_holes=5, random_plastic=5)
SPEED_M_S = 0.2
TURN_RAD = np.radians([5, 10, 3])  # deviations about the camera's x, y and z
AIM = np.array([0.5, 0.25, 0.0])  # in ranges: how far a defect may lie off the camera's axis


def write_reference_nets(folder: Path) -> None:
    writer = YoloWriter(folder, ["hole", "plastic"])
    for seed in SEEDS:
        rng, net = stream(seed, "reference nets"), Net(NET, seed)
        water = conditions.random_water(Water(), 1.0, MIN_CLARITY, rng)
        renderer = Renderer(CameraSettings(), seed)
        for shot, distance in enumerate(SHOTS):
            range_m = conditions.log_uniform(rng, *DISTANCES[distance])
            defect = Pose(net.point(*conditions.one_of(rng, net.defects).place), BODY_FROM_CAMERA)
            position_m = defect.to_world(range_m * (AIM * rng.uniform(-1, 1, 3) - (0, 0, 1)))
            position_m[2] = max(position_m[2], 0.2)  # stay under water
            pose = conditions.turned(Pose(position_m, BODY_FROM_CAMERA), TURN_RAD, rng)
            view = conditions.random_view(pose, water, SPEED_M_S, rng)
            image, labels = renderer.render_labelled(Scene(water, net), view)
            writer.add("test", f"{distance}_{seed}_{shot}", image, labels)


if __name__ == "__main__":
    write_reference_nets(Path(sys.argv[1]))
