"""`inspect`."""

from pathlib import Path
from typing import Annotated

import typer

from aquatwin.cli.console import OutOption, finish, progress_bar
from aquatwin.cli.options import ModelOption

app = typer.Typer()


@app.command()
def inspect(
    footage: Annotated[
        list[Path],
        typer.Argument(metavar="VIDEO|IMAGE|FOLDER...", help="Folders are searched at any depth."),
    ],
    mesh_mm: Annotated[
        float | None, typer.Option(help="Bar length of the mesh, knot to knot: gives sizes.")
    ] = None,
    hfov_deg: Annotated[
        float | None,
        typer.Option(help="Field of view across the picture, under water: gives range and angles."),
    ] = None,
    camera: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A camera file, in place of --hfov-deg.")
    ] = None,
    model: ModelOption = "net-defects",
    out: OutOption = None,
) -> None:
    """Find the defects of a net in real footage. Repeat the command to resume an unfinished one."""
    from aquatwin.core.settings import validate
    from aquatwin.hw_adapters.video.camera_file import load_camera
    from aquatwin.workflows.inspect.job import InspectOptions
    from aquatwin.workflows.inspect.start import inspect_footage

    given = {"mesh_mm": mesh_mm, "hfov_deg": hfov_deg, "camera": camera and load_camera(camera)}
    options = validate(InspectOptions, given, "options")
    detector = None if model == "none" else model
    with progress_bar("Inspecting") as progress:
        result = inspect_footage(footage, options, out, model=detector, progress=progress)
    for source in result.summary.sources:
        if source.problem is not None:
            typer.echo(f"warning: {source.name}: {source.problem}", err=True)
    if result.summary.aborted is not None:
        typer.echo(result.summary.aborted, err=True)
    finish(result.summary, result.folder, result.banner)
