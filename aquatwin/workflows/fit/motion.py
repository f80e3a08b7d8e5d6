"""What a log says about an ROV's commands and motion, whatever file it came from."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.numerics.series import Series
from aquatwin.sim.rov.vehicle import MAX_STEP_S

AXES = ("surge", "sway", "heave")
SPAN_S = 0.4  # positions are differenced over about this long, which thins their noise
MAX_SPAN_S = 2.0  # across a longer gap, a position may have been re-zeroed
LEAST_TRAVEL_M = 0.15  # less is no more than the drift of a pressure sensor


class Speeds(NamedTuple):
    """Mean speeds over the ground along one of the vehicle's axes, each over a span of time."""

    start_s: Floats
    end_s: Floats
    m_s: Floats
    by_camera: bool = False  # so later than its time stamps say, by the video link's delay

    @classmethod
    def measured(cls, time_s: Floats, m_s: Floats) -> Self:
        return cls(time_s - MAX_STEP_S, time_s, m_s).only(np.isfinite(m_s))

    @classmethod
    def between(cls, time_s: Floats, moves_m: Floats, by_camera: bool = False) -> Self:
        """From the distance covered between each time and the next."""
        spans_s = np.diff(time_s)
        speeds = cls(time_s[:-1], time_s[1:], moves_m / spans_s, by_camera)
        return speeds.only(np.isfinite(moves_m) & (spans_s <= MAX_SPAN_S))

    def only(self, kept: Mask) -> Self:
        return self._replace(start_s=self.start_s[kept], end_s=self.end_s[kept], m_s=self.m_s[kept])

    @property
    def shows_motion(self) -> bool:
        held_s = np.minimum(np.diff(self.end_s), MAX_SPAN_S)
        way_m = np.cumsum(self.m_s[1:] * held_s)
        return bool(len(way_m) and np.ptp(way_m) >= LEAST_TRAVEL_M)


def spaced(series: Series) -> Series:
    """The first reading in each SPAN_S."""
    _, first = np.unique(series.time_s // SPAN_S, return_index=True)
    return Series(series.time_s[first], series.values[first])


@dataclass(frozen=True)
class LoggedMotion:
    """A log's commands and measured speeds. Times count from the first command."""

    path: Path
    commands: Series  # N x 3 shares of full force, each held until the next
    speeds: tuple[Speeds, ...]  # one for each of AXES; empty where nothing measured it
    # N x 3: roll, pitch and unwrapped heading. None: in a tank, taken as level and with no current.
    attitude_rad: Series | None = None
    level_axes: bool = False  # the speeds are those of depth and place, so they do not tilt
    cut: bool = False  # the file ends within a record
