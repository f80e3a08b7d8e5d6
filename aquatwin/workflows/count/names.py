"""The times that recorders put in the names of their files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias
from zoneinfo import ZoneInfo

from aquatwin.core.errors import InputError

DateOrder: TypeAlias = Literal["day-first", "month-first"]

_TIME = (
    r"(?:[-_./ T]*| at )(?P<hour>\d\d|(?<= )\d)[-_.:h]?(?P<minute>\d\d)[-_.:m]?(?P<second>\d\d)"
    r"(?:\.?\d{3})?(?!\d)(?:[-_\s]?(?:(?P<utc>Z|UTC|GMT)|(?P<half>[AP]M|[ap]m))(?![A-Za-z]))?"
    r"(?P<offset>\+\d{4}(?!\d))?"
)
# The likeliest first: in 14.08.2025_10.11.12-10.12.13, the year does not begin the date.
_DATES = (
    r"(?P<year>20\d\d)(?P<mark>[-_./]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d)",
    r"(?P<a>\d\d?)(?P<mark>[-_./])(?P<b>\d\d?)(?P=mark)(?P<year>20\d\d)",
    r"(?P<year>20\d\d)[-_./]?(?P<month>\d\d)[-_./]?(?P<day>\d\d)",
    r"(?P<a>\d\d)(?P<b>\d\d)(?P<year>20\d\d)",
)
_PATTERNS = [re.compile(rf"(?<!\d){date}{_TIME}") for date in _DATES]
_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")


class NamedTime(NamedTuple):
    prefix: str  # what stands before the date, such as the camera's channel
    readings: dict[DateOrder, datetime]  # in each order that makes a date of it

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    def times_s(self, zone: ZoneInfo, order: DateOrder | None) -> tuple[float, ...]:
        """There are two in the hour when clocks change, the usual one first."""
        moment = self.readings.get(order or "day-first") or next(iter(self.readings.values()))
        moment = moment.replace(tzinfo=moment.tzinfo or zone)
        return tuple(dict.fromkeys(moment.replace(fold=n).timestamp() for n in (0, 1)))


def named_time(path: Path) -> NamedTime | None:
    """To the second. The date may be the name of the folder."""
    for name in (path.stem, "/".join(path.absolute().parts[-4:])):
        for found in (found for pattern in _PATTERNS for found in pattern.finditer(name)):
            if found.end() > len(name) - len(path.name) and (readings := dict(_readings(found))):
                return NamedTime(name[: found.start()], readings)
    return None


def settle_order(paths: Iterable[Path], given: DateOrder | None) -> DateOrder | None:
    """The order that these names are in, or None if none of them tells or needs one."""
    named = {path: time for path in paths if (time := named_time(path))}
    proofs = {next(iter(x.readings)): path for path, x in named.items() if len(x.readings) == 1}
    if given and (against := [path for order, path in proofs.items() if order != given]):
        raise InputError(f"{against[0]}: this name is not {given}; check --date-order")
    if len(proofs) > 1:
        first, second = (f"{path.name} is {order}" for order, path in proofs.items())
        raise InputError(f"{first}, but {second}; rename them year first, as 2025-08-14_22-43-31")
    return given or next(iter(proofs), None)


def refuse_ambiguous(paths: Iterable[Path]) -> None:
    for path in paths:
        if (time := named_time(path)) and time.is_ambiguous:
            either, other = (f"{x.day} {x:%B}" for x in time.readings.values())
            raise InputError(
                f"{path}: is this {either} or {other}? "
                "Give --date-order day-first or --date-order month-first"
            )


def _readings(found: re.Match[str]) -> Iterator[tuple[DateOrder, datetime]]:
    parts = found.groupdict()
    hour = int(parts["hour"])
    if half := parts["half"]:
        hour = hour % 12 + 12 * (half.upper() == "PM")
    zone = parts["offset"] or ("Z" if parts["utc"] else "")
    for order, (day, month) in zip(_ORDERS, (("a", "b"), ("b", "a")), strict=True):
        date = f"{parts['year']}{parts.get('month') or parts[month]:0>2}"
        date += f"{parts.get('day') or parts[day]:0>2}"
        with suppress(ValueError):
            time = f"{hour:02}{parts['minute']}{parts['second']}{zone}"
            yield order, datetime.fromisoformat(f"{date}T{time}")
