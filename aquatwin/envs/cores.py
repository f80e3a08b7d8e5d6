"""Sharing a fleet's work among the processor's cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from aquatwin.core.numerics.compiled import CORES


def shares(count: int, least_rows: int) -> list[slice]:
    """A slice of the rows for each core, or for fewer cores, so that each has `least_rows`."""
    parts = max(min(CORES, count // least_rows), 1)
    return [slice(*ends) for ends in pairwise(count * part // parts for part in range(parts + 1))]


class Cores:
    """Calls a function on slices of a fleet, all at once. Only kernels gain: they free the GIL.

    A slice has at least `least_rows`, whose work must outweigh waking a thread.
    """

    def __init__(self, count: int, least_rows: int) -> None:
        self._own, *self._others = shares(count, least_rows)
        self._threads = ThreadPoolExecutor(len(self._others)) if self._others else None

    def run(self, work: Callable[[slice], None]) -> None:
        jobs = [self._threads.submit(work, rows) for rows in self._others] if self._threads else []
        work(self._own)
        for job in jobs:
            job.result()
