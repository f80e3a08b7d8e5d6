"""The folder that a command's results go to."""

import itertools
import re
from datetime import datetime
from pathlib import Path

from aquatwin.core.errors import InputError

DEFAULT_PARENT = Path("runs")
MAX_NAME_LETTERS = 40


def new_results_folder(out: Path | None, name: str) -> Path:
    """Make `out`, or else a dated folder under runs/. Earlier results are never overwritten."""
    try:
        if out is None:
            return _dated_folder(name)
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise InputError(f"{out}: this folder is not empty; give --out a new one")
    except OSError as error:
        raise InputError(
            f"{out or DEFAULT_PARENT}: cannot make this folder ({error.strerror}); "
            "give --out another one"
        ) from error
    return out


def folder_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name)[:MAX_NAME_LETTERS]


def _dated_folder(name: str) -> Path:
    stem = f"{folder_name(name)}-{datetime.now():%Y%m%d-%H%M%S}"
    DEFAULT_PARENT.mkdir(exist_ok=True)
    folder = DEFAULT_PARENT / stem
    numbers = itertools.count(2)
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = DEFAULT_PARENT / f"{stem}-{next(numbers)}"
        else:
            return folder
