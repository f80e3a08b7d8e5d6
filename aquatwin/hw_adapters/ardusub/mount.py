"""Tilting the camera, which ArduSub drives as a mount."""

import math
import time
from collections.abc import Callable

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.hw_adapters.ardusub.port import Message

PERIOD_S = 0.1
_PITCH_AND_YAW = mavlink.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW


class Mount:
    """Leaves the camera to the pilot until a mission first asks for a tilt.

    MAVLink has two orders for it. The older takes centidegrees in ArduSub 4.1 and degrees from
    ArduPilot 4.3 on, so only firmware that has refused the newer, which came with 4.3, gets it.
    """

    def __init__(self, order: Callable[..., None]) -> None:
        self._order = order
        self._is_old = False
        self._pointed_s: float | None = None  # None while the pilot's buttons have the camera

    def hear(self, message: Message) -> None:
        if message.get_type() == "COMMAND_ACK" and message.command == _PITCH_AND_YAW:
            self._is_old = message.result == mavlink.MAV_RESULT_UNSUPPORTED

    def point(self, tilt_rad: float) -> None:
        now_s, tilt_deg = time.monotonic(), math.degrees(tilt_rad)
        if self._pointed_s is None and tilt_rad == 0:
            return
        if self._pointed_s is not None and now_s - self._pointed_s < PERIOD_S:
            return
        self._pointed_s = now_s
        if self._is_old:
            self._control(mavlink.MAV_MOUNT_MODE_MAVLINK_TARGETING, 100 * tilt_deg)
        else:
            self._order(_PITCH_AND_YAW, tilt_deg, 0, math.nan, math.nan)  # NaN: no rates

    def release(self) -> None:
        """Once it has been pointed, the mount ignores the pilot's tilt buttons until this."""
        if self._pointed_s is not None:
            self._pointed_s = None
            self._control(mavlink.MAV_MOUNT_MODE_RC_TARGETING)

    def _control(self, mode: int, tilt_cdeg: float = 0.0) -> None:
        self._order(mavlink.MAV_CMD_DO_MOUNT_CONTROL, tilt_cdeg, 0, 0, 0, 0, 0, mode)
