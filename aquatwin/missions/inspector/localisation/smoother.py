"""A two-filter smoother (Fraser and Potter 1969), for a dive that is at hand whole.

What comes after a frame, such as a square pen's next corner, says as much of its place as what came
before. Running the filter backwards serves every surface, where an RTS pass would have to undo
a square wall's limits.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from aquatwin.core.net import NetPlace, NetPose
from aquatwin.core.observation import CameraState
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector.localisation.localiser import Localiser, NetFix
from aquatwin.perception.mesh.shear import Shear
from aquatwin.perception.odometry import NetShift


class Measurements(NamedTuple):
    """One frame's input to the localisation filter."""

    time_s: float
    pose: NetPose | None
    camera: CameraState
    shift: NetShift | None  # since the frame before
    shear: Shear


def smoothed(frames: Sequence[Measurements], pen: PenLayout) -> list[tuple[NetPlace, float] | None]:
    """Each frame's place, and the error that about 95% of such places are within."""
    fixes = zip(_filtered(frames, pen), _filtered(_reversed(frames), pen)[::-1], strict=True)
    return [_fused(one, other, pen) if one and other else None for one, other in fixes]


def _filtered(frames: Sequence[Measurements], pen: PenLayout) -> list[NetFix | None]:
    localiser = Localiser(pen)
    return [
        localiser.update(now.shift, abs(now.time_s - last.time_s), now.pose, now.camera, now.shear)
        for last, now in zip([*frames[:1], *frames], frames, strict=False)
    ]


def _reversed(frames: Sequence[Measurements]) -> list[Measurements]:
    undone = [x.shift and NetShift(-x.shift.along_m, -x.shift.down_m) for x in frames[:0:-1]]
    return [
        frame._replace(shift=shift)
        for frame, shift in zip(frames[::-1], [None, *undone], strict=False)
    ]


def _fused(one: NetFix, other: NetFix, pen: PenLayout) -> tuple[NetPlace, float]:
    """Both rest on one compass, so the result is no surer than the better of them.

    Where they disagree by more than their errors allow, it is that much less sure.
    """
    unexplained_m = pen.apart_m(one.place, other.place) - math.hypot(one.error_m, other.error_m)
    weight = one.error_m**2 / (one.error_m**2 + other.error_m**2)
    along_m, depth_m = one.place
    along_m += weight * pen.offset_m(other.place.along_m, along_m)
    depth_m += weight * (other.place.depth_m - depth_m)
    return NetPlace(along_m, depth_m), min(one.error_m, other.error_m) + max(unexplained_m, 0.0)
