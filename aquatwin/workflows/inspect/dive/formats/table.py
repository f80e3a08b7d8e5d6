"""A dive's log as a table, from QGroundControl, Cockpit, a Blueye, a logger or a spreadsheet."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.errors import InputError
from aquatwin.core.numerics.series import Series
from aquatwin.core.storage.tables import Row, possible_headers, read_table
from aquatwin.hw_adapters.log_files import read_log_table
from aquatwin.workflows.inspect.dive.formats.channels import (
    ANGLES,
    LENGTHS,
    Channels,
    RawLog,
    units,
)

HOUR_S, DAY_S = 3600, 86_400
EPOCH_S = 1e9  # a larger time counts from 1970: in seconds, or in thousandths or millionths of them
SERIAL_DAYS = (40_000, 60_000)  # a spreadsheet's dates, from 2009 to 2064, are days since 1900
MAX_RADIANS = 6.3  # a heading in degrees that stays under this has not gone round any pen
NO_VALUE = re.compile(r"[-.:]*")  # QGroundControl writes --.--
AS_SHOWN = "altituderelative"  # and this, in whichever unit of length it was set to show

_CLOCK = re.compile(
    r"(?P<date>.*[ T_])?(?P<time>\d+:\d\d(?P<third>:\d\d)?(?:[.,]\d+)?)"
    r"\s*(?P<half>[AP]M)?\s*(?:Z|UTC|GMT)?\s*(?:[+-]\d\d:?(?:\d\d)?)?",
    re.IGNORECASE,
)


class _Column(NamedTuple):
    name: str
    unit: float | None  # in SI, if the name tells


class _Quantity(NamedTuple):
    names: str  # the best first. One that implies its unit has that after a colon
    units: Mapping[str, float]

    def find(self, header: Sequence[str]) -> _Column | None:
        for name, _, implied in (entry.partition(":") for entry in self.names.split()):
            # Cockpit's full names begin with the sender, as in /mavlink/1/1/ATTITUDE/yaw.
            pattern = rf"(?:mavlink_\d+_\d+_)?{name}(?:_?({'|'.join(self.units)}))?"
            for column in header:
                if found := re.fullmatch(pattern, column):
                    return _Column(column, self.units.get(found[1] or implied))
        return None


_TIMES = units(
    ("s sec secs seconds utc local hh_mm_ss mm_ss", 1.0),
    ("ms millis milliseconds", 1e-3),
    ("us", 1e-6),
    ("min minutes", 60.0),
)
_REQUIRED = {
    "time": _Quantity(
        "timestamp time_stamp time datetime date_time ts t elapsed elapsed_time seconds epoch "
        "unix_time unix_timestamp time_boot log_time dive_time clock utc",
        _TIMES,
    ),
    "depth": _Quantity(
        "depth rov_depth vehicle_depth altituderelative global_position_int_relative_alt:mm "
        "relative_alt:mm ahrs2_altitude vfr_hud_alt",
        LENGTHS,
    ),
    "heading": _Quantity(
        "attitude_yaw:rad heading compass_heading compass hdg yaw vfr_hud_heading:deg "
        "global_position_int_hdg:cdeg",
        ANGLES,
    ),
}
_OPTIONAL = (
    _Quantity("attitude_roll:rad roll", ANGLES),
    _Quantity("attitude_pitch:rad pitch", ANGLES),
    _Quantity("camera_tilt tilt_angle tilt mount_status_pointing_a:cdeg", ANGLES),
)


def read_csv_log(path: Path, depth_unit_m: float | None = None) -> RawLog:
    """`depth_unit_m` is for a column of depths whose name does not give its unit."""
    text, cut = read_log_table(path)
    (time, depth, heading), optional = _find_columns(path, text)
    names = [column.name for column in (time, depth, heading, *optional) if column]
    rows = read_table(path, names, text=text)
    rows = [row for row in rows if not NO_VALUE.fullmatch(row.text(time.name))]
    if not rows:
        raise InputError(f"{path}: no row has a time in the column {time.name}")
    read_times = _clock_times if ":" in rows[0].text(time.name) else _counted_times
    time_s, clock_at_zero_s = read_times(rows, time)
    # Of the angles that name no unit, only the heading grows large enough to give it away.
    small = not any(np.abs(_numbers(rows, heading, 1.0)) > MAX_RADIANS)
    unnamed_rad = 1.0 if small and heading.unit in (None, 1.0) else math.radians(1)
    angles_rad = [_numbers(rows, angle, unnamed_rad) for angle in (heading, *optional)]
    values = np.array([_numbers(rows, depth, depth_unit_m or 1.0), *angles_rad])
    # A Blueye's export holds zeros until its sensors have started.
    values[:, ~np.logical_or.accumulate(values[:2].any(axis=0))] = np.nan
    channels = Channels(*(Series(time_s, channel) for channel in values))
    return RawLog(channels, cut, clock_at_zero_s, depth.name == AS_SHOWN and not depth_unit_m)


def clock_s(text: str) -> float | None:
    """The seconds since midnight in 10:42:07, whatever the date and zone, or in 42:07.5."""
    found = _CLOCK.fullmatch(text)
    if found is None or (not found["third"] and (found["date"] or found["half"])):
        return None
    parts = reversed(found["time"].replace(",", ".").split(":"))
    time_s = sum(float(part) * 60**place for place, part in enumerate(parts))
    if half := found["half"]:
        time_s = time_s % (DAY_S / 2) + (DAY_S / 2 if half.upper() == "PM" else 0)
    return float(time_s)


def _find_columns(path: Path, text: str) -> tuple[list[_Column], list[_Column | None]]:
    fewest_missing = list(_REQUIRED)
    for header in possible_headers(path, text):
        columns = {name: quantity.find(header) for name, quantity in _REQUIRED.items()}
        missing = [name for name, column in columns.items() if column is None]
        if not missing:
            return list(filter(None, columns.values())), [q.find(header) for q in _OPTIONAL]
        fewest_missing = min(fewest_missing, missing, key=len)
    raise InputError(
        f"{path}: no column gives {' or '.join(fewest_missing)}; "
        "name them in a header line, as in time_s, depth_m, heading_deg"
    )


def _numbers(rows: Sequence[Row], column: _Column | None, unnamed_unit: float) -> Floats:
    """In SI, and NaN where there is none."""
    if column is None:
        return np.full(len(rows), np.nan)
    name = column.name
    cells = [None if NO_VALUE.fullmatch(r.text(name)) else r.optional_number(name) for r in rows]
    values: Floats = np.array(cells, float) * (column.unit or unnamed_unit)
    return values


def _counted_times(rows: Sequence[Row], column: _Column) -> tuple[Floats, float | None]:
    time_s = _numbers(rows, column, 1.0)
    first, last = np.fmin.reduce(time_s), np.fmax.reduce(time_s)
    if SERIAL_DAYS[0] < first < SERIAL_DAYS[1] and last - first < 1:
        time_s *= DAY_S
    elif last > EPOCH_S:
        time_s /= 1000 ** math.floor(math.log(last / EPOCH_S, 1000))
    else:
        return time_s, None
    first_s = float(np.nanmin(time_s))
    return time_s - first_s, first_s % DAY_S


def _clock_times(rows: Sequence[Row], column: _Column) -> tuple[Floats, float | None]:
    """Dates are not read, so it does not matter whether they put the day or the month first."""
    texts = [row.text(column.name) for row in rows]
    stated_s = np.array([clock_s(text) for text in texts], float)
    if np.isnan(stated_s).any():
        at = int(np.isnan(stated_s).argmax())
        problem = f"expected a time with its seconds, such as 10:42:07, found '{texts[at]}'"
        raise rows[at].error(column.name, problem)
    # A spreadsheet saves a time with a fraction as 42:07.5, which starts afresh every hour.
    has_hours = any(text.count(":") > 1 for text in texts)
    time_s = np.unwrap(stated_s, period=DAY_S if has_hours else HOUR_S)
    dates = (_CLOCK.sub(r"\g<date>", texts[at]) for at in np.argsort(time_s))
    if len(list(groupby(dates))) > 2:
        raise InputError(f"{rows[0].path}: holds dives of several days; keep only this one's rows")
    first_s = float(time_s.min())
    return time_s - first_s, first_s % DAY_S if has_hours else None
