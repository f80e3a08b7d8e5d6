"""`run`, `drive`, `simulate` and `connect`."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from aquatwin.api.arguments import AnyPath, as_text, optional_path
from aquatwin.core.errors import InputError
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.protocols import Robot, Twin
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.safety.robot import SafeRobot
from aquatwin.hw_adapters.site import load_site
from aquatwin.reporting.summary import Summary
from aquatwin.scenarios.loading import load_scenario
from aquatwin.scenarios.loop import Listener
from aquatwin.scenarios.schema import Scenario
from aquatwin.workflows.dives import scenario_to_resume
from aquatwin.workflows.field.run import link_to, prepare_field_run
from aquatwin.workflows.live.drive import drive_scenario
from aquatwin.workflows.live.watch import watch_run
from aquatwin.workflows.precompile import precompile
from aquatwin.workflows.result import Result
from aquatwin.workflows.run import run_scenario


def run(
    scenario: str | Path | Scenario | None = None,
    *,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    gains: AnyPath | None = None,
    robot: str | None = None,
    site: AnyPath | None = None,
    arm: bool = False,
    watch: bool = False,
    window: bool = False,
    outside: bool = False,
    resume: AnyPath | None = None,
    out: AnyPath | None = None,
    progress: Progress = silent,
    announce: Callable[[str], None] = print,
    console: Callable[[SafeRobot], Listener] | None = None,
) -> Result[Summary]:
    """Run a scenario, and check its expectations: on its twin, unless `robot` is a URL.

    A real robot moves only with `arm` and a `site` file. `watch` serves a live page, whose address
    goes to `announce`, `window` opens PyBullet's view, and `outside` writes outside.mp4. `console`
    is given the real robot, and returns what an operator's display does at each tick.

    `resume` is the folder of an unfinished survey, whose scenario is then the default. A new
    survey's planned time goes to `announce`.
    """
    folder, listeners = optional_path(out, "out"), list[Listener]()
    resumed = optional_path(resume, "resume")
    if scenario is None:
        if resumed is None:
            raise InputError("name a scenario, or give `resume` the folder of an unfinished survey")
        scenario = scenario_to_resume(resumed)
    loaded = load_scenario(scenario, seed=seed, overrides=overrides, gains=gains)
    device: Robot
    if robot is None:
        if site or arm:
            raise InputError("--site and --arm are for a real robot; add --robot URL")
        if loaded.kind == "net":
            precompile()
        device = loaded.build_twin(window=window)
    elif window or outside:
        option = "--window" if window else "--outside"
        raise InputError(f"{option} shows a twin; with --robot, use --watch")
    else:
        url, site_file = as_text(robot, "robot"), optional_path(site, "site")
        loaded, device = prepare_field_run(loaded, url, site_file, arm=_as_flag(arm))
        listeners += [console(device)] if console else []
    start = partial(
        _briefed(run_scenario, None if resumed else loaded.briefing(), announce),
        loaded,
        folder,
        robot=device,
        progress=progress,
        outside=outside,
        resume=resumed,
    )
    if watch:
        return watch_run(start, loaded, device, listeners, announce)
    return start(listeners=listeners)


def drive(
    scenario: str | Path | Scenario,
    *,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    gains: AnyPath | None = None,
    outside: bool = False,
    out: AnyPath | None = None,
    announce: Callable[[str], None] = print,
) -> Result[Summary]:
    """Pilot a scenario's twin on a page, whose address goes to `announce`, and report the dive.

    It may last an hour and has no expectations, unless `overrides` say otherwise.
    """
    changes = load_scenario(scenario).piloting_overrides() | dict(overrides or {})
    loaded = load_scenario(scenario, seed=seed, overrides=changes, gains=gains)
    return drive_scenario(loaded, optional_path(out, "out"), announce, outside)


def simulate(
    scenario: str | Path | Scenario,
    *,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    window: bool = False,
) -> Twin:
    """A scenario's robot in its world, to drive in a `with` block. Each `act` takes one tick."""
    return load_scenario(scenario, seed=seed, overrides=overrides).build_twin(window=window)


def connect(url: str, *, site: AnyPath | None = None, arm: bool = False) -> SafeRobot:
    """A real robot behind the safety layer, to drive in a `with` block, which connects.

    It only listens, unless it has both `arm` and a `site` file.
    """
    address, site_file = Address.parse(as_text(url, "url")), optional_path(site, "site")
    link = link_to(address, _as_flag(arm))
    limits = load_site(site_file, address) if site_file else None
    return SafeRobot(link, limits, arm=arm, camera=limits.camera if limits else None)


def _briefed(
    start: Callable[..., Result[Summary]], briefing: str | None, announce: Callable[[str], None]
) -> Callable[..., Result[Summary]]:
    """It is announced as the run starts, and so after a live page's address."""

    def brief_and_start(*arguments: Any, **options: Any) -> Result[Summary]:
        if briefing:
            announce(briefing)
        return start(*arguments, **options)

    return brief_and_start


def _as_flag(arm: bool) -> bool:
    """The string "false" must not arm a vehicle."""
    if not isinstance(arm, bool):
        raise InputError(f"arm: should be True or False (found {arm!r})")
    return arm
