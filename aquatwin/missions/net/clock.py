"""A mission's own time, and how long it puts up with trouble."""

from typing import Self

from aquatwin.core.observation import Observation

SILENT_SENSOR_LIMIT_S = 3.0


class DrivingClock:
    """While someone else drives, it stands still, so that nothing winds up."""

    def __init__(self) -> None:
        self._time_s: float | None = None

    def tick(self, observation: Observation) -> float:
        """The seconds for which the mission has driven since the last observation."""
        last_s, self._time_s = self._time_s, observation.time_s
        return 0.0 if last_s is None or observation.is_overruled else observation.time_s - last_s


class Patience:
    """Runs out once some trouble has lasted for `limit_s` without a break."""

    def __init__(self, limit_s: float, reason: str) -> None:
        self._limit_s, self._reason = limit_s, reason
        self._troubled_s = 0.0

    @classmethod
    def with_a_lost_net(cls, limit_s: float) -> Self:
        return cls(limit_s, f"the net could not be measured for {limit_s:g} s")

    def note(self, troubled: bool, dt_s: float) -> None:
        self._troubled_s = self._troubled_s + dt_s if troubled else 0.0

    @property
    def reason_to_give_up(self) -> str | None:
        return self._reason if self._troubled_s > self._limit_s else None
