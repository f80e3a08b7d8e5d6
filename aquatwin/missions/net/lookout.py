"""Feeds the net inspector during a mission, at its own rate and with the vehicle's place."""

import math

from aquatwin.core.camera import CameraModel
from aquatwin.core.detection import Detection
from aquatwin.core.net import NetPlace, NetView
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.step import Finding
from aquatwin.missions.inspector import NetInspector, Viewpoint
from aquatwin.missions.net.navigator import Fix, Navigator

_JITTER = 0.9  # a frame that comes this share of the period after the last one is due


class Lookout:
    def __init__(self, camera: CameraModel, mesh_m: float, rate_hz: float) -> None:
        self.net_is_near = False
        self._inspector = NetInspector(camera, mesh_m)
        self._period_s = _JITTER / rate_hz
        self._frame_s = -math.inf
        self._detections: Reading[tuple[Detection, ...]] | None = None

    def watch(
        self, observation: Observation, fix: Fix, navigator: Navigator
    ) -> tuple[Finding, ...]:
        self._detections = observation.detections or self._detections
        frame = observation.image
        if frame is None or frame.time_s - self._frame_s < self._period_s:
            return ()
        self._frame_s = frame.time_s
        place = NetPlace(fix.along_m, fix.depth_m)
        viewpoint = Viewpoint(
            navigator.pose,
            None if math.isnan(sum(place)) else place,
            observation.attitude.value.roll_rad if observation.attitude else 0.0,
            navigator.mesh,
        )
        findings = self._inspector.feed(frame.value, frame.time_s, viewpoint, self._detections)
        self._detections = None
        view = next(finding for finding in findings if isinstance(finding, NetView))
        self.net_is_near = view.net_visible and view.hindrance is None
        return findings
