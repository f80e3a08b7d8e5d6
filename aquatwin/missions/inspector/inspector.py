"""Turn frames into findings: what each one showed, and each defect once."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from aquatwin.core.arrays import Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.detection import Detection
from aquatwin.core.net import Defect, DefectKind, NetView
from aquatwin.core.observation import Reading
from aquatwin.core.pen import PenLayout
from aquatwin.core.step import Finding
from aquatwin.missions.inspector.analyser import FrameAnalyser, FrameAnalysis
from aquatwin.missions.inspector.defects.defect_map import DefectMap
from aquatwin.missions.inspector.defects.sighting import (
    LIKELY,
    POSSIBLE,
    DefectFrame,
    DefectSighting,
)
from aquatwin.missions.inspector.viewpoint import Viewpoint
from aquatwin.perception.mesh.motion import ImageMotion, MotionTracker
from aquatwin.perception.segmentation.segmenter import NetSegmenter, shipped_segmenter

# A detector's box must be this sure: floats, markers and rigs pass for plastic at lower scores.
MIN_DETECTED_CONFIDENCE = 0.7

Detections = Reading[tuple[Detection, ...]]


class NetInspector:
    """Inspects the frames of one video or one dive, in order."""

    def __init__(
        self,
        camera: CameraModel | None = None,
        mesh_m: float | None = None,
        first_id: int = 1,
        pen: PenLayout | None = None,
        segmenter: NetSegmenter | None = None,
        dense_interval_s: float = math.inf,
    ) -> None:
        """`dense_interval_s` is that of the frames while it `wants_more_frames`, if they vary."""
        self.analyser = FrameAnalyser(segmenter or shipped_segmenter(), camera, mesh_m)
        self.map = DefectMap(first_id, pen, dense_interval_s)
        self._motion = MotionTracker()
        self._detected_kinds: tuple[DefectKind, ...] = ()

    @property
    def frame(self) -> DefectFrame:
        """The newest."""
        return self.map.past[-1].frame

    @property
    def wants_more_frames(self) -> bool:
        """Whether a candidate is in view, which may leave the picture before it is settled."""
        return any(x.is_candidate and x.just_seen for x in self.map.landmarks)

    def feed(
        self,
        image: Image,
        time_s: float,
        viewpoint: Viewpoint | None = None,
        detections: Detections | None = None,
    ) -> tuple[Finding, ...]:
        """The frame's view, then each defect that it confirms or shows better than before.

        `detections` are a detector's, stamped with the time of their source frame. From the first
        of them on, that detector seeks plastic in the segmenter's place.
        """
        view, defects = self.integrate(self.analyser.analyse(image, time_s, viewpoint), detections)
        return view, *defects

    def integrate(
        self, analysis: FrameAnalysis, detections: Detections | None
    ) -> tuple[NetView, list[Defect]]:
        """The quick half of `feed`. Another thread may meanwhile analyse the next frame."""
        self.map.predict(analysis.frame, self._net_motion(analysis))
        if detections is not None:
            self._detected_kinds = ("plastic",)
        sightings = [each for each in analysis.sightings if each.kind not in self._detected_kinds]
        sightings += self._carried_forward(detections) if detections else []
        defects, candidates, settled = self.map.update(sightings, self._detected_kinds)
        return _completed(analysis.view, sightings, candidates, settled), defects

    def _net_motion(self, analysis: FrameAnalysis) -> ImageMotion | None:
        """It is not needed while the frames have places on the net."""
        if analysis.frame.viewpoint.place is None:
            return self._motion.update(analysis.image, analysis.reading)
        self._motion = MotionTracker()
        return None

    def _carried_forward(self, detections: Detections) -> list[DefectSighting]:
        """Sightings in the detector's source frame, with their centres carried into the newest."""
        frames = (past.frame for past in self.map.past)
        source = min(frames, key=lambda frame: abs(frame.time_s - detections.time_s))
        sightings = _plastic(source, detections.value)
        for frame, motion, _ in self.map.past:
            if frame.time_s > source.time_s and motion is not None:
                sightings = [_carried(sighting, motion) for sighting in sightings]
        return sightings


def inspect_still(
    image: Image,
    camera: CameraModel | None = None,
    mesh_m: float | None = None,
    detections: Sequence[Detection] | None = None,
    first_id: int = 1,
    segmenter: NetSegmenter | None = None,
) -> tuple[Finding, ...]:
    """One picture judged alone: its view, then each defect in it."""
    analyser = FrameAnalyser(segmenter or shipped_segmenter(), camera, mesh_m)
    _, frame, view, sightings, _ = analyser.analyse(image, 0.0, None, thorough=True)
    if detections is not None:
        sightings = [each for each in sightings if each.kind != "plastic"]
        sightings += _plastic(frame, detections)
    ranked = sorted(sightings, key=lambda sighting: -sighting.confidence)
    found = [sighting.as_defect(number) for number, sighting in enumerate(ranked, first_id)]
    defects = (each for each in found if each.confidence >= LIKELY)
    candidates = (each for each in found if POSSIBLE <= each.confidence < LIKELY)
    return _completed(view, sightings, candidates), *defects


def _plastic(frame: DefectFrame, detections: Iterable[Detection]) -> list[DefectSighting]:
    """With no net in view, plastic is no defect."""
    return [
        frame.sighting("plastic", found.box, found.confidence)
        for found in detections
        if found.label == "plastic" and found.confidence >= MIN_DETECTED_CONFIDENCE
        if frame.condition.is_visible
    ]


def _carried(sighting: DefectSighting, motion: ImageMotion) -> DefectSighting:
    centre_px = motion.carry(sighting.in_picture.centre)
    return replace(sighting, in_picture=sighting.in_picture._replace(centre=centre_px))


def _completed(
    view: NetView,
    sightings: Iterable[DefectSighting],
    candidates: Iterable[Defect],
    settled: Iterable[int] = (),
) -> NetView:
    boxes = tuple(
        Detection(x.kind, x.box, x.confidence) for x in sightings if x.confidence >= POSSIBLE
    )
    return replace(view, sightings=boxes, candidates=tuple(candidates), settled=tuple(settled))
