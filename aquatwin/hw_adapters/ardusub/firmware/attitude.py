"""The attitude control of STABILIZE: an angle loop round a rate loop, with the shipped gains."""

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.autopilot import HullState
from aquatwin.core.frames import wrap_angle

# For roll, pitch and yaw.
ANGLE_P = 6.0
RATE_P = np.array([0.135, 0.135, 0.18])
RATE_I = np.array([0.09, 0.09, 0.018])
MAX_INTEGRAL = np.array([0.444, 0.444, 0.222])
COASTING_S = 0.25  # after a turn, before the heading that it has reached is held


class AttitudeControl:
    def __init__(self) -> None:
        self._integral = np.zeros(3)
        self._aim_rad: float | None = None
        self._since_turn_s = COASTING_S

    def demands(self, hull: HullState, turn_rad_s: float, dt_s: float) -> Floats:
        """Roll, pitch and yaw for the mixer."""
        was_coasting = self._since_turn_s < COASTING_S
        self._since_turn_s = 0.0 if turn_rad_s else self._since_turn_s + dt_s
        if self._aim_rad is None or (was_coasting and self._since_turn_s >= COASTING_S):
            self._aim_rad = float(hull.attitude_rad[2])
        self._aim_rad += turn_rad_s * dt_s
        errors_rad = wrap_angle(np.array([0.0, 0.0, self._aim_rad]) - hull.attitude_rad)
        rate_errors = ANGLE_P * errors_rad + (0.0, 0.0, turn_rad_s) - hull.spin_rad_s
        self._integral += RATE_I * rate_errors * dt_s
        self._integral = self._integral.clip(-MAX_INTEGRAL, MAX_INTEGRAL)
        demands: Floats = (RATE_P * rate_errors + self._integral).clip(-1, 1)
        return demands
