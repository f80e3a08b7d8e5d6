import math
import socket
from contextlib import ExitStack

import numpy as np
import pytest

from aquatwin.hw_adapters.ros2 import emulator
from aquatwin.hw_adapters.ros2 import messages as ros
from aquatwin.hw_adapters.ros2.node import Node, discovery_port
from aquatwin.hw_adapters.ros2.topics import DEPTH, IMAGE, JOY, WRENCH
from aquatwin.hw_adapters.safety.guard import Mode
from tests.hw_adapters.bench import wait_until
from tests.hw_adapters.fault_suite import FaultSuite

HEADER = ros.Header(ros.Time(0, 0), "")
STILL = ros.Vector3(0, 0, 0)


class TestRos2(FaultSuite):
    @pytest.fixture(autouse=True)
    def _stations(self, bench):
        with ExitStack() as self.stations:
            yield
            bench.each_tick = lambda: None

    def station(self, bench, *writes):
        """A third node on the robot's network."""
        node = self.stations.enter_context(Node(bench.emulator.peer, (), writes, print))
        wait_until(lambda: all(map(node.is_heard, writes)))
        return node

    def send_garbage(self, bench):
        noise = np.random.default_rng(0).bytes(600)
        cut_short = b"RTPS\x02\x01\x01\x10" + noise[:12] + b"\x15\x05\xff\x00" + noise[:40]
        ours = discovery_port(bench.emulator.peer.domain, participant=1)
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
            for payload in noise, cut_short[:9], cut_short:
                for port in ours, ours + 1:
                    sender.sendto(payload, ("127.0.0.1", port))
        self.station(bench, IMAGE, DEPTH).publish(
            [
                (IMAGE, ros.CompressedImage(HEADER, "jpeg", b"\xff\xd8" + noise)),
                (DEPTH, ros.PointStamped(HEADER, ros.Point(0, 0, math.nan))),
            ]
        )

    def take_over(self, bench):
        station = self.station(bench, JOY)
        self.axes = [0.8, 0.0]
        bench.each_tick = lambda: station.publish([(JOY, ros.Joy(HEADER, self.axes, [0]))])

    def give_back(self, bench):
        self.axes = [0.03, 0.0]
        wait_until(lambda: self.is_safe(bench.emulator.command()))

    def test_the_twin_stops_without_commands_but_waits_for_a_paused_client(
        self, bench, monkeypatch
    ):
        monkeypatch.setattr(emulator, "COMMAND_TIMEOUT_S", 0.3)
        client, ahead = self.station(bench, WRENCH), ros.Wrench(ros.Vector3(20, 0, 0), STILL)
        wait_until(lambda: client.publish([(WRENCH, ahead)]) or bench.emulator.driven)
        wait_until(lambda: self.is_safe(bench.emulator.command()))
        assert bench.emulator.driven
        self.stations.close()
        wait_until(lambda: not bench.emulator.driven)

    def test_another_node_that_drives_cannot_be_overruled(self, bench, dive):
        teleop, sideways = self.station(bench, WRENCH), ros.Wrench(ros.Vector3(0, 8, 0), STILL)
        bench.each_tick = lambda: teleop.publish([(WRENCH, sideways)])
        wait_until(lambda: dive.robot.control.mode is Mode.PILOT)
        dive.robot.resume()
        assert dive.robot.control == (Mode.PILOT, "cannot resume: another node sent a command")
        wait_until(lambda: bench.emulator.command().sway == pytest.approx(-0.1))
