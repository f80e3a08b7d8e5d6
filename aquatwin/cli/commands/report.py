"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from aquatwin.cli.console import finish
from aquatwin.cli.options import results_folder

app = typer.Typer()


@app.command()
def report(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="The results, with corrections.csv.")
    ],
) -> None:
    """Rebuild the report of a run, an inspection or a count, and apply its corrections."""
    from aquatwin.workflows.report import rebuild

    finish(rebuild(results_folder(folder)))
