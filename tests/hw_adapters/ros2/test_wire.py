"""Bytes are read and written by rosbags, which has its own copy of the standard messages."""

import math
from dataclasses import fields

import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore

from aquatwin.core.commands import RovCommand
from aquatwin.core.observation import Attitude, BodyVector, Observation
from aquatwin.hw_adapters.link import readings_of, updated
from aquatwin.hw_adapters.ros2 import messages as ros
from aquatwin.hw_adapters.ros2 import topics
from aquatwin.hw_adapters.ros2.scale import FullScale
from tests.hw_adapters.bench import STEADY

STANDARD = get_typestore(Stores.ROS2_JAZZY)
FORCES = {"surge_n": 100, "sway_n": 80, "heave_n": 160}
HOLDS_HEADING, TAKES_MOMENT = FullScale(**FORCES, yaw_deg_s=90), FullScale(**FORCES, yaw_n_m=30)
COMMAND = RovCommand(surge=0.1, sway=0.2, heave=0.3, yaw=0.5, lights=0.7, camera_tilt_rad=0.25)
HALF_15_DEG = math.sin(math.radians(7.5)), math.cos(math.radians(7.5))
TYPES = [kind for kind in ros.IdlStruct.__subclasses__() if kind.__module__ == ros.__name__]


def ros_name(kind):
    return kind.__idl_typename__.replace("::dds_", "").replace("::", "/").removesuffix("_")


def as_ros_reads(posts):
    return {
        topic.name: STANDARD.deserialize_cdr(message.serialize(), ros_name(topic.kind))
        for topic, message in posts
    }


def as_ros_writes(topic, message):
    return topic.kind.deserialize(bytes(STANDARD.serialize_cdr(message, ros_name(topic.kind))))


def published(**values):
    """What ROS reads of these readings, which must also come back from what ROS writes."""
    observation = updated(Observation(0), 5.0, **values)
    posts = list(topics.sensor_posts(observation, observation, unix_s=1000.25))
    read, back = as_ros_reads(posts), Observation(0)
    for topic, _ in posts:
        back = updated(back, 5.0, **topics.values_in(as_ros_writes(topic, read[topic.name])))
    assert readings_of(back).keys() == values.keys()
    for name, reading in readings_of(back).items():
        assert np.allclose(reading.value, values[name], atol=2 if name == "image" else 1e-6)
    return read


def xyz(vector):
    return pytest.approx((vector.x, vector.y, vector.z))


@pytest.mark.parametrize("kind", TYPES)
def test_each_type_has_the_standard_fields(kind):
    _, standard = STANDARD.fielddefs[ros_name(kind)]
    assert [field.name for field in fields(kind)] == [name for name, _ in standard]


def test_forward_right_and_down_are_newtons_on_x_minus_y_and_minus_z():
    read = as_ros_reads(topics.command_posts(COMMAND, HOLDS_HEADING))
    assert xyz(read["cmd_wrench"].force) == (10, -16, -48)
    assert read["cmd_lights"].data == 0.7
    assert read["cmd_camera_pitch"].data == -0.25  # about y, which points left


def test_a_clockwise_turn_is_a_negative_rate_or_else_a_negative_moment():
    by_rate = as_ros_reads(topics.command_posts(COMMAND, HOLDS_HEADING))
    assert xyz(by_rate["cmd_turn"].angular) == (0, 0, -math.pi / 4)
    assert xyz(by_rate["cmd_wrench"].torque) == (0, 0, 0)
    by_moment = as_ros_reads(topics.command_posts(COMMAND, TAKES_MOMENT))
    assert xyz(by_moment["cmd_wrench"].torque) == (0, 0, -15)
    assert "cmd_turn" not in by_moment


@pytest.mark.parametrize("scale", [HOLDS_HEADING, TAKES_MOMENT])
def test_the_twin_obeys_what_ros_writes(scale):
    read, command = as_ros_reads(topics.command_posts(COMMAND, scale)), RovCommand()
    for topic in topics.COMMANDS:
        if topic.name in read:
            command = topics.obeyed(command, topic, as_ros_writes(topic, read[topic.name]), scale)
    assert vars(command) == pytest.approx(vars(COMMAND))


@pytest.mark.parametrize(
    ("roll_deg", "pitch_deg", "heading_deg", "quaternion"),
    [
        (0, 0, 90, (0, 0, 0, 1)),  # yaw is zero facing east
        (0, 0, 75, (0, 0, *HALF_15_DEG)),  # and grows anticlockwise
        (0, -15, 90, (0, HALF_15_DEG[0], 0, HALF_15_DEG[1])),  # pitch grows nose down
        (15, 0, 90, (HALF_15_DEG[0], 0, 0, HALF_15_DEG[1])),  # roll grows starboard down
    ],
)
def test_attitude_follows_rep_103(roll_deg, pitch_deg, heading_deg, quaternion):
    attitude = Attitude(math.radians(roll_deg), math.radians(pitch_deg))
    q = published(attitude=attitude, heading_rad=math.radians(heading_deg))["imu/data"].orientation
    assert abs(np.dot((q.x, q.y, q.z, q.w), quaternion)) == pytest.approx(1)


def test_readings_have_ros_signs_and_units():
    moving = {"velocity_m_s": BodyVector(0.1, 0.2, 0.3), "turn_rate_rad_s": BodyVector(1, 2, 3)}
    read = published(**STEADY | moving | {"camera_tilt_rad": 0.25})
    assert xyz(read["depth"].point) == (0, 0, -2)
    assert (read["depth"].header.stamp.sec, read["depth"].header.stamp.nanosec) == (
        1000,
        25 * 10**7,
    )
    assert xyz(read["dvl/twist"].twist.linear) == (0.1, -0.2, -0.3)
    assert xyz(read["imu/data"].angular_velocity) == (1, -2, -3)
    assert read["camera/pitch"].data == -0.25
    assert read["battery_state"].percentage == pytest.approx(0.9)
    assert read["temperature"].temperature == 12
    assert bytes(read["camera/image_raw/compressed"].data[:2]) == b"\xff\xd8"


@pytest.mark.parametrize(("w", "covariance"), [(1.0, -1.0), (0.0, 0.0), (math.nan, 0.0)])
def test_an_imu_that_has_no_orientation_is_not_taken_to_be_level(w, covariance):
    still, spread = ros.Vector3(0, 0, 0), [covariance] + [0.0] * 8
    imu = ros.Imu(None, ros.Quaternion(0, 0, 0, w), spread, still, spread, still, spread)
    assert "attitude" not in topics.values_in(imu)
