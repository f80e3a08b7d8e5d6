"""Labels that claim no more than the saved picture shows."""

import cv2
import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats32, Image, Mask
from aquatwin.core.detection import Box, Detection
from aquatwin.core.segmentation import STRIDE_PX, UNLABELLED, Measure, Region, at_stride
from aquatwin.perception.labels.masks import Masks
from aquatwin.sim.camera.masks import PixelTruth

# Mesh is resolved where both families of bars are this far apart, and stand out from the openings
# by this many levels, and by this many standard errors of the mean along one bar.
MIN_SPACING_PX, MIN_CONTRAST, MIN_SIGNIFICANCE = 4.5, 4.0, 3.0
MIN_BAR_CONTRAST_PX = 36.0  # the contrast times a bar's length, as a short bar needs more
# With less contrast and less growth than these, a net looks like open water.
INVISIBLE_LEVELS, SHOWING_FOULING = 1.0, 0.45
BLOCK_PX = 24  # about the side of the blocks of meshes that contrast is measured over
# A hole is labelled when this much of it shows, in meshes, with this share of its rim resolved.
MIN_HOLE_AREA, MIN_RESOLVED_RIM = 2.4, 0.5
WIDE_HOLE_AREA, WIDE_HOLE_PX, WIDE_RESOLVED_RIM = 20.0, 2000, 0.25
SINGLE_BAR_AREA = 2.2  # a smaller opening in full view is no hole
MIN_PLASTIC_PX, MIN_PLASTIC_CONTRAST = 200, 8.0
_SAMPLES = np.s_[::2, ::2]
_BLOCKS = 64  # each way; further ones share their numbers


def labelled(image: Image, truth: PixelTruth, half_twine: float) -> tuple[Masks, list[Detection]]:
    regions, measures = truth.regions.copy(), truth.measures.copy()
    labels = _label_plastic(image, regions)
    if at_stride(mesh := regions == Region.MESH).any():
        pitch_px = np.exp(measures[Measure.LOG_PITCH])
        resolved, shown = _clarity(image, truth, half_twine)
        resolved = np.minimum(resolved, truth.narrowest_px / MIN_SPACING_PX)
        shown = np.maximum(shown, measures[Measure.FOULING] / SHOWING_FOULING)
        unresolved = mesh & (_at_pixels(resolved, mesh) < 1)
        regions[unresolved] = Region.UNRESOLVED
        regions[unresolved & (_at_pixels(shown, mesh) < 1)] = Region.NO_NET
        for number in np.unique(truth.holes[truth.regions == Region.HOLE]):
            labels += _label_hole(regions, truth.holes == number, pitch_px)
    else:
        regions[regions == Region.HOLE] = Region.NO_NET
    coarse = at_stride(regions)
    measures[Measure.FOULING][~np.isin(coarse, (Region.MESH, Region.UNRESOLVED))] = np.nan
    measures[Measure.LOG_PITCH][~np.isin(coarse, (Region.MESH, Region.UNRESOLVED, Region.HOLE))] = (
        np.nan
    )
    measures[Measure.LOG_HOLE_WIDTH][coarse != Region.HOLE] = np.nan
    return Masks(regions, measures), labels


