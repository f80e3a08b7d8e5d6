"""The folder that a command's results go to."""

import itertools
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from aquatwin.core.errors import InputError
from aquatwin.reporting.corrections import CORRECTIONS_FILE
from aquatwin.reporting.page import REPORT_FILE
from aquatwin.reporting.summary import SUMMARY_FILE, Summary, read_summary

DEFAULT_PARENT = Path("runs")
RECOVERED_FOLDER = "recovered"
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


def folder_for_report(folder: Path, losses: Sequence[str]) -> Path:
    """Where to rebuild a report: in place, unless one from before these losses is there."""
    if not losses or not any(map(Path.exists, (folder / REPORT_FILE, folder / SUMMARY_FILE))):
        return folder
    with suppress(InputError):
        if read_summary(folder, Summary).losses == tuple(losses):
            return folder
    recovered = _numbered_folder(folder, RECOVERED_FOLDER)
    with suppress(FileNotFoundError):
        shutil.copyfile(folder / CORRECTIONS_FILE, recovered / CORRECTIONS_FILE)
    return recovered


def folder_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name)[:MAX_NAME_LETTERS]


def _dated_folder(name: str) -> Path:
    DEFAULT_PARENT.mkdir(exist_ok=True)
    return _numbered_folder(DEFAULT_PARENT, f"{folder_name(name)}-{datetime.now():%Y%m%d-%H%M%S}")


def _numbered_folder(parent: Path, stem: str) -> Path:
    folder = parent / stem
    numbers = itertools.count(2)
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = parent / f"{stem}-{next(numbers)}"
        else:
            return folder
