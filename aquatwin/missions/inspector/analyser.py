"""The frame analyser: the state of the net in one picture, and its sightings of defects."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.net import NetView
from aquatwin.missions.inspector.defects.pen_clutter import is_clutter
from aquatwin.missions.inspector.defects.sighting import POSSIBLE, DefectFrame, DefectSighting
from aquatwin.missions.inspector.viewpoint import Viewpoint
from aquatwin.perception.gradient import special_mean_gradient
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.perception.mesh.reading import MeshReading, read_mesh
from aquatwin.perception.segmentation.condition import condition
from aquatwin.perception.segmentation.proposals import proposals, unexplained_gaps
from aquatwin.perception.segmentation.segmenter import NetSegmenter, Segmentation


class FrameAnalysis(NamedTuple):
    image: Image
    frame: DefectFrame
    view: NetView
    sightings: list[DefectSighting]  # however unsure
    reading: MeshReading


@dataclass(frozen=True)
class FrameAnalyser:
    """The analysis of single frames. It is stateless, so any thread may use it."""

    segmenter: NetSegmenter
    camera: CameraModel | None
    mesh_m: float | None

    def analyse(
        self, image: Image, time_s: float, viewpoint: Viewpoint | None, thorough: bool = False
    ) -> FrameAnalysis:
        """`thorough` takes four times as long, for a picture that has no others beside it."""
        reading = viewpoint.reading if viewpoint and viewpoint.reading else read_mesh(image)
        viewpoint = replace(viewpoint, reading=None) if viewpoint else self._estimate(reading)
        pitch_px = float(np.median(reading.periods_px)) if reading.found else None
        seen = self.segmenter.segment(image, pitch_px, thorough)
        net = condition(seen, reading)
        frame = DefectFrame(time_s, (image.shape[1], image.shape[0]), self.camera, viewpoint, net)
        blind_spots = (viewpoint.locate(self.camera, spot) for spot in net.blind_spots_px)
        view = NetView(
            time_s=time_s,
            net_visible=net.is_visible,
            gradient=special_mean_gradient(image).mean,
            pose=viewpoint.pose if net.is_visible else None,
            fouling=net.fouling,
            judged_share=net.judged_share,
            hindrance=net.hindrance,
            smallest_hole_m=None if net.hindrance else self._metres(net.smallest_hole_meshes),
            footprint=viewpoint.locate(self.camera, net.judged_outline_px),
            blind_spots=tuple(filter(None, blind_spots)),
            place=viewpoint.place,
            roll_rad=viewpoint.roll_rad,
            lean=viewpoint.lean,
        )
        sightings = list(self._sightings(frame, seen)) if net.is_visible else []
        if pen := viewpoint.pen:
            sightings = [x for x in sightings if not is_clutter(x, frame, image, reading, pen)]
        return FrameAnalysis(image, frame, view, sightings, reading)

    def _sightings(self, frame: DefectFrame, seen: Segmentation) -> Iterator[DefectSighting]:
        for kind, box, probability, width_meshes, whole in proposals(seen):
            confidence = self.segmenter.confidence(kind, probability)
            yield frame.sighting(kind, box, confidence, whole, self._metres(width_meshes))
        for box in unexplained_gaps(seen):
            yield frame.sighting("hole", box, POSSIBLE)

    def _estimate(self, reading: MeshReading) -> Viewpoint:
        if self.camera is None or self.mesh_m is None:
            return Viewpoint(pose=None)
        return Viewpoint(MeshEstimator(self.camera, self.mesh_m).pose_from(reading))

    def _metres(self, meshes: float | None) -> float | None:
        return None if meshes is None or self.mesh_m is None else meshes * self.mesh_m
