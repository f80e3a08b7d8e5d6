"""Turn frames into findings: what each one showed, and each defect once."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.detection import Detection
from aquatwin.core.net import DefectKind, Hindrance, NetView
from aquatwin.core.observation import Reading
from aquatwin.core.step import Finding
from aquatwin.missions.inspector.tracker import DefectTracker, Sighting
from aquatwin.missions.inspector.viewpoint import Viewpoint
from aquatwin.perception.gradient import special_mean_gradient
from aquatwin.perception.holes.survey import Survey, Surveyor
from aquatwin.perception.holes.verdict import MIN_WIDTH_CELLS
from aquatwin.perception.mesh.motion import ImageMotion, MotionTracker
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.perception.mesh.reading import MeshReading, read_mesh

MIN_MESH_SHARE = 0.04  # a smaller patch of pattern is a marker or a grating
MIN_JUDGED_SHARE = 0.15
FAR_PITCH_PX = 8.0
KEPT_FRAMES = 64  # a detector's result is about a frame up to two seconds old


@dataclass(frozen=True)
class _Frame:
    time_s: float
    viewpoint: Viewpoint
    net_visible: bool
    motion: ImageMotion | None  # since the frame before


class NetInspector:
    """Inspects the frames of one video or one dive, in order. It can be pickled at any point."""

    def __init__(
        self, camera: CameraModel | None = None, mesh_m: float | None = None, first_id: int = 1
    ) -> None:
        self._camera = camera
        self._mesh_m = mesh_m
        self._surveyor = Surveyor()
        self._motion = MotionTracker()
        self._tracker = DefectTracker(first_id)
        self._frames: deque[_Frame] = deque(maxlen=KEPT_FRAMES)

    @property
    def next_id(self) -> int:
        return self._tracker.next_id

    def feed(
        self,
        image: Image,
        time_s: float,
        viewpoint: Viewpoint | None = None,
        detections: Reading[tuple[Detection, ...]] | None = None,
    ) -> tuple[Finding, ...]:
        """The frame's view, then each defect that it confirms or shows better than before."""
        view, sightings = self.look(image, time_s, viewpoint, detections)
        return view, *self._tracker.update(sightings, time_s)

    def look(
        self,
        image: Image,
        time_s: float,
        viewpoint: Viewpoint | None,
        detections: Reading[tuple[Detection, ...]] | None,
    ) -> tuple[NetView, list[Sighting]]:
        reading = viewpoint and viewpoint.reading or read_mesh(image)
        viewpoint = viewpoint or self._estimate_viewpoint(reading)
        survey = self._surveyor.survey(image, time_s)
        visible = reading.found or survey.mesh_share >= MIN_MESH_SHARE
        motion = self._motion.update(image, reading) if viewpoint.place is None else None
        if self._frames:
            elapsed_s = time_s - self._frames[-1].time_s
            self._tracker.move(motion, elapsed_s, math.hypot(*image.shape[:2]))
        frame = _Frame(time_s, replace(viewpoint, reading=None), visible, motion)
        self._frames.append(frame)
        size = image.shape[1], image.shape[0]
        sightings = [
            self._sighting(
                "hole", Detection("hole", h.box, h.confidence), frame, size, h.width_cells
            )
            for h in survey.holes
        ]
        if detections is not None:
            source = min(self._frames, key=lambda f: abs(f.time_s - detections.time_s))
            sightings += [
                self._sighting("plastic", d, source, size, None)
                for d in detections.value
                if d.label == "plastic" and source.net_visible
            ]
        hindrance = _hindrance(survey, reading) if visible else "no net"
        outline = survey.judged_outline_px
        judged = hindrance is None
        view = NetView(
            time_s=time_s,
            net_visible=visible,
            gradient=special_mean_gradient(image).mean,
            pose=viewpoint.pose,
            fouling=survey.fouling,
            judged_share=survey.judged_share,
            hindrance=hindrance,
            smallest_hole_m=self._mesh_m * MIN_WIDTH_CELLS if self._mesh_m and judged else None,
            sightings=tuple(Detection(s.kind, s.box, s.confidence) for s in sightings),
            footprint=viewpoint.locate(self._camera, outline) if outline is not None else (),
        )
        return view, sightings

    def _estimate_viewpoint(self, reading: MeshReading) -> Viewpoint:
        if self._camera is None or self._mesh_m is None:
            return Viewpoint(None)
        return Viewpoint(MeshEstimator(self._camera, self._mesh_m).pose_from(reading))

    def _sighting(
        self,
        kind: DefectKind,
        detection: Detection,
        source: _Frame,
        size: tuple[int, int],
        width_cells: float | None,
    ) -> Sighting:
        box = detection.box
        centre: Floats = np.array(box.centre)
        places = source.viewpoint.locate(self._camera, centre[None])
        off_centre = math.hypot(*(centre / size - 0.5))
        for frame in self._frames:
            if frame.time_s > source.time_s and frame.motion is not None:
                centre = frame.motion.carry(centre)
        return Sighting(
            kind=kind,
            time_s=source.time_s,
            box=box,
            confidence=detection.confidence,
            centre_px=centre,
            clarity=detection.confidence * math.sqrt(box.width * box.height) * (1 - off_centre),
            size_m=self._mesh_m * width_cells if self._mesh_m and width_cells else None,
            place=places[0] if places else None,
        )


def inspect_still(
    image: Image,
    camera: CameraModel | None = None,
    mesh_m: float | None = None,
    detections: Sequence[Detection] = (),
    first_id: int = 1,
) -> tuple[Finding, ...]:
    """One picture judged alone: its view, then each defect in it."""
    inspector = NetInspector(camera, mesh_m)
    view, sightings = inspector.look(image, 0.0, None, Reading(0.0, tuple(detections)))
    return view, *(s.as_defect(number, s.size_m) for number, s in enumerate(sightings, first_id))


def _hindrance(survey: Survey, reading: MeshReading) -> Hindrance | None:
    if survey.judged_share >= MIN_JUDGED_SHARE:
        return None
    pitch_px = survey.pitch_px or float(np.median(reading.periods_px))
    if pitch_px < FAR_PITCH_PX:
        return "too far"
    return "blurred" if max(survey.mesh_share, reading.share) > 2 * MIN_JUDGED_SHARE else "blocked"
