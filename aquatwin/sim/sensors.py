"""When a simulated sensor measures, and when its readings arrive."""

import math
from collections import deque
from collections.abc import Callable
from typing import Generic

import numpy as np
from pydantic import Field

from aquatwin.core.observation import Reading, Value
from aquatwin.core.settings import Settings

SAME_INSTANT_S = 1e-6  # clocks that add up floats drift by far less than this


class Sampling(Settings):
    """A sensor's timing. Each kind of sensor adds its noise, in its own unit."""

    rate_hz: float = Field(10.0, ge=0.01, le=200)
    """Measurements a second."""
    delay_s: float = Field(0.0, ge=0, le=5)
    """From a measurement to its arrival."""
    dropouts: float = Field(0.0, ge=0, le=1)
    """Share of the measurements that never arrive."""


class Sensor(Generic[Value]):
    """Takes measurements at its own rate, loses some, and delivers the rest late.

    `measure` gives the value at this instant with its noise, drawn from the generator that it is
    handed, or None when there is nothing to measure.
    """

    def __init__(
        self,
        sampling: Sampling,
        measure: Callable[[np.random.Generator], Value | None],
        rng: np.random.Generator,
    ) -> None:
        self._sampling = sampling
        self._measure = measure
        self._rng = rng
        self._due_s = 0.0
        self._outages_s: list[tuple[float, float]] = []
        self._on_the_way: deque[Reading[Value]] = deque()
        self._newest: Reading[Value] | None = None

    def fail(self, start_s: float, duration_s: float = math.inf) -> None:
        """Measure nothing for a time."""
        self._outages_s.append((start_s, start_s + duration_s))

    def sample(self, time_s: float) -> None:
        """Measure if a measurement is due. Call this at every physics step."""
        now_s = time_s + SAME_INSTANT_S
        if now_s < self._due_s:
            return
        self._due_s = (math.floor(now_s * self._sampling.rate_hz) + 1) / self._sampling.rate_hz
        failed = any(start_s <= now_s < end_s for start_s, end_s in self._outages_s)
        if failed or self._rng.random() < self._sampling.dropouts:
            return
        if (value := self._measure(self._rng)) is not None:
            self._on_the_way.append(Reading(time_s, value))

    def read(self, time_s: float) -> Reading[Value] | None:
        """The newest reading that has arrived."""
        measured_by_s = time_s + SAME_INSTANT_S - self._sampling.delay_s
        while self._on_the_way and self._on_the_way[0].time_s <= measured_by_s:
            self._newest = self._on_the_way.popleft()
        return self._newest
