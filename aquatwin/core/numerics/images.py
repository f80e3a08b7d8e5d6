"""What every layer asks of OpenCV."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np

from aquatwin.core.arrays import Image


def resized(image: Image, width: int, height: int) -> Image:
    while _halves_to_fit(image.shape[1], width) and _halves_to_fit(image.shape[0], height):
        half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        image = np.asarray(half, np.uint8)
    if image.shape[:2] == (height, width):
        return image
    method = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, (width, height), interpolation=method), dtype=np.uint8)


def _halves_to_fit(side_px: int, wanted_px: int) -> bool:
    """OpenCV halves a picture ten times as fast as it shrinks one by any other factor.

    What is left to do must be nothing, or enough to hide the first step's coarser edges.
    """
    return side_px % 2 == 0 and (side_px == 2 * wanted_px or side_px >= 4 * wanted_px)


def shrunk(image: Image, max_side_px: int) -> Image:
    """The picture itself if it fits, or else a smaller copy of the same shape."""
    height, width = image.shape[:2]
    scale = min(1.0, max_side_px / max(width, height))
    return resized(image, max(1, round(width * scale)), max(1, round(height * scale)))


def recompressed(image: Image, quality: int) -> Image:
    """With the artefacts of a JPEG file of this quality."""
    _, jpeg = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)


def to_grey(image: Image) -> Image:
    """Luma, which video codecs keep at full resolution. A grey picture passes through."""
    return image if image.ndim == 2 else np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


@contextmanager
def opencv_on_one_thread() -> Iterator[None]:
    """For work that has threads of its own, from which OpenCV's would take cores by spinning."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)
