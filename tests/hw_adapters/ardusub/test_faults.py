import socket

import numpy as np
import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.core.commands import RovCommand
from aquatwin.hw_adapters.ardusub import emulator
from aquatwin.hw_adapters.ardusub.emulator import ArduSubEmulator
from aquatwin.hw_adapters.ardusub.port import MavlinkPort
from aquatwin.hw_adapters.safety.guard import Mode
from tests.hw_adapters.bench import TIMEOUT_S, Bench, wait_until
from tests.hw_adapters.fault_suite import FaultSuite

ALT_HOLD = 2


def datagrams(to, *payloads):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        sender.bind(("127.0.0.1", 0))
        for payload in payloads:
            sender.sendto(payload, to)


def from_pilot(bench, message):
    """Straight to the vehicle, as a router would send it: the adapter never sees the message."""
    datagrams(bench.emulator.port.local, message.pack(mavlink.MAVLink(None, 255, 190)))


def hold(bench, sideways):
    from_pilot(bench, mavlink.MAVLink_manual_control_message(1, 0, sideways, 500, 0, 0))


def order(number, first, second=0):
    return mavlink.MAVLink_command_long_message(1, 1, number, 0, first, second, 0, 0, 0, 0, 0)


class TestArduSub(FaultSuite):
    @pytest.fixture
    def bench(self):
        with Bench(ArduSubEmulator()) as bench:
            yield bench

    def send_garbage(self, bench):
        noise = np.random.default_rng(0).bytes(3000)
        whole = mavlink.MAVLink_attitude_message(0, 0, 0, 0, 0, 0, 0).pack(
            mavlink.MAVLink(None, 1, 1)
        )
        datagrams(
            bench.emulator.topside, noise[:1000], whole[:7], whole[7:], noise[1000:], whole[:9]
        )

    def take_over(self, bench):
        bench.each_tick = lambda: hold(bench, 800)

    def give_back(self, bench):
        bench.each_tick = lambda: hold(bench, 0)

    def test_a_mode_change_silences_us_and_leaves_it_armed(self, bench, dive):
        from_pilot(bench, order(mavlink.MAV_CMD_DO_SET_MODE, 1, ALT_HOLD))
        wait_until(lambda: dive.robot.control.mode is Mode.PILOT)
        dive.robot.resume()
        assert dive.robot.control == (
            Mode.PILOT,
            "cannot resume: the flight mode is ALT_HOLD, not STABILIZE",
        )
        dive.mission.finished = True
        assert "pilot in control" in dive.ending.result(TIMEOUT_S).reason
        assert bench.emulator.autopilot.armed
        assert self.is_safe(bench.emulator.command())

    def test_a_lost_neutral_is_sent_again(self, bench, dive, monkeypatch):
        send, lost = MavlinkPort.send, []

        def lossy(port, message, to):
            if getattr(message, "chan5_raw", None) == 1500 and not lost:
                lost.append(message)
            else:
                send(port, message, to)

        monkeypatch.setattr(MavlinkPort, "send", lossy)
        dive.robot.stop()
        wait_until(lambda: self.is_safe(bench.emulator.command()))
        assert lost
        assert bench.emulator.autopilot.armed  # so it was not the failsafe that stopped it

    def test_the_camera_tilts_as_the_mission_asks(self, bench, dive):
        dive.mission.command = RovCommand(camera_tilt_rad=0.5)
        assert wait_until(lambda: bench.emulator.command().camera_tilt_rad) == pytest.approx(0.5)

    def test_being_disarmed_is_lost_control(self, bench, dive):
        from_pilot(bench, order(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 0))
        reason = dive.ending.result(TIMEOUT_S).reason
        assert reason == "lost control: the vehicle has been disarmed"


def test_the_emulator_disarms_without_sticks_but_waits_for_a_paused_client(monkeypatch):
    monkeypatch.setattr(emulator, "CLIENT_GONE_S", 0.5)
    with Bench(ArduSubEmulator()) as bench:
        bench.emulator.autopilot.parameters["FS_PILOT_TIMEOUT"] = 0.5
        from_pilot(bench, order(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1))
        bench.each_tick = lambda: from_pilot(bench, order(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, 30))
        assert wait_until(lambda: bench.emulator.driven and not bench.emulator.autopilot.armed)
        bench.each_tick = lambda: None
        assert wait_until(lambda: not bench.emulator.driven)
