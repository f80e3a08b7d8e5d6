"""Feeds keyframes to the net inspector during a mission, on a thread of its own."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from aquatwin.core.net import Defect, NetView
from aquatwin.core.observation import Observation
from aquatwin.missions.inspector import NetInspector, Viewpoint
from aquatwin.missions.inspector.analyser import FrameAnalysis
from aquatwin.missions.inspector.inspector import Detections

# A frame is analysed on another thread, and its findings are taken this much later, or as the next
# analysis starts. The mission waits for a slower one, so that a replay has them at the same tick.
LATENCY_S = 0.2
KEYFRAME_SHIFT = 0.2  # of the picture, so that each place is in five keyframes or more
LONGEST_INTERVAL_S = 1.0  # between keyframes of a view that hardly moves
_JITTER = 0.9  # what comes after this share of its period is due


class InspectedFrame(NamedTuple):
    """One frame, and what the inspector made of it."""

    viewpoint: Viewpoint
    view: NetView
    defects: list[Defect]


class _Job(NamedTuple):
    analysis: Future[FrameAnalysis]
    viewpoint: Viewpoint
    detections: Detections | None
    due_s: float


class InspectionWorker:
    def __init__(self, inspector: NetInspector, rate_hz: float) -> None:
        self.net_is_near = False
        self._inspector = inspector
        self._period_s = _JITTER / rate_hz
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="inspector")
        self._job: _Job | None = None
        self._frame_s, self._viewpoint = -math.inf, Viewpoint(None)  # of the last keyframe
        self._detections: Detections | None = None

    def poll(self, observation: Observation, viewpoint: Viewpoint) -> InspectedFrame | None:
        """Start to analyse the frame if one is due, and hand over an earlier one's result."""
        self._detections = observation.detections or self._detections
        frame, earlier = observation.image, self._job
        if frame is not None and self._is_due(frame.time_s, viewpoint):
            future = self._thread.submit(
                self._inspector.analyser.analyse, frame.value, frame.time_s, viewpoint
            )
            due_s = observation.time_s + _JITTER * LATENCY_S
            self._job = _Job(future, viewpoint, self._detections, due_s)
            self._frame_s, self._viewpoint, self._detections = frame.time_s, viewpoint, None
        elif earlier is not None and observation.time_s >= earlier.due_s:
            self._job = None
        else:
            return None
        return self._finish(earlier) if earlier else None

    def _is_due(self, frame_s: float, viewpoint: Viewpoint) -> bool:
        """Between keyframes, a frame would show little that the last one did not."""
        elapsed_s, inspector = frame_s - self._frame_s, self._inspector
        return elapsed_s >= self._period_s and (
            elapsed_s >= _JITTER * LONGEST_INTERVAL_S
            or inspector.wants_more_frames
            or viewpoint.shift_from(self._viewpoint, inspector.analyser.camera) > KEYFRAME_SHIFT
        )

    def _finish(self, job: _Job) -> InspectedFrame:
        analysis = job.analysis.result()
        view, defects = self._inspector.integrate(analysis, job.detections)
        self.net_is_near = view.net_visible and view.hindrance is None
        return InspectedFrame(job.viewpoint, view, defects)
