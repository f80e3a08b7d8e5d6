"""The frames that a mosaic is made of."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from aquatwin.core.camera import CameraModel
from aquatwin.core.detection import Box
from aquatwin.core.net import NetPlace, NetView
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.inspector.survey.entries import Entry


class PlacedFrame(NamedTuple):
    """An analysed frame that has a pose and a place."""

    source: str
    time_s: float
    camera: CameraModel
    viewpoint: Viewpoint
    footprint: Sequence[NetPlace]
    blind_spots: Sequence[Sequence[NetPlace]]
    # Frames share an origin of places only within a sheet. A mission or a logged dive has one.
    sheet: int = 0
    spare: bool = False  # it is slow to decode, so it is used only for a defect or to fill a gap

    @classmethod
    def of(
        cls, source: str, view: NetView, camera: CameraModel, pen: PenLayout | None
    ) -> Self | None:
        if view.pose is None or view.place is None or len(view.footprint) < 3:
            return None
        viewpoint = Viewpoint(view.pose, view.place, view.roll_rad, pen=pen)
        return cls(source, view.time_s, camera, viewpoint, view.footprint, view.blind_spots)

    def places_round(self, box: Box, reach_px: float) -> Sequence[NetPlace]:
        """The corners of a square about a box's centre, as far as it is in the frame."""
        corners_px = box.centre + reach_px * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        size_px = self.camera.width, self.camera.height
        return self.viewpoint.locate(self.camera, corners_px.clip(0, size_px))

    @property
    def px_per_m(self) -> float:
        """Where the net is nearest."""
        assert self.viewpoint.pose is not None
        return self.camera.fx / self.viewpoint.pose.range_m


class MosaicFootage(NamedTuple):
    # Each call gives the frames afresh, by source and time, so that none need be kept.
    frames: Callable[[], Iterable[PlacedFrame]]
    mesh_m: float


def by_best_frame(entries: Iterable[Entry]) -> dict[object, list[tuple[Entry, Box]]]:
    """Those that a frame showed, with their boxes, by that frame's source and time."""
    best_in = defaultdict[object, list[tuple[Entry, Box]]](list)
    for entry in entries:
        if entry.box:
            best_in[entry.source, entry.time_s].append((entry, entry.box))
    return best_in
