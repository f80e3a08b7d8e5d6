"""Mission time, and timeouts that run on it."""

from aquatwin.core.observation import Observation


class MissionClock:
    """Mission time, paused while a pilot has control so that no integrator or timeout winds up."""

    def __init__(self) -> None:
        self._time_s: float | None = None

    def tick(self, observation: Observation) -> float:
        """The seconds of it since the last observation."""
        last_s, self._time_s = self._time_s, observation.time_s
        return 0.0 if last_s is None or observation.is_overruled else observation.time_s - last_s


class Timeout:
    """Expires once a condition has held for `limit_s` without a break."""

    def __init__(self, limit_s: float, reason: str) -> None:
        self._limit_s, self._reason = limit_s, reason
        self._held_s = 0.0

    def check(self, holds: bool, dt_s: float) -> str | None:
        """Its reason, if it has expired."""
        self._held_s = self._held_s + dt_s if holds else 0.0
        return self._reason if self._held_s > self._limit_s else None
