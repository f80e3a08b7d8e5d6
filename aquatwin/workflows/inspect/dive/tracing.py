"""What is kept of each frame, so that it can be placed on the pen afterwards."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.net import NetPose
from aquatwin.core.observation import Attitude
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.inspector.odometry import Odometry
from aquatwin.perception.mesh.grain import AT_REST, Grain, read_grain
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.perception.mesh.reading import read_mesh
from aquatwin.perception.odometry import NetShift
from aquatwin.perception.segmentation.condition import NetCondition

Outline: TypeAlias = list[tuple[float, float]]  # in pixels


class Trace(NamedTuple):
    """One frame's geometry. The log has yet to be read, so directions are an unrolled camera's."""

    time_s: float
    pose: NetPose | None
    shift: NetShift | None  # since the frame before
    grain: Grain = AT_REST
    outlines: Sequence[Outline] = ()  # of the judged part, and then of each blind spot in it


class Tracer:
    """Measures the pose and the motion in the frames of one video."""

    def __init__(self, camera: CameraModel, mesh_m: float) -> None:
        self._camera, self._mesh_m = camera, mesh_m
        self._estimator = MeshEstimator(camera, mesh_m)
        self._odometry = Odometry(camera, mesh_m)
        self._last = Trace(0.0, None, None)

    def look(self, image: Image, time_s: float) -> Viewpoint:
        """It has no place, so that a log has no say in which defects are found."""
        reading, grain = read_mesh(image), AT_REST
        pose = self._estimator.pose_from(reading)
        shift = self._odometry.update(image, time_s, pose, unrolled(pose) if pose else None)
        if shift and pose:
            grain = read_grain(reading, pose, unrolled(pose), self._camera, self._mesh_m)
        self._last = Trace(time_s, pose, shift, grain)
        return Viewpoint(pose, reading=reading)

    def trace(self, condition: NetCondition) -> Trace:
        """Of the frame last looked at, with what the inspector judged of it."""
        outlines_px = condition.judged_outline_px, *condition.blind_spots_px
        return self._last._replace(outlines=[list(map(tuple, o.tolist())) for o in outlines_px])


class Trail(NamedTuple):
    """What the pictures say of the camera's motion, a row a frame. Unknown is NaN."""

    time_s: Floats
    yaw_rad: Floats
    aim_m: Floats  # to the right of the nearest net: the middle of the picture, where yaw is read
    along_m_s: Floats
    down_m_s: Floats

    @classmethod
    def of(cls, traces: Iterable[Trace]) -> Self:
        unknown = np.nan, np.nan
        rows = [
            (
                time_s,
                *((pose.yaw_rad, pose.range_m) if pose else unknown),
                *(grain.over_netting(shift) if shift else unknown),
            )
            for time_s, pose, shift, grain, _ in traces
        ]
        time_s, yaw_rad, range_m, along_m, down_m = np.reshape(rows, (-1, 5)).T
        dt_s = np.diff(time_s, prepend=-np.inf)
        return cls(time_s, yaw_rad, range_m * np.tan(yaw_rad), along_m / dt_s, down_m / dt_s)

    @classmethod
    def joined(cls, starts_s: "Mapping[Film, float]") -> Self:
        """On one clock, on which each film begins at its start."""
        parts = (film.trail._replace(time_s=film.trail.time_s + s) for film, s in starts_s.items())
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Film:
    """One video of the dive, as far as it has been analysed."""

    source: int  # its position in the job
    name: str
    duration_s: float
    camera: CameraModel
    traces: Sequence[Trace]

    @cached_property
    def trail(self) -> Trail:
        return Trail.of(self.traces)


def unrolled(pose: NetPose) -> Attitude:
    """The attitude of a camera that does not roll, if the net hangs plumb."""
    return Attitude(0.0, pose.pitch_rad)
