import pytest

from aquatwin.hw_adapters.safety.robot import SafeRobot
from aquatwin.hw_adapters.site import Site
from aquatwin.reporting.recording.reader import Recording
from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.field.run import rehearse
from aquatwin.workflows.replay.replay import replay
from aquatwin.workflows.run import run_scenario
from tests.hw_adapters.safety.stand_in import StandInLink

CAP = 0.02


@pytest.fixture(scope="module")
def dive(tmp_path_factory):
    """So near the net that the mission asks for more reverse thrust than the site allows."""
    changes = {"duration_s": 0.5, "detector.model": "none", "world.start.range_m": 0.6}
    scenario, link = load_scenario("net-backoff", overrides=changes), StandInLink()
    rehearse(scenario)
    with scenario.build_twin() as twin:
        twin.act(link.takes())
        link.values["image"] = twin.observe().image.value
    site = Site(robot="any", min_depth_m=0, max_depth_m=10, thrust_cap=CAP)
    robot = SafeRobot(link, site, arm=True)
    return run_scenario(scenario, tmp_path_factory.mktemp("dive"), robot=robot).folder


def test_the_recording_holds_the_thrust_that_the_site_let_through(dive):
    ticks = Recording(dive / "run.mcap").ticks(images=False)
    assert {tick.step.command.surge for tick in ticks} == {-CAP}


@pytest.mark.usefixtures("undrawn")
def test_a_field_run_replays_exactly(dive, tmp_path):
    assert replay(dive, tmp_path).summary.metrics["command_max"] < 1e-9
