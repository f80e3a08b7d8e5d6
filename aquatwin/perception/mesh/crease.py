"""A crease in the picture, such as a pen's corner or its wall's foot: two planes that meet."""

import math
from typing import Literal, NamedTuple

import numpy as np

from aquatwin.core.net import NetPose
from aquatwin.core.numerics.scalars import within
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.perception.mesh.reading import MeshReading

SPLITS = (0.5, 0.35, 0.65)  # where across the picture the two planes may meet
BEND_SHARE = 0.24  # of the picture, left out round that place: netting takes a crease in a curve
MIN_ANGLE_RAD = math.radians(45)
BLENDED_RANGES = 0.35  # this far from a crease, a pose is all that of one side

Across = Literal["columns", "rows"]


class Crease(NamedTuple):
    first: NetPose  # left of it, or above it
    second: NetPose

    @property
    def angle_rad(self) -> float:
        return math.acos(min(float(self.first.normal @ self.second.normal), 1.0))

    @property
    def past_m(self) -> float:
        """From the crease to where the optical axis meets the net; positive on the second plane."""
        reaches_m = [pose.range_m / pose.normal[2] for pose in self]
        other, sign = (self.first, 1) if reaches_m[1] < reaches_m[0] else (self.second, -1)
        gap_m = other.range_m - min(reaches_m) * other.normal[2]
        return float(sign * gap_m / math.sin(self.angle_rad))

    @property
    def pose(self) -> NetPose:
        """One plane for both, through the net on the optical axis, as a fit to all would give."""
        reach_m = min(pose.range_m / pose.normal[2] for pose in self)
        share = (1 + within(self.past_m / (BLENDED_RANGES * reach_m), 1.0)) / 2
        normal = (1 - share) * self.first.normal + share * self.second.normal
        x, y, z = (normal / np.linalg.norm(normal)).tolist()
        confidence = min(pose.confidence for pose in self)
        return NetPose(float(reach_m * z), -math.asin(x), math.atan2(y, z), confidence)


def find_crease(estimator: MeshEstimator, reading: MeshReading, across: Across) -> Crease | None:
    """One that is concave, and that the picture's columns or its rows pass over."""
    axis = int(across == "rows")
    shares = reading.centres_px[:, axis] / (reading.width, reading.height)[axis]
    creases = []
    for split in SPLITS:
        first = estimator.pose_from(reading.select(shares < split - BEND_SHARE / 2))
        second = first and estimator.pose_from(reading.select(shares > split + BEND_SHARE / 2))
        if first and second and first.normal[axis] < second.normal[axis]:
            creases.append(Crease(first, second))
    sharpest = max(creases, key=lambda crease: crease.angle_rad, default=None)
    return sharpest if sharpest and sharpest.angle_rad > MIN_ANGLE_RAD else None
