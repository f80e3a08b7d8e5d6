"""Water samples from the fish's probes, and the alarms that they raise."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from aquatwin.controllers.fish.onboard import MAX_PROBE_AGE_S
from aquatwin.core.fish import Alarm, Quantity, WaterSample
from aquatwin.core.numerics.scalars import clamp
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.settings import Settings
from aquatwin.missions.fish.pilot import Pilot

DEPTH_MEMORY = 64  # ticks: longer than a temperature takes to be converted and sent
RAISE_AFTER = 3  # samples in a row, so that one stray reading raises nothing
CLEAR_AFTER = 10  # samples in a row, so that the edge of a plume does not raise several


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] >= pair[1]:
        raise ValueError("give the lower value first")
    return pair


Range = Annotated[tuple[float, float], AfterValidator(_ordered)]


class WaterLimits(Settings):
    """Water outside these raises an alarm."""

    temperature_c: Range = (4.0, 30.0)
    """Lowest and highest."""
    tds_ppm: Range = (0.0, 500.0)
    """Lowest and highest."""


class Sonde:
    """Pairs each new temperature with the depth at which it was measured."""

    def __init__(self) -> None:
        self._depths: deque[Reading[float]] = deque(maxlen=DEPTH_MEMORY)
        self._sampled_s = -math.inf

    def sample(self, observation: Observation, pilot: Pilot) -> WaterSample | None:
        depth, temperature = observation.depth_m, observation.temperature_c
        if depth is None or temperature is None:
            return None
        self._depths.append(depth)
        if temperature.time_s <= self._sampled_s:
            return None
        self._sampled_s = time_s = temperature.time_s
        times_s, depths_m = zip(*((d.time_s, d.value) for d in self._depths), strict=True)
        depth_m = float(np.interp(time_s, times_s, depths_m))
        tds = observation.fresh(observation.tds, MAX_PROBE_AGE_S)
        return WaterSample(time_s, pilot.north_m, pilot.east_m, depth_m, temperature.value, tds)


@dataclass
class _Excursion:
    """One quantity's present stay outside its limits."""

    outside: int = 0  # samples in a row
    inside: int = 0
    alarm: Alarm | None = None


class Alarms:
    """One alarm for each stay outside a limit, which is sent again whenever it gets worse."""

    def __init__(self, limits: WaterLimits) -> None:
        self._limits = limits
        self._raised = 0
        self._temperature, self._tds = _Excursion(), _Excursion()

    def check(self, sample: WaterSample) -> Iterator[Alarm]:
        yield from self._follow(self._temperature, "temperature_c", sample.temperature_c, sample)
        # A saturated probe gives a lower bound, which can only prove water to be over a limit.
        if (tds := sample.tds) and (not tds.saturated or tds.ppm > self._limits.tds_ppm[1]):
            yield from self._follow(self._tds, "tds_ppm", tds.ppm, sample)

    def _follow(
        self, excursion: _Excursion, quantity: Quantity, value: float, sample: WaterSample
    ) -> Iterator[Alarm]:
        low, high = getattr(self._limits, quantity)
        if low <= value <= high:
            excursion.outside, excursion.inside = 0, excursion.inside + 1
            if excursion.inside >= CLEAR_AFTER:
                excursion.alarm = None
            return
        excursion.outside, excursion.inside = excursion.outside + 1, 0
        limit, worst = clamp(value, low, high), excursion.alarm
        if worst is None and excursion.outside >= RAISE_AFTER:
            self._raised += 1
            excursion.alarm = Alarm(self._raised, quantity, value, limit, sample)
            yield excursion.alarm
        elif worst is not None and abs(value - limit) > abs(worst.value - worst.limit):
            excursion.alarm = Alarm(worst.id, quantity, value, limit, sample)
            yield excursion.alarm
