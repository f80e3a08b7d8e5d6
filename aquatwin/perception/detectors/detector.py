"""Detectors in the usual YOLOv8 export layout: ours, and those trained elsewhere."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml

from aquatwin.core.arrays import Floats32, Image
from aquatwin.core.detection import Box, Detection
from aquatwin.core.errors import InputError
from aquatwin.core.numerics.images import resized
from aquatwin.perception.detectors import MIN_CONFIDENCE
from aquatwin.perception.detectors.model import OnnxModel

SAME_OBJECT_IOU = 0.55  # boxes that overlap more than this show one thing
MAX_CANDIDATES = 3000
MAX_DETECTIONS = 300
COARSEST_STRIDE_PX = 32
USUAL_SIZE_PX = 640  # for a model from elsewhere that states none
PADDING_GREY = 114  # what models from elsewhere were trained with


class OnnxDetector:
    """`model` is the name of a shipped model, or the path of an ONNX file."""

    def __init__(
        self, model: str | Path, threads: int = 1, min_confidence: float = MIN_CONFIDENCE
    ) -> None:
        self.model = OnnxModel(model, threads)
        self.min_confidence = min_confidence
        info = self.model.info
        if info and info.task != "detect":
            kind = "classifier" if info.task == "classify" else "net segmenter"
            raise InputError(f"{self.model.path}: a {kind}, but a detector is needed here")
        self.size_px = info.size_px if info else self._stated_size_px()
        self.classes = info.classes if info else self._stated_classes()

    def detect(self, image: Image) -> list[Detection]:
        """What the image shows, the most certain first."""
        canvas, content = self._letterbox(image)
        rows = self.model.run(canvas)
        scores = rows[4:].max(axis=0)
        cells = np.flatnonzero(scores >= self.min_confidence)
        cells = cells[np.argsort(-scores[cells], kind="stable")[:MAX_CANDIDATES]]
        corners = _in_source_px(rows[:4, cells].T, content, image)
        sizes = corners[:, 2:] - corners[:, :2]
        kept = cv2.dnn.NMSBoxes(
            np.hstack([corners[:, :2], sizes]).tolist(), scores[cells].tolist(), 0, SAME_OBJECT_IOU
        )
        labels = rows[4:, cells].argmax(axis=0)
        return [
            Detection(self.classes[labels[i]], Box(*corners[i].tolist()), float(scores[cells[i]]))
            for i in kept[:MAX_DETECTIONS]
            if sizes[i].all()
        ]

    def _letterbox(self, image: Image) -> tuple[Image, Box]:
        """The image scaled into the middle of a grey canvas, and where it lies there."""
        height, width = image.shape[:2]
        room = self.model.fixed_size_px or (self.size_px, self.size_px)
        scale = min(room[0] / width, room[1] / height)
        width, height = max(1, round(width * scale)), max(1, round(height * scale))
        across, down = self.model.fixed_size_px or (_whole_strides(width), _whole_strides(height))
        left, top = (across - width) // 2, (down - height) // 2
        canvas = np.full((down, across, 3), PADDING_GREY, np.uint8)
        canvas[top : top + height, left : left + width] = resized(image, width, height)
        return canvas, Box(left, top, left + width, top + height)

    def _stated(self, key: str) -> Any:
        """A value that the usual exporter stores as a Python literal, which is YAML too."""
        try:
            return yaml.safe_load(self.model.metadata.get(key, ""))
        except yaml.YAMLError as error:
            raise InputError(f"{self.model.path}: cannot read its metadata '{key}'") from error

    def _stated_size_px(self) -> int:
        return int(np.max(self.model.fixed_size_px or self._stated("imgsz") or USUAL_SIZE_PX))

    def _stated_classes(self) -> tuple[str, ...]:
        """The names in the file, or else numbers. A trial run checks the output's layout."""
        shape = self.model.run(self._letterbox(np.zeros((1, 1, 3), np.uint8))[0]).shape
        class_count = shape[0] - 4 if len(shape) == 2 and shape[0] < shape[1] else 0
        names = self._stated("names") or range(class_count)
        if class_count < 1 or len(names) != class_count:
            raise InputError(
                f"{self.model.path}: its output is 1 x {' x '.join(map(str, shape))}, not "
                "1 x (4 + classes) x boxes; export a YOLOv8-style detector, without NMS"
            )
        return tuple(map(str, names.values() if isinstance(names, dict) else names))


def _whole_strides(side_px: int) -> int:
    return math.ceil(side_px / COARSEST_STRIDE_PX) * COARSEST_STRIDE_PX


def _in_source_px(centres_and_sizes: Floats32, content: Box, image: Image) -> Floats32:
    centres, sizes = centres_and_sizes[:, :2] - content[:2], centres_and_sizes[:, 2:]
    corners = np.hstack([centres - sizes / 2, centres + sizes / 2])
    shares = np.clip(corners / (2 * (content.width, content.height)), 0, 1)
    return np.asarray(shares * (2 * image.shape[1::-1]), np.float32)
