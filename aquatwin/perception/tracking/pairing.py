"""Gated one-to-one assignment between two lists."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

First = TypeVar("First")
Second = TypeVar("Second")


def pair(
    firsts: Sequence[First], seconds: Sequence[Second], cost: Callable[[First, Second], float]
) -> dict[int, int]:
    """Positions in `firsts` to those in `seconds`, with the least cost in all.

    Only a cost below 1 makes a pair, and going without one costs as much as that.
    """
    if not firsts or not seconds:
        return {}
    costs = np.array([[cost(a, b) for b in seconds] for a in firsts]).clip(max=1)
    rows, columns = linear_sum_assignment(costs)
    return {int(i): int(j) for i, j in zip(rows, columns, strict=True) if costs[i, j] < 1}
