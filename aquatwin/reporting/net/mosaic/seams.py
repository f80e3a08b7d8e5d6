"""Chooses the one frame that each cell of the mosaic comes from.

Places are good to decimetres and the mesh repeats every few centimetres, so blended frames would
show doubled twine. Seams between single frames leave every mesh as it was filmed.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.camera import CameraModel
from aquatwin.core.detection import Box
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.inspector.survey.entries import Entry
from aquatwin.reporting.net.mosaic.chart import Chart, Inset
from aquatwin.reporting.net.mosaic.frames import MosaicFootage, PlacedFrame, by_best_frame
from aquatwin.reporting.net.mosaic.panels import holds

MIN_SHARPNESS = 0.2  # of the mosaic's scale; a coarser frame would smear over many metres
CORNER_WEIGHT = 0.25  # against a frame's middle
HIDDEN_WEIGHT = 0.05  # a fish or a rope shows only where nothing else does
# To keep seams few, a later frame takes over only where it is so much better, in a strip so wide.
HYSTERESIS, NARROWEST_CELLS = 1.15, 5
FEWEST_CELLS = 40  # that are worth decoding a frame for, unless no other shows them
# A defect comes whole from its best frame, with enough round it to cover other frames' views of it.
DEFECT_RIM_M, DEFECT_MARGIN_M, DEFECT_WEIGHT = 0.06, 0.3, 10_000.0
MASK_WIDTH_PX, BLIND_SPOT_RIM_PX = 160, 10

Window = tuple[slice, slice]  # of rows and columns


class Patch(NamedTuple):
    """A frame, laid over a window of the chart's cells."""

    source: str
    time_s: float
    camera: CameraModel
    viewpoint: Viewpoint
    inset: Inset
    window: Window
    shift_m: tuple[float, float] = (0.0, 0.0)  # from the chart's places to the frame's own

    def points_m(self, chart: Chart, window: Window) -> Floats:
        """The centres of some cells, on the panel."""
        centres_m = (np.moveaxis(np.mgrid[window][::-1], 0, -1) + 0.5) * chart.cell_m
        points_m: Floats = centres_m - self.inset.origin_m
        return points_m

    def pixels(self, points_m: Floats) -> Floats:
        """Where the frame shows these points; NaN if far outside it."""
        return self.viewpoint.pixels(self.camera, self.inset.panel.places(points_m) + self.shift_m)


class _Weights:
    """A small picture of a frame's worth: most in its middle, and 0 where it shows no net."""

    def __init__(self, frame: PlacedFrame) -> None:
        self._frame, self._scale = frame, MASK_WIDTH_PX / frame.camera.width

    def at(self, pixels: Floats) -> Floats32:
        columns, rows = np.rint(pixels[..., 0] * self._scale), np.rint(pixels[..., 1] * self._scale)
        height, width = self._picture.shape
        inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
        found = np.zeros(inside.shape, np.float32)
        found[inside] = self._picture[rows[inside].astype(int), columns[inside].astype(int)]
        return found

    @cached_property
    def _picture(self) -> Floats32:
        frame, outlines = self._frame, (self._frame.footprint, *self._frame.blind_spots)
        weights = np.zeros((round(frame.camera.height * self._scale), MASK_WIDTH_PX), np.float32)
        pixels = frame.viewpoint.pixels(frame.camera, np.concatenate(outlines)) * self._scale
        ends = np.cumsum([len(outline) for outline in outlines])
        for number, corners in enumerate(np.split(pixels, ends[:-1])):
            if np.isfinite(corners).all():
                polygon, weight = (
                    [np.rint(corners).astype(np.int32)],
                    HIDDEN_WEIGHT if number else 1,
                )
                cv2.fillPoly(weights, polygon, (weight,))
                if number:  # a fish's fins and tail reach past its blind spot
                    cv2.polylines(weights, polygon, True, (weight,), BLIND_SPOT_RIM_PX)
        return weights * _vignette(weights.shape)


@cache
def _vignette(shape: tuple[int, int]) -> Floats32:
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in shape)
    return np.asarray(CORNER_WEIGHT ** (np.add.outer(down, across) / 2), np.float32)


