"""Where on the pen each frame of a dive was taken."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from aquatwin.core.frames import euler_from_rotation, rotation_from_euler
from aquatwin.core.net import NetPose
from aquatwin.core.observation import Attitude, CameraState
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.inspector.localisation.smoother import Measurements, smoothed
from aquatwin.perception.mesh.grain import Grain
from aquatwin.perception.odometry import NetShift, net_axes
from aquatwin.workflows.inspect.dive.log import DiveLog
from aquatwin.workflows.inspect.dive.tracing import Film, Trace, unrolled


class _Logged(NamedTuple):
    """The log's channels at one frame. Those that it lacks are NaN."""

    depth_m: float
    heading_rad: float
    roll_rad: float
    pitch_rad: float
    tilt_rad: float


def find_viewpoints(
    starts_s: Mapping[Film, float], log: DiveLog, pen: PenLayout
) -> dict[Film, list[Viewpoint]]:
    """One for each trace. It has no place if the log does not cover it, or it has no pose."""
    films = sorted(starts_s, key=lambda film: starts_s[film])
    traces = [t._replace(time_s=t.time_s + starts_s[film]) for film in films for t in film.traces]
    viewpoints = iter(_locate(traces, log, pen))
    return {film: [*itertools.islice(viewpoints, len(film.traces))] for film in films}


def _locate(traces: Sequence[Trace], log: DiveLog, pen: PenLayout) -> list[Viewpoint]:
    """The traces are in log time."""
    times_s = np.array([trace.time_s for trace in traces])
    logged, has_log = np.transpose(log.at(times_s)).tolist(), log.covers(times_s)
    covered = np.flatnonzero(has_log).tolist()
    # A frame's shift is only the last step of the way across a gap in the log.
    joined = (traces[at] if has_log[at - 1] else traces[at]._replace(shift=None) for at in covered)
    moments = [
        _moment(trace, _Logged(*logged[at])) for at, trace in zip(covered, joined, strict=True)
    ]
    viewpoints = [Viewpoint(trace.pose) for trace in traces]
    for at, moment, located in zip(covered, moments, smoothed(moments, pen), strict=True):
        if located:
            (place, error_m), roll_rad = located, moment.camera.attitude.roll_rad
            viewpoints[at] = Viewpoint(moment.pose, place, roll_rad, place_error_m=error_m)
    return viewpoints


def _moment(trace: Trace, logged: _Logged) -> Measurements:
    """A trace, turned by the roll that the log gives."""
    time_s, pose, shift, grain, _ = trace
    camera = _camera_state(logged, pose)
    if pose is None or shift is None:
        return Measurements(time_s, pose, camera, None, grain)
    turn = (net_axes(pose, camera.attitude) @ net_axes(pose, unrolled(pose)).T)[:2, :2]
    shift, *axes = map(NetShift._make, (np.array([shift, *grain]) @ turn.T).tolist())
    return Measurements(time_s, pose, camera, shift, Grain(*axes))


def _camera_state(logged: _Logged, pose: NetPose | None) -> CameraState:
    roll_rad, pitch_rad = np.nan_to_num([logged.roll_rad, logged.pitch_rad]).tolist()
    tilt_rad = logged.tilt_rad
    if math.isnan(tilt_rad):  # take the tilt that makes the wall plumb
        tilt_rad = (pose.pitch_rad if pose else 0.0) - pitch_rad
    body = rotation_from_euler(roll_rad, pitch_rad, logged.heading_rad)
    *attitude, heading_rad = euler_from_rotation(body @ rotation_from_euler(0.0, tilt_rad, 0.0))
    return CameraState(heading_rad, logged.depth_m, Attitude(*attitude))
