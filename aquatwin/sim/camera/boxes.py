"""Exact boxes round what a frame shows. Their edges count from the picture's top left corner."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from aquatwin.core.detection import Box, Detection
from aquatwin.sim.camera.layers import Layers
from aquatwin.sim.camera.lens import NEAREST_M, Lens
from aquatwin.sim.camera.light import clarity
from aquatwin.sim.camera.raster import Drawn
from aquatwin.sim.camera.scene import View
from aquatwin.sim.net import Net
from aquatwin.sim.water import Water

# A thing gets no box where a person could not give it one.
MIN_CLARITY = 0.03
MIN_SIDE_PX = 3
MIN_SHARE_SHOWN = 0.3


def solid_boxes(solids: Iterable[Drawn], layers: Layers, water: Water) -> Iterator[Detection]:
    """The box of a solid is that of the part of it that shows."""
    for solid in solids:
        if solid.label is None or clarity(water, solid.range_m) < MIN_CLARITY:
            continue
        shown = (layers.owner[solid.window] == solid.number).astype(np.uint8)
        x, y, width, height = cv2.boundingRect(shown)
        x, y = x + int(solid.window[1].start), y + int(solid.window[0].start)
        if min(width, height) >= MIN_SIDE_PX and shown.sum() >= MIN_SHARE_SHOWN * solid.area_px:
            yield Detection(solid.label, Box(x, y, x + width, y + height))


def hole_boxes(
    net: Net, layers: Layers, lens: Lens, view: View, water: Water
) -> Iterator[Detection]:
    """The box of a hole is that of its opening."""
    size = layers.hidden.shape[::-1]
    for hole in (defect for defect in net.defects if defect.kind == "hole"):
        centre_m = net.point(*hole.place) - view.pose.position_m
        behind_the_pen = net.shape.intersect(view.pose.position_m, centre_m).reach < 0.99
        rim_m = view.pose.to_local(net.point(*hole.outline_m.T))
        faint = clarity(water, float(np.linalg.norm(centre_m))) < MIN_CLARITY
        if behind_the_pen or rim_m[:, 2].min() < NEAREST_M or faint:
            continue
        rim = lens.project(rim_m) + 0.5
        in_frame = ((rim >= 0) & (rim < size)).all(axis=1)
        columns, rows = rim[in_frame].astype(int).T
        if np.sum(1 - layers.hidden[rows, columns]) < MIN_SHARE_SHOWN * len(rim):
            continue
        box = Box(*rim[in_frame].min(axis=0).tolist(), *rim[in_frame].max(axis=0).tolist())
        if min(box.width, box.height) >= MIN_SIDE_PX:
            yield Detection("hole", box)
