"""Boxes in pixels, on photographs that a viewer turns upright by their EXIF tag."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import PIL.Image
from PIL.ExifTags import Base

from aquatwin.core.detection import Box, Detection
from aquatwin.core.errors import InputError
from aquatwin.perception.labels.dataset import repaired, scaled

Size = tuple[float, float]  # width and height

# The EXIF orientations that swap rows and columns, and whether x and y then run backwards.
QUARTER_TURNS = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


def upright_shares(
    labels: Iterable[Detection], drawn_px: Size | None, image: Path, repairs: Counter[str]
) -> tuple[Detection, ...]:
    """Labels that were drawn on a picture of this size, in shares of the upright one.

    Some tools ignore the tag. Their size tells: it lies the way that the pixels are stored.
    With no size, the boxes are taken to be on the upright picture.
    """
    stored_px, turn = _as_stored(image)
    width, height = drawn_px or (stored_px[::-1] if turn else stored_px)
    shares = repaired((scaled(label, 1 / width, 1 / height) for label in labels), repairs)
    if turn and (width - height) * (stored_px[0] - stored_px[1]) > 0:
        repairs["boxes turned upright with their photograph"] += len(shares)
        return tuple(replace(label, box=_turned(label.box, *turn)) for label in shares)
    return shares


def _as_stored(image: Path) -> tuple[Size, tuple[bool, bool] | None]:
    try:
        with PIL.Image.open(image) as picture:
            return picture.size, QUARTER_TURNS.get(picture.getexif().get(Base.Orientation, 1))
    except (OSError, PIL.Image.DecompressionBombError) as error:
        raise InputError(f"{image}: cannot read this picture") from error


def _turned(box: Box, x_backwards: bool, y_backwards: bool) -> Box:
    x0, x1 = (1 - box.y1, 1 - box.y0) if x_backwards else (box.y0, box.y1)
    y0, y1 = (1 - box.x1, 1 - box.x0) if y_backwards else (box.x0, box.x1)
    return Box(x0, y0, x1, y1)
