"""What a robot reports: only what the real device could."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Detection

Value = TypeVar("Value")


@dataclass(frozen=True)
class Reading(Generic[Value]):
    time_s: float  # when it was measured, on the observation's clock
    value: Value


class Attitude(NamedTuple):
    roll_rad: float  # positive: starboard side down
    pitch_rad: float  # positive: nose up


class CameraState(NamedTuple):
    """What the vehicle's other sensors read as a frame was exposed."""

    heading_rad: float
    depth_m: float
    attitude: Attitude = Attitude(0.0, 0.0)  # tilt included


class BodyVector(NamedTuple):
    forward: float
    right: float
    down: float


class Tds(NamedTuple):
    """Total dissolved solids, compensated to 25 degrees C."""

    ppm: float
    saturated: bool = False  # past the probe's range, as in the sea: the truth is above `ppm`


class LogEntry(NamedTuple):
    """Readings that the fish stored while it had no link."""

    number: int  # counted from 0
    time_s: float
    depth_m: float
    temperature_c: float | None
    tds: Tds | None


@dataclass(frozen=True)
class Observation:
    """The newest reading of each sensor.

    A sensor that is absent, or has yet to report, is None. One that has dropped out keeps its last
    reading, whose time stamp then falls behind.
    """

    time_s: float  # since the run began
    image: Reading[Image] | None = None
    depth_m: Reading[float] | None = None
    attitude: Reading[Attitude] | None = None
    heading_rad: Reading[float] | None = None  # clockwise from north
    turn_rate_rad_s: Reading[BodyVector] | None = None  # gyro
    velocity_m_s: Reading[BodyVector] | None = None  # DVL
    camera_tilt_rad: Reading[float] | None = None  # positive: up
    battery: Reading[float] | None = None  # share of a full charge
    temperature_c: Reading[float] | None = None
    tds: Reading[Tds] | None = None
    log: Reading[tuple[LogEntry, ...]] | None = None  # the fish's oldest unacknowledged entries
    # Why commands are not reaching the robot (it is not armed, a pilot has it); empty if they are.
    overruled: Reading[str] | None = None
    # The run loop adds each detector result once, stamped with the time of its source frame.
    detections: Reading[tuple[Detection, ...]] | None = None

    @property
    def is_overruled(self) -> bool:
        return bool(self.overruled and self.overruled.value)

    def fresh(self, reading: Reading[Value] | None, max_age_s: float) -> Value | None:
        """The value of one of this observation's readings, unless it is missing or too old."""
        if reading is None or self.time_s - reading.time_s > max_age_s:
            return None
        return reading.value


class FramePlace(NamedTuple):
    """Where a frame is in its video. Both count from zero at the first frame."""

    number: int
    time_s: float
