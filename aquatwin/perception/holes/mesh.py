"""Trace a picture's mesh at one scale and in one colour."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32, Image, Mask
from aquatwin.core.numerics.compiled import kernel
from aquatwin.core.numerics.scalars import clamp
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

MAX_WORKING_PIXELS = 1280 * 800
MIN_WORKING_SIDE_PX = 40
WORKING_PITCH_PX = 20.0  # a coarser mesh is shrunk to this; thin twine is then about a pixel wide


@dataclass(frozen=True)
class Focus:
    """How to look at a picture so that its mesh shows."""

    pitch_px: float  # in the source picture
    tint: Tint
    smoothing: float = THICK_TWINE  # in pitches


@dataclass(frozen=True, eq=False)
class TracedMesh:
    """A picture at its working size, with its openings and the cells among them."""

    picture: Image
    scale: float  # working pixels per source pixel
    traced_with: Focus
    smoothing_px: float
    openings: Openings
    cells: Cells

    @property
    def size_px(self) -> tuple[int, int]:
        """The working picture's width and height."""
        return self.picture.shape[1], self.picture.shape[0]

    @cached_property
    def pitch_px(self) -> float:
        """The side of a typical cell, in working pixels."""
        if not len(self.cells):
            return self.traced_with.pitch_px * self.scale
        return math.sqrt(np.average(self.cells.tile_px, weights=self.cells.open_px))

    @property
    def focus(self) -> Focus:
        return replace(self.traced_with, pitch_px=self.pitch_px / self.scale)

    @property
    def share(self) -> float:
        """Of the picture: what the cells cover."""
        return float(self.cells.tile_px.sum() / math.prod(self.size_px))

    @property
    def merit(self) -> float:
        """The cells' openings as a share of the picture: taking water for twine shrinks them."""
        trust = COLOUR_TRUST if self.traced_with.tint == BROWN_TWINE else 1.0
        return trust * float(self.cells.open_px.sum() / math.prod(self.size_px))

    @cached_property
    def nearby_bar_ridge(self) -> Floats32:
        """At each pixel, how strongly the bars of the nearest cells show."""
        coarse = np.exp(self._spread(np.log(self.cells.bar_ridge + 1e-3)))
        return np.asarray(cv2.resize(coarse, self.size_px), np.float32)

    @cached_property
    def outside_cells(self) -> Mask:
        """The pixels that are no part of a cell's opening."""
        outside = np.full(len(self.openings.area_px), True)
        outside[self.cells.label] = False
        return outside.take(self.openings.labels)

    def gather(self, values: Floats) -> Floats32:
        """The sums of a value of each cell, over a grid of squares about a pitch wide."""
        (width, height), (x, y) = self.size_px, self.cells.centre_px.T
        columns, rows = int(width / self.pitch_px) + 1, int(height / self.pitch_px) + 1
        squares = (y * rows / height).astype(int) * columns + (x * columns / width).astype(int)
        sums = np.bincount(squares, values, rows * columns)
        return sums.reshape(rows, columns).astype(np.float32)

    def _spread(self, values: Floats) -> Floats32:
        """A value of each cell over that whole grid: the mean of the cells that are nearest."""
        sums = np.dstack([self.gather(values), self.gather(np.ones(len(values)))])
        near = cv2.GaussianBlur(sums, (0, 0), 1.5)
        further = cv2.GaussianBlur(sums, (0, 0), 4.0)
        # Further cells, and then all of them, get a say only where no nearer ones do.
        total = near + 0.05 * further + 0.001 * np.array([values.mean(), 1.0])
        return np.asarray(total[..., 0] / total[..., 1], np.float32)


def trace_mesh(image: Image, focus: Focus) -> TracedMesh:
    return trace_scaled(*working_picture(image, focus.pitch_px), focus)


def trace_scaled(picture: Image, scale: float, focus: Focus) -> TracedMesh:
    """Trace a picture that is already at its working size."""
    pitch_px = focus.pitch_px * scale
    smoothing_px = max(focus.smoothing * pitch_px, MIN_SMOOTHING_PX)
    shade = _shade(np.ascontiguousarray(picture).reshape(len(picture), -1), focus.tint)
    openings = trace_openings(shade, pitch_px, smoothing_px)
    return TracedMesh(picture, scale, focus, smoothing_px, openings, find_cells(openings))


def working_picture(image: Image, pitch_px: float) -> tuple[Image, float]:
    """The picture at the size that suits a mesh of this pitch, and its scale."""
    affordable = math.sqrt(MAX_WORKING_PIXELS / (image.shape[0] * image.shape[1]))
    legible = MIN_WORKING_SIDE_PX / min(image.shape[:2])
    scale = clamp(min(WORKING_PITCH_PX / pitch_px, affordable), legible, 1.0)
    return _shrunk(image, scale), scale


def _shrunk(image: Image, scale: float) -> Image:
    while scale <= 0.5:  # OpenCV halves a picture far faster than it averages by other factors
        image = np.asarray(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        scale *= 2
    return image if scale == 1 else np.asarray(cv2.resize(image, None, fx=scale, fy=scale))


@kernel
def _shade(rows: Image, tint: Tint) -> Floats32:
    """A row holds the red, green and blue of each of its pixels in turn."""
    red, green, blue = np.float32(tint[0]), np.float32(tint[1]), np.float32(tint[2])
    shade = np.empty((len(rows), rows.shape[1] // 3), np.float32)
    for y in range(len(rows)):
        row, out = rows[y], shade[y]
        for x in range(len(out)):
            out[x] = red * row[3 * x] + green * row[3 * x + 1] + blue * row[3 * x + 2]
    return shade
