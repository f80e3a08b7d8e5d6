"""Sharing a fleet's physics among the processor's cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numba

CORES: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


class Cores:
    """Calls a function on slices of a fleet, all at once. Only kernels gain: they free the GIL.

    A slice has at least `least_rows`, whose work must outweigh waking a thread.
    """

    def __init__(self, count: int, least_rows: int) -> None:
        parts = max(min(CORES, count // least_rows), 1)
        edges = [count * part // parts for part in range(parts + 1)]
        self._own, *self._others = (slice(*ends) for ends in pairwise(edges))
        self._threads = ThreadPoolExecutor(parts) if self._others else None

    def run(self, work: Callable[[slice], None]) -> None:
        jobs = [self._threads.submit(work, rows) for rows in self._others] if self._threads else []
        work(self._own)
        for job in jobs:
            job.result()