def _clarity(image: Image, truth: PixelTruth, half_twine: float) -> tuple[Floats32, Floats32]:
    """At a segmenter's stride: the bars' contrast over what resolves them, and what shows them."""
    mesh = truth.regions[_SAMPLES] == Region.MESH
    log_pitches = truth.measures[Measure.LOG_PITCH][at_stride(truth.regions) == Region.MESH]
    pitch_px = float(np.exp(np.median(log_pitches)))
    u, v, *off_bars = (field[_SAMPLES][mesh] for field in truth.lattice)
    # Blocks hold whole meshes round their knots, so that a slope of the light cancels out.
    side = max(round(BLOCK_PX / pitch_px), 1)
    row, column = ((np.rint(x) // side).astype(np.int32) % _BLOCKS for x in (u, v))
    # Each pixel is of an opening (0), of one family's bar (1, 2), or of a knot or an edge (3).
    on = [off_bar < max(half_twine, 0.6 / pitch_px) for off_bar in off_bars]
    off = [off_bar > 0.25 for off_bar in off_bars]
    part = np.select([off[0] & off[1], on[0] & off[1], on[1] & off[0]], [0, 1, 2], 3)
    blocks = _BLOCKS * row + column
    bins, colours = 4 * blocks + part, image[_SAMPLES][mesh].T.astype(float)

    def sums(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(bins, values, 4 * _BLOCKS**2).reshape(-1, 4).T

    counts = np.where((counts := sums(None)) > 0, counts, np.nan)
    means = np.array([sums(levels) for levels in colours]) / counts
    squares = np.array([sums(levels**2)[0] for levels in colours]) / counts[0]
    noise = np.sqrt(np.abs(squares - means[:, 0] ** 2))[:, None]
    contrasts = np.abs(means[:, 1:3] - means[:, :1])
    least = max(MIN_CONTRAST, MIN_BAR_CONTRAST_PX / pitch_px)
    resolving = np.maximum(least, MIN_SIGNIFICANCE * noise / np.sqrt(pitch_px))
    chance = 2 * noise / np.sqrt(counts[1:3])  # what noise alone may give
    resolving, showing = np.maximum(resolving, chance + MIN_CONTRAST / 2), chance + INVISIBLE_LEVELS

    def smoothed(by_block: np.ndarray) -> Floats32:
        picture = np.full(mesh.shape, np.nan, np.float32)
        picture[mesh] = np.minimum(by_block, 2)[blocks]
        known, sigma = np.isfinite(coarse := picture[1::2, 1::2]), max(pitch_px / 8, 4)
        total, weight = (
            cv2.GaussianBlur(x, (0, 0), sigma)
            for x in (np.nan_to_num(coarse), known.astype(np.float32))
        )
        return np.asarray(total / (weight + 1e-6), np.float32)

    resolved = smoothed((contrasts / resolving).max(axis=0).min(axis=0))
    return resolved, smoothed((contrasts / showing).max(axis=(0, 1)))


def _label_hole(regions: NDArray[np.uint8], whole: Mask, pitch_px: Floats32) -> list[Detection]:
    """A wide hole in unresolved net gets a mask but no box: it is taught, not scored."""
    shown = whole & (regions == Region.HOLE)
    pitches_px = pitch_px[at_stride(shown)]
    area = float((STRIDE_PX**2 / pitches_px**2).sum())
    reach = int(np.median(pitches_px) / STRIDE_PX) + 2 if len(pitches_px) else 1
    coarse = at_stride(whole)
    around = cv2.dilate(coarse.astype(np.uint8), np.ones((2 * reach + 1,) * 2)) > 0
    rim = np.bincount(at_stride(regions)[around & ~coarse], minlength=len(Region))
    resolved, unresolved = rim[[Region.MESH, Region.UNRESOLVED]] / (rim.sum() + 1)
    is_wide = area > WIDE_HOLE_AREA and shown.sum() > WIDE_HOLE_PX
    if resolved >= (WIDE_RESOLVED_RIM if is_wide else MIN_RESOLVED_RIM):
        if area >= MIN_HOLE_AREA:
            return [Detection("hole", _bounds(shown))]
        at_edge = whole[[0, -1]].any() or whole[:, [0, -1]].any()
        if area < SINGLE_BAR_AREA and shown.sum() == whole.sum() and not at_edge:
            regions[shown] = Region.MESH
            return []
    if not (is_wide and resolved + unresolved >= MIN_RESOLVED_RIM):
        regions[shown] = UNLABELLED
    return []


def _label_plastic(image: Image, regions: NDArray[np.uint8]) -> list[Detection]:
    plastic = (regions == Region.PLASTIC).view(np.uint8)
    count, pieces = cv2.connectedComponents(cv2.dilate(plastic, np.ones((9, 9))))
    labels = []
    for number in range(1, count):
        piece, around = (pieces == number) & (plastic > 0), (pieces == number) & (plastic == 0)
        inner, outer = (cv2.mean(image, part.view(np.uint8)) for part in (piece, around))
        contrast = np.abs(np.subtract(inner, outer)).max()
        if piece.sum() >= MIN_PLASTIC_PX and contrast >= MIN_PLASTIC_CONTRAST:
            labels.append(Detection("plastic", _bounds(piece)))
        else:
            regions[piece] = UNLABELLED
    return labels


def _at_pixels(field: Floats32, like: Mask) -> Floats32:
    return np.asarray(cv2.resize(field, like.shape[::-1]), np.float32)


def _bounds(mask: Mask) -> Box:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return Box(x, y, x + width, y + height)
