"""The adapter against a bare socket, so that no mistake can cancel one in the emulator."""

import math
import socket
import time

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import RobotFault
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.emulation import free_port
from aquatwin.hw_adapters.schemes import make_link
from tests.hw_adapters.bench import PATIENCE_S, wait_until

ARMED, STABILIZE, MANUAL = 128, 0, 19
MOUNT_CONTROL, PITCH_AND_YAW, UNSUPPORTED = 205, 1000, 3
BY_MAVLINK, BY_PILOT = 2, 3


class Vehicle:
    def __init__(self, wire, topside):
        self._wire, self._topside = wire, topside
        self.autopilot = mavlink.MAVLink(self, 1, 1)
        self.station = mavlink.MAVLink(self, 255, 190)

    def write(self, packet):
        self._wire.sendto(packet, self._topside)

    def report(self, link, mode=STABILIZE, gain=0.5):
        self.autopilot.heartbeat_send(12, 3, ARMED, mode, 0)
        self.autopilot.named_value_float_send(0, b"PilotGain", gain)
        self.flush(link)

    def flush(self, link):
        before = link.state().readings.temperature_c
        self.autopilot.scaled_pressure2_send(0, 1013, 0, 1259)
        wait_until(lambda: link.state().readings.temperature_c != before)

    def receive(self):
        return self.autopilot.parse_char(self._wire.recv(300))

    def next(self, kind):
        while (message := self.receive()).get_type() != kind:
            pass
        return message

    def next_order(self, number):
        while (order := self.next("COMMAND_LONG")).command != number:
            pass
        return order


@pytest.fixture
def wired():
    port = free_port(socket.SOCK_DGRAM)
    link = make_link(
        Address.parse(f"ardusub://127.0.0.1:{port},video=rtsp://127.0.0.1:{free_port()}/none")
    )
    link.connect()
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as wire:
        wire.bind(("127.0.0.1", 0))
        wire.settimeout(PATIENCE_S)
        yield link, Vehicle(wire, ("127.0.0.1", port))
    link.close()


# A T200 gives 35% of its full force 200 us from neutral, and PWM = 1500 + 0.4 * gain * x.
@pytest.mark.parametrize(
    ("command", "gain", "sticks"),
    [
        (RovCommand(), 0.5, (0, 0, 500, 0)),
        (RovCommand(surge=0.35), 1.0, (500, 0, 500, 0)),
        (RovCommand(surge=0.35), 0.5, (1000, 0, 500, 0)),
        (RovCommand(surge=-1.0), 0.5, (-1000, 0, 500, 0)),
        (RovCommand(sway=0.35), 1.0, (0, 500, 500, 0)),
        (RovCommand(heave=0.35), 1.0, (0, 0, 250, 0)),
        (RovCommand(heave=-1.0), 1.0, (0, 0, 1000, 0)),
        (RovCommand(yaw=1.0), 0.5, (0, 0, 500, 1000)),
    ],
)
def test_sticks_are_forward_right_up_and_clockwise(wired, command, gain, sticks):
    link, vehicle = wired
    vehicle.report(link, gain=gain)
    link.send(command)
    sent = vehicle.next("MANUAL_CONTROL")
    assert (sent.x, sent.y, sent.z, sent.r) == sticks
    assert (sent.get_srcSystem(), sent.target, sent.buttons) == (255, 1, 0)


def test_depth_is_minus_altitude_and_angles_are_radians(wired):
    link, vehicle = wired
    vehicle.report(link)
    vehicle.autopilot.global_position_int_send(0, 0, 0, 9000, -2500, 0, 0, 0, 0)
    vehicle.autopilot.attitude_send(0, 0.25, -0.5, 3.0, 0, 0, 0.125)
    vehicle.autopilot.sys_status_send(0, 0, 0, 0, 16000, 0, 40, 0, 0, 0, 0, 0, 0)
    vehicle.flush(link)
    readings = link.state().readings
    assert (readings.depth_m.value, readings.battery.value) == (2.5, 0.4)
    assert (readings.attitude.value, readings.heading_rad.value) == ((0.25, -0.5), 3.0)
    assert readings.turn_rate_rad_s.value.down == 0.125
    assert readings.temperature_c.value == 12.59
    assert readings.depth_m.time_s == pytest.approx(time.monotonic(), abs=5)


def test_the_camera_is_tilted_in_degrees_and_given_back_to_the_pilot(wired):
    link, vehicle = wired
    vehicle.report(link)
    link.send(RovCommand())  # which leaves the camera with the pilot
    link.send(RovCommand(camera_tilt_rad=math.radians(30)))
    order = vehicle.next_order(PITCH_AND_YAW)
    assert (order.param1, order.param2) == pytest.approx((30, 0))
    link.hand_over()
    assert vehicle.next_order(MOUNT_CONTROL).param7 == BY_PILOT


def test_firmware_that_lacks_that_order_is_given_centidegrees(wired):
    link, vehicle = wired
    vehicle.report(link)
    vehicle.autopilot.command_ack_send(PITCH_AND_YAW, UNSUPPORTED)
    vehicle.flush(link)
    link.send(RovCommand(camera_tilt_rad=math.radians(-30)))
    order = vehicle.next_order(MOUNT_CONTROL)
    assert (order.param1, order.param7) == pytest.approx((-3000, BY_MAVLINK))


def test_newer_firmware_reports_the_tilt_as_a_quaternion(wired):
    link, vehicle = wired
    vehicle.report(link)
    nose_up = (math.cos(0.2), 0, math.sin(0.2), 0)
    vehicle.autopilot.gimbal_device_attitude_status_send(0, 0, 0, 0, nose_up, 0, 0, 0, 0)
    vehicle.flush(link)
    assert link.state().readings.camera_tilt_rad.value == pytest.approx(0.4)


def test_only_stabilize_is_flown(wired):
    link, vehicle = wired
    vehicle.report(link, mode=MANUAL)
    with pytest.raises(RobotFault, match="MANUAL, not STABILIZE"):
        link.arm()


def test_a_vehicle_that_the_pilot_armed_is_left_armed(wired):
    link, vehicle = wired
    vehicle.report(link)
    link.arm()
    link.disarm()
    link.send(RovCommand(surge=1.0))
    orders = []
    while getattr(message := vehicle.receive(), "x", None) != 1000:
        orders.append(getattr(message, "command", None))
    assert mavlink.MAV_CMD_COMPONENT_ARM_DISARM not in orders


def test_a_resting_gamepad_is_no_takeover_but_a_moved_one_is(wired):
    link, vehicle = wired
    vehicle.report(link)
    link.arm()
    vehicle.station.manual_control_send(1, 39, 28, 514, -40, 0)  # as in a real log
    vehicle.flush(link)
    assert link.state().pilot is None
    vehicle.station.manual_control_send(1, 0, 0, 700, 0, 0)
    vehicle.flush(link)
    assert link.state().pilot == "the pilot moved a stick"


def test_a_leak_is_a_fault(wired):
    link, vehicle = wired
    vehicle.report(link)
    vehicle.autopilot.statustext_send(2, b"Leak Detected")
    vehicle.flush(link)
    assert "leak" in link.state().fault
