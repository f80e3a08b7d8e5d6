"""`run`."""

from pathlib import Path
from typing import Annotated

import typer

from aquatwin.cli.console import OutOption, progress_bar, show_result
from aquatwin.cli.options import GainsOption, ModelOption, SeedOption, SetOption

app = typer.Typer()


@app.command()
def run(
    scenarios: Annotated[
        list[str], typer.Argument(metavar="NAME|FILE...", help="Built-in scenarios or TOML files.")
    ],
    seed: SeedOption = None,
    changes: SetOption = None,
    gains: GainsOption = None,
    model: ModelOption = None,
    window: Annotated[bool, typer.Option("--window", help="Open PyBullet's 3-D view.")] = False,
    out: OutOption = None,
) -> None:
    """Run scenarios and check their expectations."""
    from aquatwin.reporting.results import new_results_folder
    from aquatwin.scenarios.loading import load_scenario, parse_overrides
    from aquatwin.scenarios.loop import INTERRUPTED
    from aquatwin.workflows.run import folders_for, run_scenario

    overrides = parse_overrides(changes or ()) | ({"detector.model": model} if model else {})
    loaded = [load_scenario(s, seed=seed, overrides=overrides, gains=gains) for s in scenarios]
    folders: list[Path | None] = [out]
    if len(loaded) > 1:
        folders = [*folders_for(loaded, new_results_folder(out, "scenarios"))]
    passed = True
    for scenario, folder in zip(loaded, folders, strict=True):
        with progress_bar(scenario.name) as progress:
            twin = scenario.build_twin(window=window)
            result = run_scenario(scenario, folder, robot=twin, progress=progress)
        show_result(result.summary, result.folder, result.banner)
        passed &= result.summary.passed
        if result.summary.aborted == INTERRUPTED.reason:
            break
    raise typer.Exit(0 if passed else 1)
