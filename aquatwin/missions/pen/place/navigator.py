"""The vehicle's place on a pen, tick by tick."""

import math
from dataclasses import replace

from aquatwin.core.observation import Observation
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.net.navigator import Fix, Navigator
from aquatwin.missions.net.rig import Rig
from aquatwin.missions.pen.place.locator import PenFix, PenLocator
from aquatwin.perception.mesh.grain import AT_REST, read_grain

# A view is left off the map if its place is in more doubt than both of these.
MAX_MAPPED_ERROR_M, MAX_MAPPED_ERROR_TURNS = 1.5, 0.04


class PenNavigator:
    """The navigator of any net, with its place along the net counted round the pen instead."""

    def __init__(self, rig: Rig, pen: PenLayout) -> None:
        self.last_fix: PenFix | None = None
        self._navigator = Navigator(rig.estimator, rig.camera, rig.mesh_m)
        self._camera, self._mesh_m = rig.camera, rig.mesh_m
        self._locator = PenLocator(pen)
        self._max_error_m = max(MAX_MAPPED_ERROR_M, MAX_MAPPED_ERROR_TURNS * pen.circumference_m)
        self._tried_s = -math.inf  # the newest frame that the locator was given
        self._fixed_s = -math.inf  # the newest that gave a fix

    @property
    def speed_m_s(self) -> float:
        """Along the net."""
        return float(self._navigator.velocity_m_s[0])

    @property
    def viewpoint(self) -> Viewpoint:
        """Of the newest frame. It has a place only if that very frame gave a good one."""
        fix = self.last_fix if self._fixed_s == self._navigator.frame_s else None
        if fix is None or fix.error_m > self._max_error_m:
            return self._navigator.viewpoint(None)
        return self._navigator.viewpoint(fix.place, fix.error_m)

    def update(self, observation: Observation) -> Fix:
        fix = self._navigator.update(observation)
        if self._navigator.frame_s > self._tried_s:
            self._locate()
        if self.last_fix is None or not fix.sees_net:
            return replace(fix, range_m=math.nan, along_m=math.nan)
        return replace(fix, along_m=self.last_fix.place.along_m)

    def _locate(self) -> None:
        navigator, frame_s = self._navigator, self._navigator.frame_s
        if (camera := navigator.history.camera(frame_s)) is None:
            return
        dt_s, self._tried_s = frame_s - self._tried_s, frame_s
        grain, mesh, pose = AT_REST, navigator.mesh, navigator.pose
        if mesh and pose:
            grain = read_grain(mesh, pose, camera.attitude, self._camera, self._mesh_m)
        if (fix := self._locator.update(navigator.shift, dt_s, pose, camera, grain)) is not None:
            self.last_fix, self._fixed_s = fix, frame_s
