"""What a Blueye drone's messages say."""

import math
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from blueye import protocol
from blueye.sdk.logs import LogStream
from google.protobuf.message import DecodeError
from pydantic import ValidationError

from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError
from aquatwin.core.observation import Attitude, BodyVector, Observation
from aquatwin.hw_adapters.link import updated

Message: TypeAlias = Any  # the protocol has a class for each kind

MAX_DVL_ERROR_M_S = 0.1  # a DVL that has lost its lock states a far larger one
HEARD = (
    protocol.AttitudeTel,
    protocol.BatteryTel,
    protocol.CalibratedImuTel,
    protocol.ConnectedClientsTel,
    protocol.ControlModeTel,
    protocol.DepthTel,
    protocol.DroneInfoTel,
    protocol.DvlVelocityTel,
    protocol.TiltAngleTel,
    protocol.WaterTemperatureTel,
)


class BlueyeTelemetry:
    """Telemetry stamped on arrival, as the SDK's own getters repeat old values for ever."""

    def __init__(self) -> None:
        self.readings = Observation(0.0)
        self.client_in_control = 0  # nobody
        self.modes: frozenset[str] = frozenset()  # the automatic ones that are on
        self.camera: CameraModel | None = None

    def take(self, name: str, payload: bytes) -> None:
        # An exception here would end the SDK's telemetry thread.
        with suppress(DecodeError, ValidationError):
            message = getattr(protocol, name).deserialize(payload)
            self._note_status(message)
            self.readings = updated(self.readings, time.monotonic(), **_measurements(message))

    def _note_status(self, message: Message) -> None:
        match message:
            case protocol.ConnectedClientsTel():
                self.client_in_control = message.client_id_in_control
            case protocol.ControlModeTel():
                self.modes = _modes_on(message.state)
            case protocol.DroneInfoTel():
                self.camera = _camera(message.drone_info.main_camera_calibration)


def read_bez(path: Path) -> tuple[list[Observation], bool]:
    """The readings in a drone's own log, timed from its first message, and whether it is cut."""
    try:
        records = LogStream(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    observations = [
        updated(Observation(0.0), elapsed.total_seconds(), **measured)
        for _, elapsed, _, message in records
        if (measured := _measurements(message))
    ]
    if not observations:
        raise InputError(f"{path}: no Blueye telemetry; expected a drone's .bez file")
    unpacking = records.stream.decompressor
    return observations, bool(unpacking and not unpacking.eof)


def _measurements(message: Message) -> dict[str, object]:
    match message:
        case protocol.DepthTel():
            return {"depth_m": message.depth.value}
        case protocol.AttitudeTel(attitude=degrees):
            return {
                "attitude": Attitude(math.radians(degrees.roll), math.radians(degrees.pitch)),
                "heading_rad": math.radians(degrees.yaw),
            }
        case protocol.CalibratedImuTel():
            gyro = message.imu.gyroscope
            return {"turn_rate_rad_s": BodyVector(gyro.x, gyro.y, gyro.z)}
        case protocol.DvlVelocityTel(dvl_velocity=dvl) if dvl.fom <= MAX_DVL_ERROR_M_S:
            # The protocol documents y as left.
            return {"velocity_m_s": BodyVector(dvl.velocity.x, -dvl.velocity.y, dvl.velocity.z)}
        case protocol.TiltAngleTel():
            return {"camera_tilt_rad": math.radians(message.angle.value)}
        case protocol.BatteryTel():
            return {"battery": message.battery.level}
        case protocol.WaterTemperatureTel():
            return {"temperature_c": message.temperature.value}
    return {}


def _modes_on(state: Message) -> frozenset[str]:
    """Vision tracking is no flag, but a message that holds whichever of its kinds is on."""
    flags = [name for name in protocol.ControlMode.meta.fields if getattr(state, name) is True]
    tracking = protocol.ControlMode.pb(state).vision_tracking.WhichOneof("mode")
    return frozenset([*flags, tracking] if tracking else flags)


def _camera(calibration: Message) -> CameraModel | None:
    """None unless it was measured on this drone."""
    if not calibration.fx or calibration.is_default:
        return None
    return CameraModel(
        width=calibration.image_width,
        height=calibration.image_height,
        fx=calibration.fx,
        fy=calibration.fy,
        cx=calibration.cx,
        cy=calibration.cy,
        distortion=(*calibration.distortion_coefficients, 0, 0, 0, 0, 0)[:5],
    )
