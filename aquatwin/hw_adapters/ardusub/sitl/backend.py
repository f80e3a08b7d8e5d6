"""ArduPilot's JSON backend: SITL sends its servo outputs, and waits for the state that follows."""

import json
import socket
import struct
from contextlib import suppress

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.autopilot import HullState
from aquatwin.core.errors import RobotFault
from aquatwin.core.frames import rotation_from_euler
from aquatwin.hw_adapters.emulation import LOOPBACK

USUAL_PORT = 9002
STOPPED_S = 10.0
GRAVITY_M_S2 = np.array([0.0, 0.0, 9.80665])
_FRAME = struct.Struct("<HHI16H")  # magic, rate, count, and the first 16 outputs' pulse widths
_MAGICS = (18458, 29569)  # for 16 and for 32 outputs


class JsonBackend:
    def __init__(self) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind((LOOPBACK, USUAL_PORT))
        except OSError:
            self._socket.bind((LOOPBACK, 0))
        self.port: int = self._socket.getsockname()[1]
        self.outputs_us: Floats = np.zeros(16)
        self._count = -1
        self._time_s = 0.0
        self._velocity_m_s: Floats = np.zeros(3)

    def close(self) -> None:
        self._socket.close()

    def receive(self, within_s: float) -> bool:
        """Wait for the next frame. SITL repeats one that has gone unanswered for a second."""
        self._socket.settimeout(within_s)
        with suppress(TimeoutError, ConnectionError):
            while True:
                packet, sender = self._socket.recvfrom(_FRAME.size * 2)
                magic, _, count, *outputs_us = _FRAME.unpack_from(packet.ljust(_FRAME.size, b"\0"))
                if magic not in _MAGICS or count == self._count:
                    continue
                if count < self._count:
                    raise RobotFault("SITL has restarted; start this command and SITL afresh")
                self._sitl, self._count = sender, count
                self.outputs_us = np.array(outputs_us, float)
                return True
        return False

    def step(self, hull: HullState, dt_s: float) -> None:
        """Answer the last frame, and wait for the next."""
        acceleration_m_s2 = (hull.velocity_m_s - self._velocity_m_s) / dt_s
        felt_m_s2 = (acceleration_m_s2 - GRAVITY_M_S2) @ rotation_from_euler(*hull.attitude_rad)
        self._time_s, self._velocity_m_s = self._time_s + dt_s, hull.velocity_m_s
        state = {
            "timestamp": self._time_s,
            "imu": {"gyro": hull.spin_rad_s.tolist(), "accel_body": felt_m_s2.tolist()},
            "position": hull.position_m.tolist(),
            "attitude": hull.attitude_rad.tolist(),
            "velocity": hull.velocity_m_s.tolist(),
            "no_time_sync": 1,  # the pace is ours to keep
        }
        self._socket.sendto(f"\n{json.dumps(state, separators=(',', ':'))}\n".encode(), self._sitl)
        if not self.receive(STOPPED_S):
            raise RobotFault("SITL has stopped")
