"""The adapter against the protocol's own messages, so that no mistake can cancel the emulator's."""

import math
import time
from unittest import mock

import pytest
from blueye import protocol
from blueye.sdk import Drone

from aquatwin.core.commands import RovCommand
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.blueye.drone import DroneModel
from aquatwin.hw_adapters.blueye.emulator import BlueyeEmulator
from aquatwin.hw_adapters.blueye.telemetry import BlueyeTelemetry
from aquatwin.hw_adapters.schemes import make_link
from tests.hw_adapters.bench import Bench, wait_until


def heard(*messages):
    telemetry = BlueyeTelemetry()
    for message in messages:
        telemetry.take(type(message).__name__, type(message).serialize(message))
    return telemetry


def test_depth_is_positive_and_angles_are_degrees():
    readings = heard(
        protocol.DepthTel(depth={"value": 2.5}),
        protocol.AttitudeTel(attitude={"roll": 10, "pitch": -5, "yaw": -90}),
        protocol.TiltAngleTel(angle={"value": 30}),
        protocol.DvlVelocityTel(dvl_velocity={"velocity": {"x": 0.5, "y": 0.25, "z": 0.125}}),
    ).readings
    assert readings.depth_m.value == 2.5
    assert readings.attitude.value == pytest.approx((math.pi / 18, -math.pi / 36))
    assert readings.heading_rad.value == pytest.approx(-math.pi / 2)
    assert readings.camera_tilt_rad.value == pytest.approx(math.pi / 6)
    assert readings.velocity_m_s.value == (0.5, -0.25, 0.125)


def test_a_reading_that_is_no_measurement_is_no_news():
    readings = heard(
        protocol.DepthTel(depth={"value": math.nan}),
        protocol.DvlVelocityTel(dvl_velocity={"fom": 2.7}),
    ).readings
    assert (readings.depth_m, readings.velocity_m_s) == (None, None)


def test_the_drones_own_calibration_is_offered_only_when_set():
    lens = {"fx": 900, "fy": 905, "cx": 960, "cy": 540, "image_width": 1920, "image_height": 1080}
    assert heard(protocol.DroneInfoTel(drone_info={})).camera is None
    camera = heard(protocol.DroneInfoTel(drone_info={"main_camera_calibration": lens})).camera
    assert (camera.width, camera.fy) == (1920, 905)
    lens["is_default"] = True
    assert heard(protocol.DroneInfoTel(drone_info={"main_camera_calibration": lens})).camera is None


def test_vision_tracking_counts_as_an_automatic_mode():
    state = {"auto_heading": True, "vision_tracking": {}}
    assert heard(protocol.ControlModeTel(state=state)).modes == {"auto_heading"}
    state["vision_tracking"] = {"spotlight": {}}
    assert heard(protocol.ControlModeTel(state=state)).modes == {"auto_heading", "spotlight"}


def test_an_unchanged_command_is_not_sent_again_at_once():
    link = make_link(Address.parse("blueye://127.0.0.1"))
    drone = link._driver = mock.Mock(features=[])
    for surge in [0.1] * 20 + [0.0] * 20:
        link.send(RovCommand(surge=surge))
    assert [call.args[0] for call in drone.motion.send_thruster_setpoint.mock_calls] == [0.1, 0]


@pytest.mark.full  # it allows each reply 50 ms, which only an idle machine can promise
def test_the_makers_sdk_drives_the_emulator_as_it_comes(monkeypatch):
    with Bench(BlueyeEmulator()) as bench:
        port = Address.parse(bench.emulator.url).port or 80
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{port}")
        monkeypatch.setenv("no_proxy", "-")
        drone = Drone(ip="127.0.0.1")
        assert wait_until(drone.get_depth) == 2.0
        wait_until(lambda: drone.motion.set_heave(0.5) or bench.emulator.command().heave == 0.5)
        drone.disconnect()
        wait_until(lambda: not bench.emulator.driven)


def test_motion_is_forward_right_down_and_clockwise_over_a_slow_link(monkeypatch):
    """Replies take 80 ms here, at which the SDK alone fails to connect."""
    orders, obey, answer = {}, DroneModel.obey, DroneModel.answer
    monkeypatch.setattr(DroneModel, "answer", lambda *call: time.sleep(0.08) or answer(*call))
    monkeypatch.setattr(
        DroneModel,
        "obey",
        lambda drone, order: obey(drone, order) or orders.update({type(order): order}),
    )
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")  # a user's proxy is not asked
    with Bench(BlueyeEmulator()) as bench:
        link = bench.link()
        try:
            link.connect()
            link.arm()
            assert orders[protocol.AutoHeadingCtrl].state.enabled
            link.send(RovCommand(0.5, 0.25, 0.125, -0.75, lights=1.0, camera_tilt_rad=0.5))
            assert wait_until(lambda: orders.get(protocol.TiltVelocityCtrl)).velocity.value > 0
        finally:
            link.close()
    motion = orders[protocol.MotionInputCtrl].motion_input
    assert (motion.surge, motion.sway, motion.heave, motion.yaw) == (0.5, 0.25, 0.125, -0.75)
    assert orders[protocol.LightsCtrl].lights.value == 1.0
