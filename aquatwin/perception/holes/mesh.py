"""Find the scale and the colour at which a picture's mesh shows best."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32, Image
from aquatwin.perception.holes.lattice import Cells, find_cells
from aquatwin.perception.holes.openings import Openings, trace_openings

Tint = tuple[float, float, float]
"""Weights of red, green and blue under which twine is higher than water."""

LIGHT_TWINE: Tint = (0.4, 0.5, 0.1)
DARK_TWINE: Tint = (-0.2, -0.6, -0.2)
BROWN_TWINE: Tint = (0.8, -0.3, -0.5)  # growth as bright as the water is still redder than it
TINTS = (LIGHT_TWINE, DARK_TWINE, BROWN_TWINE)
COLOUR_TRUST = 0.8  # video keeps colour at half the resolution of brightness, and white has none

THICK_TWINE, THIN_TWINE = 0.095, 0.06  # the smoothing that suits each, in pitches
MIN_SMOOTHING_PX = 0.8  # less lets sensor noise and compression through
THIN_TWINE_GAIN = 1.15  # less smoothing lets in specks too, so it must find this much more mesh

MAX_WORKING_PIXELS = 1280 * 800
MIN_WORKING_SIDE_PX = 40
SEARCH_PITCH_PX = 12.0  # tracing tuned to this finds cells from half to twice as wide
WORKING_PITCH_PX = 20.0  # a coarser mesh is shrunk to this; thin twine is then about a pixel wide
AMPLE_MERIT = 0.25  # no other focus would show much more of the mesh
RESEARCH_S, RESEARCH_POOR_S = 5.0, 1.0  # between searches, with an ample mesh and without


@dataclass(frozen=True)
class Focus:
    """How to look at a picture so that its mesh shows."""

    pitch_px: float  # in the source picture
    tint: Tint
    smoothing: float = THICK_TWINE  # in pitches


@dataclass(frozen=True)
class TracedMesh:
    """A picture at its working size, with its openings and the cells among them."""

    picture: Image
    scale: float  # working pixels per source pixel
    traced_with: Focus
    smoothing_px: float
    shade: Floats32
    openings: Openings
    cells: Cells

    @cached_property
    def pitch_px(self) -> float:
        """The side of a typical cell, in working pixels."""
        if not len(self.cells):
            return SEARCH_PITCH_PX
        return math.sqrt(np.average(self.cells.tile_px, weights=self.cells.open_px))

    @property
    def focus(self) -> Focus:
        return replace(self.traced_with, pitch_px=self.pitch_px / self.scale)

    @property
    def share(self) -> float:
        """Of the picture: what the cells cover."""
        return float(self.cells.tile_px.sum() / self.shade.size)

    @property
    def merit(self) -> float:
        """The cells' openings as a share of the picture: taking water for twine shrinks them."""
        trust = COLOUR_TRUST if self.traced_with.tint == BROWN_TWINE else 1.0
        return trust * float(self.cells.open_px.sum() / self.shade.size)

    def gather(self, values: Floats) -> Floats32:
        """The sums of a value of each cell, over a grid of squares about a pitch wide."""
        size = np.array(self.shade.shape[::-1])
        columns, rows = grid = (size / self.pitch_px).astype(int) + 1
        x, y = (self.cells.centre_px * grid / size).astype(int).T
        sums = np.bincount(y * columns + x, values, rows * columns)
        return sums.reshape(rows, columns).astype(np.float32)

    def spread(self, values: Floats) -> Floats32:
        """A value of each cell over that whole grid: the mean of the cells that are nearest."""
        sums = np.dstack([self.gather(values), self.gather(np.ones(len(values)))])
        near = cv2.GaussianBlur(sums, (0, 0), 1.5)
        further = cv2.GaussianBlur(sums, (0, 0), 4.0)
        total = near + 0.05 * further + 0.001 * np.array([values.mean(), 1.0])
        return np.asarray(total[..., 0] / total[..., 1], np.float32)


def trace_mesh(image: Image, focus: Focus) -> TracedMesh:
    scale = min(WORKING_PITCH_PX / focus.pitch_px, _largest_scale(image))
    return _trace(_shrunk(image, scale), scale, focus)


def search_mesh(image: Image) -> TracedMesh:
    """Try the octaves of scale in every tint, then each tint again at the pitch that was found."""
    traced = []
    for picture, scale in _octaves(image):
        traced += [_trace(picture, scale, Focus(SEARCH_PITCH_PX / scale, tint)) for tint in TINTS]
        rough = max(traced, key=_merit)
        if rough.merit > AMPLE_MERIT:
            break
    if not len(rough.cells):
        return rough
    best = max((trace_mesh(image, Focus(rough.focus.pitch_px, tint)) for tint in TINTS), key=_merit)
    thin = trace_mesh(image, replace(rough.focus, smoothing=THIN_TWINE))
    best = thin if thin.merit > best.merit and thin.share > THIN_TWINE_GAIN * best.share else best
    return best if len(best.cells) else rough


class MeshFollower:
    """Keeps the mesh in focus through a video, and searches afresh only now and then."""

    def __init__(self) -> None:
        self._focus: Focus | None = None
        self._searched_s = -math.inf
        self._searched_merit = 0.0

    def trace(self, image: Image, time_s: float) -> TracedMesh:
        age_s = abs(time_s - self._searched_s)
        mesh = None if self._focus is None else trace_mesh(image, self._focus)
        if mesh is None or self._search_due(mesh.merit, age_s):
            mesh = search_mesh(image)
            self._searched_s, self._searched_merit = time_s, mesh.merit
        self._focus = mesh.focus
        return mesh

    def _search_due(self, merit: float, age_s: float) -> bool:
        slipped = merit < self._searched_merit / 2
        return slipped or age_s >= (RESEARCH_S if merit > AMPLE_MERIT else RESEARCH_POOR_S)


def _merit(mesh: TracedMesh) -> float:
    return mesh.merit


def _octaves(image: Image) -> list[tuple[Image, float]]:
    """The picture halved again and again, with its scale; the smallest and cheapest first."""
    scale = _largest_scale(image)
    octaves = [(_shrunk(image, scale), scale)]
    while min(octaves[0][0].shape[:2]) >= 2 * MIN_WORKING_SIDE_PX:
        picture, scale = octaves[0]
        octaves.insert(0, (_shrunk(picture, 0.5), scale / 2))
    return octaves


def _trace(picture: Image, scale: float, focus: Focus) -> TracedMesh:
    pitch_px = focus.pitch_px * scale
    smoothing_px = max(focus.smoothing * pitch_px, MIN_SMOOTHING_PX)
    shade = cv2.transform(picture.astype(np.float32), np.array([focus.tint]))
    openings = trace_openings(shade, pitch_px, smoothing_px)
    return TracedMesh(picture, scale, focus, smoothing_px, shade, openings, find_cells(openings))


def _largest_scale(image: Image) -> float:
    return min(math.sqrt(MAX_WORKING_PIXELS / (image.shape[0] * image.shape[1])), 1.0)


def _shrunk(image: Image, scale: float) -> Image:
    while scale <= 0.5:  # OpenCV halves a picture far faster than it averages by other factors
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        scale *= 2
    return image if scale == 1 else cv2.resize(image, None, fx=scale, fy=scale)
