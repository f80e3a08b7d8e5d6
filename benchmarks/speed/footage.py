"""`inspect` and `count` on 1080p video at 25 frames/s, from the file to the report."""

import tempfile
from pathlib import Path

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.frames import BODY_FROM_CAMERA, Pose
from aquatwin.sim.camera import CameraSettings, Renderer, Scene, View
from aquatwin.sim.net import DefectSettings, Net, NetSettings
from aquatwin.sim.water import Water
from aquatwin.workflows.inspect.job import InspectOptions
from aquatwin.workflows.inspect.start import inspect_footage
from benchmarks import counting
from benchmarks.speed.timing import Timing, against_real_time, clocked_s

CAMERA = CameraSettings(width=1920, height=1080, rate_hz=counting.FPS)
NET = NetSettings(defects=[DefectSettings(along_m=0.8, depth_m=2, broken_bars=6)])
SIDEWAYS_M_S = np.array([0, 0.25, 0])
ROV_MBIT_S = 10
PASS_S, REPEATS = 6, 4  # drawing 1080p is slow, so a short clip is looped
INSPECT_AIM = 2.0  # times real time


def film_net(path: Path) -> Path:
    """A pass at 1 m from the net, past one hole."""
    scene, renderer = Scene(Water(), Net(NET, seed=0)), Renderer(CAMERA, seed=0)

    def frame(time_s: float) -> Image:
        pose = Pose((-1, 0, 2) + time_s * SIDEWAYS_M_S, BODY_FROM_CAMERA)
        return renderer.render(scene, View(pose, SIDEWAYS_M_S, lights=0.5, time_s=time_s))

    times_s = np.arange(PASS_S * CAMERA.rate_hz) / CAMERA.rate_hz
    return counting.recorded(map(frame, times_s), path, ROV_MBIT_S)


def inspect_s(clip: Path) -> float:
    options = InspectOptions(mesh_mm=NET.mesh_mm, hfov_deg=CAMERA.hfov_deg)
    return clocked_s(inspect_footage, [clip], options, clip.with_suffix(""))


def measure_inspect() -> list[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        clip = film_net(Path(folder, "net.mp4"))
        inspect_s(clip)  # compiles
        speed = REPEATS * PASS_S / inspect_s(counting.looped(clip, REPEATS))
    return [against_real_time("`inspect` on 1080p", REPEATS * PASS_S, speed, INSPECT_AIM)]


def measure_count() -> list[Timing]:
    channels = {
        "with fish in view": (counting.BUSY, counting.BUSY_S),
        "of an empty channel": (counting.EMPTY, counting.EMPTY_S),
    }
    timings = []
    for name, (world, length_s) in channels.items():
        with tempfile.TemporaryDirectory() as folder:
            clip = counting.film(world, length_s, Path(folder, "channel.mp4"))
            counting.count(clip, length_s, repeats=1)  # compiles
            speed = counting.count(clip, length_s, REPEATS).speed
        timings.append(against_real_time(f"`count` on 1080p {name}", REPEATS * length_s, speed))
    return timings
