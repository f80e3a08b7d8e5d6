import numpy as np
import pytest

from aquatwin.core.fish import FishCommand, Gait, Syringes
from aquatwin.core.observation import Observation
from aquatwin.hw_adapters.fish.emulator import FishEmulator
from aquatwin.hw_adapters.fish.framing import framed
from aquatwin.hw_adapters.fish.messages import encode_report
from aquatwin.hw_adapters.link import updated
from aquatwin.hw_adapters.safety.guard import Mode
from tests.hw_adapters.bench import Bench, wait_until
from tests.hw_adapters.fault_suite import FaultSuite


class TestFish(FaultSuite):
    push = FishCommand(Gait(1.0, 0.2, 0.4), Syringes(0.5, 0.5))

    @pytest.fixture
    def bench(self):
        with Bench(FishEmulator(camera=True)) as bench:
            yield bench

    def is_pushing(self, command):
        return command == self.push

    def is_safe(self, command):
        return command == FishCommand()

    def send_garbage(self, bench):
        too_deep = framed(encode_report(updated(Observation(0), 0.0, depth_m=30.0)))
        garbage = np.random.default_rng(0).bytes(100) + too_deep[:-4] + b"OK\r\n" + too_deep[3:]
        wait_until(lambda: bench.emulator.line.send(garbage))

    def test_a_pilot_has_the_vehicle_until_an_explicit_resume(self, bench, dive):
        """A fish has no second station: its pilot presses Stop."""
        dive.robot.stop()
        dive.go_on(5)
        assert self.is_safe(bench.emulator.command())
        assert dive.robot.control.mode is Mode.PILOT
        assert bench.emulator.driven
        dive.robot.resume()
        wait_until(lambda: self.is_pushing(bench.emulator.command()))
