"""On the twin, in simulated time."""

from dataclasses import replace

import pytest

from aquatwin.core.commands import RovCommand
from aquatwin.hw_adapters.safety.guard import Control, Mode
from aquatwin.missions.net.navigator import Navigator
from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.field.pulses import PULSES, PulseTest


class Miswired:
    control = Control(Mode.DRIVING)

    def __init__(self, twin, factors):
        self.observe, self._twin, self._factors = twin.observe, twin, factors
        self.truths = []

    def act(self, command):
        wired = {axis: factor * getattr(command, axis) for axis, factor in self._factors.items()}
        self._twin.act(replace(command, **wired))
        self.truths.append(self._twin.truth())


@pytest.mark.parametrize(
    ("vehicle", "factors"),
    [
        ("blueye", {"sway": -1, "yaw": 0, "heave": -1}),
        ("bluerov2-heavy", {"surge": -1}),
    ],
)
def test_pulses_show_a_reversed_or_dead_axis_in_a_current(vehicle, factors):
    start = {"range_m": 0.6, "yaw_deg": 0}
    changes = {"vehicle": vehicle, "world.start": start, "water.current_m_s": 0.05}
    changes["sensors.camera"] = {"width": 400, "height": 225}
    scenario = load_scenario("net-approach", overrides=changes)
    with scenario.build_twin() as twin:
        navigator = Navigator(
            scenario.build_estimator(), scenario.told_camera, scenario.told_mesh_m
        )
        robot = Miswired(twin, factors)
        test = PulseTest(robot, navigator)
        signs = {pulse.axis: test.response(pulse).sign for pulse in PULSES[RovCommand]}
        assert twin.truth()["contacts"] == 0
    assert signs == {"surge": 1, "sway": 1, "heave": 1, "yaw": 1} | factors
    if "heave" not in factors:
        first = robot.truths[0]
        assert max(abs(truth["depth_m"] - first["depth_m"]) for truth in robot.truths) < 0.3
        assert robot.truths[-1]["heading_rad"] == pytest.approx(first["heading_rad"], abs=0.09)
