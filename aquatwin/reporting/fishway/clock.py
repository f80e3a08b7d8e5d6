"""A site's time: how it is written and read, and where its hours and days begin."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from aquatwin.reporting.wording import clock_time_s

HOUR_S = 3600
_DOTTED_DATE = re.compile(r"^(\d\d?)\.(\d\d?)\.(\d{4})")  # with points, the day always comes first
_LONE_DIGIT = re.compile(r"(?<=[-T ])\d(?=[-T :]|$)")  # spreadsheets write 2025/8/4 9:05


@dataclass(frozen=True)
class Clock:
    """A count's time zone.

    Times are seconds since 1970. With no zone, the date is unknown and they count from 0.
    """

    zone: ZoneInfo | None = None

    def local(self, time_s: float) -> datetime:
        return datetime.fromtimestamp(time_s, self.zone or UTC)

    def date(self, time_s: float) -> str:
        return self.local(time_s).date().isoformat() if self.zone else ""

    def exact(self, time_s: float) -> str:
        """For tables. The offset tells apart the two hours that are alike when clocks go back."""
        if self.zone:
            return self.local(time_s).isoformat(timespec="milliseconds")
        minutes, milliseconds = divmod(round(time_s * 1000), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"

    def spoken(self, time_s: float) -> str:
        return self.exact(time_s).partition(".")[0].replace("T", " ")

    def parse(self, text: str) -> float:
        """Raises ValueError, with the form to use, for one that could be read in two ways."""
        if self.zone is None:
            if (elapsed_s := clock_time_s(text)) is not None:
                return elapsed_s
            raise ValueError(f"the footage has no date, so write '{text}' in the form 00:01:30")
        year_first = _DOTTED_DATE.sub(r"\3-\2-\1", text).replace("/", "-")
        try:
            moment = datetime.fromisoformat(_LONE_DIGIT.sub(r"0\g<0>", year_first))
        except ValueError:
            raise ValueError(f"write '{text}' in the form 2025-08-14 22:43:31") from None
        return moment.replace(tzinfo=moment.tzinfo or self.zone).timestamp()

    def hour_start_s(self, time_s: float) -> float:
        return self.local(time_s).replace(minute=0, second=0, microsecond=0).timestamp()
