"""Drawing findings on frames."""

import math

import cv2
import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box
from aquatwin.core.images import resized, shrunk
from aquatwin.reporting.net.survey import Source
from aquatwin.reporting.net.wording import clock

Colour = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
DARK: Colour = (22, 40, 47)
RED: Colour = (255, 59, 48)
AMBER: Colour = (255, 190, 60)
GREEN: Colour = (120, 220, 170)

VIDEO_SIDE_PX = 640
STRIP_PX = 24
BOX_MARGIN_PX = 5  # keeps the line off the rim of the hole
FONT, FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.45
MAX_NAME_LETTERS = 28

CLOSE_UP_SIZE_PX = (720, 480)
CLOSE_UP_BOXES = 5  # the height of a close-up, in defects: enough net to recognise the spot
MIN_CLOSE_UP_PX = 240  # of the source, or it would be enlarged to a blur


def annotated(image: Image, source: Source, row: int) -> Image:
    """A small copy of a frame, with what was sighted boxed and a strip of readings above."""
    small = shrunk(image, VIDEO_SIDE_PX)
    height, width = small.shape[:2]
    canvas = np.empty((height + STRIP_PX, width, 3), dtype=np.uint8)
    strip, picture = canvas[:STRIP_PX], canvas[STRIP_PX:]
    picture[:] = small
    scale = width / image.shape[1]
    for sighting in source.sightings.get(row, ()):
        _draw_box(picture, Box(*(edge * scale for edge in sighting.box)), AMBER)
    for defect in source.defects.values():
        if math.isclose(defect.time_s, source.frames.time_s[row]):
            _draw_box(picture, Box(*(edge * scale for edge in defect.box)), RED, str(defect.id))
    _draw_readings(strip, source, row)
    return canvas


def close_up(image: Image, box: Box) -> Image:
    """The part of a frame around a defect, with the defect boxed."""
    height, width = image.shape[:2]
    shape = CLOSE_UP_SIZE_PX[0] / CLOSE_UP_SIZE_PX[1]
    side = max(CLOSE_UP_BOXES * max(box.width, box.height), MIN_CLOSE_UP_PX)
    across, down = min(round(side * shape), width), min(round(side), height)
    left = round(np.clip(box.centre[0] - across / 2, 0, width - across))
    top = round(np.clip(box.centre[1] - down / 2, 0, height - down))
    scale = min(CLOSE_UP_SIZE_PX[0] / across, CLOSE_UP_SIZE_PX[1] / down)
    crop = image[top : top + down, left : left + across].copy()
    canvas = resized(crop, math.ceil(across * scale), math.ceil(down * scale))
    _draw_box(canvas, Box(*(np.subtract(box, (left, top, left, top)) * scale)), RED)
    return canvas


def _draw_box(canvas: Image, box: Box, colour: Colour, label: str = "") -> None:
    left, top = round(box.x0) - BOX_MARGIN_PX, round(box.y0) - BOX_MARGIN_PX
    right, bottom = round(box.x1) + BOX_MARGIN_PX, round(box.y1) + BOX_MARGIN_PX
    # A dark edge lets the line show on any water.
    cv2.rectangle(canvas, (left, top), (right, bottom), DARK, 4)
    cv2.rectangle(canvas, (left, top), (right, bottom), colour, 2)
    if label:
        left, top = max(left, 0), max(top - 18, 0)
        cv2.rectangle(canvas, (left, top), (left + _width(label) + 10, top + 18), colour, -1)
        _write(canvas, label, left + 5, top + 14, WHITE)


def _draw_readings(strip: Image, source: Source, row: int) -> None:
    frames = source.frames
    hindrance = frames.hindrance(row)
    state = "judged" if hindrance is None else f"not judged: {hindrance}"
    readings = [clock(frames.time_s[row]), source.name[-MAX_NAME_LETTERS:]]
    if math.isfinite(frames.range_m[row]):
        readings.insert(1, f"{frames.range_m[row]:.2f} m")
    state_left = max(strip.shape[1] - _width(state) - 8, 0)
    strip[:] = DARK
    _write(strip, "    ".join(readings), 8, 16, WHITE)
    strip[:, max(state_left - 8, 0) :] = DARK
    _write(strip, state, state_left, 16, GREEN if hindrance is None else AMBER)


def _width(text: str) -> int:
    return cv2.getTextSize(text, FONT, FONT_SCALE, 1)[0][0]


def _write(canvas: Image, text: str, left: int, baseline: int, colour: Colour) -> None:
    cv2.putText(canvas, text, (left, baseline), FONT, FONT_SCALE, colour, 1, cv2.LINE_AA)
