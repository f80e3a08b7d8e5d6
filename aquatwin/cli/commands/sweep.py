"""`sweep`."""

from typing import Annotated

import typer

from aquatwin.cli.console import finish, progress_bar
from aquatwin.cli.options import GainsOption, OutOption, ScenarioArgument, SeedOption, SetOption
from aquatwin.core.errors import InputError

app = typer.Typer()


@app.command()
def sweep(
    scenario: ScenarioArgument,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=A,B,C", help="Values of a setting: water.current_m_s=0,0.2,0.4."),
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="N", min=1, help="Seeds for each setting.")] = 1,
    seed: SeedOption = None,
    changes: SetOption = None,
    gains: GainsOption = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Cases at once. Default: one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run the cases on.")
    ] = None,
    out: OutOption = None,
) -> None:
    """Map where a scenario passes. Repeat the command to resume an unfinished sweep."""
    from aquatwin.core.numerics.compiled import CORES
    from aquatwin.scenarios.loading import parse_overrides
    from aquatwin.workflows.sweep import job
    from aquatwin.workflows.sweep.plan import parse_varied, plan_sweep

    if workers and scheduler:
        raise InputError("--workers is for this machine; a --scheduler has its own")
    varied, overrides = parse_varied(vary or ()), parse_overrides(changes or ())
    plan = plan_sweep(
        scenario, varied, seeds=seeds, first_seed=seed, overrides=overrides, gains=gains
    )
    with progress_bar("Sweeping") as progress:
        result = job.sweep(
            plan, out, workers=workers or CORES, scheduler=scheduler, progress=progress
        )
    finish(result)
