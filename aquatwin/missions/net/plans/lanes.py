"""Hold one place on a net, or sweep a section of it in level lanes."""

import math
from collections.abc import Iterable

import numpy as np

from aquatwin.controllers.net_following import body_errors
from aquatwin.core.arrays import Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.net import NetPlace, NetView
from aquatwin.core.observation import Reading
from aquatwin.core.step import Finding
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.net.navigator import Fix
from aquatwin.missions.net.plans.plan import Demand, Misalignment, State, straight_ahead
from aquatwin.missions.net.plans.route import Route, lane_ends
from aquatwin.missions.net.recovery import Room, Search
from aquatwin.missions.net.settings import NetTask
from aquatwin.missions.net.worker import InspectedFrame


class Lanes:
    tolerance = Misalignment(0.08, math.radians(4))

    def __init__(self, task: NetTask, camera: CameraModel) -> None:
        self.standoff_m, self.search_speed_m_s = task.standoff_m, task.search_speed_m_s
        self.waypoint = NetPlace(0.0, math.nan)
        self._sweep, self._view_height_m = task.sweep, task.standoff_m * camera.height / camera.fy
        self._route: Route | None = None

    @property
    def is_travelling(self) -> bool:
        return self._route is not None

    @property
    def achievement(self) -> str | None:
        return "the section is swept" if self._route and self._route.finished else None

    def remember(self, view: NetView) -> None:
        """Its lanes are fixed."""

    def watch(self, frame: Reading[Image], viewpoint: Viewpoint) -> None:
        """It keeps one range."""

    def review(self, frame: InspectedFrame, fix: Fix, overruled: bool) -> Iterable[Finding]:
        return ()

    def rejoin(self, fix: Fix, overruled: bool) -> None:
        if overruled:
            along_m = self.waypoint.along_m if math.isnan(fix.along_m) else fix.along_m
            self.waypoint = NetPlace(along_m, fix.depth_m)
            if self._route is not None and not math.isnan(fix.depth_m):
                self._route.rejoin(self.waypoint)

    def misalignment(self, fix: Fix) -> Misalignment:
        return Misalignment(fix.range_m / self.standoff_m - 1, fix.yaw_rad)

    def can_go_on_blind(self) -> bool:
        return False

    def advance(self, fix: Fix, pace: float, dt_s: float) -> State:
        """The route's leash slows it in a current, so it has no use for the pace."""
        if self._sweep is None:
            return State.HOLD
        if self._route is None:
            corners = lane_ends(self._sweep, self._view_height_m)
            self._route = Route(self._start(fix), corners, self._sweep.speed_m_s)
        if math.isnan(fix.along_m):
            return State.LOST
        state = State.SWEEP if self._route.in_lane else State.CHANGE_LANE
        self._route.advance(NetPlace(fix.along_m, fix.depth_m), dt_s)
        self.waypoint = self._route.target
        return state

    def demand(self, fix: Fix, state: State, search: Search | None, dt_s: float) -> Demand:
        self.waypoint = self._start(fix)
        if not fix.sees_net:
            return straight_ahead(fix, self.waypoint.depth_m, search)
        place = np.array([fix.range_m, fix.along_m, fix.depth_m, fix.yaw_rad])
        return Demand(body_errors(place, np.array([self.standoff_m, *self.waypoint, 0.0])))

    def room(self, last_range_m: float) -> Room:
        """None ahead: without the net, its place along it is lost too."""
        return Room(ahead_m=0.0)

    def _start(self, fix: Fix) -> NetPlace:
        """The waypoint, which is at the first depth that was measured until the route moves it."""
        unset = math.isnan(self.waypoint.depth_m)
        return self.waypoint._replace(depth_m=fix.depth_m) if unset else self.waypoint
