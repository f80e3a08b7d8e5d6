"""Every perception stage of the ROV on one frame, against the ROV paper's latency table."""

import itertools
import statistics
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from aquatwin.controllers.net_following import NetFollower, NetGains
from aquatwin.core.arrays import Image
from aquatwin.missions.inspector import NetInspector
from aquatwin.perception.detectors.classifier import OnnxClassifier
from aquatwin.perception.gradient import special_mean_gradient
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.perception.segmentation.segmenter import NetSegmenter
from benchmarks.speed.camera import CAMERA, NET, net_camera
from benchmarks.speed.timing import REAL_TIME, Timing, clocked_s

FRAMES, WARM_UP, THREADS = 60, 10, 2
AIM_S = 0.02
SEARCH_PERIOD_S = 0.2
PAPER = "The ROV paper"

Stage = Callable[[Image], object]


def median_s(stage: Stage, images: Sequence[Image]) -> float:
    return statistics.median([clocked_s(stage, image) for image in images][WARM_UP:])


def measure() -> list[Timing]:
    images = list(map(net_camera(), range(WARM_UP + FRAMES)))
    mesh_m, follower = NET.mesh_mm / 1000, NetFollower(NetGains())
    # Each with its time in the paper's table 5.
    stages: dict[str, tuple[Stage, float]] = {
        "Gradient": (special_mean_gradient, 0.008),
        "Distance classifier": (OnnxClassifier("net-distance", THREADS).classify, 0.022),
        "PID": (lambda _: follower.update(np.ones(4), 0.1), 0.003),
        "Segmenter": (
            partial(NetSegmenter("net-segmenter", THREADS).segment, pitch_px=None),
            0.035,
        ),
    }
    timings = [
        Timing(name, median_s(stage, images), PAPER, paper_s)
        for name, (stage, paper_s) in stages.items()
    ]
    pose_s = median_s(MeshEstimator(CAMERA.model, mesh_m).estimate, images)
    total_s = pose_s + sum(timing.time_s for timing in timings)
    paper_s = sum(timing.baseline_s for timing in timings)

    inspector, times_s = NetInspector(CAMERA.model, mesh_m), itertools.count(0, SEARCH_PERIOD_S)
    search_s = median_s(lambda image: inspector.feed(image, next(times_s)), images)
    return [
        *timings,
        Timing("Mesh pose", pose_s, REAL_TIME, 1 / CAMERA.rate_hz),
        Timing("Those five stages on one frame", total_s, PAPER, paper_s, AIM_S),
        Timing("The inspector on one frame", search_s, REAL_TIME, SEARCH_PERIOD_S),
    ]
