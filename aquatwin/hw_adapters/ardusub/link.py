"""ardusub://HOST:PORT,video=URL, where HOST:PORT is the endpoint here that the vehicle sends to."""

import math
import time
from contextlib import ExitStack
from dataclasses import replace

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.core.commands import Command, RovCommand
from aquatwin.core.errors import InputError, RobotFault
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.ardusub.mount import Mount
from aquatwin.hw_adapters.ardusub.pilot import Echo, is_deflected
from aquatwin.hw_adapters.ardusub.port import GROUND_STATION, Endpoint, MavlinkPort
from aquatwin.hw_adapters.ardusub.sticks import Pulses, Sticks
from aquatwin.hw_adapters.ardusub.telemetry import STABILIZE, Message, Telemetry
from aquatwin.hw_adapters.link import DeviceState
from aquatwin.hw_adapters.pacing import happens
from aquatwin.hw_adapters.video.live import LiveCamera

COMPONENT = mavlink.MAV_COMP_ID_USER1  # tells our messages from those of the pilot's station
HEARTBEAT_PERIOD_S = 0.5
RATE_REQUEST_PERIOD_S = 2.0  # the pilot's station keeps setting its own, slower rates
ANSWER_S = 0.5
ECHO_S = 0.15  # three reports of the RC channels
ATTEMPTS = 4
ORDER_PARAMETERS = 7
RATES_HZ = {
    mavlink.MAVLINK_MSG_ID_ATTITUDE: 20,
    mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT: 20,
    mavlink.MAVLINK_MSG_ID_RC_CHANNELS: 20,
    mavlink.MAVLINK_MSG_ID_HEARTBEAT: 10,  # it carries the flight mode
    mavlink.MAVLINK_MSG_ID_NAMED_VALUE_FLOAT: 2,
    mavlink.MAVLINK_MSG_ID_MOUNT_STATUS: 10,
    mavlink.MAVLINK_MSG_ID_GIMBAL_DEVICE_ATTITUDE_STATUS: 10,
    mavlink.MAVLINK_MSG_ID_SYS_STATUS: 2,
    mavlink.MAVLINK_MSG_ID_SCALED_PRESSURE2: 1,
}
# Joystick buttons that change what the sticks mean, by the names that ArduSub reports them under.
_STICK_SWITCHES = {"InputHold": "input hold", "RollPitch": "the roll and pitch toggle"}


