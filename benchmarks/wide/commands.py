"""Each command on a small input and on one ten times as large, started as a user starts it."""

import os
import shutil
import signal
import subprocess
import sysconfig
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

from benchmarks.speed.timing import GROWTH, RSS_UNIT_BYTES, Cost, Scaling, in_own_process

AQUATWIN = str(Path(sysconfig.get_path("scripts"), "aquatwin"))


class Row(NamedTuple):
    work: str
    size: int  # of the small input
    unit: str
    cost: Callable[[Path, int], Cost]  # from a scratch folder that all rows share, and a size

    def measure(self, scratch: Path) -> Scaling:
        sizes = self.size, self.size, GROWTH * self.size
        _, small, large = (self.cost(scratch, size) for size in sizes)  # the first compiles
        return Scaling(self.work, f"{self.size:,} {self.unit}", small, large)


def cost_of(*arguments: object, use: Callable[[subprocess.Popen], None] = lambda _: None) -> Cost:
    """Of a command and the processes that it starts. A shortened run may miss its bounds."""
    command = [AQUATWIN, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            use(process)
        finally:
            process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * RSS_UNIT_BYTES / 2**20)


def cost_of_results(out: Path, *arguments: object) -> Cost:
    shutil.rmtree(out, ignore_errors=True)
    cost = cost_of(*arguments, "--out", out)
    assert (out / "summary.json").exists(), f"{arguments[0]} gave no results"
    return cost


@cache
def made(scratch: Path, kind: str, size: int) -> Path:
    """An input. A command's peak memory would include this process's, so another makes it."""
    path = scratch / f"{kind}-{size}"
    in_own_process(f"benchmarks.wide.inputs:{kind}", path, size)
    return path


def outside(scratch: Path, length_s: int) -> Cost:
    run = "run", "pen-survey", "--set", f"duration_s={length_s}", "--outside"
    return cost_of_results(scratch / f"run-{length_s}", *run)


def recorded(scratch: Path, length_s: int) -> Path:
    if not (folder := scratch / f"run-{length_s}").exists():
        outside(scratch, length_s)
    return folder


def replay(scratch: Path, length_s: int) -> Cost:
    return cost_of_results(scratch / "out", "replay", recorded(scratch, length_s))


def report(scratch: Path, length_s: int) -> Cost:
    return cost_of("report", recorded(scratch, length_s))


def mosaic(scratch: Path, length_s: int) -> Cost:
    shutil.rmtree(recorded(scratch, length_s) / "mosaic")
    return report(scratch, length_s)


def count_report(scratch: Path, passages: int) -> Cost:
    return cost_of("report", made(scratch, "checked_season", passages))


def review(scratch: Path, passages: int) -> Cost:
    def list_findings(process: subprocess.Popen) -> None:
        try:
            url = process.stdout.readline().strip()
            build_opener(ProxyHandler({})).open(f"{url}findings").read()
        finally:
            os.kill(process.pid, signal.SIGTERM)

    return cost_of("review", made(scratch, "checked_season", passages), use=list_findings)


def compare(scratch: Path, area_m2: int) -> Cost:
    surveys = made(scratch, "two_surveys", area_m2)
    return cost_of_results(scratch / "out", "compare", surveys / "earlier", surveys / "later")


def dataset(scratch: Path, images: int) -> Cost:
    return cost_of_results(scratch / "out", "dataset", "net-inspection", "--images", images)


def fit(scratch: Path, minutes: int) -> Cost:
    log = made(scratch, "stick_log", minutes) / "dive.csv"
    return cost_of_results(scratch / "out", "fit", log, "--vehicle", "bluerov2-heavy")


def tune(scratch: Path, seeds: int) -> Cost:
    return cost_of_results(scratch / "out", "tune", "fish-depth-limit", "--confirm", seeds)


def sweep(scratch: Path, cases: int) -> Cost:
    return cost_of_results(scratch / "out", "sweep", "fish-depth-limit", "--seeds", cases)


PEN_S = 8
ROWS = {
    "wide-outside": Row("`run pen-survey --outside`", PEN_S, "s", outside),
    "replay": Row("`replay` of that run", PEN_S, "s", replay),
    "report": Row("`report` of it", PEN_S, "s", report),
    "mosaic": Row("The same, painting the mosaic again", PEN_S, "s", mosaic),
    "count-report": Row("`report` of a count and a manual one", 10_000, "passages", count_report),
    "review": Row("`review`, until it has listed them", 10_000, "passages", review),
    "compare": Row("`compare`, with a defect in every 20 m²", 240, "m²", compare),
    "dataset": Row("`dataset net-inspection`", 30, "images", dataset),
    "fit": Row("`fit`", 10, "minutes", fit),
    "tune": Row("`tune fish-depth-limit`", 1, "confirming run", tune),
    "sweep": Row("`sweep fish-depth-limit`", 1, "case", sweep),
}
