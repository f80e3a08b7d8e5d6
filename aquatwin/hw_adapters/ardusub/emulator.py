"""An ArduSub vehicle's side of MAVLink, with its camera pushing RTP."""

import math
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Self

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.core.commands import RovCommand
from aquatwin.core.frames import wrap_angle
from aquatwin.core.observation import BodyVector, Observation
from aquatwin.hw_adapters.ardusub.port import GROUND_STATION, Endpoint, MavlinkPort
from aquatwin.hw_adapters.ardusub.sticks import NEUTRAL_US, Sticks
from aquatwin.hw_adapters.ardusub.telemetry import STABILIZE, Message
from aquatwin.hw_adapters.emulation import LOOPBACK, News, free_port
from aquatwin.hw_adapters.video.streaming import RtpStream

SYSTEM = AUTOPILOT = 1
DEFAULT_GAIN = 0.5  # JS_GAIN_DEFAULT
PILOT_TIMEOUT_S = 3.0  # FS_PILOT_TIMEOUT
STATION_TIMEOUT_S = 5.0  # FS_GCS_TIMEOUT
LIGHTS = 0.5  # as a pilot might have left them
BATTERY_MV = 16000


class ArduSubEmulator:
    """ArduSub 4.1, disarmed and in STABILIZE. Whatever mode it is put in, it flies the same."""

    takes = RovCommand

    def __init__(self) -> None:
        self.gain = DEFAULT_GAIN
        self.topside: Endpoint = (LOOPBACK, free_port(socket.SOCK_DGRAM))
        self._video = RtpStream()
        self.url = f"ardusub://{LOOPBACK}:{self.topside[1]},video={self._video.url}"
        self._news = News()
        self._mode = STABILIZE
        self._sticks = Sticks()
        self._tilt_rad = 0.0
        self._armed = self._in_session = False
        self._sticks_s = self._station_s = self._heard_s = math.inf

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(self._video)
            self.port = MavlinkPort((LOOPBACK, 0), SYSTEM, AUTOPILOT, self._hear)
            self.port.start()
            stack.callback(self.port.close)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def driven(self) -> bool:
        if not self.armed and time.monotonic() - self._heard_s > PILOT_TIMEOUT_S:
            self._in_session = False
        return self._in_session

    @property
    def armed(self) -> bool:
        now_s = time.monotonic()
        if now_s - self._sticks_s > PILOT_TIMEOUT_S or now_s - self._station_s > STATION_TIMEOUT_S:
            self._armed = False
        return self._armed

    def command(self) -> RovCommand:
        sticks = self._sticks if self.armed else Sticks()
        thrust = sticks.pulses(self.gain).command()
        return replace(thrust, lights=LIGHTS, camera_tilt_rad=self._tilt_rad)

    def publish(self, observation: Observation) -> None:
        boot_ms = round(1000 * max(observation.time_s, 0.0))
        news = self._news.since_last(observation)
        for message in (*self._status(boot_ms), *_measurements(boot_ms, news, observation)):
            self.port.send(message, self.topside)
        self._video.publish(observation.image)

    def _status(self, boot_ms: int) -> Iterator[Message]:
        flags = mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED
        flags |= mavlink.MAV_MODE_FLAG_SAFETY_ARMED if self.armed else 0
        kind = (mavlink.MAV_TYPE_SUBMARINE, mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA)
        yield mavlink.MAVLink_heartbeat_message(*kind, flags, self._mode, 0, 3)
        yield mavlink.MAVLink_named_value_float_message(boot_ms, b"PilotGain", self.gain)
        channels = (NEUTRAL_US, NEUTRAL_US, *self._sticks.pulses(self.gain), *[0] * 12)
        yield mavlink.MAVLink_rc_channels_message(boot_ms, 0, *channels, 0)

    def _hear(self, message: Message, sender: Endpoint) -> None:
        self._heard_s = time.monotonic()
        from_station = message.get_srcSystem() == GROUND_STATION
        match message.get_type():
            case "HEARTBEAT" if from_station:
                self._station_s = time.monotonic()
            case "MANUAL_CONTROL" if from_station and message.target == SYSTEM:
                self._sticks = Sticks(message.x, message.y, message.z, message.r)
                self._sticks_s = time.monotonic()
            case "SET_MODE" if message.target_system == SYSTEM:
                self._mode = message.custom_mode
            case "COMMAND_LONG" if message.target_system in (0, SYSTEM):
                answer = mavlink.MAVLink_command_ack_message(message.command, self._obey(message))
                self.port.send(answer, sender)

    def _obey(self, order: Message) -> int:
        match order.command:
            case mavlink.MAV_CMD_COMPONENT_ARM_DISARM:
                self._sticks_s, self._station_s = time.monotonic(), math.inf
                self._armed = self._in_session = order.param1 == 1
            case mavlink.MAV_CMD_DO_SET_MODE:
                self._mode = round(order.param2)
            case mavlink.MAV_CMD_DO_MOUNT_CONTROL:
                if order.param7 == mavlink.MAV_MOUNT_MODE_MAVLINK_TARGETING:
                    self._tilt_rad = math.radians(order.param1 / 100)
            case mavlink.MAV_CMD_SET_MESSAGE_INTERVAL:
                pass  # everything is sent at the twin's own rate
            case _:
                return int(mavlink.MAV_RESULT_UNSUPPORTED)
        return int(mavlink.MAV_RESULT_ACCEPTED)


def _measurements(boot_ms: int, news: Observation, latest: Observation) -> Iterator[Message]:
    if news.attitude and latest.heading_rad:
        rates = latest.turn_rate_rad_s.value if latest.turn_rate_rad_s else BodyVector(0, 0, 0)
        angles = (*news.attitude.value, wrap_angle(latest.heading_rad.value))
        yield mavlink.MAVLink_attitude_message(boot_ms, *angles, *rates)
    if news.depth_m:
        up_mm = round(-1000 * news.depth_m.value)
        yield mavlink.MAVLink_global_position_int_message(boot_ms, 0, 0, up_mm, up_mm, 0, 0, 0, 0)
    if news.camera_tilt_rad:
        tilt = round(100 * math.degrees(news.camera_tilt_rad.value))
        yield mavlink.MAVLink_mount_status_message(0, 0, tilt, 0, 0)
    if news.temperature_c:
        temperature = round(100 * news.temperature_c.value)
        yield mavlink.MAVLink_scaled_pressure2_message(boot_ms, 0, 0, temperature)
    percent = round(100 * latest.battery.value) if latest.battery else -1
    yield mavlink.MAVLink_sys_status_message(0, 0, 0, 0, BATTERY_MV, -1, percent, 0, 0, 0, 0, 0, 0)
