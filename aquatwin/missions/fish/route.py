"""A list of depths, headings and speeds, each kept for a time."""

import math

from pydantic import Field

from aquatwin.core.settings import Settings
from aquatwin.missions.fish.mission import FishMission, Plan
from aquatwin.missions.fish.pilot import Order, Pilot


class Leg(Settings):
    duration_s: float = Field(gt=0, le=86_400)
    """How long the leg lasts."""
    depth_m: float = Field(ge=0.15)
    """The depth to hold."""
    speed_m_s: float = Field(0.0, ge=0, le=2)
    """Speed through the water. At 0 the fish hovers."""
    heading_deg: float | None = Field(None, ge=-360, le=360)
    """Clockwise from north. Unset, the fish swims straight."""


class RouteSettings(Settings):
    legs: tuple[Leg, ...] = Field(
        (Leg(duration_s=120, depth_m=1.0),), min_length=1, max_length=1000
    )
    """Each has a duration_s and a depth_m, and may have a speed_m_s and a heading_deg."""

    @property
    def deepest_m(self) -> float:
        return max(leg.depth_m for leg in self.legs)

    @property
    def fastest_m_s(self) -> float:
        return max(leg.speed_m_s for leg in self.legs)


class RouteMission(FishMission):
    def __init__(self, settings: RouteSettings, pilot: Pilot, max_depth_m: float) -> None:
        super().__init__(pilot, max_depth_m)
        self._legs = settings.legs

    def plan(self) -> Plan:
        for leg in self._legs:
            heading_rad = None if leg.heading_deg is None else math.radians(leg.heading_deg)
            state = "swimming" if leg.speed_m_s else "hovering"
            order = Order(state, leg.depth_m, heading_rad, leg.speed_m_s)
            yield from self.hold(order, leg.duration_s)
