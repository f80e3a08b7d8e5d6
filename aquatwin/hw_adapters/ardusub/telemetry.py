"""What an ArduSub vehicle's messages say, whether they come live or from a log."""

import math

from pymavlink import mavutil
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.core.numerics.scalars import clamp, within
from aquatwin.core.observation import Attitude, BodyVector, Observation
from aquatwin.hw_adapters.ardusub.channels import ChannelMap, Pulses
from aquatwin.hw_adapters.ardusub.port import Message
from aquatwin.hw_adapters.link import updated

STABILIZE = 0
SHIPPED_GAIN = 0.5
# A BlueROV2 states no charge unless told its battery's capacity. Its pack has four Li-ion cells.
EMPTY_V, FULL_V = 12.0, 16.8
_UNKNOWN_MV = (0, 65535)
_DEPTH_SENSOR = mavlink.MAV_SYS_STATUS_SENSOR_ABSOLUTE_PRESSURE


class ArduSubTelemetry:
    """The state of the first submarine heard. Cameras and ground stations share its link."""

    def __init__(self) -> None:
        self.source: tuple[int, int] | None = None  # the autopilot's system and component
        self.readings = Observation(0.0)
        self.armed = False
        self.mode = STABILIZE
        self.leaking = False
        self.pulses = Pulses()  # as it last read them, whoever wrote them
        self.named: dict[str, float] = {}  # such as PilotGain
        self.parameters: dict[str, float] = {}
        self.heard_s: dict[int, float] = {}  # when each kind of message last came, by its id
        self.depth_failed_s = math.inf  # since when the depth sensor has been missing or unhealthy

    @property
    def gain(self) -> float:
        """The pilot's, or 0 until it is reported."""
        return self.named.get("PilotGain", 0.0)

    @property
    def channels(self) -> ChannelMap:
        return ChannelMap.of(self.parameters, self.gain or SHIPPED_GAIN)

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
        self.heard_s[message.get_msgId()] = time_s
        self._note_status(message, time_s)
        measured = _measurements(message)
        if self.depth_failed_s <= time_s:  # the firmware goes on stating a depth
            measured.pop("depth_m", None)
        if measured:
            self.readings = updated(self.readings, time_s, **measured)
        return True

    def _note_status(self, message: Message, time_s: float) -> None:
        match message.get_type():
            case "HEARTBEAT":
                self.armed = bool(message.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)
                self.mode = message.custom_mode
            case "NAMED_VALUE_FLOAT":
                self.named[message.name] = message.value
            case "RC_CHANNELS":
                raw_us = (getattr(message, f"chan{channel}_raw") for channel in (3, 4, 5, 6))
                self.pulses = Pulses.of(*raw_us)
            case "PARAM_VALUE":
                self.parameters[message.param_id] = message.param_value
            case "SYS_STATUS" if message.onboard_control_sensors_present:
                healthy = message.onboard_control_sensors_health & _DEPTH_SENSOR
                self.depth_failed_s = math.inf if healthy else min(self.depth_failed_s, time_s)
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
