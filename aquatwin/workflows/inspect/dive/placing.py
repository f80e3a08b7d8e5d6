"""Where on the pen each frame of a dive was taken."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from aquatwin.core.frames import euler_from_rotation, rotation_from_euler
from aquatwin.core.net import NetPlace, NetPose
from aquatwin.core.observation import Attitude, CameraState
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.pen.place.locator import PenFix, PenLocator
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


class _Moment(NamedTuple):
    """A trace, turned by the roll that the log gives."""

    time_s: float
    pose: NetPose | None
    camera: CameraState
    shift: NetShift | None  # since the moment before
    grain: Grain


def find_viewpoints(
    starts_s: Mapping[Film, float], log: DiveLog, pen: PenLayout
) -> dict[Film, list[Viewpoint]]:
    """One for each trace. It has no place if the log does not cover it, or it has no pose."""
    films = sorted(starts_s, key=lambda film: starts_s[film])
    traces = [t._replace(time_s=t.time_s + starts_s[film]) for film in films for t in film.traces]
    viewpoints = iter(_locate(traces, log, pen))
    return {film: [*itertools.islice(viewpoints, len(film.traces))] for film in films}


def _locate(traces: Sequence[Trace], log: DiveLog, pen: PenLayout) -> list[Viewpoint]:
    """The traces are in log time.

    The whole dive is at hand, so it is followed from both ends: what comes after a frame, such as
    a square pen's next corner, says as much of its place as what came before.
    """
    times_s = np.array([trace.time_s for trace in traces])
    logged, has_log = np.transpose(log.at(times_s)).tolist(), log.covers(times_s)
    covered = np.flatnonzero(has_log).tolist()
    # A frame's shift is only the last step of the way across a gap in the log.
    joined = (traces[at] if has_log[at - 1] else traces[at]._replace(shift=None) for at in covered)
    moments = [
        _moment(trace, _Logged(*logged[at])) for at, trace in zip(covered, joined, strict=True)
    ]
    forward, backward = _follow(moments, pen), _follow(_reversed(moments), pen)[::-1]
    viewpoints = [Viewpoint(trace.pose) for trace in traces]
    for at, moment, one, other in zip(covered, moments, forward, backward, strict=True):
        if one and other:
            place, error_m = _blend(one, other, pen)
            roll_rad = moment.camera.attitude.roll_rad
            viewpoints[at] = Viewpoint(moment.pose, place, roll_rad, place_error_m=error_m)
    return viewpoints


def _moment(trace: Trace, logged: _Logged) -> _Moment:
    time_s, pose, shift, grain, _ = trace
    camera = _camera_state(logged, pose)
    if pose is None or shift is None:
        return _Moment(time_s, pose, camera, None, grain)
    turn = (net_axes(pose, camera.attitude) @ net_axes(pose, unrolled(pose)).T)[:2, :2]
    shift, *axes = map(NetShift._make, (np.array([shift, *grain]) @ turn.T).tolist())
    return _Moment(time_s, pose, camera, shift, Grain(*axes))


def _camera_state(logged: _Logged, pose: NetPose | None) -> CameraState:
    roll_rad, pitch_rad = np.nan_to_num([logged.roll_rad, logged.pitch_rad]).tolist()
    tilt_rad = logged.tilt_rad
    if math.isnan(tilt_rad):  # take the tilt that makes the wall plumb
        tilt_rad = (pose.pitch_rad if pose else 0.0) - pitch_rad
    body = rotation_from_euler(roll_rad, pitch_rad, logged.heading_rad)
    *attitude, heading_rad = euler_from_rotation(body @ rotation_from_euler(0.0, tilt_rad, 0.0))
    return CameraState(heading_rad, logged.depth_m, Attitude(*attitude))


def _reversed(moments: Sequence[_Moment]) -> list[_Moment]:
    """As if the dive were played backwards."""
    undone = [m.shift and NetShift(-m.shift.along_m, -m.shift.down_m) for m in moments[:0:-1]]
    return [
        moment._replace(time_s=-moment.time_s, shift=shift)
        for moment, shift in zip(moments[::-1], [None, *undone], strict=False)
    ]


def _follow(moments: Sequence[_Moment], pen: PenLayout) -> list[PenFix | None]:
    locator = PenLocator(pen)
    return [
        locator.update(now.shift, abs(now.time_s - last.time_s), now.pose, now.camera, now.grain)
        for last, now in zip([*moments[:1], *moments], moments, strict=False)
    ]


def _blend(one: PenFix, other: PenFix, pen: PenLayout) -> tuple[NetPlace, float]:
    """Both rest on one compass, so the blend is no surer than the better of them.

    Where they disagree by more than their errors allow, it is that much less sure.
    """
    unexplained_m = pen.apart_m(one.place, other.place) - math.hypot(one.error_m, other.error_m)
    weight = one.error_m**2 / (one.error_m**2 + other.error_m**2)
    along_m, depth_m = one.place
    along_m += weight * pen.offset_m(other.place.along_m, along_m)
    depth_m += weight * (other.place.depth_m - depth_m)
    return NetPlace(along_m, depth_m), min(one.error_m, other.error_m) + max(unexplained_m, 0.0)
