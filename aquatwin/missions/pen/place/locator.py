"""The camera's place on a pen, from depth, compass and vision."""

import math
from dataclasses import dataclass

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import BODY_FROM_CAMERA, rotation_from_euler
from aquatwin.core.net import NetPlace, NetPose
from aquatwin.core.numerics.scalars import smoothing_weight
from aquatwin.core.observation import CameraState
from aquatwin.core.pen import PenLayout
from aquatwin.missions.pen.place.lean import LeanMap
from aquatwin.missions.pen.place.walls import RoundWall, SquareWall
from aquatwin.perception.mesh.grain import AT_REST, Grain
from aquatwin.perception.odometry import NetShift

DEPTH_SMOOTHING_S = 3.0  # waves lift the net and fool the depth sensor, but not the odometry
SLOPE_SMOOTHING_S = 0.7
MAX_SLOPE_RAD = math.radians(65)  # anything flatter is the bottom
SPEED_SMOOTHING_S = 0.3
COAST_S = 1.0  # without odometry the last speed is kept for this long, and fades over as long again
DEPTH_ERROR, STORM_DEPTH_ERROR = 0.02, 0.08  # of the depth; one sigma
VIEW_ERROR_M = 0.05  # of a pixel's place, from the net's range and angles; one sigma


@dataclass(frozen=True)
class PenFix:
    place: NetPlace  # the netting that is nearest the camera; `along_m` counts on past a whole turn
    error_m: float  # about 95% of places are within this
    depth_error_m: float  # likewise, for the depth alone
    slope_rad: float  # how far above the level a camera must look to face the net squarely
    camera_depth_m: float
    is_deformed: bool = False  # somewhere, the pen leans more than mildly


class PenLocator:
    """Takes every frame of a dive, in order."""

    def __init__(self, pen: PenLayout) -> None:
        self._pen = pen
        self._wall: RoundWall | SquareWall | None = None
        self._depth_m = self._camera_depth_m = self._slope_rad = self._speed_m_s = 0.0
        self._unmeasured_s = 0.0
        self._lean = LeanMap(pen)

    def update(
        self,
        shift: NetShift | None,
        dt_s: float,
        pose: NetPose | None,
        camera: CameraState,
        grain: Grain = AT_REST,
    ) -> PenFix | None:
        """`shift` is the odometry's since the last call. There is no fix without a pose."""
        sunk_m, self._camera_depth_m = camera.depth_m - self._camera_depth_m, camera.depth_m
        self._move(shift and grain.over_netting(shift), dt_s, sunk_m)
        if pose is None:
            return None
        north, east, down = _normal(pose, camera)
        if abs(slope_rad := -math.asin(down)) > MAX_SLOPE_RAD:
            return None
        # The first view sets the depth and the slope, and later ones are blended in.
        depth_weight = smoothing_weight(dt_s, DEPTH_SMOOTHING_S) if self._wall else 1.0
        slope_weight = smoothing_weight(dt_s, SLOPE_SMOOTHING_S) if self._wall else 1.0
        if self._wall is None:
            self._wall = (RoundWall if self._pen.shape == "round" else SquareWall)(self._pen)
        wall, lean = self._wall, self._lean
        water_depth_m = camera.depth_m + pose.range_m * down  # of the place
        # The pose is that of the net in the middle of the picture.
        wall.face(math.atan2(east, north), pose.range_m * math.tan(pose.yaw_rad), water_depth_m)
        lean.note(wall.along_m, water_depth_m, math.cos(slope_rad) * grain.down.down_m)
        if lean.is_mild or lean.is_seen_from_the_top(wall.along_m):
            netting_m = lean.netting_above_m(wall.along_m, water_depth_m)
            self._depth_m += depth_weight * (netting_m - self._depth_m)
        self._slope_rad += slope_weight * (slope_rad - self._slope_rad)
        return self._fix(wall)

    def _fix(self, wall: RoundWall | SquareWall) -> PenFix:
        is_deformed = not self._lean.is_mild
        depth_sigma_m = abs(self._depth_m) * (STORM_DEPTH_ERROR if is_deformed else DEPTH_ERROR)
        sigma_m = math.hypot(wall.sigma_m, depth_sigma_m, VIEW_ERROR_M)
        place = NetPlace(wall.along_m, self._depth_m)
        return PenFix(
            place,
            2 * sigma_m,
            2 * depth_sigma_m,
            self._slope_rad,
            self._camera_depth_m,
            is_deformed,
        )

    def _move(self, shift: NetShift | None, dt_s: float, sunk_m: float) -> None:
        """By odometry, or else by the last speed and the depth sensor."""
        if self._wall is None:
            return
        if shift is None:
            self._unmeasured_s += dt_s
            if self._unmeasured_s > COAST_S:
                self._speed_m_s *= math.exp(-dt_s / COAST_S)
            shift = NetShift(self._speed_m_s * dt_s, sunk_m)
        elif dt_s > 0:
            self._unmeasured_s = 0.0
            change_m_s = shift.along_m / dt_s - self._speed_m_s
            self._speed_m_s += smoothing_weight(dt_s, SPEED_SMOOTHING_S) * change_m_s
        self._wall.move(shift.along_m, dt_s, self._unmeasured_s)
        self._depth_m += shift.down_m


def _normal(pose: NetPose, camera: CameraState) -> Floats:
    """The unit vector into the net, north, east and down."""
    body = rotation_from_euler(*camera.attitude, camera.heading_rad)
    return body @ BODY_FROM_CAMERA @ pose.normal
