"""Producing items on another thread while the last ones are consumed."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def read_ahead(items: Iterator[Item], depth: int) -> Generator[Item, None, None]:
    """The same items, none of them None, of which up to `depth` wait in memory."""
    with ThreadPoolExecutor(1, thread_name_prefix="read-ahead") as thread:

        def produce() -> Item | None:
            return next(items, None)

        coming = deque(thread.submit(produce) for _ in range(depth))
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(produce))
            yield item
