"""What real cameras and recorders do to a picture, beyond the twin's own camera."""

from dataclasses import replace

import cv2
import numpy as np

from aquatwin.core.arrays import Floats32, Image
from aquatwin.core.detection import Box
from aquatwin.core.numerics.images import recompressed, shrunk
from aquatwin.sim.camera.boxes import MIN_SHARE_SHOWN
from aquatwin.sim.solids import mottle
from aquatwin.workflows.dataset.conditions import AS_IN_SCENARIO, LabelledFrame, log_uniform

MIN_LABEL_PX = 6
MIN_LABEL_CONTRAST = 1.6  # grey levels, as a standard deviation
_THUMBNAIL_PX = 40


def as_recorded(
    frame: LabelledFrame, max_brightening: float, rng: np.random.Generator
) -> LabelledFrame:
    """The frame as some camera might have saved it, labelled with what can still be seen."""
    if rng.random() > AS_IN_SCENARIO:
        frame = _degraded(frame, log_uniform(rng, 0.7, max_brightening), rng)
    return frame._replace(labels=[x for x in frame.labels if _stands_out(x.box, frame.image)])


def _stands_out(box: Box, image: Image) -> bool:
    """Whether there is any detail in and about a box, besides noise and smooth shading."""
    side_px = max(box.width, box.height)
    x0, y0, x1, y1 = (box + np.array([-1, -1, 1, 1]) * side_px / 4).clip(0).astype(int)
    around = shrunk(image[y0:y1, x0:x1], _THUMBNAIL_PX).astype(np.float32)
    detail = cv2.GaussianBlur(around, (0, 0), 0.7) - cv2.GaussianBlur(around, (0, 0), 4)
    return side_px >= MIN_LABEL_PX and detail.std(axis=(0, 1)).max() >= MIN_LABEL_CONTRAST


def _degraded(frame: LabelledFrame, brightening: float, rng: np.random.Generator) -> LabelledFrame:
    picture = unevenly_lit(frame.image.astype(np.float32), rng)
    picture = softened(graded(picture, brightening, rng), rng)
    image = np.clip(picture, 0, 255).astype(np.uint8)
    if rng.random() < 0.25:
        _stamp(image, rng)
    if rng.random() < 0.6:
        image = recompressed(image, int(rng.integers(30, 90)))
    frame = frame._replace(image=image)
    return _with_black_bars(frame, rng) if rng.random() < 0.15 else frame


def unevenly_lit(picture: Floats32, rng: np.random.Generator) -> Floats32:
    """Patches and bands of shade, a lamp's glare, and the dark corners of a housing."""
    height, width = picture.shape[:2]
    y, x = np.mgrid[-1:1:36j, -1:1:64j].astype(np.float32)
    shade = rng.uniform(0, 0.15) * mottle(rng, x.shape, (3, 4))
    glare = np.zeros_like(x)
    if rng.random() < 0.2:
        past_edge = x * rng.choice([-1, 1]) + rng.normal(0, 0.1) * y - rng.uniform(0.2, 0.8)
        shade -= rng.uniform(0.3, 1) * np.clip(past_edge * rng.uniform(3, 15), 0, 1)
    if rng.random() < 0.25:
        shade -= rng.uniform(0.2, 1.2) * ((x**2 + y**2) / 2) ** 2
    for _ in range(rng.choice([0, 0, 0, 0, 1, 2])):
        (x0, y0), (across, down) = rng.uniform(-1, 1, 2), rng.uniform(0.05, 0.35, 2)
        glare += rng.uniform(30, 200) * np.exp(-(((x - x0) / across) ** 2) - ((y - y0) / down) ** 2)
    gain, lift = (cv2.resize(field, (width, height))[..., None] for field in (np.exp(shade), glare))
    return np.asarray(picture * gain + lift, np.float32)


def graded(picture: Floats32, brightening: float, rng: np.random.Generator) -> Floats32:
    """Another camera's exposure, contrast, saturation and colour cast."""
    saturation = 0.0 if rng.random() < 0.03 else rng.uniform(0.5, 1.35)
    contrast = log_uniform(rng, 0.65, 1.5)
    mixing = contrast * (saturation * np.eye(3) + (1 - saturation) / 3)
    pivot = np.full(3, (1 - contrast) * picture[::8, ::8].mean())
    gains = brightening * np.exp(rng.normal(0, 0.08, (3, 1)))
    return np.asarray(cv2.transform(picture, gains * np.column_stack([mixing, pivot])), np.float32)


def softened(picture: Floats32, rng: np.random.Generator) -> Floats32:
    """Blurred, left alone, or sharpened."""
    blurred = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 1.3))
    sharpness = rng.choice([0, 1, rng.uniform(1.3, 2)])
    return np.asarray(cv2.addWeighted(picture, sharpness, blurred, 1 - sharpness, 0), np.float32)


def _stamp(image: Image, rng: np.random.Generator) -> None:
    text = "CAM{} {:02}-{:02} {:02}:{:02}:{:02}".format(*rng.integers(1, (9, 13, 29, 24, 60, 60)))
    corner = (int(rng.uniform(0, 0.6) * image.shape[1]), int(rng.choice([16, len(image) - 8])))
    cv2.putText(image, text, corner, cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.35, 0.6), (255,) * 3)


def _with_black_bars(frame: LabelledFrame, rng: np.random.Generator) -> LabelledFrame:
    width = frame.image.shape[1]
    left = int(width * rng.uniform(0.03, 0.2))
    frame.image[:, :left] = frame.image[:, width - left :] = 0
    labels = []
    for label in frame.labels:
        x0, y0, x1, y1 = label.box
        box = Box(max(x0, left), y0, min(x1, width - left), y1)
        if box.width >= MIN_SHARE_SHOWN * label.box.width:
            labels.append(replace(label, box=box))
    return frame._replace(labels=labels)
