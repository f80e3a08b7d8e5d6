"""The depth and heading that a vehicle logged, whatever file they came in."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.errors import InputError, needs_extra
from aquatwin.core.numerics.series import Series
from aquatwin.core.observation import Observation, Reading
from aquatwin.hw_adapters.log_files import cut_notice
from aquatwin.workflows.inspect.dive.formats.channels import Channels, RawLog
from aquatwin.workflows.inspect.dive.formats.subtitles import read_subtitles
from aquatwin.workflows.inspect.dive.formats.table import DAY_S, clock_s, read_csv_log

MAX_GAP_S = 2.5  # a pilot can turn away and back in a longer one; ground stations log at 1 Hz
MAX_DEPTH_M = 300.0  # no pen is as deep, so the numbers are in some smaller unit
APART_S = 30.0  # between the logs of two videos, so that neither is taken for the other's


@dataclass(frozen=True)
class DiveLog:
    """A dive's log as tidy series. Angles are unwrapped, and depth is positive under water."""

    path: Path
    channels: Channels
    clock_at_zero_s: float | None = None  # the time of day, if the log has a clock
    may_be_feet: bool = False
    notices: tuple[str, ...] = ()

    @classmethod
    def end_to_end(cls, logs: Sequence[Self]) -> tuple[Self, list[float]]:
        """As one log, with the time in it of each one's zero."""
        zeros_s = np.cumsum([0.0, *(log.span_s[1] + APART_S for log in logs[:-1])]).tolist()
        channels = [
            Series(
                np.concatenate(
                    [part.time_s + zero_s for part, zero_s in zip(parts, zeros_s, strict=True)]
                ),
                np.concatenate([part.values for part in parts]),
            )
            for parts in zip(*(log.channels for log in logs), strict=True)
        ]
        notices = tuple(notice for log in logs for notice in log.notices)
        return cls(logs[0].path, Channels(*channels), notices=notices), zeros_s

    def with_depth_unit(self, unit_m: float) -> Self:
        time_s, depths = self.channels.depth_m
        channels = self.channels._replace(depth_m=Series(time_s, unit_m * depths))
        return replace(self, channels=channels, may_be_feet=False)

    @property
    def span_s(self) -> tuple[float, float]:
        depth_s, heading_s = self.channels.depth_m.time_s, self.channels.heading_rad.time_s
        return max(depth_s[0], heading_s[0]), min(depth_s[-1], heading_s[-1])

    def at(self, time_s: Floats) -> list[Floats]:
        """Each channel's values, in their order; NaN where there is none."""
        return [series.at(time_s, MAX_GAP_S) for series in self.channels]

    def covers(self, time_s: Floats) -> Mask:
        depth_m, heading_rad, *_ = self.at(time_s)
        return np.isfinite(depth_m + heading_rad)

    def time_s(self, moment: str | float) -> float:
        """A moment that the user gave in the log's seconds, or as a time on its clock."""
        try:
            if math.isfinite(seconds := float(moment)):
                return seconds
        except ValueError:
            pass
        # 10:42 could be minutes and seconds, or hours and minutes.
        time_of_day_s = clock_s(str(moment)) if str(moment).count(":") > 1 else None
        if self.clock_at_zero_s is None or time_of_day_s is None:
            clock = "" if self.clock_at_zero_s is None else ", or a time such as 10:42:07"
            raise InputError(f"--video-start {moment}: for {self.path}, give seconds{clock}")
        return math.remainder(time_of_day_s - self.clock_at_zero_s, DAY_S)


def read_dive_log(path: Path, depth_unit_m: float | None = None) -> DiveLog:
    """ArduSub's .tlog or .BIN, Blueye's .bez, a video's .ass, or else a CSV table."""
    reader = _READERS.get(path.suffix.lower())
    raw = reader(path) if reader else read_csv_log(path, depth_unit_m)
    depth, *angles = (series.tidied() for series in raw.channels)
    _check_rate(path, "depth", depth)
    _check_rate(path, "heading", angles[0])
    unwrapped = (Series(time_s, np.unwrap(values)) for time_s, values in angles)
    channels = Channels(_downward(path, depth), *unwrapped)
    notices = (cut_notice(path, np.ptp(depth.time_s)),) if raw.cut else ()
    return DiveLog(path, channels, raw.clock_at_zero_s, raw.may_be_feet, notices)


def _read_ardusub(path: Path) -> RawLog:
    with needs_extra("ardusub"):
        from aquatwin.hw_adapters.ardusub.logs import read_ardusub_log

    samples, cut = read_ardusub_log(path)
    return RawLog(_channels([sample.readings for sample in samples]), cut)


def _read_bez(path: Path) -> RawLog:
    with needs_extra("blueye"):
        from aquatwin.hw_adapters.blueye.telemetry import read_bez

    observations, cut = read_bez(path)
    return RawLog(_channels(observations), cut)


_READERS = {
    ".tlog": _read_ardusub,
    ".bin": _read_ardusub,
    ".bez": _read_bez,
    ".ass": read_subtitles,
}


def _channels(observations: Sequence[Observation]) -> Channels:
    def series(pick: Callable[[Observation], Reading[Any] | None]) -> Series:
        return Series.of(map(pick, observations))

    time_s, attitudes = series(lambda seen: seen.attitude)
    roll_rad, pitch_rad = attitudes.reshape(-1, 2).T
    return Channels(
        depth_m=series(lambda seen: seen.depth_m),
        heading_rad=series(lambda seen: seen.heading_rad),
        roll_rad=Series(time_s, roll_rad),
        pitch_rad=Series(time_s, pitch_rad),
        tilt_rad=series(lambda seen: seen.camera_tilt_rad),
    )


def _check_rate(path: Path, name: str, series: Series) -> None:
    if len(series.time_s) < 2:
        raise InputError(f"{path}: holds no {name} over time; a map needs depth and heading")
    if (step_s := np.median(np.diff(series.time_s))) > MAX_GAP_S:
        raise InputError(
            f"{path}: gives {name} every {step_s:.3g} s, and a map needs it every {MAX_GAP_S:g} s; "
            "if the times are not seconds, name their unit, as in time_ms"
        )
    if series.time_s[-1] - series.time_s[0] > DAY_S:
        raise InputError(f"{path}: its times span more than a day; keep only those of this dive")


def _downward(path: Path, depth: Series) -> Series:
    """On deck a sensor reads a little to either side of zero, and under water far to one side."""
    low_m, high_m = np.percentile(depth.values, [1, 99])
    deepest_m = max(low_m, high_m, key=abs)
    if abs(deepest_m) > MAX_DEPTH_M:
        raise InputError(
            f"{path}: depths reach {abs(deepest_m):.0f} m; name their unit, as in depth_mm"
        )
    return Series(depth.time_s, depth.values * math.copysign(1, deepest_m))
