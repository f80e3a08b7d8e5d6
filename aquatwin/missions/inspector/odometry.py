"""The odometry front end: each frame's shift over the net, gated by a constant-velocity model."""

import math

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.net import NetPose
from aquatwin.core.numerics.scalars import smoothing_weight
from aquatwin.core.observation import Attitude
from aquatwin.perception.odometry import NetOdometer, NetShift

MAX_COAST_S = 1.5  # how long the last velocity may stand in for a measurement
SPEED_SMOOTHING_S = 0.3
# The gate: errors in the pose, and acceleration, take a shift this far from its prediction. The
# mesh repeats and fish swim past, so without it one false match would favour the next.
SHIFT_ERROR_M, ACCELERATION_M_S2 = 0.04, 0.3
UNKNOWN_SPEED_M_S = 1.0


class Odometry:
    def __init__(self, camera: CameraModel, mesh_m: float) -> None:
        self.velocity_m_s = np.zeros(2)  # along the net and down it
        self.measured_s = -math.inf  # when that was last measured; at first, the first frame's time
        self._odometer = NetOdometer(camera, mesh_m)
        self._time_s: float | None = None
        self._velocity_error_m_s = UNKNOWN_SPEED_M_S

    def update(
        self,
        image: Image,
        time_s: float,
        pose: NetPose | None,
        attitude: Attitude | None,
        dvl_m_s: tuple[float, float] | None = None,
    ) -> NetShift | None:
        """The shift since the last frame: by the pictures, or else by a DVL, or else unknown."""
        if self._time_s is None:
            self._time_s = self.measured_s = time_s
        dt_s, self._time_s = time_s - self._time_s, time_s
        if dvl_m_s is not None:
            self.velocity_m_s = np.array(dvl_m_s)
        elif time_s - self.measured_s > MAX_COAST_S:
            self.velocity_m_s, self._velocity_error_m_s = np.zeros(2), UNKNOWN_SPEED_M_S
        predicted = NetShift(*(self.velocity_m_s * dt_s).tolist())
        self._velocity_error_m_s += ACCELERATION_M_S2 * dt_s
        gate_m = SHIFT_ERROR_M + self._velocity_error_m_s * dt_s
        shift = self._odometer.update(image, pose, attitude, predicted, gate_m)
        shift = shift or (predicted if dvl_m_s else None)
        if shift is not None and dt_s > 0:
            self.measured_s, weight = time_s, smoothing_weight(dt_s, SPEED_SMOOTHING_S)
            self._velocity_error_m_s *= 1 - weight
            self.velocity_m_s += weight * (np.divide(shift, dt_s) - self.velocity_m_s)
        return shift
