import numpy as np
import pytest

from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.blueye.emulator import BlueyeEmulator
from aquatwin.hw_adapters.blueye.session import Session
from aquatwin.hw_adapters.safety.guard import Mode
from tests.hw_adapters.bench import Bench, wait_until
from tests.hw_adapters.fault_suite import FaultSuite


def pilots_app(bench):
    return Session("127.0.0.1", Address.parse(bench.emulator.url).port, observer=False)


class TestBlueye(FaultSuite):
    @pytest.fixture
    def bench(self):
        with Bench(BlueyeEmulator()) as bench:
            yield bench

    def send_garbage(self, bench):
        """ZeroMQ delivers only whole messages, so the damage is inside them."""
        noise = np.random.default_rng(0).bytes(200)
        with bench.emulator._lock:
            for name in ("AttitudeTel", "ConnectedClientsTel", "NoSuchTel"):
                for payload in (noise, b"\x0a\x05\x0d"):
                    frames = [f"blueye.protocol.{name}".encode(), payload]
                    bench.emulator._telemetry.send_multipart(frames)

    def take_over(self, bench):
        self.app = pilots_app(bench)
        self.app.take_control(timeout=5)

    def give_back(self, bench):
        self.app.close()

    def test_a_mode_change_hands_over_and_the_pilots_app_is_never_evicted(self, bench, dive):
        app = pilots_app(bench)
        wait_until(
            lambda: app.motion.enable_auto_depth(True) or dive.robot.control.mode is Mode.PILOT
        )
        dive.robot.resume()
        assert "another client has control" in dive.robot.control.reason
        wait_until(lambda: app.get_client_in_control() == app.client_id)
        app.close()
        assert bench.emulator.driven  # a paused client's session goes on
