"""Every perception stage of the ROV on one frame, against the 68 ms of the ROV paper."""

import statistics
import time

import numpy as np

from aquatwin.controllers.net_following import NetFollower, NetGains
from aquatwin.core.frames import BODY_FROM_CAMERA, Pose
from aquatwin.perception.detectors.classifier import OnnxClassifier
from aquatwin.perception.detectors.detector import OnnxDetector
from aquatwin.perception.gradient import special_mean_gradient
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.sim.camera import CameraSettings, Renderer, Scene, View
from aquatwin.sim.net import Net, NetSettings
from aquatwin.sim.water import Water

FRAMES, WARM_UP, THREADS = 60, 10, 2
PAPER_MS = 68.0


def main() -> None:
    camera, net = CameraSettings(), Net(NetSettings(random_holes=5, random_plastic=3), seed=0)
    renderer, follower = Renderer(camera, seed=0), NetFollower(NetGains())
    stages = {
        "gradient": special_mean_gradient,
        "mesh pose": MeshEstimator(camera.model, net.mesh_m).estimate,
        "classifier": OnnxClassifier("net-distance", THREADS).classify,
        "PID": lambda image: follower.update(np.ones(4), 0.1),
        "defect detector": OnnxDetector("net-defects", THREADS).detect,
    }
    times_ms: dict[str, list[float]] = {name: [] for name in stages}
    for along_m in np.linspace(0, 8, WARM_UP + FRAMES):
        view = View(Pose(np.array([-1.0, along_m, 2.0]), BODY_FROM_CAMERA), lights=0.5)
        image = renderer.render(Scene(Water(), net), view)
        for name, stage in stages.items():
            started_s = time.perf_counter()
            stage(image)
            times_ms[name].append(1000 * (time.perf_counter() - started_s))
    medians_ms = {name: statistics.median(times[WARM_UP:]) for name, times in times_ms.items()}
    for name, median_ms in medians_ms.items():
        print(f"{name:16}{median_ms:6.1f} ms")
    total_ms = sum(medians_ms.values())
    print(f"{'all':16}{total_ms:6.1f} ms, {total_ms / PAPER_MS:.2f} of the paper's")


if __name__ == "__main__":
    main()
