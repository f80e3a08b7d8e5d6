"""Where the cases run: on this machine, or on a Dask cluster."""

import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, ThreadPoolExecutor, wait
from contextlib import contextmanager

from aquatwin.core.errors import InputError, needs_extra
from aquatwin.workflows.sweep.case import CaseOutcome, run_case
from aquatwin.workflows.sweep.plan import Files

CONNECT_S = 10.0
POLL_S = 0.2  # how soon Ctrl-C is noticed


@contextmanager
def open_workers(count: int, scheduler: str | None) -> Iterator[Executor]:
    """Threads do, here and on a cluster, since each only waits for its case's own process."""
    if scheduler is None:
        with ThreadPoolExecutor(count) as threads:
            yield threads
        return
    with needs_extra("cluster"):
        from distributed import Client
    try:
        client = Client(scheduler, timeout=CONNECT_S, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {scheduler}: no Dask scheduler answers there; give the address that "
            "`dask scheduler` prints, such as tcp://HOST:8786"
        ) from error
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]


def outcomes(
    workers: Executor, cases: Mapping[int, Files], stop: threading.Event
) -> Iterator[tuple[int, CaseOutcome]]:
    """Each case's number and outcome, as they come. Dask itself reruns a lost worker's cases."""
    waiting = {workers.submit(run_case, files): number for number, files in cases.items()}
    try:
        while waiting:
            done, _ = wait(waiting, POLL_S, FIRST_COMPLETED)
            for future in done:
                error = "the cluster dropped it" if future.cancelled() else future.exception()
                yield (
                    waiting.pop(future),
                    CaseOutcome(crash=str(error)) if error else future.result(),
                )
            if stop.is_set():
                return
    finally:
        for future in waiting:
            future.cancel()
