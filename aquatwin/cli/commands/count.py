"""`count`."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import aquatwin
from aquatwin.cli.console import finish, progress_bar
from aquatwin.cli.options import OutOption
from aquatwin.core.process.progress import silent

app = typer.Typer()


@app.command()
def count(
    context: typer.Context,
    footage: Annotated[
        list[str],
        typer.Argument(metavar="VIDEO|FOLDER...|URL", help="Clips of one camera, or its rtsp://."),
    ],
    upstream: Annotated[
        str,
        typer.Option(metavar="left|right|top|bottom", help="The edge that the water comes from."),
    ],
    region: Annotated[
        str | None,
        typer.Option(
            metavar="X0,Y0,X1,Y1", help="The part to count in: pixels, or shares up to 1."
        ),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="The site's, as Europe/Oslo. Default: this computer's."),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="For clips that state no time: '2025-08-14 22:43:31'."),
    ] = None,
    date_order: Annotated[
        str | None,
        typer.Option(metavar="day-first|month-first", help="Of names such as 03-04-2025."),
    ] = None,
    clock_offset: Annotated[
        str | None,
        typer.Option(
            metavar="SPAN", help="Add this to a wrong camera clock: +1h, -2d3h, -0:04:30."
        ),
    ] = None,
    max_pause_h: Annotated[
        float, typer.Option(help="A longer pause between clips is a gap. 0: it records nonstop.")
    ] = 24.0,
    model: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="The detector: a shipped one or an .onnx file.")
    ] = "fish",
    truth: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Manual counts to score against.")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save frames and boxes, to correct and train on."),
    ] = None,
    out: OutOption = None,
) -> None:
    """Count the fish that pass a fixed camera. Give --out an earlier count to add to it."""
    announce = partial(typer.echo, err=True)
    is_live = any("://" in source for source in footage)
    with nullcontext(silent) if is_live else progress_bar("Counting") as progress:
        result = aquatwin.count(**context.params, progress=progress, announce=announce)
    finish(result)
