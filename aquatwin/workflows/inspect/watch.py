"""Following one video: its geometry in every frame, and the search for defects in keyframes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.detection import Box, Detection
from aquatwin.core.net import NetView
from aquatwin.core.observation import Reading
from aquatwin.core.protocols import Detector
from aquatwin.core.step import Finding
from aquatwin.hw_adapters.video.reader import Frame
from aquatwin.missions.inspector import NetInspector, Viewpoint
from aquatwin.perception.frozen import FreezeDetector
from aquatwin.perception.gradient import special_mean_gradient
from aquatwin.perception.segmentation.condition import NetCondition
from aquatwin.workflows.inspect.dive.trajectory import FrameGeometry, GeometryMeter

FROZEN_S = 2.0  # a recorder may repeat each picture of a slow camera for less than this
FROZEN_LEVELS = 0.75  # neither a vehicle nor a net ever keeps so still that a mesh changes less
SLOW_PICTURES_S = 0.25  # a slower net takes four seconds, and so eight keyframes, to cross the view
_CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])


class Watched(NamedTuple):
    findings: Sequence[Finding]
    geometry: FrameGeometry | None
    is_keyframe: bool


class VideoWatch:
    """`meter` needs a camera and a mesh."""

    def __init__(self, inspector: NetInspector, meter: GeometryMeter | None) -> None:
        self.inspector, self._meter = inspector, meter
        self._freezes = FreezeDetector(FROZEN_S, FROZEN_LEVELS)
        self._judged: NetView | None = None  # the last keyframe's, if it was judged

    @property
    def is_steady(self) -> bool:
        """Whether the next frame would only repeat the last keyframe's evidence."""
        landmarks = self.inspector.map.landmarks
        if self._judged is None or any(x.just_seen and not x.confirmed for x in landmarks):
            return False
        size_px = np.array(self.inspector.frame.size_px, float)
        speed = np.abs(self._velocity_px_s(_CORNERS * size_px)) / size_px
        return bool(speed.max() < SLOW_PICTURES_S)

    def feed(self, frame: Frame, detector: Detector | None, may_skip: bool) -> Watched:
        """With `may_skip`, it is searched only if its mesh has been lost."""
        image, time_s, meter = frame.image, frame.time_s, self._meter
        viewpoint = meter.update(image, time_s) if meter else None
        findings: Sequence[Finding]
        condition, is_keyframe = NetCondition(), True
        if self._freezes.feed(image, time_s) is not None:
            gradient, self._judged = special_mean_gradient(image).mean, None
            findings = (NetView(time_s, False, gradient, hindrance="frozen", candidates=()),)
        elif may_skip and self._judged and (viewpoint is None or viewpoint.pose):
            findings, is_keyframe = (self._carried(self._judged, frame, viewpoint),), False
        else:
            detections = Reading(time_s, tuple(detector.detect(image))) if detector else None
            view, *_ = findings = self.inspector.feed(image, time_s, viewpoint, detections)
            assert isinstance(view, NetView)
            self._judged = None if view.hindrance else view
            condition = self.inspector.frame.condition
        return Watched(findings, meter.geometry(condition) if meter else None, is_keyframe)

    def _carried(self, keyframe: NetView, frame: Frame, viewpoint: Viewpoint | None) -> NetView:
        """The frame's own pose and gradient, with the keyframe's judgement. It covers no net."""

        def moved(sighting: Detection) -> Detection:
            corners_px = np.reshape(sighting.box, (2, 2))
            shift_px = self._velocity_px_s(corners_px) * (frame.time_s - keyframe.time_s)
            return replace(sighting, box=Box(*(corners_px + np.nan_to_num(shift_px)).flat))

        return replace(
            keyframe,
            time_s=frame.time_s,
            gradient=special_mean_gradient(frame.image).mean,
            pose=viewpoint.pose if viewpoint else None,
            sightings=tuple(map(moved, keyframe.sightings)),
            candidates=(),
            settled=(),
        )

    def _velocity_px_s(self, points_px: Floats) -> Floats:
        """Of the net in the picture, between the last two keyframes. NaN if it was not tracked."""
        past = self.inspector.map.past
        if (motion := past[-1].motion) is None:
            return np.full(points_px.shape, np.nan)
        interval_s = past[-1].frame.time_s - past[-2].frame.time_s
        return (motion.carry(points_px) - points_px) / interval_s
