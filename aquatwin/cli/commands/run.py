"""`run`."""

import gc
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import aquatwin
from aquatwin.cli.console import progress_bar, show_result
from aquatwin.cli.options import GainsOption, ModelOption, OutOption, SeedOption, SetOption
from aquatwin.core.errors import InputError
from aquatwin.core.process.garbage import collector_paused
from aquatwin.core.process.progress import silent

if TYPE_CHECKING:
    from aquatwin.hw_adapters.safety.robot import SafeRobot
    from aquatwin.scenarios.loop import Listener

app = typer.Typer()


@app.command()
def run(
    scenarios: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME|FILE...", help="Built-in scenarios or TOML files."),
    ] = None,
    seed: SeedOption = None,
    changes: SetOption = None,
    gains: GainsOption = None,
    model: ModelOption = None,
    robot: Annotated[
        str | None, typer.Option(metavar="URL", help="A real robot, such as blueye://HOST.")
    ] = None,
    site: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Its site file, from `aquatwin check`.")
    ] = None,
    arm: Annotated[bool, typer.Option("--arm", help="Let the real robot move.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Serve a live page with Stop.")] = False,
    window: Annotated[bool, typer.Option("--window", help="Open PyBullet's 3-D view.")] = False,
    outside: Annotated[
        bool, typer.Option("--outside", help="Write outside.mp4, from a following camera.")
    ] = False,
    resume: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Go on with the unfinished survey there.")
    ] = None,
    out: OutOption = None,
) -> None:
    """Run scenarios and check their expectations: simulated, unless --robot is given."""
    with _starting(simulated=not robot):
        from aquatwin.reporting.junit import write_junit
        from aquatwin.reporting.results import new_results_folder
        from aquatwin.scenarios.loading import load_scenario, parse_overrides
        from aquatwin.scenarios.loop import INTERRUPTED
        from aquatwin.workflows.dives import scenario_to_resume
        from aquatwin.workflows.run import folders_for

        if not scenarios:
            if resume is None:
                raise InputError(
                    "name a scenario (`aquatwin list` has some), or give --resume FOLDER"
                )
            scenarios = [str(scenario_to_resume(resume))]
        if len(scenarios) > 1 and (robot or site or arm or resume):
            raise InputError(f"{'--resume' if resume else '--robot'} runs one scenario")
        overrides = parse_overrides(changes or ()) | ({"detector.model": model} if model else {})
        loaded = [load_scenario(s, seed=seed, overrides=overrides, gains=gains) for s in scenarios]
    parent = new_results_folder(out, "scenarios") if len(loaded) > 1 else None
    results = []
    for scenario, folder in zip(
        loaded, folders_for(loaded, parent) if parent else [out], strict=True
    ):
        with nullcontext(silent) if robot else progress_bar(scenario.name) as progress:
            result = aquatwin.run(
                scenario,
                robot=robot,
                site=site,
                arm=arm,
                watch=watch,
                window=window,
                outside=outside,
                resume=resume,
                out=folder,
                progress=progress,
                announce=typer.echo,
                console=_console,
            )
        show_result(result)
        if scenario.told_pen and result.summary.aborted:
            command = shlex.join(["aquatwin", "run", "--resume", str(result.folder)])
            typer.echo(f"To go on{', with the same robot and site' if robot else ''}: {command}")
        results.append(result)
        if result.summary.aborted == INTERRUPTED.reason:
            break
    write_junit(parent or results[0].folder, [result.summary for result in results])
    raise typer.Exit(0 if all(result.summary.passed for result in results) else 1)


@contextmanager
def _starting(simulated: bool) -> Iterator[None]:
    """The seconds of importing, under a bar. A first run compiles meanwhile."""
    with progress_bar("Starting"), collector_paused():
        from aquatwin.workflows.precompile import start_workers

        if simulated:
            start_workers()
        yield
        gc.freeze()  # what is loaded by now stays, so no later collection need scan it


def _console(robot: "SafeRobot") -> "Listener":
    from aquatwin.cli.operator_console import OperatorConsole
    from aquatwin.workflows.field.run import NO_SITE

    if robot.site is None:
        typer.echo(NO_SITE, err=True)
    return OperatorConsole(robot)
