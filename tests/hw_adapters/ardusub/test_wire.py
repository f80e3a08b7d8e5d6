"""The adapter against a bare socket, so that no mistake can cancel one in the emulator."""

import math
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import RobotFault
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.emulation import free_port
from aquatwin.hw_adapters.schemes import make_link
from tests.hw_adapters.bench import TIMEOUT_S, wait_until

ARMED, STABILIZE, MANUAL = 128, 0, 19
MOUNT_CONTROL, PITCH_AND_YAW, UNSUPPORTED = 205, 1000, 3
BY_MAVLINK, BY_PILOT = 2, 3
SHIPPED = {
    "FRAME_CONFIG": 1,
    "RC4_DZ": 40,
    "ACRO_YAW_P": 3.375,
    "FS_PILOT_INPUT": 2,
    "FS_PILOT_TIMEOUT": 3,
}


def pulses_of(override):
    return override.chan3_raw, override.chan4_raw, override.chan5_raw, override.chan6_raw


class Vehicle:
    def __init__(self, wire, topside):
        self._wire, self._topside = wire, topside
        self.autopilot = mavlink.MAVLink(self, 1, 1)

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

    def arm(self, link, **parameters):
        """Answer as a vehicle does, until the link has armed or refused."""
        known = SHIPPED | parameters
        with ThreadPoolExecutor(1) as thread:
            arming = thread.submit(link.arm)
            self._wire.settimeout(0.05)
            while not arming.done():
                with suppress(TimeoutError):
                    self._answer(self.receive(), known)
            self._wire.settimeout(TIMEOUT_S)
        arming.result()

    def _answer(self, message, known):
        if message.get_type() == "PARAM_REQUEST_READ":
            name = message.param_id
            self.autopilot.param_value_send(name.encode(), known[name], 9, 1, 0)
        elif message.get_type() == "RC_CHANNELS_OVERRIDE":
            self.channels(*pulses_of(message))

    def channels(self, *third_to_sixth_us):
        self.autopilot.rc_channels_send(0, 16, 1500, 1500, *third_to_sixth_us, *[0] * 12, 0)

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
        wire.settimeout(TIMEOUT_S)
        yield link, Vehicle(wire, ("127.0.0.1", port))
    link.close()


# 200 us from neutral, a T200 gives 17.9 N one way and 14.1 N the other: on average 0.401 of its
# full reverse thrust. The yaw dead zone is 40 us times the gain, and 400 us turn 151.9 deg/s.
@pytest.mark.parametrize(
    ("command", "gain", "up_yaw_forward_right_us"),
    [
        (RovCommand(), 0.5, (1500, 1500, 1500, 1500)),
        (RovCommand(surge=0.401), 1.0, (1500, 1500, 1700, 1500)),
        (RovCommand(surge=-0.401), 0.25, (1500, 1500, 1300, 1500)),
        (RovCommand(sway=0.401), 1.0, (1500, 1500, 1500, 1700)),
        (RovCommand(surge=0.2005, sway=0.2005), 1.0, (1500, 1500, 1600, 1600)),  # two motors only
        (RovCommand(heave=0.401), 1.0, (1300, 1500, 1500, 1500)),
        (RovCommand(yaw=0.1), 0.5, (1500, 1543, 1500, 1500)),
        (RovCommand(yaw=-0.1), 1.0, (1500, 1439, 1500, 1500)),
        (RovCommand(yaw=0.001), 0.25, (1500, 1511, 1500, 1500)),
    ],
)
def test_a_command_overrides_four_channels_only(wired, command, gain, up_yaw_forward_right_us):
    link, vehicle = wired
    vehicle.report(link, gain=gain)
    link.send(command)
    sent = vehicle.next("RC_CHANNELS_OVERRIDE")
    assert pulses_of(sent) == up_yaw_forward_right_us
    assert (sent.get_srcSystem(), sent.target_system) == (255, 1)
    assert {sent.chan1_raw, sent.chan2_raw, sent.chan7_raw, sent.chan8_raw} == {65535}


def test_the_vehicles_own_frame_and_yaw_parameters_are_used(wired):
    link, vehicle = wired
    vehicle.report(link, gain=1.0)
    vehicle.arm(link, FRAME_CONFIG=0, RC4_DZ=0, ACRO_YAW_P=2)
    link.send(RovCommand(surge=0.401, sway=0.401, yaw=0.5))
    while (sent := pulses_of(vehicle.next("RC_CHANNELS_OVERRIDE")))[1] == 1500:
        pass
    assert sent == (1500, 1700, 1700, 1700)


@pytest.mark.parametrize("change", [{"FS_PILOT_INPUT": 0}, {"FS_PILOT_TIMEOUT": 10}])
def test_a_vehicle_that_would_thrust_on_after_a_cut_tether_is_not_armed(wired, change):
    link, vehicle = wired
    vehicle.report(link)
    with pytest.raises(RobotFault, match="set FS_PILOT_INPUT to 2"):
        vehicle.arm(link, **change)


def test_a_vehicle_that_is_no_emulator_is_not_armed_without_a_pilots_station(monkeypatch, request):
    monkeypatch.setattr(Address, "is_loopback", False)
    monkeypatch.setattr("aquatwin.hw_adapters.ardusub.link.ANSWER_S", 0.1)
    link, vehicle = request.getfixturevalue("wired")
    vehicle.report(link)
    with pytest.raises(RobotFault, match="no pilot's station is heard"):
        vehicle.arm(link)
    mavlink.MAVLink(vehicle, 255, 190).heartbeat_send(6, 8, 0, 0, 0)
    vehicle.arm(link)


def test_a_moment_of_ill_health_in_the_depth_sensor_is_no_fault(wired):
    link, vehicle = wired
    vehicle.report(link)
    for health, depth_mm in (8, 1000), (0, 9000):
        vehicle.autopilot.sys_status_send(8, 8, health, 0, 16000, 0, 40, 0, 0, 0, 0, 0, 0)
        vehicle.autopilot.global_position_int_send(0, 0, 0, 0, -depth_mm, 0, 0, 0, 0)
    vehicle.flush(link)
    assert link.state().readings.depth_m.value == 1
    assert "depth" not in (link.state().fault or "")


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
        vehicle.arm(link)


def test_a_vehicle_that_the_pilot_armed_is_left_armed(wired):
    link, vehicle = wired
    vehicle.report(link)
    vehicle.arm(link)
    link.disarm()
    link.send(RovCommand(surge=0.401))
    orders = []
    while getattr(message := vehicle.receive(), "chan5_raw", None) != 1700:
        orders.append(getattr(message, "command", None))
    assert mavlink.MAV_CMD_COMPONENT_ARM_DISARM not in orders


def test_a_resting_gamepad_is_no_takeover_but_a_moved_one_is(wired):
    link, vehicle = wired
    vehicle.report(link)
    vehicle.arm(link)
    vehicle.channels(1505, 1492, 1507, 1505)  # as in a real log
    vehicle.flush(link)
    assert link.state().pilot is None
    vehicle.channels(1580, 1500, 1500, 1500)
    vehicle.flush(link)
    assert link.state().pilot == "the pilot moved a stick"


def test_a_leak_is_a_fault(wired):
    link, vehicle = wired
    vehicle.report(link)
    vehicle.autopilot.statustext_send(2, b"Leak Detected")
    vehicle.flush(link)
    assert "leak" in link.state().fault
