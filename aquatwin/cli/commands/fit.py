"""`fit`."""

from pathlib import Path
from typing import Annotated

import typer

from aquatwin.cli.console import finish, progress_bar
from aquatwin.cli.options import OutOption

app = typer.Typer()


@app.command()
def fit(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="A .csv, .tlog, .BIN or .mcap file.")],
    vehicle: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="The ROV to start from, with its thrusters.")
    ],
    check: Annotated[
        Path | None, typer.Option(metavar="LOG", help="Another log to test the result on.")
    ] = None,
    density_kg_m3: Annotated[
        float, typer.Option(min=990, max=1050, help="Of the log's water: 997 for fresh.")
    ] = 1025.0,
    out: OutOption = None,
) -> None:
    """Fit an ROV's mass, drag and command delay to a log, and write vehicle.toml."""
    from aquatwin.workflows.fit import job

    with progress_bar("Fitting"):
        result = job.fit(log, vehicle, out, check=check, density_kg_m3=density_kg_m3)
    finish(result)
