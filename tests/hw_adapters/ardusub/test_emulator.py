"""The emulator against ArduSub 4.5's own rules, with no adapter between."""

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.hw_adapters.ardusub.firmware import frame
from aquatwin.hw_adapters.ardusub.firmware.autopilot import EmulatedAutopilot
from aquatwin.hw_adapters.ardusub.firmware.streams import Streams
from aquatwin.sim.rov.vehicle import load_vehicle
from tests.hw_adapters.ardusub.rig import BRIGHTER

ARM = 1 << 6


def joystick(autopilot, x=0, y=0, r=0, buttons=0, system=255):
    message = mavlink.MAVLink_manual_control_message(1, x, y, 500, r, buttons)
    message.pack(mavlink.MAVLink(None, system, 190))
    assert not list(autopilot.hear(message))
    autopilot.read_inputs()
    return autopilot.command()


@pytest.fixture
def autopilot():
    joystick(autopilot := EmulatedAutopilot(), buttons=ARM)
    return autopilot


@pytest.mark.parametrize(("stick", "deg_s"), [(100, 0), (205, 8.4), (305, 16.4)])
def test_the_yaw_dead_zone_shrinks_with_the_gain(autopilot, stick, deg_s):
    assert 90 * joystick(autopilot, r=stick).yaw == pytest.approx(deg_s, abs=0.1)


def test_two_axes_that_are_each_in_the_dead_band_add_up_in_a_motor(autopilot):
    assert joystick(autopilot, x=135).surge == joystick(autopilot, y=135).sway == 0
    assert joystick(autopilot, x=135, y=135).surge > 0.01


def test_another_senders_message_releases_a_held_button(autopilot):
    before = autopilot.command().lights
    for buttons in (BRIGHTER, BRIGHTER, 0, BRIGHTER):
        after = joystick(autopilot, buttons=buttons).lights
    assert after - before == 2 / 8


def test_sticks_from_another_system_are_ignored(autopilot):
    assert joystick(autopilot, x=1000, system=200).surge == 0


@pytest.mark.parametrize("number", [251, 158])
def test_some_messages_have_no_rate_to_set(autopilot, number):
    text, _ = Streams(autopilot).set_interval(number, 1e5)
    assert text.text == f"No ap_message for mavlink id ({number})"


def test_the_frame_fits_only_the_vehicle_that_it_is_for():
    assert frame.fits(load_vehicle("bluerov2-heavy").thrust_matrix)
    assert not frame.fits(load_vehicle("bluerov2-heavy").thrust_matrix[:, ::-1])
    assert not frame.fits(load_vehicle("blueye").thrust_matrix)
