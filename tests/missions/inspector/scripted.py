"""A defect map fed with scripted sightings, five frames a second unless told otherwise."""

import numpy as np

from aquatwin.core.camera import CameraModel
from aquatwin.core.detection import Box
from aquatwin.core.net import NetPose, standing_defects
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.inspector.defects.defect_map import DefectMap
from aquatwin.missions.inspector.defects.sighting import DefectFrame
from aquatwin.perception.mesh.motion import ImageMotion
from aquatwin.perception.segmentation.condition import NetCondition

CAMERA = CameraModel.from_hfov(640, 360, np.radians(72))
WHOLE_MESH, HIDDEN = (
    NetCondition(None, window=Box(0, 0, 640, 360), intact=np.full((90, 160), intact))
    for intact in (True, False)
)


class Script:
    def __init__(self, first_id=1, pen=None, rate_hz=5.0):
        self.map, self.time_s, self._step_s = DefectMap(first_id, pen), 0.0, 1 / rate_hz
        self._pen = pen
        self.findings, self.candidates = [], {}

    @property
    def defects(self):
        return standing_defects(self.findings)

    def show(self, *xs, shift_px=0, place=None, elsewhere=HIDDEN, side_px=40, **sighting):
        """One frame with a hole at each x. The net has moved by `shift_px`, if that is known."""
        self.time_s += self._step_s
        viewpoint = Viewpoint(NetPose(1.0, 0.0), place, pen=self._pen)
        self.frame = DefectFrame(self.time_s, (640, 360), CAMERA, viewpoint, elsewhere)
        known = shift_px is not None and place is None
        motion = ImageMotion(np.array([[1.0, 0, shift_px], [0, 1, 0]])) if known else None
        boxes = (Box(*np.add((x, 180) * 2, side_px / 2 * np.array([-1, -1, 1, 1]))) for x in xs)
        self.map.predict(self.frame, motion)
        sighting = {"confidence": 0.95} | sighting
        news = self.map.update([self.frame.sighting("hole", box, **sighting) for box in boxes])
        self.findings += news.defects
        self.candidates |= {candidate.id: candidate for candidate in news.candidates}
        for number in news.settled:
            del self.candidates[number]
        return self

    def follow(self, xs, **frame):
        """A frame for each x, and one without a hole for each None."""
        for x in xs:
            self.show(*([] if x is None else [x]), **frame)
        return self
