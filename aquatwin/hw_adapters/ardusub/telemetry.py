"""What an ArduSub vehicle's messages say, whether they come live or from a .tlog file."""

import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from pymavlink import mavutil
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import InputError
from aquatwin.core.numerics.scalars import clamp, within
from aquatwin.core.observation import Attitude, BodyVector, Observation
from aquatwin.hw_adapters.ardusub.sticks import NEUTRAL_US, Pulses
from aquatwin.hw_adapters.link import updated

Message: TypeAlias = Any  # pymavlink makes a class for each kind

STABILIZE = 0
# A BlueROV2 states no charge unless told its battery's capacity. Its pack has four Li-ion cells.
EMPTY_V, FULL_V = 12.0, 16.8
_UNKNOWN_MV = (0, 65535)


class Telemetry:
    """The state of the first submarine heard. Cameras and ground stations share its link."""

    def __init__(self) -> None:
        self.source: tuple[int, int] | None = None  # the autopilot's system and component
        self.readings = Observation(0.0)
        self.armed = False
        self.mode = STABILIZE
        self.leaking = False
        self.pulses = Pulses()  # what it has made of the last joystick message, whoever sent it
        self.named: dict[str, float] = {}  # such as PilotGain

    @property
    def mode_name(self) -> str:
        return str(mavutil.mode_mapping_sub.get(self.mode, self.mode))

    def take(self, message: Message, time_s: float) -> bool:
        """Whether the message was the vehicle's."""
        source = (message.get_srcSystem(), message.get_srcComponent())
        if self.source is None and _is_submarine(message):
            self.source = source
        if source != self.source:
            return False
        self._note_status(message)
        if measured := _measurements(message):
            self.readings = updated(self.readings, time_s, **measured)
        return True

    def _note_status(self, message: Message) -> None:
        match message.get_type():
            case "HEARTBEAT":
                self.armed = bool(message.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)
                self.mode = message.custom_mode
            case "NAMED_VALUE_FLOAT":
                self.named[message.name] = message.value
            case "RC_CHANNELS":
                raw_us = (getattr(message, f"chan{channel}_raw") for channel in (3, 4, 5, 6))
                self.pulses = Pulses(*(pulse_us or NEUTRAL_US for pulse_us in raw_us))
            case "STATUSTEXT":
                self.leaking |= "leak detected" in message.text.casefold()


def _is_submarine(message: Message) -> bool:
    return bool(
        message.get_type() == "HEARTBEAT"
        and message.type == mavlink.MAV_TYPE_SUBMARINE
        and message.autopilot == mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA
    )


def _measurements(message: Message) -> dict[str, object]:
    match message.get_type():
        case "ATTITUDE":
            return {
                "attitude": Attitude(message.roll, message.pitch),
                "heading_rad": message.yaw,
                "turn_rate_rad_s": BodyVector(
                    message.rollspeed, message.pitchspeed, message.yawspeed
                ),
            }
        case "GLOBAL_POSITION_INT":  # VFR_HUD's altitude is from sea level, not from the surface
            return {"depth_m": -message.relative_alt / 1000}
        case "SCALED_PRESSURE2":
            return {"temperature_c": message.temperature / 100}
        case "MOUNT_STATUS":  # up to ArduSub 4.1
            return {"camera_tilt_rad": math.radians(message.pointing_a / 100)}
        case "GIMBAL_DEVICE_ATTITUDE_STATUS":
            w, x, y, z = message.q
            return {"camera_tilt_rad": math.asin(within(2 * (w * y - z * x), 1.0))}
        case "SYS_STATUS":
            return {"battery": _charge(message)}
    return {}


def _charge(status: Message) -> float | None:
    if status.battery_remaining >= 0:
        return float(status.battery_remaining / 100)
    if status.voltage_battery in _UNKNOWN_MV:
        return None
    return clamp((status.voltage_battery / 1000 - EMPTY_V) / (FULL_V - EMPTY_V), 0.0, 1.0)


class LogSample(NamedTuple):
    readings: Observation  # timed from the log's first message
    command: RovCommand  # the sticks as force, and none while disarmed. Yaw assumes STABILIZE
    armed: bool
    mode: str


def tlog_messages(path: Path) -> Iterator[tuple[float, Message]]:
    """Every message of a ground station's log, with the seconds since its first."""
    try:
        log = mavutil.mavlogfile(str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    with closing(log):
        first_s = None
        while (message := log.recv_msg()) is not None:
            if message.get_type() != "BAD_DATA":
                first_s = first_s or message._timestamp
                yield message._timestamp - first_s, message


def read_tlog(path: Path) -> list[LogSample]:
    """The vehicle's state at each of its attitude messages."""
    telemetry, samples = Telemetry(), []
    for time_s, message in tlog_messages(path):
        if telemetry.take(message, time_s) and message.get_type() == "ATTITUDE":
            command = telemetry.pulses.command() if telemetry.armed else RovCommand()
            samples.append(
                LogSample(telemetry.readings, command, telemetry.armed, telemetry.mode_name)
            )
    if not samples:
        raise InputError(f"{path}: no ArduSub telemetry; expected a ground station's .tlog file")
    return samples
