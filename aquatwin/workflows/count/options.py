"""What a user chooses about a count."""

import math
import re
from contextlib import suppress
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

import tzlocal
from pydantic import Field, field_validator

from aquatwin.core.detection import Box
from aquatwin.core.errors import InputError, suggestion
from aquatwin.core.passages import Edge
from aquatwin.core.settings import Settings
from aquatwin.reporting.fishway.clock import Clock
from aquatwin.workflows.count.names import DateOrder

MAX_OFFSET_DAYS = 40 * 365  # a clock that was never set says 2000
_AMOUNT = r"(\d+(?:\.\d+)?) ?"
_SPAN = re.compile(
    rf"([+-]?) ?(?:{_AMOUNT}d ?)?"
    rf"(?:(\d+):(\d\d)(?::(\d\d))?|(?:{_AMOUNT}h ?)?(?:{_AMOUNT}m(?:in)? ?)?(?:{_AMOUNT}s)?)"
)


class CountOptions(Settings):
    upstream: Edge
    """The edge of the picture that the water comes from."""
    region: Box | None = None
    """The left, top, right and bottom of the part to count in: pixels, or shares up to 1."""
    model: str = "fish"
    """A shipped detector's name, or an .onnx file."""
    timezone: str | None = None
    """The site's, such as Europe/Oslo. It defaults to the store's, or else to this computer's."""
    start: str | None = None
    """When the first of the clips that state no time begins."""
    date_order: DateOrder | None = None
    """Of names in which the year comes last, where the folder does not settle it."""
    clock_offset: str | None = None
    """To add to the times that the clips state, such as +1h, -2d3h or -0:04:30."""
    max_pause_h: float = Field(24.0, ge=0)
    """A longer pause between clips is a gap. 0 suits a recorder that never stops."""
    truth: Path | None = None
    """A table of manual counts to score against."""
    export: Path | None = None
    """A new folder for frames and boxes in YOLO form."""

    @field_validator("region", mode="plain")
    @classmethod
    def _is_a_rectangle(cls, given: str | Box | None) -> Box | None:
        if given is None:
            return None
        with suppress(TypeError, ValueError):
            box = Box(*map(float, given.split(",") if isinstance(given, str) else given))
            if 0 <= box.x0 < box.x1 < math.inf and 0 <= box.y0 < box.y1 < math.inf:
                return box
        raise ValueError("give its left, top, right and bottom, as 0,0,960,540 or 0,0,0.5,1")

    def zone(self, stored: ZoneInfo | None) -> ZoneInfo:
        if (name := self.timezone) is None:
            return stored or ZoneInfo(tzlocal.get_localzone_name())
        if name not in (known := available_timezones()):
            near = suggestion(name, known)
            fix = near if near.endswith("?") else "give a name such as Europe/Oslo or UTC"
            raise InputError(f"--timezone: '{name}' is not known; {fix}")
        return ZoneInfo(name)

    def start_s(self, zone: ZoneInfo) -> float | None:
        try:
            return Clock(zone).parse(self.start) if self.start else None
        except ValueError as error:
            raise InputError(f"--start: {error}") from error

    @property
    def clock_offset_s(self) -> float | None:
        if (text := self.clock_offset) is None or text == "0":
            return None if text is None else 0.0
        if (span := _SPAN.fullmatch(text.strip())) and any(amounts := span.groups()[1:]):
            units_s = (86_400, 3600, 60, 1, 3600, 60, 1)
            total_s = sum(
                float(x or 0) * unit_s for x, unit_s in zip(amounts, units_s, strict=True)
            )
            if total_s <= MAX_OFFSET_DAYS * units_s[0]:
                return -total_s if span[1] == "-" else total_s
        raise InputError(
            f"--clock-offset: write '{text}' as +1h, -2d3h or -0:04:30, up to 40 years"
        )
