"""Compiling a mission's kernels before real time starts."""

from aquatwin.scenarios.loop import INTERRUPTED, run_loop
from aquatwin.scenarios.net.schema import NetScenario
from aquatwin.scenarios.net.settings import Start
from aquatwin.scenarios.schema import Scenario

REHEARSAL_S = 1.0


def rehearse(scenario: Scenario) -> None:
    """A first call can take seconds, which the safety layer would take for a hung mission."""
    if isinstance(scenario, NetScenario):
        on_station = Start(range_m=scenario.mission.standoff_m)
        world = scenario.world.model_copy(update={"start": on_station})
        scenario = scenario.model_copy(update={"world": world})
    if run_loop(scenario.build_twin(), scenario.build_mission(), REHEARSAL_S) == INTERRUPTED:
        raise KeyboardInterrupt
