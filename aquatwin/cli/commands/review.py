"""`review`."""

from pathlib import Path
from typing import Annotated

import typer

from aquatwin.cli.options import results_folder

app = typer.Typer()


@app.command()
def review(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="The results of `count` or `inspect`.")
    ],
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Only save the reviewed frames and boxes, to train on."),
    ] = None,
) -> None:
    """Go through the findings of a count or an inspection on video, in a browser."""
    from aquatwin.workflows.review import session

    if export:
        frames = session.export_reviewed(results_folder(folder), export)
        typer.echo(f"Frames exported to {export}: {frames}")
    else:
        session.review(results_folder(folder), typer.echo)
