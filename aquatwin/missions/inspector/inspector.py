"""Turn frames into findings: what each one showed, and each defect once."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from aquatwin.core.arrays import Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.detection import Detection
from aquatwin.core.net import Defect, DefectKind, NetView
from aquatwin.core.observation import Reading
from aquatwin.core.pen import PenLayout
from aquatwin.core.step import Finding
from aquatwin.missions.inspector.examiner import Examination, Examiner, Frame, Sighting, sure
from aquatwin.missions.inspector.tracker import DefectTracker
from aquatwin.missions.inspector.viewpoint import Viewpoint
from aquatwin.perception.holes.survey import Survey
from aquatwin.perception.mesh.motion import ImageMotion, MotionTracker
from aquatwin.perception.mesh.reading import MeshReading

KEPT_FRAMES = 64  # a detector's result may be about a frame two seconds old, at 30 Hz

Detections = Reading[tuple[Detection, ...]]


class _Past(NamedTuple):
    frame: Frame
    motion: ImageMotion | None  # from the frame before to this one


class NetInspector:
    """Inspects the frames of one video or one dive, in order. It can be pickled at any point."""

    def __init__(
        self,
        camera: CameraModel | None = None,
        mesh_m: float | None = None,
        first_id: int = 1,
        pen: PenLayout | None = None,
    ) -> None:
        self.survey = Survey()  # of the newest frame, in its pixels
        self.sightings: list[Sighting] = []  # those that came with the newest frame
        self.hints: list[Sighting] = []  # of plastic, too unsure to count but worth a closer look
        self._examiner = Examiner(camera, mesh_m)
        self._motion = MotionTracker()
        self._tracker = DefectTracker(first_id, pen)
        self._past: deque[_Past] = deque(maxlen=KEPT_FRAMES)

    @property
    def next_id(self) -> int:
        return self._tracker.next_id

    @property
    def in_doubt(self) -> bool:
        """Whether more frames would help now: a suspected hole may soon leave the picture."""
        return self._tracker.in_doubt

    def feed(
        self,
        image: Image,
        time_s: float,
        viewpoint: Viewpoint | None = None,
        detections: Detections | None = None,
    ) -> tuple[Finding, ...]:
        """The frame's view, then each defect that it confirms or shows better than before.

        `detections` are a learned detector's, stamped with the time of their source frame.
        """
        view, defects = self.follow(self.examine(image, time_s, viewpoint), detections)
        return view, *defects

    def examine(self, image: Image, time_s: float, viewpoint: Viewpoint | None) -> Examination:
        """The slow half of `feed`. One thread may run it while another runs the other methods."""
        return self._examiner.examine(image, time_s, viewpoint)

    def follow(
        self, examination: Examination, detections: Detections | None
    ) -> tuple[NetView, list[Defect]]:
        """The quick half of `feed`: join a frame's sightings to those of the frames before."""
        self.survey, sightings = examination.survey, list(examination.holes)
        self._advance(examination.image, examination.frame, examination.reading)
        self.hints = []
        if detections is not None:
            plastic = self._detected("plastic", detections)
            sightings += sure(plastic)
            self._tracker.back(sure(self._detected("hole", detections)))
            self.hints = [hint for hint in plastic if not sure([hint])]
        self.sightings = sightings
        defects = self._tracker.update(sightings, examination.frame.time_s)
        return _with_sightings(examination.view, sightings), defects

    def forget(self, defect_id: int) -> None:
        """Whatever shows in that place from now on must be confirmed afresh."""
        self._tracker.forget(defect_id)

    def _advance(self, image: Image, frame: Frame, reading: MeshReading) -> None:
        """Follow the net across the picture, unless the frame's place on the net is known."""
        if frame.viewpoint.place is None:
            motion = self._motion.update(image, reading)
        else:
            motion, self._motion = None, MotionTracker()
        if self._past:
            elapsed_s = frame.time_s - self._past[-1].frame.time_s
            self._tracker.move(motion, elapsed_s, math.hypot(*frame.size_px))
        self._past.append(_Past(frame, motion))

    def _detected(self, kind: DefectKind, detections: Detections) -> list[Sighting]:
        """Sightings in the detector's source frame, with their centres carried into the newest."""
        source, _ = min(self._past, key=lambda past: abs(past.frame.time_s - detections.time_s))
        sightings = source.detected(kind, detections.value)
        for frame, motion in self._past:
            if frame.time_s > source.time_s and motion is not None:
                sightings = [replace(s, centre_px=motion.carry(s.centre_px)) for s in sightings]
        return sightings


def inspect_still(
    image: Image,
    camera: CameraModel | None = None,
    mesh_m: float | None = None,
    detections: Sequence[Detection] = (),
    first_id: int = 1,
) -> tuple[Finding, ...]:
    """One picture judged alone: its view, then each defect in it."""
    seen = Examiner(camera, mesh_m).examine(image, 0.0, None)
    sightings = seen.holes + sure(seen.frame.detected("plastic", detections))
    defects = (sighting.as_defect(number) for number, sighting in enumerate(sightings, first_id))
    return _with_sightings(seen.view, sightings), *defects


def _with_sightings(view: NetView, sightings: Sequence[Sighting]) -> NetView:
    return replace(view, sightings=tuple(Detection(s.kind, s.box, s.confidence) for s in sightings))
