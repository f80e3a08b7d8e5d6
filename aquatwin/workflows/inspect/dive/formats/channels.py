"""What a log of any format gives, and the names and units that it may use."""

import math
from typing import NamedTuple

from aquatwin.core.numerics.series import Series

FOOT_M = 0.3048


def units(*spellings: tuple[str, float]) -> dict[str, float]:
    return {word: size for words, size in spellings for word in words.split()}


LENGTHS = units(
    ("m meter meters metre metres", 1.0), ("cm", 0.01), ("mm", 0.001), ("ft feet", FOOT_M)
)
ANGLES = units(
    ("deg degree degrees", math.radians(1)), ("cdeg", math.radians(0.01)), ("rad radians", 1.0)
)


class Channels(NamedTuple):
    """What a log may hold. A series that it lacks is empty."""

    depth_m: Series
    heading_rad: Series
    roll_rad: Series
    pitch_rad: Series
    tilt_rad: Series  # of the camera on the vehicle


class RawLog(NamedTuple):
    """The channels in the file's order."""

    channels: Channels
    cut: bool  # whether the file ends within a record
    clock_at_zero_s: float | None = None  # the time of day, if the log has a clock
    may_be_feet: bool = False  # the depths are as a station showed them, and it does not say how
