"""`replay`."""

from pathlib import Path
from typing import Annotated

import typer

from aquatwin.cli.console import finish, progress_bar
from aquatwin.cli.options import GainsOption, OutOption, SetOption, results_folder

app = typer.Typer()


@app.command()
def replay(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A run's results folder.")],
    changes: SetOption = None,
    gains: GainsOption = None,
    out: OutOption = None,
) -> None:
    """Run a recording through the present mission, and show what differs."""
    from aquatwin.scenarios.loading import parse_overrides
    from aquatwin.workflows.replay import replay

    overrides = parse_overrides(changes or ())
    with progress_bar("Replaying") as progress:
        run = results_folder(folder)
        result = replay.replay(run, out, overrides=overrides, gains=gains, progress=progress)
    finish(result)
