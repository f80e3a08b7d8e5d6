"""Find the scale and the colour at which a picture's mesh shows best."""

import math
from collections.abc import Iterator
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

TWINE_PITCHES = 0.09  # assumed: 2.5 mm twine in a 27.5 mm mesh
THICK_TWINE, THIN_TWINE = 0.095, 0.06  # the smoothing that suits each, in pitches
MIN_SMOOTHING_PX = 0.8  # less lets sensor noise and compression through
THIN_TWINE_GAIN = 1.15  # less smoothing lets in specks too, so it must find this much more mesh

MAX_WORKING_PIXELS = 1280 * 800
MIN_WORKING_SIDE_PX = 40
GLANCE_PITCH_PX = 12.0  # tracing tuned to this finds cells from half to twice as wide
WORKING_PITCH_PX = 20.0  # a coarser mesh is shrunk to this; thin twine is then about a pixel wide
CLOSE_UP_GUESSES = (4.0, 6.0)  # cells across the picture
SAME_PITCH = 0.25  # as a log ratio
AMPLE_MERIT = 0.25  # no other focus would show much more of the mesh
LOST_SEARCH_S, POOR_SEARCH_S, AMPLE_SEARCH_S = 0.9, 2.0, 8.0  # the time between searches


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
            return GLANCE_PITCH_PX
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
    return _trace(*_working_picture(image, focus.pitch_px), focus)


def search_mesh(image: Image, likely_pitch_px: float | None = None) -> TracedMesh:
    """Trace a mesh of unknown colour, and of unknown size if the likely one shows too little."""
    tried = [] if likely_pitch_px is None else [_best_at_pitch(image, likely_pitch_px)]
    if not tried or tried[0].merit < AMPLE_MERIT:
        tried += _search_octaves(image)
    return max(tried, key=_merit)


def _search_octaves(image: Image) -> list[TracedMesh]:
    """Glance at every octave, then trace at each pitch that showed well. Moire fails that step."""
    glances = [
        max((_trace(picture, scale, Focus(GLANCE_PITCH_PX / scale, t)) for t in TINTS), key=_merit)
        for picture, scale in _octaves(image)
    ]
    glances.sort(key=_merit, reverse=True)
    likely_px = [g.focus.pitch_px for g in glances if g.merit > glances[0].merit / 2]
    # A glance needs luck to find a mesh of only a few cells, and tracing so few is cheap.
    close_up_px = [min(image.shape[:2]) / cells for cells in CLOSE_UP_GUESSES]
    pitches_px: list[float] = []
    for pitch_px in likely_px + close_up_px:
        if all(abs(math.log(pitch_px / other)) > SAME_PITCH for other in pitches_px):
            pitches_px.append(pitch_px)
    return [_best_at_pitch(image, pitch_px) for pitch_px in pitches_px]


def _best_at_pitch(image: Image, pitch_px: float) -> TracedMesh:
    picture, scale = _working_picture(image, pitch_px)
    best = max((_trace(picture, scale, Focus(pitch_px, tint)) for tint in TINTS), key=_merit)
    if best.smoothing_px == MIN_SMOOTHING_PX:
        return best
    thin = _trace(picture, scale, replace(best.traced_with, smoothing=THIN_TWINE))
    return thin if thin.share > THIN_TWINE_GAIN * best.share else best


class MeshFollower:
    """Keeps the mesh in focus through a video, and searches afresh only now and then."""

    def __init__(self) -> None:
        self._focus: Focus | None = None
        self._searched_s = -math.inf
        self._searched_merit = 0.0

    def trace(self, image: Image, time_s: float, likely_pitch_px: float | None) -> TracedMesh:
        age_s = time_s - self._searched_s
        mesh = None if self._focus is None else trace_mesh(image, self._focus)
        if mesh is None or self._search_due(mesh.merit, age_s):
            found = search_mesh(image, likely_pitch_px)
            mesh = found if mesh is None else max(mesh, found, key=_merit)
            self._searched_s, self._searched_merit = time_s, mesh.merit
        if len(mesh.cells) or self._focus is None:
            self._focus = mesh.focus
        return mesh

    def _search_due(self, merit: float, age_s: float) -> bool:
        if merit < self._searched_merit / 2:
            return True
        if merit == 0:
            return age_s >= LOST_SEARCH_S
        return age_s >= (AMPLE_SEARCH_S if merit > AMPLE_MERIT else POOR_SEARCH_S)


def _merit(mesh: TracedMesh) -> float:
    return mesh.merit


def _octaves(image: Image) -> Iterator[tuple[Image, float]]:
    """The picture halved again and again, with its scale."""
    scale = _largest_scale(image)
    picture = _shrunk(image, scale)
    yield picture, scale
    while min(picture.shape[:2]) >= 2 * MIN_WORKING_SIDE_PX:
        picture, scale = np.asarray(cv2.pyrDown(picture)), scale / 2
        yield picture, scale


def _trace(picture: Image, scale: float, focus: Focus) -> TracedMesh:
    pitch_px = focus.pitch_px * scale
    smoothing_px = max(focus.smoothing * pitch_px, MIN_SMOOTHING_PX)
    shade = cv2.transform(picture.astype(np.float32), np.array([focus.tint]))
    openings = trace_openings(shade, pitch_px, smoothing_px)
    return TracedMesh(picture, scale, focus, smoothing_px, shade, openings, find_cells(openings))


def _working_picture(image: Image, pitch_px: float) -> tuple[Image, float]:
    scale = min(WORKING_PITCH_PX / pitch_px, _largest_scale(image))
    return _shrunk(image, scale), scale


def _largest_scale(image: Image) -> float:
    return min(math.sqrt(MAX_WORKING_PIXELS / (image.shape[0] * image.shape[1])), 1.0)


def _shrunk(image: Image, scale: float) -> Image:
    while scale <= 0.5:  # OpenCV halves a picture far faster than it averages by other factors
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        scale *= 2
    return image if scale == 1 else cv2.resize(image, None, fx=scale, fy=scale)
