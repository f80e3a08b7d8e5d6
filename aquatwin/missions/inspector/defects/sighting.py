"""A frame after its picture is gone, and the defects that it showed."""

import math
from dataclasses import dataclass

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.camera import CameraModel
from aquatwin.core.detection import Box
from aquatwin.core.net import Defect, DefectKind, NetPlace
from aquatwin.missions.inspector.defects.association import GATE, Estimate
from aquatwin.missions.inspector.viewpoint import Viewpoint
from aquatwin.perception.segmentation.condition import NetCondition

# From the first confidence a still's sighting is a defect, as in under 2% of intact renders.
LIKELY, POSSIBLE = 0.65, 0.3  # from the second it is a candidate
PART_QUALITY = 0.5  # a view of the whole defect beats a larger one of a part
MIN_SIZE_SHARE = 0.025  # of the picture's diagonal: a smaller box is no surer of its place


@dataclass(frozen=True)
class DefectSighting:
    """A defect as one frame showed it."""

    kind: DefectKind
    time_s: float
    box: Box
    confidence: float
    quality: float  # ranks the views of one defect: large, central and sure is best
    in_picture: Estimate  # in the newest frame, which a detector's source frame is not
    on_net: Estimate | None
    place_error_m: float | None
    size_m: float | None = None

    @property
    def place(self) -> NetPlace | None:
        return None if self.on_net is None else NetPlace(*self.on_net.centre.tolist())

    def as_defect(self, number: int) -> Defect:
        seen = self.kind, self.time_s, self.box, self.confidence
        return Defect(number, *seen, self.size_m, self.place, self.place_error_m)


@dataclass(frozen=True)
class DefectFrame:
    time_s: float
    size_px: tuple[int, int]
    camera: CameraModel | None
    viewpoint: Viewpoint
    condition: NetCondition

    @property
    def diagonal_px(self) -> float:
        return math.hypot(*self.size_px)

    def sighting(
        self,
        kind: DefectKind,
        box: Box,
        confidence: float,
        whole: bool = True,
        size_m: float | None = None,
    ) -> DefectSighting:
        centre_px = np.array(box.centre)
        size_px = max(box.width, box.height, MIN_SIZE_SHARE * self.diagonal_px)
        off_centre = math.hypot(*(centre_px / self.size_px - 0.5))
        quality = confidence * size_px * (1 - off_centre) * (1.0 if whole else PART_QUALITY)
        on_net = error_m = None
        if places := self.viewpoint.locate(self.camera, centre_px + size_px * _CROSS):
            apart_m = self.viewpoint.pen.apart_m if self.viewpoint.pen else math.dist
            extent_m = max(apart_m(*places[1:3]), apart_m(*places[3:]))
            on_net = Estimate.measured(np.array(places[0]), extent_m, whole)
            on_net = on_net.widened(self.viewpoint.beyond_corner_m(places[0]) / GATE)
            error_m = self.viewpoint.place_error_m
        in_picture = Estimate.measured(centre_px, size_px, whole)
        seen = kind, self.time_s, box, confidence, quality
        return DefectSighting(*seen, in_picture, on_net, error_m, size_m)


_CROSS: Floats = np.array([(0, 0), (-0.5, 0), (0.5, 0), (0, -0.5), (0, 0.5)])
