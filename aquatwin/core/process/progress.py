"""How long work tells its caller where it stands."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[float, float | None], None]
"""Called with the amount done and the total, in any one unit. The total is None if unknown."""


def silent(done: float, total: float | None) -> None:
    """For callers who show no progress."""
