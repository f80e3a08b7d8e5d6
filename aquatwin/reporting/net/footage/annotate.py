"""Drawing findings on frames."""

import math
from collections.abc import Iterable

import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box
from aquatwin.core.numerics.images import resized, shrunk
from aquatwin.missions.inspector.survey.entries import Entry
from aquatwin.missions.inspector.survey.survey import Source
from aquatwin.reporting.drawing import (
    AMBER,
    DARK,
    GREEN,
    RED,
    WHITE,
    Colour,
    draw_box,
    text_width,
    write_text,
)
from aquatwin.reporting.wording import clock

VIDEO_SIDE_PX = 640
STRIP_PX = 24
MAX_NAME_LETTERS = 28

CLOSE_UP_SIZE_PX = (720, 480)
CLOSE_UP_BOXES = 5  # the height of a close-up, in defects: enough net to recognise the spot
MIN_CLOSE_UP_PX = 240  # of the source, or it would be enlarged to a blur


def annotated(
    image: Image, source: Source, row: int, defects: Iterable[Entry], boxed: bool = True
) -> Image:
    """A small copy of a frame, with what was sighted boxed and a strip of readings above."""
    small = shrunk(image, VIDEO_SIDE_PX)
    height, width = small.shape[:2]
    canvas = np.empty((height + STRIP_PX, width, 3), dtype=np.uint8)
    strip, picture = canvas[:STRIP_PX], canvas[STRIP_PX:]
    picture[:] = small
    scale = width / (source.width_px or image.shape[1])
    for sighting in source.sightings.get(row, ()) if boxed else ():
        draw_box(picture, Box(*(edge * scale for edge in sighting.box)), AMBER)
    for defect in defects if boxed else ():
        if defect.box and math.isclose(defect.time_s or 0.0, source.frames.time_s[row]):
            draw_box(picture, Box(*(edge * scale for edge in defect.box)), RED, str(defect.id))
    _draw_readings(strip, source, row)
    return canvas


def close_up(image: Image, box: Box, colour: Colour = RED) -> Image:
    """The part of a frame around a defect, with the defect boxed."""
    height, width = image.shape[:2]
    shape = CLOSE_UP_SIZE_PX[0] / CLOSE_UP_SIZE_PX[1]
    side = max(CLOSE_UP_BOXES * max(box.width, box.height), MIN_CLOSE_UP_PX)
    across = min(round(side * shape), round(max(height * shape, box.width)), width)
    down = min(round(side), round(max(width / shape, box.height)), height)
    left = round(np.clip(box.centre[0] - across / 2, 0, width - across))
    top = round(np.clip(box.centre[1] - down / 2, 0, height - down))
    scale = min(CLOSE_UP_SIZE_PX[0] / across, CLOSE_UP_SIZE_PX[1] / down)
    crop = image[top : top + down, left : left + across].copy()
    canvas = resized(crop, math.ceil(across * scale), math.ceil(down * scale))
    draw_box(canvas, Box(*(np.subtract(box, (left, top, left, top)) * scale)), colour, line_px=5)
    return canvas


def _draw_readings(strip: Image, source: Source, row: int) -> None:
    frames = source.frames
    hindrance = frames.hindrance(row)
    state = "judged" if hindrance is None else f"not judged: {hindrance}"
    readings = [clock(frames.time_s[row]), source.name[-MAX_NAME_LETTERS:]]
    if math.isfinite(frames.range_m[row]):
        readings.insert(1, f"{frames.range_m[row]:.2f} m")
    state_left = max(strip.shape[1] - text_width(state) - 8, 0)
    strip[:] = DARK
    write_text(strip, "    ".join(readings), 8, 16, WHITE)
    strip[:, max(state_left - 8, 0) :] = DARK
    write_text(strip, state, state_left, 16, GREEN if hindrance is None else AMBER)
