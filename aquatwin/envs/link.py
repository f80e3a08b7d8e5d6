"""Delay and loss, for a whole fleet at once."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.compiled import kernel

Indices: TypeAlias = NDArray[np.intp]


def whole_ticks(delay_s: float, period_s: float) -> int:
    """What arrives between two ticks is used at the second."""
    return math.ceil(round(delay_s / period_s, 6))


class DelayLine:
    """Carries a row of numbers for each vehicle, each number with its own delay.

    NaN stands for a number that is lost. The last one to arrive then serves for `timeout_ticks`.
    """

    def __init__(
        self, count: int, width: int, max_delay_ticks: int, timeout_ticks: float = math.inf
    ) -> None:
        self.arrived = np.zeros((count, width))
        self._timeout_ticks = float(timeout_ticks)
        self._ring = np.zeros((max_delay_ticks + 1, count, width))
        self._delay_ticks = np.zeros((count, width), np.intp)
        self._age_ticks = np.zeros((count, width), np.intp)
        self._slot = 0

    def reset(self, rows: Indices, values: Floats | float, delay_ticks: Indices) -> None:
        """As if these vehicles had long been sending `values`."""
        self._ring[:, rows] = self.arrived[rows] = values
        self._delay_ticks[rows] = delay_ticks
        self._age_ticks[rows] = 0

    def send(self, values: Floats) -> None:
        """Once a tick."""
        self._slot = (self._slot + 1) % len(self._ring)
        self._ring[self._slot] = values
        waits = self._delay_ticks, self._age_ticks, self._timeout_ticks
        _receive(self._ring, self._slot, *waits, self.arrived)


@kernel
def _receive(
    ring: Floats, slot: int, delays: Indices, ages: Indices, timeout: float, arrived: Floats
) -> None:
    for row in range(arrived.shape[0]):
        for column in range(arrived.shape[1]):
            value = ring[slot - delays[row, column], row, column]  # negative indices wrap
            ages[row, column] = ages[row, column] + 1 if np.isnan(value) else 0
            if not 0 < ages[row, column] <= timeout:
                arrived[row, column] = value
