"""Thrust for a vehicle that cannot measure the net: stay clear of it, and find it again."""

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.scalars import smoothing_weight

THRUST_SMOOTHING_S = 4.0  # about one wave
LOOK_FIRST_S = 1.0  # the net may be right ahead, so a search looks before it moves
WAIT_S = 1.5  # before creeping back to a lost net: a fish that hid it is gone by then
RETREAT_M_S, RETREAT_M = 0.12, 0.5
# Between these shares of the sway allowed, the vehicle slows from its full pace to its slowest.
# Waves and the other axes need what is left.
EASY_THRUST, HARD_THRUST = 0.45, 0.75
SLOWEST_PACE = 0.25


class Recovery:
    """Reckons with drag alone: speed through the water goes with the square root of thrust."""

    def __init__(self, top_speed_m_s: float, max_sway: float, creep_m_s: float) -> None:
        self.is_creeping = False
        self._top_speed_m_s, self._max_sway, self._creep_m_s = top_speed_m_s, max_sway, creep_m_s
        self.forget()

    def forget(self) -> None:
        self._lost_s = 0.0
        self._advanced_m = 0.0  # toward the net since it was lost
        self._mean_thrust: Floats = np.zeros(2)  # surge and sway
        self._mean_speed_m_s = 0.0  # along the net

    @property
    def pace(self) -> float:
        """The share of its speed that the vehicle can afford against the current."""
        effort = self._mean_thrust[1] * np.sign(self._mean_speed_m_s) / self._max_sway
        return float(np.interp(effort, (EASY_THRUST, HARD_THRUST), (1.0, SLOWEST_PACE)))

    def learn(self, thrust: Floats, speed_m_s: float, dt_s: float) -> None:
        """Note the surge and sway that it takes to move along the net at this speed."""
        self._lost_s = self._advanced_m = 0.0
        weight = smoothing_weight(dt_s, THRUST_SMOOTHING_S)
        self._mean_thrust += weight * (thrust - self._mean_thrust)
        self._mean_speed_m_s += weight * (speed_m_s - self._mean_speed_m_s)

    def has_searched(self, distance_m: float) -> bool:
        return self._lost_s > LOOK_FIRST_S and self._advanced_m >= distance_m

    def steer(self, searching: bool, open_water: bool, room_m: float, dt_s: float) -> Floats:
        """Surge and sway that stem the current.

        It creeps ahead, by up to `room_m`, only while live video shows open water. On stale video,
        or before a net that it sees but cannot measure, it gives way.
        """
        self._lost_s += dt_s
        waited = self._lost_s > (LOOK_FIRST_S if searching else WAIT_S)
        self.is_creeping = open_water and waited and self._advanced_m < room_m
        gives_way = not open_water and (waited or not searching) and self._advanced_m > -RETREAT_M
        ahead_m_s = self._creep_m_s * self.is_creeping - RETREAT_M_S * gives_way
        self._advanced_m += ahead_m_s * dt_s
        # Both are speeds through the water, as shares of the top speed.
        change = np.array([ahead_m_s, -self._mean_speed_m_s]) / self._top_speed_m_s
        flow = np.sign(self._mean_thrust) * np.sqrt(np.abs(self._mean_thrust)) + change
        thrust: Floats = np.clip(flow * np.abs(flow), -1, 1)
        return thrust
