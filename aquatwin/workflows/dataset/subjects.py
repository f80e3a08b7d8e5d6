"""What a scenario's data set shows."""

from collections.abc import Sequence
from pathlib import Path

from aquatwin.core.errors import InputError
from aquatwin.perception.labels.dataset import IMAGE_SUFFIXES, files_below
from aquatwin.scenarios.fish.schema import FishScenario
from aquatwin.scenarios.fishway.schema import FishwayScenario
from aquatwin.scenarios.net.schema import NetScenario
from aquatwin.scenarios.schema import Scenario
from aquatwin.workflows.dataset.conditions import Subject
from aquatwin.workflows.dataset.culverts import Culverts, Sites
from aquatwin.workflows.dataset.fish import Fishes
from aquatwin.workflows.dataset.harsh.subject import HarshNets
from aquatwin.workflows.dataset.nets import Nets


def subject_of(scenario: Scenario, one_class: bool = False) -> Subject:
    """`one_class` labels every fish "fish", and adds invented kinds to the twin's species."""
    if isinstance(scenario, FishScenario):
        return Fishes(scenario.water, scenario.sensors.camera, one_class)
    if isinstance(scenario, FishwayScenario):
        return Sites(scenario) if one_class else Culverts(scenario)
    if one_class:
        raise InputError(
            f"{scenario.name}: --one-class needs a fish scenario, such as fish-habitat or fishway"
        )
    if isinstance(scenario, NetScenario):
        camera, standoff_m = scenario.sensors.camera, scenario.mission.standoff_m
        return Nets(scenario.water, scenario.world.net, camera, standoff_m)
    raise InputError(f"{scenario.name}: kind: no data set can be made from this kind of scenario")


def masked_subject_of(scenario: Scenario, backgrounds: Sequence[Path] = ()) -> Subject:
    """Harsh nets. `backgrounds` are folders of pictures with no net."""
    if not isinstance(scenario, NetScenario):
        raise InputError(f"{scenario.name}: --masks needs a net scenario, such as net-rough")
    pictures: list[Path] = []
    for folder in backgrounds:
        if not (found := files_below(folder, IMAGE_SUFFIXES)):
            raise InputError(f"--backgrounds {folder}: not a folder with pictures in it")
        pictures += found
    return HarshNets(scenario.water, scenario.sensors.camera, tuple(pictures))
