"""Writing video that browsers play."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from aquatwin.core.arrays import Image
from aquatwin.core.numerics.images import resized

DEFAULT_QUALITY = 26  # x264's constant rate factor: 18 looks lossless, and 6 more halves the file
# Without these, and on one thread, encoding is a fifth cheaper and the file 6% larger.
_SPARED_SEARCHES = "bframes=0:weightp=0:scenecut=0"


class VideoWriter:
    """H.264 in MP4. The first picture sets the size, and others are fitted into it."""

    def __init__(self, path: Path, fps: float, quality: int = DEFAULT_QUALITY) -> None:
        # An absolute path cannot be mistaken for an address.
        self._container = av.open(
            str(path.absolute()), "w", format="mp4", options={"movflags": "faststart"}
        )
        self._stream = self._container.add_stream(
            "libx264",
            rate=Fraction(fps).limit_denominator(1001),
            options={"preset": "superfast", "crf": str(quality), "x264-params": _SPARED_SEARCHES},
        )
        self._codec = self._stream.codec_context
        self._codec.thread_count = 1
        self._codec.pix_fmt = "yuv420p"
        # As OpenCV converts. Left unstated, players guess from the picture's size.
        self._codec.colorspace = Colorspace.ITU601
        self._codec.color_range = ColorRange.MPEG
        self._written = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._written:
            self._container.mux(self._stream.encode(None))
        self._container.close()

    def write(self, image: Image) -> None:
        if not self._written:
            height, width = image.shape[:2]
            # Colour is stored for blocks of 2 x 2 pixels.
            self._codec.width, self._codec.height = width + width % 2, height + height % 2
        fitted = letterboxed(image, self._codec.width, self._codec.height)
        planes = np.asarray(cv2.cvtColor(fitted, cv2.COLOR_RGB2YUV_I420), dtype=np.uint8)
        frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
        frame.pts = self._written
        self._container.mux(self._stream.encode(frame))
        self._written += 1


def at_even_rate(
    frames: Iterable[tuple[float, Image]], fps: float
) -> Iterator[tuple[float, Image]]:
    """Frames with their times, dropped or repeated so that they play in real time at this rate."""
    due_s, shown = None, None
    for frame in frames:
        due_s = frame[0] if due_s is None else due_s
        while due_s < frame[0] + 0.5 / fps:
            yield shown if shown and due_s < frame[0] - 0.5 / fps else frame
            due_s += 1 / fps
        shown = frame


def letterboxed(image: Image, width: int, height: int) -> Image:
    """The picture scaled to fit, keeping its shape, with black around it."""
    if image.shape[:2] == (height, width):
        return image
    scale = min(width / image.shape[1], height / image.shape[0])
    across, down = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    left, top = (width - across) // 2, (height - down) // 2
    canvas = np.zeros((height, width, 3), dtype=np.uint8)
    canvas[top : top + down, left : left + across] = resized(image, across, down)
    return canvas
