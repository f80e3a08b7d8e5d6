"""The shear and stretch of netting in a current, read from the bars of its mesh."""

import math
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.camera import CameraModel
from aquatwin.core.net import NetPose
from aquatwin.core.observation import Attitude
from aquatwin.perception.mesh.reading import MeshReading
from aquatwin.perception.odometry import NetShift, net_axes

SQUARE_WITHIN_RAD = math.radians(22.5)  # of level, for one bar; otherwise the net hangs diamond
MAX_DISTORTION = 0.75  # more is a misread mesh


class Shear(NamedTuple):
    """The net's local deformation: what a level metre and a plumb metre at rest have become."""

    along: NetShift = NetShift(1.0, 0.0)
    down: NetShift = NetShift(0.0, 1.0)

    def over_netting(self, shift: NetShift) -> NetShift:
        """A shift measured level and plumb, converted to metres of undeformed netting."""
        return NetShift(*np.linalg.solve(np.transpose(self), shift).tolist())


AT_REST = Shear()


def read_shear(
    reading: MeshReading, pose: NetPose, attitude: Attitude, camera: CameraModel, mesh_m: float
) -> Shear:
    level, upright = _bars_m(reading, pose, attitude, camera)
    if abs(math.atan2(level[1], level[0])) < SQUARE_WITHIN_RAD:
        axes = np.array([level, upright]) / mesh_m
    else:
        # A diamond's diagonals give the directions. Their lengths depend on how it was hung.
        side = math.copysign(1.0, level[1])
        axes = np.array([level - side * upright, upright + side * level])
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    if np.abs(axes - AT_REST).max() > MAX_DISTORTION:
        return AT_REST
    return Shear(*map(NetShift._make, axes.tolist()))


def _bars_m(reading: MeshReading, pose: NetPose, attitude: Attitude, camera: CameraModel) -> Floats:
    """The usual cell's two bars, along the net and down it: one to the right, and one down."""
    centres, halves = reading.centres_px[:, None], reading.bars_px / 2
    ends_px = np.stack([centres - halves, centres + halves])
    rays = camera.resized(reading.width, reading.height).rays(ends_px) @ net_axes(pose, attitude).T
    starts_m, ends_m = (pose.range_m * rays[:, :2] / rays[:, 2:]).reshape(2, -1, 2, 2)
    bars_m = ends_m - starts_m
    # Match each patch's bars to one direction, so that those of a diamond are not mixed up.
    doubled = np.square(bars_m[..., 0] + 1j * bars_m[..., 1])
    clearest = doubled[reading.prominence.argmax()]
    swapped = (doubled * np.conj(clearest[clearest.real.argmax()])).real.argmax(axis=1) == 1
    bars_m[swapped] = bars_m[swapped, ::-1]
    bars_m *= np.sign(np.diagonal(bars_m, axis1=1, axis2=2))[..., None]
    usual_m: Floats = np.median(bars_m, axis=0)
    return usual_m
