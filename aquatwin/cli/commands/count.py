"""`count`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from aquatwin.cli.console import finish, progress_bar
from aquatwin.cli.options import OutOption
from aquatwin.core.errors import InputError

app = typer.Typer()


@app.command()
def count(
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
    from aquatwin.core.settings import validate
    from aquatwin.hw_adapters.address import redacted
    from aquatwin.workflows.count.options import CountOptions
    from aquatwin.workflows.count.start import count_clips, count_live

    timing = {"timezone": timezone, "start": start, "max_pause_h": max_pause_h}
    timing |= {"date_order": date_order, "clock_offset": clock_offset}
    files = {"model": model, "truth": truth, "export": export}
    given = {"upstream": upstream, "region": region, **files, **timing}
    options = validate(CountOptions, given, "options")
    announce = partial(typer.echo, err=True)
    # A mistyped address is no file, or the message would show its password.
    if all(Path(x).exists() or ("://" not in x and redacted(x) == x) for x in footage):
        with progress_bar("Counting") as progress:
            paths = [Path(source) for source in footage]
            result = count_clips(paths, options, out, progress=progress, announce=announce)
    elif len(footage) == 1:
        result = count_live(footage[0], options, out, announce=announce)
    else:
        raise InputError("a live camera is counted alone; give one address and no files")
    finish(result)
