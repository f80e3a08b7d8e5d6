"""The ground truth of a net run, out of its recording."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from aquatwin.core.commands import RovCommand
from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.core.net import NetPlace, NetView
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.net.settings import NetSetup
from aquatwin.sim.camera import View
from aquatwin.sim.rov.vehicle import Vehicle


class TrueDefect(NamedTuple):
    kind: str
    place: NetPlace
    size_m: float


def true_defects(run: RecordedRun) -> list[TrueDefect]:
    """The twin states these once, as `kind.number.quantity`."""
    first = {key: float(column[0]) for key, column in run.truth.items()}
    names = [key.removesuffix(".size_m") for key in first if key.endswith(".size_m")]
    return [
        TrueDefect(
            name.partition(".")[0],
            NetPlace(first[f"{name}.along_m"], first[f"{name}.depth_m"]),
            first[f"{name}.size_m"],
        )
        for name in names
    ]


def true_at(run: RecordedRun, name: str, time_s: float) -> float:
    """The truth at the tick nearest to a time. Frames are exposed on ticks."""
    return float(run.truth[name][_tick_at(run, time_s)])


def _tick_at(run: RecordedRun, time_s: float) -> int:
    after = min(bisect_left(run.time_s, time_s), len(run.time_s) - 1)
    is_earlier = after and time_s - run.time_s[after - 1] <= run.time_s[after] - time_s
    return after - 1 if is_earlier else after


def camera_pose(run: RecordedRun, time_s: float) -> Pose:
    tilt_rad = true_at(run, "camera_tilt_rad", time_s)
    return _camera_mount(run, time_s).camera(np.zeros(3), tilt_rad)


def camera_view(run: RecordedRun, time_s: float) -> View:
    """Its velocity stands for the speed over the net, and has no true direction."""
    pose, tick = camera_pose(run, time_s), _tick_at(run, time_s)
    command = run.commands[tick - 1] if tick else None  # the last before the exposure
    lights = command.lights if isinstance(command, RovCommand) else 0.0
    return View(pose, run.truth["speed_m_s"][tick] * pose.rotation[:, 0], lights=lights)


def hull_pose(vehicle: Vehicle, run: RecordedRun, time_s: float) -> Pose:
    mount = _camera_mount(run, time_s)
    return Pose(mount.to_world(-np.array(vehicle.camera.position_m)), mount.rotation)


def _camera_mount(run: RecordedRun, time_s: float) -> Pose:
    """The lens's position, with the hull's attitude."""
    tick = _tick_at(run, time_s)
    position_m = np.array([run.truth[name][tick] for name in ("north_m", "east_m", "depth_m")])
    angles_rad = [float(run.truth[name][tick]) for name in ("roll_rad", "pitch_rad", "heading_rad")]
    return Pose(position_m, rotation_from_euler(*angles_rad))


def first_seen_s(run: RecordedRun) -> float | None:
    """When the mission first saw or measured the net."""
    views = (view.time_s for view in run.found(NetView) if view.net_visible)
    measured_s = run.time_s[np.isfinite(run.value("range_m"))]
    return min([*views, *measured_s[:1].tolist()], default=None)


def origin_along_m(scenario: NetSetup, run: RecordedRun) -> float:
    """The true place from which the mission measures along the net."""
    if scenario.mission.survey is not None:  # by the compass, as the twin does
        return 0.0
    placed = np.isfinite(run.value("along_m"))
    return float(run.truth["along_m"][placed.argmax()])
