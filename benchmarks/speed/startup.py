"""How long the command keeps a user waiting: for its help, and the first time that it runs."""

import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from benchmarks.speed.timing import Timing, clocked_s

AQUATWIN = str(Path(sysconfig.get_path("scripts"), "aquatwin"))
HELP_AIM_S = 0.3
FIRST_RUN_AIM = 1.3  # times a later run
CALLS = 5


def call(*command: str) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def median_call_s(*command: str) -> float:
    return statistics.median(clocked_s(call, *command) for _ in range(CALLS))


def measure_help() -> list[Timing]:
    help_s = median_call_s(AQUATWIN, "--help")
    least_s = median_call_s(sys.executable, "-c", "import typer.rich_utils")
    return [Timing("`aquatwin --help`", help_s, "Importing Typer and Rich", least_s, HELP_AIM_S)]


def measure_first_run() -> list[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        for cache in "NUMBA_CACHE_DIR", "MPLCONFIGDIR":
            os.environ[cache] = folder  # empty, as after installation
        first_s, second_s = (
            clocked_s(call, AQUATWIN, "run", "net-inspection", "--out", f"{folder}/{name}")
            for name in ("first", "second")
        )
    work = "The first `aquatwin run net-inspection`, which compiles"
    return [Timing(work, first_s, "The second", second_s, FIRST_RUN_AIM * second_s)]
