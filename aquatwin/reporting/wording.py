"""Numbers, times, shares and names, in the words that farm staff read."""

import math
import re
from datetime import datetime

UNKNOWN = "\N{EN DASH}"

_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)")


def readable(number: float | None, digits: int = 4) -> str:
    """A number with as many digits as a person wants to read."""
    if number is None or not math.isfinite(number):
        return UNKNOWN
    if abs(number) >= 10 ** (digits - 1):
        return f"{number:.0f}"
    return f"{number:z.{digits}g}"


def clock(time_s: float) -> str:
    """As a video player shows it: 2:05, or 1:02:05."""
    minutes, seconds = divmod(int(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def clock_time_s(text: str) -> float | None:
    """The time that `clock` writes so, perhaps with decimals; None for any other text."""
    if (parts := _CLOCK.fullmatch(text)) is None:
        return None
    return 3600 * int(parts[1] or 0) + 60 * int(parts[2]) + float(parts[3])


def length(duration_s: float) -> str:
    if duration_s < 90:
        return f"{duration_s:.{1 if duration_s < 10 else 0}f} s"
    hours, minutes = divmod(round(duration_s / 60), 60)
    return " ".join(f"{x} {unit}" for x, unit in ((hours, "h"), (minutes, "min")) if x)


def day(moment: datetime) -> str:
    """As 4 March 2026."""
    return f"{moment.day} {moment:%B %Y}"


def percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{math.floor(round(100 * share, 6))}%"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def spelt_out(name: str) -> str:
    """As Atlantic salmon, for atlantic_salmon."""
    return (name[:1].upper() + name[1:]).replace("_", " ")


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}." if text else ""
