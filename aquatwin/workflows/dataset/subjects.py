"""What a scenario's data set shows."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from aquatwin.core.errors import InputError
from aquatwin.perception.labels.dataset import IMAGE_SUFFIXES, files_below
from aquatwin.scenarios.net.schema import NetScenario
from aquatwin.scenarios.schema import Scenario
from aquatwin.workflows.dataset.conditions import DatasetSubject
from aquatwin.workflows.dataset.culverts import Culverts, Sites
from aquatwin.workflows.dataset.fish import Fishes
from aquatwin.workflows.dataset.harsh.subject import HarshNets
from aquatwin.workflows.dataset.nets import Nets


def _nets(scenario: NetScenario, one_class: bool) -> DatasetSubject:
    if one_class:
        raise InputError(
            f"{scenario.name}: --one-class needs a fish scenario, such as fish-habitat or fishway"
        )
    camera, standoff_m = scenario.sensors.camera, scenario.mission.standoff_m
    return Nets(scenario.water, scenario.world.net, camera, standoff_m)


_SUBJECTS: Mapping[str, Callable[[Any, bool], DatasetSubject]] = {  # by kind of scenario
    "net": _nets,
    "fish": lambda scenario, one_class: Fishes(scenario.water, scenario.sensors.camera, one_class),
    "fishway": lambda scenario, one_class: (Sites if one_class else Culverts)(scenario),
}


def subject_of(scenario: Scenario, one_class: bool = False) -> DatasetSubject:
    """`one_class` labels every fish "fish", and adds invented kinds to the twin's species."""
    if scenario.kind not in _SUBJECTS:
        raise InputError(f"{scenario.name}: kind: a {scenario.kind} scenario has no data set")
    return _SUBJECTS[scenario.kind](scenario, one_class)


def masked_subject_of(scenario: Scenario, backgrounds: Sequence[Path] = ()) -> DatasetSubject:
    """Harsh nets. `backgrounds` are folders of pictures with no net."""
    if scenario.kind != "net":
        raise InputError(f"{scenario.name}: --masks needs a net scenario, such as net-rough")
    pictures: list[Path] = []
    for folder in backgrounds:
        if not (found := files_below(folder, IMAGE_SUFFIXES)):
            raise InputError(f"--backgrounds {folder}: not a folder with pictures in it")
        pictures += found
    net = cast(NetScenario, scenario)
    return HarshNets(net.water, net.sensors.camera, tuple(pictures))
