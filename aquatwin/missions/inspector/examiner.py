"""What one frame shows: the state of the net, and sightings of defects."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.detection import Box, Detection
from aquatwin.core.net import Defect, DefectKind, Hindrance, NetPlace, NetView
from aquatwin.missions.inspector.viewpoint import Viewpoint
from aquatwin.perception.gradient import special_mean_gradient
from aquatwin.perception.holes.survey import Survey, Surveyor
from aquatwin.perception.holes.verdict import Hole
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.perception.mesh.reading import MeshReading, read_mesh

# Of the picture: a smaller patch of cells, or of mere periodic pattern, is a marker or a grating.
MIN_MESH_SHARE, MIN_PERIODIC_SHARE = 0.06, 0.15
MIN_UNTRACED_CELLS = 600  # a coarser pattern with no twine to trace is a chequerboard
MIN_JUDGED_SHARE = 0.15  # a lamp at close range lights little more of the picture than this
FAR_PITCH_PX = 9.0  # twine is well under a pixel wide in a finer mesh
FAR_CELLS = 75  # along the picture; with more, water and lens blur the twine whatever the pixels
AMPLE_MESH_SHARE = 0.3  # with this much mesh in view, only its sharpness can be lacking
CUT_CLARITY = 0.5  # a view of the whole hole beats a larger one of a part
# A detector's box must be this sure: floats, markers and rigs pass for plastic at lower scores.
MIN_DETECTED_CONFIDENCE = 0.7


@dataclass(frozen=True)
class Sighting:
    """A defect as one frame showed it."""

    kind: DefectKind
    time_s: float
    box: Box
    confidence: float
    clarity: float  # ranks the views of one defect: large, central and sure is best
    centre_px: Floats  # in the newest frame, which a detector's source frame is not
    place: NetPlace | None
    place_error_m: float | None
    size_m: float | None = None
    whole: bool = True  # not cut by the picture's edge

    def as_defect(self, number: int) -> Defect:
        seen = self.kind, self.time_s, self.box, self.confidence
        return Defect(number, *seen, self.size_m, self.place, self.place_error_m)


@dataclass(frozen=True)
class Frame:
    """What it takes to place a box in a frame, after its picture is gone."""

    time_s: float
    size_px: tuple[int, int]
    camera: CameraModel | None
    viewpoint: Viewpoint
    net_visible: bool

    def sighting(self, kind: DefectKind, box: Box, confidence: float) -> Sighting:
        centre_px = np.array(box.centre)
        off_centre = math.hypot(*(centre_px / self.size_px - 0.5))
        clarity = confidence * math.hypot(box.width, box.height) * (1 - off_centre)
        place = next(iter(self.viewpoint.locate(self.camera, centre_px[None])), None)
        error_m = self.viewpoint.place_error_m if place else None
        return Sighting(kind, self.time_s, box, confidence, clarity, centre_px, place, error_m)

    def detected(self, kind: DefectKind, detections: Iterable[Detection]) -> list[Sighting]:
        """A learned detector's boxes of one kind. With no net in view, they are no defects."""
        boxes = (d for d in detections if d.label == kind and self.net_visible)
        return [self.sighting(kind, d.box, d.confidence) for d in boxes]


def sure(detected: Iterable[Sighting]) -> list[Sighting]:
    return [sighting for sighting in detected if sighting.confidence >= MIN_DETECTED_CONFIDENCE]


class Examination(NamedTuple):
    image: Image
    frame: Frame
    view: NetView
    holes: list[Sighting]
    reading: MeshReading
    survey: Survey


class Examiner:
    """Examines one still, or the frames of one video in order."""

    def __init__(self, camera: CameraModel | None, mesh_m: float | None) -> None:
        self._camera = camera
        self._mesh_m = mesh_m
        self._surveyor = Surveyor()

    def examine(self, image: Image, time_s: float, viewpoint: Viewpoint | None) -> Examination:
        reading = viewpoint.reading if viewpoint and viewpoint.reading else read_mesh(image)
        viewpoint = replace(viewpoint, reading=None) if viewpoint else self._estimate(reading)
        pitch_px = float(np.median(reading.periods_px)) if reading.found else None
        survey = self._surveyor.survey(image, time_s, pitch_px)
        if not _shows_net(survey, reading):
            survey, pitch_px = Survey(), None
        hindrance = _hindrance(survey, reading, survey.pitch_px or pitch_px)
        size_px = image.shape[1], image.shape[0]
        frame = Frame(time_s, size_px, self._camera, viewpoint, hindrance != "no net")
        holes = [self._sighting(frame, hole) for hole in survey.holes]
        blind_spots = (viewpoint.locate(self._camera, spot) for spot in survey.blind_spots_px)
        view = NetView(
            time_s=time_s,
            net_visible=frame.net_visible,
            gradient=special_mean_gradient(image).mean,
            pose=viewpoint.pose if frame.net_visible else None,
            fouling=None if hindrance else survey.fouling,
            judged_share=survey.judged_share,
            hindrance=hindrance,
            smallest_hole_m=None if hindrance else self._metres(survey.smallest_hole_cells),
            footprint=viewpoint.locate(self._camera, survey.judged_outline_px),
            blind_spots=tuple(filter(None, blind_spots)),
        )
        return Examination(image, frame, view, holes, reading, survey)

    def _estimate(self, reading: MeshReading) -> Viewpoint:
        if self._camera is None or self._mesh_m is None:
            return Viewpoint(pose=None)
        return Viewpoint(MeshEstimator(self._camera, self._mesh_m).pose_from(reading))

    def _sighting(self, frame: Frame, hole: Hole) -> Sighting:
        sighting = frame.sighting("hole", hole.box, hole.confidence)
        clarity = sighting.clarity * (1.0 if hole.whole else CUT_CLARITY)
        size_m = self._metres(hole.width_cells)
        return replace(sighting, clarity=clarity, size_m=size_m, whole=hole.whole)

    def _metres(self, cells: float | None) -> float | None:
        return None if cells is None or self._mesh_m is None else cells * self._mesh_m


def _shows_net(survey: Survey, reading: MeshReading) -> bool:
    """Cells prove a net. So does the spectrum, where they are too fine or faint to trace."""
    if survey.mesh_share >= MIN_MESH_SHARE:
        return True
    if reading.share < MIN_PERIODIC_SHARE:
        return False
    periods = reading.share * reading.width * reading.height / np.median(reading.periods_px) ** 2
    return bool(survey.mesh_share > 0 or periods >= MIN_UNTRACED_CELLS)


def _hindrance(survey: Survey, reading: MeshReading, pitch_px: float | None) -> Hindrance | None:
    if pitch_px is None:
        return "no net"
    if survey.judged_share >= MIN_JUDGED_SHARE or survey.holes:
        return None
    if pitch_px < max(FAR_PITCH_PX, max(reading.width, reading.height) / FAR_CELLS):
        return "too far"
    return "blurred" if max(survey.mesh_share, reading.share) > AMPLE_MESH_SHARE else "blocked"
