"""`calibrate`."""

import re
from typing import Annotated

import typer

from aquatwin.cli.console import finish, progress_bar
from aquatwin.cli.options import FootageArgument, OutOption
from aquatwin.core.errors import InputError

app = typer.Typer()


@app.command()
def calibrate(
    footage: FootageArgument,
    board: Annotated[
        str, typer.Option(metavar="AxB", help="The board's inner corners, across and down.")
    ] = "9x6",
    out: OutOption = None,
) -> None:
    """Make a camera file from underwater video or pictures of a chessboard."""
    from aquatwin.perception.calibration import Board
    from aquatwin.workflows.calibrate import calibrate

    corners = re.fullmatch(r"([3-9]|[1-9]\d) ?x ?([3-9]|[1-9]\d)", board.lower())
    if corners is None:
        raise InputError(f"--board {board}: give inner corners from 3 to 99 each way, such as 9x6")
    with progress_bar("Finding the board") as progress:
        result = calibrate(footage, Board(*map(int, corners.groups())), out, progress)
    finish(result)
