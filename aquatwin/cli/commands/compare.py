"""`compare`."""

from pathlib import Path
from typing import Annotated

import typer

import aquatwin
from aquatwin.cli.console import finish
from aquatwin.cli.options import OutOption, results_folder

app = typer.Typer()


@app.command()
def compare(
    earlier: Annotated[Path, typer.Argument(metavar="EARLIER", help="A pen survey's results.")],
    later: Annotated[Path, typer.Argument(metavar="LATER", help="A later one's, of the same pen.")],
    out: OutOption = None,
    ignore_dates: Annotated[
        bool, typer.Option("--ignore-dates", help="Keep this order, whatever their dates say.")
    ] = False,
) -> None:
    """List the new, grown, unchanged and mended defects between two surveys of a pen."""
    earlier, later = results_folder(earlier), results_folder(later)
    finish(aquatwin.compare(earlier, later, ignore_dates=ignore_dates, out=out))
