"""Our values as ROS 2 messages, and back."""

import json
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, get_args, get_type_hints

from pydantic import TypeAdapter

from aquatwin.core.observation import BodyVector, Observation, Reading

FORMAT = 2  # 1 had its frames as JPEG, and no compression
NANOSECONDS = 1_000_000_000
DIAGNOSTICS = "diagnostic_msgs/DiagnosticArray"
VIDEO = "foxglove_msgs/CompressedVideo"

READINGS = "/sensors/"  # followed by the name of an Observation field
IMAGE = READINGS + "image"
FINDINGS = "/mission/findings"
COMMAND = "/mission/command"
STATUS = "/mission/status"  # written last, so it marks a whole tick
TRUTH = "/truth"
ENDING = "/ending"

WORLD_FRAME, BODY_FRAME, CAMERA_FRAME = "map_ned", "base_link_frd", "camera_optical"

Message = dict[str, Any]


class Publication(NamedTuple):
    topic: str
    message_type: str
    message: Message


@dataclass(frozen=True)
class Codec:
    """How one sensor's readings are stored."""

    message_type: str
    encode: Callable[[Reading[Any]], Message]
    decode: Callable[[float, Any], Reading[Any]]  # from a time and a message
    frame_id: str = ""


def nanoseconds(time_s: float) -> int:
    return round(time_s * NANOSECONDS)


def stamp(time_s: float) -> Message:
    sec, nanosec = divmod(nanoseconds(time_s), NANOSECONDS)
    return {"sec": sec, "nanosec": nanosec}


def seconds(stamp: Any) -> float:
    return float(stamp.sec * NANOSECONDS + stamp.nanosec) / NANOSECONDS


def header(time_s: float, frame_id: str = "") -> Message:
    return {"stamp": stamp(time_s), "frame_id": frame_id}


def checksum(table: Mapping[str, Any]) -> str:
    """Of what a table says, however it was laid out."""
    return str(zlib.crc32(json.dumps(table, sort_keys=True, default=str).encode()))


@cache
def adapter(python_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(python_type)


def diagnostic(name: str, fields: Mapping[str, Any]) -> Message:
    """A DiagnosticStatus whose values are JSON, so that viewers can plot the plain numbers."""
    values = [{"key": key, "value": json.dumps(value)} for key, value in fields.items()]
    return {"level": 0, "name": name, "message": "", "hardware_id": "", "values": values}


def diagnostic_fields(status: Any) -> dict[str, Any]:
    values = json.loads(f"[{','.join(pair.value for pair in status.values)}]")
    return dict(zip((pair.key for pair in status.values), values, strict=True))


def described(value: Any) -> Message:
    """A dataclass as a DiagnosticStatus that is named after its class."""
    fields = adapter(value.__class__).dump_python(value, mode="json", warnings=False)
    return diagnostic(type(value).__name__, fields)


def restored(python_type: Any, status: Any) -> Any:
    return adapter(python_type).validate_python(diagnostic_fields(status))


_BODY_VECTOR = Codec(
    "geometry_msgs/Vector3Stamped",
    lambda reading: {"vector": dict(zip("xyz", map(float, reading.value), strict=True))},
    lambda time_s, m: Reading(time_s, BodyVector(m.vector.x, m.vector.y, m.vector.z)),
    frame_id=BODY_FRAME,
)
_OWN_TYPES = {
    "depth_m": Codec(
        "geometry_msgs/PointStamped",
        lambda depth_m: {"point": {"x": 0.0, "y": 0.0, "z": float(depth_m.value)}},
        lambda time_s, message: Reading(time_s, message.point.z),
        frame_id=WORLD_FRAME,
    ),
    "temperature_c": Codec(
        "sensor_msgs/Temperature",
        lambda temperature_c: {"temperature": float(temperature_c.value), "variance": 0.0},
        lambda time_s, message: Reading(time_s, message.temperature),
    ),
    "turn_rate_rad_s": _BODY_VECTOR,
    "velocity_m_s": _BODY_VECTOR,
}


def _as_diagnostics(sensor: str, optional_reading: Any) -> Codec:
    """For a reading that ROS has no stamped type for."""
    reading_type, _ = get_args(optional_reading)
    (value_type,) = get_args(reading_type)

    def encode(reading: Reading[Any]) -> Message:
        plain = adapter(value_type).dump_python(reading.value, mode="json", warnings=False)
        return {"status": [diagnostic(sensor, {"value": plain})]}

    def decode(time_s: float, message: Any) -> Reading[Any]:
        plain = diagnostic_fields(message.status[0])["value"]
        return Reading(time_s, adapter(value_type).validate_python(plain))

    return Codec(DIAGNOSTICS, encode, decode)


SENSORS = {
    sensor: _OWN_TYPES.get(sensor) or _as_diagnostics(sensor, hint)
    for sensor, hint in get_type_hints(Observation).items()
    if sensor not in ("time_s", "image")
}
