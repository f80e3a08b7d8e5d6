"""Running a net segmenter on a picture of any size."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from aquatwin.core.arrays import Floats, Floats32, Image
from aquatwin.core.detection import Box
from aquatwin.core.errors import InputError
from aquatwin.core.numerics.images import resized
from aquatwin.core.segmentation import STRIDE_PX, Measure, Region
from aquatwin.perception.black_bars import inside_black_bars
from aquatwin.perception.detectors.model import OnnxModel
from aquatwin.perception.segmentation import DEFAULT_SEGMENTER

ASPECT = 9 / 16  # a picture is scaled to the area that one of this shape has at the model's size
FINE_PITCH_PX = 7.0  # a mesh that would be finer than this is shown larger, if the source allows
ZOOMS = (1.0, 1.5, 2.0, 3.0)  # of a 1080p picture, the second is an exact half
ENLARGEMENT = 1.5
MIN_SIDE_PX = 32


@dataclass(frozen=True)
class Segmentation:
    """The network's answers, on a grid of places that spans `window`."""

    image: Image  # as the network was shown it
    probabilities: Floats32  # a picture for each `Region`
    measures: Floats32  # a picture for each `Measure`
    window: Box  # of the source picture, inside any black bars

    @cached_property
    def regions(self) -> NDArray[np.uint8]:
        return np.asarray(self.probabilities.argmax(axis=0), np.uint8)

    @cached_property
    def step_px(self) -> Floats:
        """Source pixels from one place to the next, across and down."""
        return np.divide((self.window.width, self.window.height), self.measures.shape[:0:-1])

    @cached_property
    def pitch(self) -> Floats32:
        """A mesh's side, in places."""
        return np.asarray(np.exp(self.measures[Measure.LOG_PITCH]) / STRIDE_PX, np.float32)

    def in_source(self, points: Floats) -> Floats:
        """Pixels, for N x 2 points that count places from the grid's corner."""
        return np.asarray(points * self.step_px + self.window[:2])


class NetSegmenter:
    def __init__(self, model: str | Path, threads: int = 1) -> None:
        self.model = OnnxModel(model, threads)
        if self.model.info is None or self.model.info.task != "segment":
            raise InputError(f"{model}: not a net segmenter; train one with --arch segmenter")
        self._info = self.model.info
        self.classes = self._info.classes

    def segment(self, image: Image, pitch_px: float | None, thorough: bool = False) -> Segmentation:
        """`pitch_px` is the mesh's, if known. `thorough` adds a mirrored and an enlarged copy."""
        x, y, width, height = map(int, inside_black_bars(image))
        live, scale = image[y : y + height, x : x + width], self._scale(width * height, pitch_px)
        answers = self.model.run(working := _scaled(live, scale))
        if thorough:
            answers += self.model.run(working[:, ::-1])[..., ::-1]
            larger = self.model.run(_scaled(live, ENLARGEMENT * scale)[::-1])[:, ::-1]
            larger[len(Region) + Measure.LOG_PITCH] -= math.log(ENLARGEMENT)
            size = answers.shape[:0:-1]
            answers += [cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in larger]
            answers /= 3
        window = Box(x, y, x + width, y + height)
        return Segmentation(working, answers[: len(Region)], answers[len(Region) :], window)

    def confidence(self, kind: str, probability: float) -> float:
        """The share of proposals this strong that are real, on rendered scenes (Platt scaling)."""
        slope, intercept = self._info.calibration.get(kind, (1.0, 0.0))
        return float(expit(slope * logit(min(probability, 0.9999)) + intercept))

    def _scale(self, area_px: int, pitch_px: float | None) -> float:
        scale = self._info.size_px * math.sqrt(ASPECT / area_px)
        wanted = 0.0 if pitch_px is None else FINE_PITCH_PX / pitch_px
        zoom = next((zoom for zoom in ZOOMS if zoom * scale >= wanted), ZOOMS[-1])
        return max(scale, min(zoom * scale, 1.0))


def _scaled(image: Image, scale: float) -> Image:
    places = np.rint(np.multiply(image.shape[1::-1], scale / STRIDE_PX)).astype(int)
    return resized(image, *np.maximum(STRIDE_PX * places, MIN_SIDE_PX).tolist())


@cache
def shipped_segmenter() -> NetSegmenter:
    """One serves all who ask, as it keeps nothing from one picture to the next."""
    return NetSegmenter(DEFAULT_SEGMENTER)


def is_segmenter(model: str | Path) -> bool:
    info = OnnxModel(model).info
    return info is not None and info.task == "segment"
