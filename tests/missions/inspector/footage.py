"""Pictures and videos of nets for the inspector's tests."""

from functools import cache

import numpy as np

from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.core.net import Defect
from aquatwin.missions.inspector import NetInspector, inspect_still
from aquatwin.sim.camera import CameraSettings, Renderer, Scene, View
from aquatwin.sim.net import DefectSettings, Net, NetSettings
from aquatwin.sim.water import Water

CAMERA = CameraSettings()
MESH_M = 0.0275


def net_with(*holes, **settings):
    """A net with a hole for each (along_m, depth_m, broken_bars)."""
    defects = tuple(
        DefectSettings(kind="hole", along_m=along, depth_m=depth, broken_bars=bars)
        for along, depth, bars in holes
    )
    return Net(NetSettings(defects=defects, **settings), seed=0)


@cache
def _renderer():
    return Renderer(CAMERA, seed=0)


def render(net, along_m=0.0, depth_m=2.0, range_m=1.0, *, yaw=0.0, roll=0.0, ntu=0.0, time_s=0.0):
    """What the reference camera sees while it sweeps at 0.25 m/s."""
    body = Pose(np.array([-range_m, along_m, depth_m]), rotation_from_euler(roll, 0.0, yaw))
    view = View(body.camera(np.zeros(3)), velocity_m_s=np.array([0, 0.25, 0]), time_s=time_s)
    return _renderer().render(Scene(Water(turbidity_ntu=ntu), net), view)


def examine(image, **options):
    view, *defects = inspect_still(np.ascontiguousarray(image), **options)
    return view, defects


def latest(findings):
    """Each defect as it was last reported."""
    return list({f.id: f for f in findings if isinstance(f, Defect)}.values())


def play(frames, rate_hz=5.0):
    inspector = NetInspector()
    feeds = (inspector.feed(np.ascontiguousarray(f), i / rate_hz) for i, f in enumerate(frames))
    return latest(finding for findings in feeds for finding in findings)
