"""Rendered 1080p video, encoded as cameras do it. Drawing is slow, so short clips are looped."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.commands import Command
from aquatwin.core.frames import BODY_FROM_CAMERA, Pose
from aquatwin.core.numerics.images import resized
from aquatwin.scenarios.loading import load_scenario
from aquatwin.sim.camera import CameraSettings, Renderer, Scene, View
from aquatwin.sim.fishway.traffic import QUIET_S
from aquatwin.sim.net import DefectSettings, Net, NetSettings
from aquatwin.sim.water import Water

WIDTH, HEIGHT, FPS = 1920, 1080, 25
ROV_MBIT_S, COUNTER_MBIT_S, KEY_FRAME_INTERVAL_S = 10, 4, 2
NET_S, BUSY_S, EMPTY_S = 6, 8, 5
SIDEWAYS_M_S = np.array([0, 0.25, 0])
# A channel is drawn small and scaled up. That also scales up the grain, so there is less of it.
COUNTER_CAMERA = {"width": 640, "height": 360, "rate_hz": FPS, "noise": 0.2}
STEADY_LIGHT = {"day_s": 86_400}


def net(path: Path) -> None:
    """A pass at 1 m from the default net, with one hole in view for most of it."""
    settings = NetSettings(defects=[DefectSettings(along_m=0.8, depth_m=2, broken_bars=6)])
    scene = Scene(Water(), Net(settings, seed=0))
    renderer = Renderer(CameraSettings(width=WIDTH, height=HEIGHT, rate_hz=FPS), seed=0)

    def frame(time_s: float) -> Image:
        pose = Pose((-1, 0, 2) + time_s * SIDEWAYS_M_S, BODY_FROM_CAMERA)
        return renderer.render(scene, View(pose, SIDEWAYS_M_S, lights=0.5, time_s=time_s))

    _record(map(frame, np.arange(NET_S * FPS) / FPS), path, ROV_MBIT_S)


def busy(path: Path) -> None:
    world = {"traffic": {"fish_per_min": 40}, "culvert": STEADY_LIGHT}
    _record(_channel(world, BUSY_S), path, COUNTER_MBIT_S)


def empty(path: Path) -> None:
    """Weed still waves and specks still drift, as they do in an empty river."""
    world = {"traffic": {"fish_per_min": 0}, "culvert": STEADY_LIGHT | {"flotsam_per_min": 0}}
    _record(_channel(world, EMPTY_S), path, COUNTER_MBIT_S)


def _channel(world: dict[str, dict[str, int]], length_s: int) -> Iterator[Image]:
    """The middle of a run, without the quiet at each end."""
    overrides = {
        "duration_s": length_s + 2 * QUIET_S,
        "world": world,
        "sensors.camera": COUNTER_CAMERA,
    }
    with load_scenario("fishway", overrides=overrides).build_twin() as twin:
        for _ in range(round(QUIET_S * FPS)):
            twin.act(Command())
        for _ in range(length_s * FPS):
            yield resized(twin.observe().image.value, WIDTH, HEIGHT)
            twin.act(Command())


def _record(frames: Iterable[Image], path: Path, mbit_s: int) -> None:
    """H.264 with a set bit rate, regular key frames, and no B-frames."""
    options = {"preset": "superfast", "g": str(KEY_FRAME_INTERVAL_S * FPS), "bf": "0"}
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", rate=FPS, options=options, width=WIDTH, height=HEIGHT)
        stream.bit_rate = mbit_s * 10**6
        for image in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(image)))
        file.mux(stream.encode(None))
