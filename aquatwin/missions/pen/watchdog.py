"""The reasons to give up a survey."""

import math

from aquatwin.core.net import NetPlace
from aquatwin.core.observation import Observation
from aquatwin.missions.net.clock import SILENT_SENSOR_LIMIT_S, Patience
from aquatwin.missions.net.navigator import MAX_SENSOR_AGE_S

# A vehicle that stays this near one place for this long is held by its tether or the current.
STALLED_WITHIN_M, STALLED_FOR_S = 1.0, 60.0


class Watchdog:
    def __init__(self, lost_limit_s: float) -> None:
        self._silent_sensor = Patience(
            SILENT_SENSOR_LIMIT_S, "the depth sensor or the compass stopped reporting"
        )
        self._lost_net = Patience.with_a_lost_net(lost_limit_s)
        self._stall = Patience(STALLED_FOR_S, f"the vehicle made no way for {STALLED_FOR_S:g} s")
        self._last_reached = NetPlace(math.inf, math.inf)

    def check(self, observation: Observation, place: NetPlace | None, dt_s: float) -> str | None:
        """Why the survey must end, if it must. `place` is None while the net cannot be measured."""
        readings = observation.depth_m, observation.heading_rad
        silent = any(observation.fresh(reading, MAX_SENSOR_AGE_S) is None for reading in readings)
        self._silent_sensor.note(silent, dt_s)
        self._lost_net.note(place is None, dt_s)
        if place is not None:
            stalled = math.dist(place, self._last_reached) <= STALLED_WITHIN_M
            self._stall.note(stalled, dt_s)
            if not stalled:
                self._last_reached = place
        return (
            self._silent_sensor.reason_to_give_up
            or self._lost_net.reason_to_give_up
            or self._stall.reason_to_give_up
        )
