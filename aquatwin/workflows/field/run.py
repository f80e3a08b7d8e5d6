"""Getting a scenario ready to run on a real robot."""

from pathlib import Path
from typing import NamedTuple

from aquatwin.core.commands import Command
from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.link import Link
from aquatwin.hw_adapters.safety.robot import SafeRobot
from aquatwin.hw_adapters.schemes import make_link
from aquatwin.hw_adapters.site import Site, load_site
from aquatwin.scenarios.loop import INTERRUPTED, run_loop
from aquatwin.scenarios.schema import Scenario

REHEARSAL_S = 1.0
NO_SITE = "With no site file, ranges and sizes rest on the simulated camera and mesh."


class FieldRun(NamedTuple):
    """The two arguments of `run_scenario`."""

    scenario: Scenario
    robot: SafeRobot


def prepare_field_run(
    scenario: Scenario, url: str, site_file: Path | None = None, *, arm: bool = False
) -> FieldRun:
    """Check everything that can be checked before the robot is contacted."""
    address = Address.parse(url)
    link = link_to(address, arm)
    refuse_wrong_robot(scenario, link.takes, address)
    if site_file is None:
        site = None
        sited = scenario.model_copy(update={"description": f"{scenario.description} {NO_SITE}"})
    else:
        site = load_site(site_file, address)
        sited = at_site(scenario, site, site_file)
    scenario.refuse_simulated_values(site)
    robot = SafeRobot(link, site, arm=arm, camera=sited.told_camera)
    rehearse(scenario)
    return FieldRun(sited, robot)


def link_to(address: Address, arm: bool) -> Link:
    if arm:
        address.require_live_video()
    return make_link(address)


def refuse_wrong_robot(scenario: Scenario, takes: type[Command], robot: object) -> None:
    if takes is not scenario.COMMAND:
        raise InputError(f"{scenario.name}: kind: {robot} cannot run a {scenario.kind} scenario")


def at_site(scenario: Scenario, site: Site, path: Path) -> Scenario:
    if scenario.told_camera and not site.camera:
        raise InputError(f"{path}: camera: {scenario.name} needs this table")
    return scenario.changed(scenario.site_changes(site, path), f"{scenario.name} at {path}")


def rehearse(scenario: Scenario) -> None:
    """Compile the mission's kernels, or the safety layer would take a first call for a hang."""
    scenario = scenario.for_rehearsal()
    if run_loop(scenario.build_twin(), scenario.build_mission(), REHEARSAL_S) == INTERRUPTED:
        raise KeyboardInterrupt
