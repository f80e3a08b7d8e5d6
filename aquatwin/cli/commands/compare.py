"""`compare`."""

from pathlib import Path
from typing import Annotated

import typer

from aquatwin.cli.console import finish
from aquatwin.cli.options import OutOption

app = typer.Typer()


@app.command()
def compare(
    earlier: Annotated[Path, typer.Argument(help="The results of a pen's survey.")],
    later: Annotated[Path, typer.Argument(help="Those of a later survey of the same pen.")],
    out: OutOption = None,
    ignore_dates: Annotated[
        bool, typer.Option("--ignore-dates", help="Keep this order, whatever their dates say.")
    ] = False,
) -> None:
    """List the new, grown, unchanged and mended defects between two surveys of a pen."""
    from aquatwin.workflows.compare.job import compare_surveys

    result = compare_surveys(earlier, later, out, ignore_dates=ignore_dates)
    finish(result)
