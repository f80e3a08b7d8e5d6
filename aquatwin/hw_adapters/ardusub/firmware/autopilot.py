"""Arming, failsafes and commands, and the way from the RC channels to the motors."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.core.arrays import Floats
from aquatwin.core.autopilot import HullState
from aquatwin.core.commands import RovCommand
from aquatwin.hw_adapters.ardusub.firmware import frame
from aquatwin.hw_adapters.ardusub.firmware.attitude import AttitudeControl
from aquatwin.hw_adapters.ardusub.firmware.inputs import (
    FORWARD,
    LATERAL,
    THROTTLE,
    YAW,
    Button,
    Inputs,
)
from aquatwin.hw_adapters.ardusub.port import Message

STATION_TIMEOUT_S = 2.5
FULL_STICK_DEG = 45.0  # times ACRO_YAW_P, a turn rate
FULL_COMMAND_DEG_S = 90.0
DISARM = 2  # as a failsafe's action
MODES = {Button.STABILIZE: 0, Button.DEPTH_HOLD: 2, Button.MANUAL: 19}
PARAMETERS = {
    "SYSID_MYGCS": 255.0,
    "FRAME_CONFIG": 2.0,
    "RC4_DZ": 40.0,
    "ACRO_YAW_P": 3.375,
    "FS_PILOT_INPUT": 2.0,
    "FS_PILOT_TIMEOUT": 3.0,
}


class EmulatedAutopilot:
    """A stand-in for ArduSub. It starts disarmed in STABILIZE, and flies alike in every mode."""

    def __init__(self) -> None:
        self.parameters = PARAMETERS.copy()
        self.inputs = Inputs(self._press)
        self.mode = MODES[Button.STABILIZE]
        self.armed = False
        self.in_session = False  # from arming until it is told to disarm: a failsafe is a pause
        self._tilt_rad = 0.0
        self._attitude = AttitudeControl()
        self._input_s = self._station_s = math.inf

    def read_inputs(self) -> None:
        """The firmware's loop of 50 Hz."""
        now_s, action = time.monotonic(), self.parameters["FS_PILOT_INPUT"]
        if action and now_s - self._input_s > self.parameters["FS_PILOT_TIMEOUT"]:
            self.inputs.centre()
            self.armed &= action != DISARM
        self.armed &= now_s - self._station_s < STATION_TIMEOUT_S
        self.inputs.read()

    def motors_us(self, hull: HullState, dt_s: float) -> Floats:
        if not self.armed:
            self._attitude = AttitudeControl()
            return frame.mix(np.zeros(6))
        turning = self._attitude.demands(hull, math.radians(self._turn_deg_s), dt_s)
        return frame.mix(np.concatenate([self._pushes, turning]))

    def command(self) -> RovCommand:
        """What the channels ask for, apart from the attitude control's corrections."""
        thrust = RovCommand()
        if self.armed:
            thrust = frame.thrust(frame.mix(np.concatenate([self._pushes, np.zeros(3)])))
            thrust = replace(thrust, yaw=self._turn_deg_s / FULL_COMMAND_DEG_S)
        return replace(thrust, lights=self.inputs.lights, camera_tilt_rad=self._tilt_rad)

    def hear(self, message: Message) -> Iterator[Message]:
        """The answers."""
        if message.get_srcSystem() == self.parameters["SYSID_MYGCS"]:
            self._hear_station(message)
        match message.get_type():
            case "SET_MODE":
                self.mode = message.custom_mode
            case "COMMAND_LONG":
                yield mavlink.MAVLink_command_ack_message(message.command, self._obey(message))
            case "PARAM_REQUEST_READ" | "PARAM_SET" if message.param_id in self.parameters:
                name, known = message.param_id, self.parameters
                known[name] = getattr(message, "param_value", known[name])
                place = (mavlink.MAV_PARAM_TYPE_REAL32, len(known), list(known).index(name))
                yield mavlink.MAVLink_param_value_message(name.encode(), known[name], *place)

    @property
    def _pushes(self) -> list[float]:
        return [self.inputs.deflection(channel) for channel in (FORWARD, LATERAL, THROTTLE)]

    @property
    def _turn_deg_s(self) -> float:
        stick = self.inputs.deflection(YAW, int(self.parameters["RC4_DZ"] * self.inputs.gain))
        return stick * FULL_STICK_DEG * self.parameters["ACRO_YAW_P"]

    def _hear_station(self, message: Message) -> None:
        """Any input counts as the station's heartbeat too."""
        match message.get_type():
            case "HEARTBEAT":
                self._station_s = time.monotonic()
            case "MANUAL_CONTROL":
                self._input_s = self._station_s = time.monotonic()
                self.inputs.joystick(message.x, message.y, message.z, message.r, message.buttons)
            case "RC_CHANNELS_OVERRIDE":
                self._input_s = self._station_s = time.monotonic()
                self.inputs.override([getattr(message, f"chan{n}_raw") for n in range(1, 7)])

    def _press(self, button: Button) -> None:
        self.mode = MODES.get(button, self.mode)
        if button in (Button.ARM, Button.DISARM):
            self._arm(button is Button.ARM)

    def _arm(self, armed: bool) -> None:
        self._input_s, self._station_s = time.monotonic(), math.inf
        self.armed = self.in_session = armed

    def _obey(self, order: Message) -> int:
        match order.command:
            case mavlink.MAV_CMD_COMPONENT_ARM_DISARM:
                self._arm(order.param1 == 1)
            case mavlink.MAV_CMD_DO_SET_MODE:
                self.mode = round(order.param2)
            case mavlink.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW:
                self._tilt_rad = math.radians(order.param1)
            case mavlink.MAV_CMD_DO_MOUNT_CONTROL:
                if order.param7 == mavlink.MAV_MOUNT_MODE_MAVLINK_TARGETING:
                    self._tilt_rad = math.radians(order.param1)
            case _:
                return int(mavlink.MAV_RESULT_UNSUPPORTED)
        return int(mavlink.MAV_RESULT_ACCEPTED)
