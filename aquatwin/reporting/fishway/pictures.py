"""The picture of a passage or of an uncounted track, from which a person can check it."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box
from aquatwin.core.numerics.images import resized
from aquatwin.core.passages import Glimpse, Movement, Passage
from aquatwin.core.storage.files import replacing
from aquatwin.core.storage.jpeg import encode_jpeg
from aquatwin.reporting.drawing import AMBER, GREEN, Colour, draw_box
from aquatwin.reporting.fishway.count import CountRow

WIDTH_PX = 640


def picture_name(number: int, counted: bool) -> PurePosixPath:
    """`counted` is the counter's own decision."""
    return PurePosixPath("passages" if counted else "tracks", f"{number:06}.jpg")


def picture_of(entry: CountRow) -> PurePosixPath | None:
    return None if entry.id is None else picture_name(entry.id, entry.reason is None)


def write_picture(folder: Path, number: int, found: Movement, images: Sequence[Image]) -> None:
    """The fish at its clearest, above two smaller frames that show it come and go."""
    coming, clearest, going = zip(images, found.glimpses, strict=True)
    counted = isinstance(found, Passage)
    colour = GREEN if counted else AMBER
    top = _marked(*clearest, WIDTH_PX, colour, found.direction if counted else "not counted")
    below = [
        _marked(*view, WIDTH_PX // 2, colour, label)
        for view, label in ((coming, "before"), (going, "after"))
    ]
    path = folder / picture_name(number, counted)
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as partial:
        partial.write_bytes(encode_jpeg(np.vstack([top, np.hstack(below)])))


def _marked(image: Image, glimpse: Glimpse, width: int, colour: Colour, label: str) -> Image:
    height = max(round(width * image.shape[0] / image.shape[1]), 1)
    canvas = resized(image, width, height).copy()
    draw_box(canvas, Box(*np.multiply(glimpse.box, 2 * (width, height))), colour, label)
    return canvas