class ArduSubLink:
    """The lights stay with the pilot, as ArduSub ties them to joystick buttons."""

    takes = RovCommand
    vital = ("image", "depth_m", "attitude")

    def __init__(self, address: Address) -> None:
        address.allow_options()
        if not (address.host and address.port and address.video):
            raise InputError(
                f"{address}: name the endpoints on this computer that the vehicle sends to, "
                "as ardusub://HOST:PORT,video=rtp://HOST:PORT"
            )
        self._local = (address.host, address.port)
        self._camera = LiveCamera(address.video)
        self._telemetry = Telemetry()
        self._vehicle: Endpoint | None = None
        self._echo = Echo()
        self._mount = Mount(self._order)
        self._stack = ExitStack()
        self._driving = self._armed_by_us = False
        self._pilot: str | None = None
        self._heartbeat_s = self._rates_requested_s = -math.inf

    def connect(self) -> None:
        self._port = MavlinkPort(self._local, GROUND_STATION, COMPONENT, self._hear)
        self._port.start()
        self._stack.callback(self._port.close)
        self._stack.enter_context(self._camera)

    def state(self) -> DeviceState:
        readings = replace(self._telemetry.readings, image=self._camera.newest())
        return DeviceState(readings, self._pilot, self._fault())

    def arm(self) -> None:
        if not happens(lambda: self._gain > 0, ATTEMPTS * ANSWER_S):
            raise RobotFault("the vehicle has not reported its pilot gain")
        if objection := self._objection():
            raise RobotFault(objection)
        if self._echo.is_foreign(self._telemetry.pulses, self._gain) and self._telemetry.armed:
            raise RobotFault("the pilot's sticks are not centred")
        self._send_sticks(RovCommand())  # or else it would arm with whatever stick it last heard
        if not self._telemetry.armed:
            self._armed_by_us = True
            if not self._set_armed(True):
                raise RobotFault("the vehicle refused; see its messages on the pilot's station")
        self._pilot, self._driving = None, True

    def send(self, command: Command) -> None:
        assert isinstance(command, RovCommand)
        self._send_sticks(command)
        self._mount.point(command.camera_tilt_rad)

    def hand_over(self) -> None:
        """The vehicle keeps its last stick, so a neutral one that was lost is sent again."""
        for _ in range(ATTEMPTS if self._driving else 0):
            if happens(lambda: self._pilot or self._telemetry.pulses == Pulses(), ECHO_S):
                break
            self._send_sticks(RovCommand())
        self._driving = False
        self._mount.release()

    def disarm(self) -> None:
        if self._armed_by_us:
            self._driving = False
            self._set_armed(False)
            self._mount.release()
        else:
            self.hand_over()

    def close(self) -> None:
        self._stack.close()

    @property
    def _gain(self) -> float:
        return self._telemetry.named.get("PilotGain", 0.0)

    def _objection(self) -> str | None:
        """Why the sticks would not mean what we take them to."""
        if self._telemetry.mode != STABILIZE:
            return f"the flight mode is {self._telemetry.mode_name}, not STABILIZE"
        for name, switch in _STICK_SWITCHES.items():
            if self._telemetry.named.get(name):
                return f"{switch} is on"
        return None

    def _fault(self) -> str | None:
        if self._vehicle is None:
            return "no ArduSub vehicle is sending to {}:{}".format(*self._local)
        if self._telemetry.leaking:
            return "the vehicle reports a leak"
        if self._driving and not self._telemetry.armed:
            return "the vehicle has been disarmed"
        return None if self._camera.newest() else self._camera.problem

    def _hear(self, message: Message, sender: Endpoint) -> None:
        now_s = time.monotonic()
        if self._telemetry.take(message, now_s):
            self._vehicle = sender
            self._mount.hear(message)
            if now_s - self._rates_requested_s > RATE_REQUEST_PERIOD_S:
                self._rates_requested_s = now_s
                for message_id, rate_hz in RATES_HZ.items():
                    self._order(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, message_id, 1e6 / rate_hz)
        if self._driving and not self._pilot:
            self._pilot = self._objection() or self._stick_moved(message)

    def _stick_moved(self, message: Message) -> str | None:
        match message.get_type():
            case "MANUAL_CONTROL" if message.get_srcComponent() != COMPONENT:
                moved = is_deflected(Sticks(message.x, message.y, message.z, message.r))
            case "RC_CHANNELS":
                moved = self._echo.is_foreign(self._telemetry.pulses, self._gain)
            case _:
                moved = False
        return "the pilot moved a stick" if moved else None

    def _send_sticks(self, command: RovCommand) -> None:
        assert self._telemetry.source is not None
        # Only while driving, so that we never mask the failsafe for a pilot's lost station.
        if time.monotonic() - self._heartbeat_s > HEARTBEAT_PERIOD_S:
            self._heartbeat_s = time.monotonic()
            kind = (mavlink.MAV_TYPE_GCS, mavlink.MAV_AUTOPILOT_INVALID)
            self._send(mavlink.MAVLink_heartbeat_message(*kind, 0, 0, 0, 3))
        sticks = Sticks.for_command(command, self._gain)
        self._echo.expect(sticks.pulses(self._gain))
        self._send(mavlink.MAVLink_manual_control_message(self._telemetry.source[0], *sticks, 0))

    def _set_armed(self, armed: bool) -> bool:
        """Only a heartbeat confirms it, and either message may be lost."""
        for _ in range(ATTEMPTS):
            self._order(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, armed)
            if happens(lambda: self._telemetry.armed == armed, ANSWER_S):
                return True
        return False

    def _order(self, order: int, *given: float) -> None:
        assert self._telemetry.source is not None
        parameters = (*given, *[0.0] * (ORDER_PARAMETERS - len(given)))
        self._send(
            mavlink.MAVLink_command_long_message(*self._telemetry.source, order, 0, *parameters)
        )

    def _send(self, message: Message) -> None:
        assert self._vehicle is not None
        self._port.send(message, self._vehicle)
