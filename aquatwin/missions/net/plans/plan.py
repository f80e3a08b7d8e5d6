"""What the net mission asks of a plan."""

import math
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple, Protocol

import numpy as np

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.net import NetPlace, NetView
from aquatwin.core.observation import Reading
from aquatwin.core.step import Finding
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.net.current import turned
from aquatwin.missions.net.navigator import Fix
from aquatwin.missions.net.recovery import Room, Search
from aquatwin.missions.net.worker import InspectedFrame

NOWHERE = NetPlace(math.nan, math.nan)


class State(StrEnum):
    SEARCH = "search"
    APPROACH = "approach"
    BACK_OFF = "back off"
    ALIGN = "align"
    HOLD = "hold"
    SWEEP = "sweep"
    CHANGE_LANE = "change lane"
    SECOND_LOOK = "second look"
    RETURN = "return"
    LOST = "lost"


class Misalignment(NamedTuple):
    """How far the vehicle stands from where it should, or the most that a plan allows."""

    range_share: float  # positive: too far off
    yaw_rad: float


class Demand(NamedTuple):
    """What a plan wants of the vehicle just now."""

    errors: Floats  # as a controller takes them
    velocity_m_s: Floats | None = None  # north and east, to feed forward
    tilt_rad: float = 0.0


def straight_ahead(fix: Fix, depth_m: float, search: Search | None) -> Demand:
    """Without the net: hold this depth and the heading that faced it, and move only along that."""
    errors = np.array([math.nan, math.nan, depth_m - fix.depth_m, -fix.yaw_rad])
    ahead_m_s = np.array([search.speed_m_s if search else 0.0, 0.0])
    return Demand(errors, turned(ahead_m_s, fix.heading_rad))


class Plan(Protocol):
    tolerance: Misalignment
    search_speed_m_s: float
    waypoint: NetPlace  # the place that the camera should face just now

    @property
    def standoff_m(self) -> float: ...

    @property
    def is_travelling(self) -> bool: ...

    @property
    def achievement(self) -> str | None:
        """What has been done, once it all has."""

    def remember(self, view: NetView) -> None:
        """Count what a frame showed as seen, whether in this dive or an earlier one."""

    def watch(self, frame: Reading[Image], viewpoint: Viewpoint) -> None:
        """Look out for obstacles, in every tick's frame."""

    def review(self, frame: InspectedFrame, fix: Fix, overruled: bool) -> Iterable[Finding]:
        """Learn from an inspected frame, and add any findings of the plan's own."""

    def rejoin(self, fix: Fix, overruled: bool) -> None:
        """Lead on from where the net has been found, or from where a pilot has the vehicle."""

    def misalignment(self, fix: Fix) -> Misalignment:
        """While the net is in view."""

    def can_go_on_blind(self) -> bool:
        """Whether the pose was expected to fail here, as at a corner, and will soon be back."""

    def advance(self, fix: Fix, pace: float, dt_s: float) -> State:
        """Move the waypoint on, at no more than this share of the plan's speed."""

    def demand(self, fix: Fix, state: State, search: Search | None, dt_s: float) -> Demand:
        """On every tick. `search` is given while the net is being looked for."""

    def room(self, last_range_m: float) -> Room:
        """How far the vehicle may move, toward a net that it has lost and away from it."""
