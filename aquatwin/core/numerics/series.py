"""One quantity over time."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.observation import Reading


class Series(NamedTuple):
    time_s: Floats
    values: Floats

    @classmethod
    def of(cls, readings: Iterable[Reading[Any] | None]) -> Self:
        """Each reading once, though a slow sensor's stays in several observations."""
        by_time = {reading.time_s: reading.value for reading in readings if reading is not None}
        return cls(np.array(list(by_time), float), np.array(list(by_time.values()), float))

    def tidied(self) -> Self:
        """The known values in order of time, and only the first of any that share a time."""
        known = np.isfinite(self.time_s) & np.isfinite(self.values)
        time_s, firsts = np.unique(self.time_s[known], return_index=True)
        return type(self)(time_s, self.values[known][firsts])

    def at(self, time_s: Floats, max_gap_s: float) -> Floats:
        """A tidy series, interpolated. NaN beyond its ends, and in any longer gap."""
        if len(self.time_s) < 2:
            return np.full(len(time_s), np.nan)
        after = np.searchsorted(self.time_s, time_s).clip(1, len(self.time_s) - 1)
        bridged = self.time_s[after] - self.time_s[after - 1] <= max_gap_s
        return np.where(bridged, np.interp(time_s, *self, left=np.nan, right=np.nan), np.nan)
