"""The picture of a passage, from which a person can check it."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box
from aquatwin.core.numerics.images import resized
from aquatwin.core.passages import Glimpse, Passage
from aquatwin.core.storage.files import replacing
from aquatwin.core.storage.jpeg import encode_jpeg
from aquatwin.reporting.drawing import GREEN, draw_box

WIDTH_PX = 640


def picture_name(number: int) -> PurePosixPath:
    return PurePosixPath("passages", f"{number:06}.jpg")


def write_picture(folder: Path, number: int, passage: Passage, images: Sequence[Image]) -> None:
    """The fish at its clearest, above two smaller frames that show it come and go."""
    coming, clearest, going = zip(images, passage.glimpses, strict=True)
    top = _marked(*clearest, WIDTH_PX, passage.direction)
    below = [_marked(*coming, WIDTH_PX // 2, "before"), _marked(*going, WIDTH_PX // 2, "after")]
    path = folder / picture_name(number)
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as partial:
        partial.write_bytes(encode_jpeg(np.vstack([top, np.hstack(below)])))


def _marked(image: Image, glimpse: Glimpse, width: int, label: str) -> Image:
    height = max(round(width * image.shape[0] / image.shape[1]), 1)
    canvas = resized(image, width, height).copy()
    draw_box(canvas, Box(*np.multiply(glimpse.box, 2 * (width, height))), GREEN, label)
    return canvas
