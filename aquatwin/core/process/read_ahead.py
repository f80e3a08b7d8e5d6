"""Producing items on other threads while the last ones are consumed."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def read_ahead(items: Iterator[Item], depth: int) -> Generator[Item, None, None]:
    """The same items, none of them None, of which up to `depth` wait in memory."""
    with ThreadPoolExecutor(1, thread_name_prefix="read-ahead") as thread:

        def produce() -> Item | None:
            return next(items, None)

        coming = deque(thread.submit(produce) for _ in range(depth))
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(produce))
            yield item


def map_ahead(
    function: Callable[[Item], Outcome], items: Iterable[Item], workers: int
) -> Generator[Outcome, None, None]:
    """A lazy `map` in order, which keeps `workers` threads busy with the items to come."""
    with ThreadPoolExecutor(workers, thread_name_prefix="map-ahead") as threads:
        coming: deque[Future[Outcome]] = deque()
        for item in items:
            coming.append(threads.submit(function, item))
            if len(coming) > workers:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()
