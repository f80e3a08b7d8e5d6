"""The camera's place on a net, from odometry, depth, compass and the net's pose."""

import math
from dataclasses import dataclass

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import BODY_FROM_CAMERA, rotation_from_euler
from aquatwin.core.net import NetPlace, NetPose
from aquatwin.core.numerics.scalars import smoothing_weight
from aquatwin.core.observation import CameraState
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector.localisation.lean import LeanMap
from aquatwin.missions.inspector.localisation.surfaces import Facing, surface_of
from aquatwin.missions.inspector.odometry import SPEED_SMOOTHING_S
from aquatwin.perception.mesh.shear import AT_REST, Shear
from aquatwin.perception.odometry import NetShift

DEPTH_SMOOTHING_S = 3.0  # waves lift the net and fool the depth sensor, but not the odometry
SLOPE_SMOOTHING_S = 0.7
MAX_SLOPE_RAD = math.radians(65)  # anything flatter is the bottom
COAST_S = 1.0  # without odometry the last speed is kept for this long, and fades over as long again
DEPTH_SIGMA, STORM_DEPTH_SIGMA = 0.02, 0.08  # of the depth
VIEW_SIGMA_M = 0.05  # of a pixel's place, from the net's range and angles


@dataclass(frozen=True)
class NetFix:
    place: NetPlace  # the netting that is nearest the camera; `along_m` counts on past a whole turn
    error_m: float  # about 95% of places are within this
    depth_error_m: float  # likewise, for the depth alone
    slope_rad: float  # how far above the level a camera must look to face the net squarely
    camera_depth_m: float
    is_deformed: bool = False  # somewhere, the pen leans more than mildly


class Localiser:
    """Takes every frame of a dive, in order. Without a pen, the net is a plumb plane."""

    def __init__(self, pen: PenLayout | None) -> None:
        self._surface, self._lean = surface_of(pen), LeanMap(pen) if pen else None
        self._depth_m = self._camera_depth_m = self._slope_rad = self._speed_m_s = 0.0
        self._unmeasured_s = self._travelled_m = 0.0
        self._since_fix_s, self._fixes = math.inf, 0

    @property
    def along_m(self) -> float:
        return self._surface.filter.along_m

    def update(
        self,
        shift: NetShift | None,
        dt_s: float,
        pose: NetPose | None,
        camera: CameraState | None,
        shear: Shear = AT_REST,
    ) -> NetFix | None:
        """`shift` is the odometry's since the last call. A fix needs a pose and the sensors."""
        depth_m = camera.depth_m if camera else self._camera_depth_m
        sunk_m, self._camera_depth_m = depth_m - self._camera_depth_m, depth_m
        self._predict(shift and shear.over_netting(shift), dt_s, sunk_m)
        if pose is None or camera is None:
            return None
        north, east, down = _normal(pose, camera)
        if abs(slope_rad := -math.asin(down)) > MAX_SLOPE_RAD:
            return None
        # After a gap, such as a corner, the wall may lean another way, so the means begin afresh.
        self._fixes = 1 if self._since_fix_s > COAST_S + dt_s else self._fixes + 1
        depth_weight = max(smoothing_weight(dt_s, DEPTH_SMOOTHING_S), 1 / self._fixes)
        slope_weight = max(smoothing_weight(dt_s, SLOPE_SMOOTHING_S), 1 / self._fixes)
        water_depth_m = camera.depth_m + pose.range_m * down  # of the place
        facing = math.atan2(east, north), pose.range_m * math.tan(pose.yaw_rad), water_depth_m
        self._surface.update(Facing(*facing, self._travelled_m, self._since_fix_s))
        self._travelled_m = self._since_fix_s = 0.0
        netting_m = self._netting_above_m(water_depth_m, math.cos(slope_rad) * shear.down.down_m)
        self._depth_m += depth_weight * (netting_m - self._depth_m)
        self._slope_rad += slope_weight * (slope_rad - self._slope_rad)
        return self._fix()

    def _predict(self, shift: NetShift | None, dt_s: float, sunk_m: float) -> None:
        """By odometry, or else by the last speed and the depth sensor."""
        if shift is None:
            self._unmeasured_s += dt_s
            if self._unmeasured_s > COAST_S:
                self._speed_m_s *= math.exp(-dt_s / COAST_S)
            shift = NetShift(self._speed_m_s * dt_s, sunk_m)
        elif dt_s > 0:
            self._unmeasured_s = 0.0
            change_m_s = shift.along_m / dt_s - self._speed_m_s
            self._speed_m_s += smoothing_weight(dt_s, SPEED_SMOOTHING_S) * change_m_s
        self._surface.filter.predict(shift.along_m, dt_s, self._unmeasured_s)
        self._depth_m += shift.down_m
        self._travelled_m += abs(shift.along_m)
        self._since_fix_s += dt_s

    def _netting_above_m(self, water_depth_m: float, steepness: float) -> float:
        """The estimate so far, where a leaning wall has not been seen from the top."""
        if (lean := self._lean) is None:
            return water_depth_m
        lean.note(self.along_m, water_depth_m, steepness)
        if lean.is_mild or lean.is_seen_from_the_top(self.along_m):
            return lean.netting_above_m(self.along_m, water_depth_m)
        return self._depth_m

    def _fix(self) -> NetFix:
        is_deformed = self._lean is not None and not self._lean.is_mild
        depth_sigma_m = abs(self._depth_m) * (STORM_DEPTH_SIGMA if is_deformed else DEPTH_SIGMA)
        along_sigmas_m = self._surface.filter.sigma_m, self._surface.bias_sigma_m
        errors_m = 2 * math.hypot(*along_sigmas_m, depth_sigma_m, VIEW_SIGMA_M), 2 * depth_sigma_m
        place = NetPlace(self.along_m, self._depth_m)
        return NetFix(place, *errors_m, self._slope_rad, self._camera_depth_m, is_deformed)


def _normal(pose: NetPose, camera: CameraState) -> Floats:
    """The unit vector into the net, north, east and down."""
    body = rotation_from_euler(*camera.attitude, camera.heading_rad)
    return body @ BODY_FROM_CAMERA @ pose.normal