class Seams:
    """`owner` holds each cell's position in `patches`, counted from 1."""

    def __init__(self, chart: Chart, footage: MosaicFootage, entries: Sequence[Entry]):
        self.chart = chart
        self.patches: list[Patch] = []
        self.owner = np.zeros(chart.cells, np.uint32)
        self.pins_px = {x.id: chart.find(0, x.place) for x in entries if x.place}
        self._weight = np.zeros(chart.cells, np.float16)
        best_in = by_best_frame(entries)
        spares = (frame for frame in footage.frames() if frame.spare)
        for frame in itertools.chain((x for x in footage.frames() if not x.spare), spares):
            if frame.sheet not in chart.sheets:
                continue
            weights = _Weights(frame)
            if frame.px_per_m >= MIN_SHARPNESS * chart.px_per_m:
                self._add_view(frame, weights)
            for entry, box in best_in.get((frame.source, frame.time_s), ()):
                self._add_defect(frame, weights, entry, box)

    def _add_view(self, frame: PlacedFrame, weights: _Weights) -> None:
        sharpness = min(frame.px_per_m / self.chart.px_per_m, 1.0)
        for patch in self._patches(frame, np.array(frame.footprint)):
            if not frame.spare or self._fills_gap(patch, weights):
                points_m = patch.points_m(self.chart, patch.window)
                self._claim(patch, points_m, sharpness * weights.at(patch.pixels(points_m)))

    def _fills_gap(self, patch: Patch, weights: _Weights) -> bool:
        """Whether it shows any cell that is empty, or the net in many that are hidden."""
        held = self._weight[patch.window]
        if not (gaps := held <= HIDDEN_WEIGHT).any():
            return False
        points_m = patch.points_m(self.chart, patch.window)[gaps]
        if not (on_panel := holds(patch.inset.panel, points_m)).any():
            return False
        worth, empty = weights.at(patch.pixels(points_m[on_panel])), held[gaps][on_panel] == 0
        return bool(worth[empty].any() or (worth > HIDDEN_WEIGHT).sum() >= FEWEST_CELLS)

    def _add_defect(self, frame: PlacedFrame, weights: _Weights, entry: Entry, box: Box) -> None:
        """It is moved to its place in the tables, which all the views of it have refined."""
        camera, viewpoint = frame.camera, frame.viewpoint
        (seen_at,) = viewpoint.locate(camera, np.array([box.centre]))
        place = entry.place or seen_at
        shift_m = seen_at.along_m - place.along_m, seen_at.depth_m - place.depth_m
        core_px = math.hypot(box.width, box.height) / 2 + DEFECT_RIM_M * frame.px_per_m
        radius_px = core_px + DEFECT_MARGIN_M * frame.px_per_m
        outline = np.subtract(frame.places_round(box, radius_px), shift_m)
        for unshifted in self._patches(frame, outline):
            patch = unshifted._replace(shift_m=shift_m)
            points_m = patch.points_m(self.chart, patch.window)
            pixels = patch.pixels(points_m)
            away_px = np.linalg.norm(pixels - box.centre, axis=-1)
            in_frame = ((pixels >= 0) & (pixels < (camera.width, camera.height))).all(axis=-1)
            worth = weights.at(pixels)
            wanted = in_frame & (away_px < np.where(worth > HIDDEN_WEIGHT, radius_px, core_px))
            if entry.candidate:  # which may be a part of the vehicle, off the net
                wanted &= worth > 0
            self._claim(patch, points_m, np.where(wanted, DEFECT_WEIGHT / (1 + away_px), 0.0))
            if (wanted & (away_px < core_px / 2)).any():
                self.pins_px[entry.id] = self.chart.find(frame.sheet, place)

    def _patches(self, frame: PlacedFrame, outline_m: Floats) -> Iterator[Patch]:
        for inset in self.chart.sheets[frame.sheet]:
            for points_m in inset.panel.images(outline_m):
                ends_m = np.array([points_m.min(axis=0), points_m.max(axis=0)])
                ends = (ends_m.clip(0, inset.panel.size_m) + inset.origin_m) / self.chart.cell_m
                (left, top), (right, bottom) = np.rint(ends).astype(int).tolist()
                if left < right and top < bottom:
                    window = np.s_[top:bottom, left:right]
                    yield Patch(*frame[:4], inset, window)

    def _claim(self, patch: Patch, points_m: Floats, weights: Floats | Floats32) -> None:
        held = self._weight[patch.window]
        better = (weights > HYSTERESIS * held).view(np.uint8)
        wide = cv2.morphologyEx(better, cv2.MORPH_OPEN, np.ones((NARROWEST_CELLS,) * 2, np.uint8))
        needed = (held <= HIDDEN_WEIGHT) | (weights > 1)  # to fill a gap, or to show a defect
        won = (np.where(needed, better, wide) > 0) & holds(patch.inset.panel, points_m)
        if won.sum() >= FEWEST_CELLS or (won & ((held == 0) | (weights > 1))).any():
            self.patches.append(patch)
            held[won], self.owner[patch.window][won] = weights[won], len(self.patches)
