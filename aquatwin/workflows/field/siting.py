"""Replaces what a scenario knows only by simulation with what a site file knows of the sea."""

import math
from pathlib import Path
from typing import Any

from aquatwin.core.camera import CameraModel
from aquatwin.core.commands import Command, RovCommand
from aquatwin.core.errors import InputError
from aquatwin.core.fish import FishCommand
from aquatwin.core.settings import load_settings, merged, validate
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.site import NetSite, Site
from aquatwin.missions.pen.aim import SHALLOWEST_M
from aquatwin.scenarios.fish.schema import FishScenario
from aquatwin.scenarios.net.schema import NetScenario
from aquatwin.scenarios.schema import Scenario
from aquatwin.sim.rov.vehicle import PRESETS

GRADIENT_RANGE_TOLERANCE = 0.15  # of the stand-off
_COMMANDS: dict[str, type[Command]] = {"net": RovCommand, "fish": FishCommand}


def load_site(path: Path, address: Address) -> Site:
    site = load_settings(Site, path)
    if site.robot != address.scheme:
        raise InputError(
            f"{path}: robot: written for {site.robot}://, not {address.scheme}://; "
            "`aquatwin check URL` writes one for this robot"
        )
    if site.emulator not in (None, address.shown):
        raise InputError(
            f"{path}: emulator: its values may be simulated, so it is only for {site.emulator}; "
            "`aquatwin check URL` writes one for a real robot"
        )
    return site


def named_for_a_site(vehicle: str) -> str:
    """A preset, or a file by a path that holds from the site file's folder too."""
    return vehicle if vehicle in PRESETS else str(Path(vehicle).expanduser().absolute())


def refuse_wrong_robot(scenario: Scenario, takes: type[Command], robot: object) -> None:
    if _COMMANDS[scenario.kind] is not takes:
        raise InputError(f"{scenario.name}: kind: {robot} cannot run a {scenario.kind} scenario")


def refuse_simulated_pen(scenario: Scenario, site: Site | None) -> None:
    """A survey steers and maps by the pen that it is told of, which by default is the twin's."""
    if not isinstance(scenario, NetScenario) or (survey := scenario.mission.survey) is None:
        return
    sites_pen = site.net.pen if site and site.net else None
    pen = sites_pen or survey.pen
    given = pen.model_fields_set if pen else set()
    if missing := [name for name in ("circumference_m", "depth_m", "side") if name not in given]:
        key = "the site's net.pen" if sites_pen else "mission.survey.pen"
        raise InputError(f"{scenario.name}: {key}: give the real pen's {', '.join(missing)}")


def told_camera(scenario: Scenario) -> CameraModel | None:
    """The camera that the mission takes its frames to be from."""
    if isinstance(scenario, NetScenario):
        return scenario.told_camera
    assert isinstance(scenario, FishScenario)
    return scenario.sensors.camera.model if scenario.sensors.camera.enabled else None


def at_site(scenario: Scenario, site: Site, path: Path) -> Scenario:
    table = scenario.model_dump()
    if told_camera(scenario) and not site.camera:
        raise InputError(f"{path}: camera: {scenario.name} needs this table")
    if isinstance(scenario, NetScenario):
        if site.net is None:
            raise InputError(f"{path}: net: {scenario.name} needs this table")
        table = merged(table, {"mission": _net_mission(scenario, site, site.net, path)})
        if vehicle := site.net.vehicle:
            table["vehicle"] = vehicle if vehicle in PRESETS else str(path.parent / vehicle)
    else:
        assert isinstance(scenario, FishScenario)
        table = merged(table, _fish_changes(scenario, site))
    return validate(type(scenario), table, f"{scenario.name} at {path}")


def _net_mission(scenario: NetScenario, site: Site, net: NetSite, path: Path) -> dict[str, Any]:
    _refuse_leaving_the_depth_band(scenario, site, net, path)
    mission = scenario.mission
    changes: dict[str, Any] = {
        "mesh_mm": net.mesh_mm,
        "camera": site.camera,
        "blind_limit_m": min(mission.blind_limit_m, net.blind_limit_m),
        # A loop that did not know of the cap would wind up against it.
        "gains": {axis: {"limit": min(pid.limit, site.thrust_cap)} for axis, pid in mission.gains},
    }
    if mission.survey and net.pen:
        changes["survey"] = {"pen": net.pen}
    if mission.estimator != "gradient":
        return changes
    sample = net.gradient
    if not sample or abs(sample.range_m / mission.standoff_m - 1) > GRADIENT_RANGE_TOLERANCE:
        raise InputError(
            f"{path}: net.gradient: the gradient estimator needs one measured in this water, "
            f"{mission.standoff_m:g} m from the net; run `aquatwin check` from there"
        )
    return changes | {"gradient_setpoint": sample.value}


def _refuse_leaving_the_depth_band(
    scenario: NetScenario, site: Site, net: NetSite, path: Path
) -> None:
    if sweep := scenario.mission.sweep:
        key, top_m, bottom_m = "sweep", sweep.top_m, sweep.bottom_m
    elif scenario.mission.survey and (pen := net.pen or scenario.told_pen):
        key, top_m, bottom_m = "survey", SHALLOWEST_M, pen.depth_m
    else:
        return
    if top_m < site.min_depth_m or bottom_m > site.max_depth_m:
        raise InputError(
            f"{scenario.name}: mission.{key}: {top_m:g} to {bottom_m:g} m leaves the "
            f"depth band of {path}, {site.min_depth_m:g} to {site.max_depth_m:g} m"
        )


def _fish_changes(scenario: FishScenario, site: Site) -> dict[str, Any]:
    limit = {"mission": {"max_depth_m": min(scenario.mission.max_depth_m, site.max_depth_m)}}
    if (camera := site.camera) is None:
        return limit
    hfov_deg = math.degrees(camera.hfov_rad)
    lens = camera.model_dump(include={"width", "height", "distortion"}) | {"hfov_deg": hfov_deg}
    return limit | {"sensors": {"camera": lens}}
