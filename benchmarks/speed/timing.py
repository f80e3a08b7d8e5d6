"""Measurements, and the cells of the tables that show them."""

import pkgutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, NamedTuple

REAL_TIME = "Real time"
GROWTH = 10  # from a small input to a large one, and the most that the time may grow with it
FLAT_MEMORY = 1.5  # the most that the peak may grow
RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class Timing(NamedTuple):
    """A time beside its baseline."""

    HEAD = ("Work", "Time", "Baseline", "Its time", "Times as fast", "Aim")

    work: str
    time_s: float
    baseline: str
    baseline_s: float
    aim_s: float | None = None

    @property
    def misses_aim(self) -> bool:
        return self.aim_s is not None and self.time_s > self.aim_s

    def cells(self) -> tuple[str, ...]:
        aim = self.aim_s and f"{_rounded(self.baseline_s / self.aim_s)} ({_with_unit(self.aim_s)})"
        return (
            self.work,
            _with_unit(self.time_s),
            self.baseline,
            _with_unit(self.baseline_s),
            _rounded(self.baseline_s / self.time_s),
            f"{aim}: {_verdict(self.misses_aim)}" if aim else "",
        )


class Cost(NamedTuple):
    time_s: float
    peak_mb: float


class Scaling(NamedTuple):
    """The costs of a small input, and of one that is GROWTH times as large."""

    HEAD = ("Work", "Input", "Time", "Ten times the input", "Ratio", "Peak memory", "Ratio", "Aims")

    work: str
    small_input: str
    small: Cost
    large: Cost

    @property
    def misses_aim(self) -> bool:
        too_slow = self.large.time_s > GROWTH * self.small.time_s
        return too_slow or self.large.peak_mb > FLAT_MEMORY * self.small.peak_mb

    def cells(self) -> tuple[str, ...]:
        return (
            self.work,
            self.small_input,
            _with_unit(self.small.time_s),
            _with_unit(self.large.time_s),
            f"{self.large.time_s / self.small.time_s:.1f}",
            f"{self.large.peak_mb:.0f} MB",
            f"{self.large.peak_mb / self.small.peak_mb:.2f}",
            _verdict(self.misses_aim),
        )


def against_real_time(
    work: str, length_s: float, speed: float, aimed_speed: float | None = None
) -> Timing:
    """Speeds are in times real time."""
    return Timing(
        work, length_s / speed, REAL_TIME, length_s, aimed_speed and length_s / aimed_speed
    )


def clocked_s(work: Callable[..., object], *arguments: object) -> float:
    started_s = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started_s


def in_own_process(function: str, *arguments: object) -> Any:
    """Call `module:name` where it inherits no threads, caches or memory, and leaves none."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_call, function, *arguments).result()


def _call(function: str, *arguments: object) -> Any:
    return pkgutil.resolve_name(function)(*arguments)


def _verdict(missed: bool) -> str:
    return "**missed**" if missed else "met"


def _with_unit(time_s: float) -> str:
    for unit, size_s in (("s", 1.0), ("ms", 1e-3)):
        if time_s >= size_s:
            return f"{_rounded(time_s / size_s)} {unit}"
    return f"{_rounded(1e6 * time_s)} µs"


def _rounded(number: float) -> str:
    return f"{float(f'{number:.3g}'):,g}"
