"""A robot's topics, and our readings and commands as the messages on them (REP 103)."""

import math
from collections.abc import Iterator
from dataclasses import astuple, replace
from typing import Any, NamedTuple

from cyclonedds.idl import IdlStruct
from scipy.spatial.transform import Rotation

from aquatwin.core.commands import RovCommand
from aquatwin.core.frames import (
    FLU_FROM_FRD,
    euler_from_rotation,
    rotation_from_euler,
    swap_up_and_down,
)
from aquatwin.core.observation import Attitude, BodyVector, Observation
from aquatwin.core.storage.jpeg import decode_picture, encode_jpeg
from aquatwin.hw_adapters.ros2 import messages as ros
from aquatwin.hw_adapters.ros2.scale import FullScale


class Topic(NamedTuple):
    name: str  # within the robot's namespace
    kind: type[IdlStruct]


IMAGE = Topic("camera/image_raw/compressed", ros.CompressedImage)
DEPTH = Topic("depth", ros.PointStamped)
IMU = Topic("imu/data", ros.Imu)
DVL = Topic("dvl/twist", ros.TwistStamped)
PITCH = Topic("camera/pitch", ros.Float64)
BATTERY = Topic("battery_state", ros.BatteryState)
TEMPERATURE = Topic("temperature", ros.Temperature)
SENSORS = (DEPTH, IMU, DVL, PITCH, BATTERY, TEMPERATURE)

WRENCH = Topic("cmd_wrench", ros.Wrench)
TURN = Topic("cmd_turn", ros.Twist)  # not cmd_vel, where its zero speeds would fight the wrench
LIGHTS = Topic("cmd_lights", ros.Float64)
CAMERA_PITCH = Topic("cmd_camera_pitch", ros.Float64)
COMMANDS = (WRENCH, TURN, LIGHTS, CAMERA_PITCH)

JOY = Topic("joy", ros.Joy)

Post = tuple[Topic, IdlStruct]

_STILL = ros.Vector3(0.0, 0.0, 0.0)
# An Imu's covariances: zeros are unknown ones, and -1 first says that the value is not measured.
_MEASURED, _NOT_MEASURED = [0.0] * 9, [-1.0] + [0.0] * 8


def command_posts(command: RovCommand, scale: FullScale) -> Iterator[Post]:
    forces_n = (
        command.surge * scale.surge_n,
        command.sway * scale.sway_n,
        command.heave * scale.heave_n,
    )
    yield WRENCH, ros.Wrench(_flu(*forces_n), _flu(0, 0, command.yaw * (scale.yaw_n_m or 0)))
    if scale.yaw_deg_s:
        yield TURN, ros.Twist(_STILL, _flu(0, 0, command.yaw * math.radians(scale.yaw_deg_s)))
    yield LIGHTS, ros.Float64(command.lights)
    yield CAMERA_PITCH, ros.Float64(-command.camera_tilt_rad)


def obeyed(command: RovCommand, topic: Topic, message: Any, scale: FullScale) -> RovCommand:
    """The command, with the part that this message sets."""
    if topic == WRENCH:
        forward_n, right_n, down_n = _frd(message.force)
        return replace(
            command,
            surge=forward_n / scale.surge_n,
            sway=right_n / scale.sway_n,
            heave=down_n / scale.heave_n,
            yaw=_frd(message.torque).down / scale.yaw_n_m if scale.yaw_n_m else command.yaw,
        )
    if topic == TURN and scale.yaw_deg_s:
        return replace(command, yaw=math.degrees(_frd(message.angular).down) / scale.yaw_deg_s)
    if topic == LIGHTS:
        return replace(command, lights=message.data)
    if topic == CAMERA_PITCH:
        return replace(command, camera_tilt_rad=-message.data)
    return command


def sensor_posts(news: Observation, latest: Observation, unix_s: float) -> Iterator[Post]:
    """A message for each new reading. `unix_s` is the time of the observation."""

    def header(time_s: float, frame_id: str = "base_link") -> ros.Header:
        nanoseconds = round(1e9 * (unix_s + time_s - latest.time_s))
        return ros.Header(ros.Time(*divmod(nanoseconds, 10**9)), frame_id)

    if depth := news.depth_m:
        yield DEPTH, ros.PointStamped(header(depth.time_s, "map"), ros.Point(0, 0, -depth.value))
    if news.attitude and latest.heading_rad:
        rotation = rotation_from_euler(*news.attitude.value, latest.heading_rad.value)
        orientation = ros.Quaternion(*Rotation.from_matrix(swap_up_and_down(rotation)).as_quat())
        gyro = latest.turn_rate_rad_s
        rates = (_flu(*gyro.value), _MEASURED) if gyro else (_STILL, _NOT_MEASURED)
        stamp = header(news.attitude.time_s)
        yield IMU, ros.Imu(stamp, orientation, _MEASURED, *rates, _STILL, _NOT_MEASURED)
    if dvl := news.velocity_m_s:
        yield DVL, ros.TwistStamped(header(dvl.time_s), ros.Twist(_flu(*dvl.value), _STILL))
    if tilt := news.camera_tilt_rad:
        yield PITCH, ros.Float64(-tilt.value)
    if battery := news.battery:
        yield BATTERY, _battery_state(header(battery.time_s), battery.value)
    if water := news.temperature_c:
        yield TEMPERATURE, ros.Temperature(header(water.time_s), water.value, 0.0)
    if frame := news.image:
        stamp = header(frame.time_s, "camera_optical")
        yield IMAGE, ros.CompressedImage(stamp, "jpeg", encode_jpeg(frame.value))


def values_in(message: Any) -> dict[str, object]:
    """The readings in a sensor's message, by their names in Observation. None is no news."""
    match message:
        case ros.CompressedImage():
            return {"image": decode_picture(bytes(message.data))}
        case ros.PointStamped():
            return {"depth_m": -message.point.z}
        case ros.Imu():
            return dict(_imu_values(message))
        case ros.TwistStamped():
            return {"velocity_m_s": _frd(message.twist.linear)}
        case ros.Float64():
            return {"camera_tilt_rad": -message.data}
        case ros.BatteryState():
            return {"battery": message.percentage if message.present else None}
    return {"temperature_c": message.temperature}


def _imu_values(imu: ros.Imu) -> Iterator[tuple[str, object]]:
    quaternion = astuple(imu.orientation)
    if imu.orientation_covariance[0] >= 0 and 0 < math.hypot(*quaternion) < math.inf:
        rotation = swap_up_and_down(Rotation.from_quat(quaternion).as_matrix())
        roll_rad, pitch_rad, heading_rad = euler_from_rotation(rotation)
        yield "attitude", Attitude(roll_rad, pitch_rad)
        yield "heading_rad", heading_rad
    if imu.angular_velocity_covariance[0] >= 0:
        yield "turn_rate_rad_s", _frd(imu.angular_velocity)


def _battery_state(header: ros.Header, share: float) -> ros.BatteryState:
    unmeasured = (math.nan,) * 6
    return ros.BatteryState(header, *unmeasured, share, 0, 0, 0, True, [], [], "", "")


def _flu(forward: float, right: float, down: float) -> ros.Vector3:
    return ros.Vector3(*(FLU_FROM_FRD @ (forward, right, down)).tolist())


def _frd(vector: ros.Vector3) -> BodyVector:
    return BodyVector(*(FLU_FROM_FRD @ astuple(vector)).tolist())
