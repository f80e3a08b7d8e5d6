"""Boxes and words on pictures."""

import cv2

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box

Colour = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
DARK: Colour = (22, 40, 47)
RED: Colour = (255, 59, 48)
AMBER: Colour = (255, 190, 60)
GREEN: Colour = (120, 220, 170)

BOX_MARGIN_PX = 5  # keeps the line off the rim of what it marks
FONT, FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.45


def draw_box(canvas: Image, box: Box, colour: Colour, label: str = "", line_px: int = 2) -> None:
    left, top = round(box.x0) - BOX_MARGIN_PX, round(box.y0) - BOX_MARGIN_PX
    right, bottom = round(box.x1) + BOX_MARGIN_PX, round(box.y1) + BOX_MARGIN_PX
    # An edge in contrast lets the line show on any water, and from a black-and-white printer.
    contrast = WHITE if colour == RED else DARK
    cv2.rectangle(canvas, (left, top), (right, bottom), contrast, line_px + 2 * (line_px // 2))
    cv2.rectangle(canvas, (left, top), (right, bottom), colour, line_px)
    if label:
        width = text_width(label) + 10
        left, top = max(min(left, canvas.shape[1] - width), 0), max(top - 18, 0)
        cv2.rectangle(canvas, (left, top), (left + width, top + 18), colour, -1)
        write_text(canvas, label, left + 5, top + 14, contrast)


def text_width(text: str) -> int:
    return cv2.getTextSize(text, FONT, FONT_SCALE, 1)[0][0]


def write_text(canvas: Image, text: str, left: int, baseline: int, colour: Colour) -> None:
    cv2.putText(canvas, text, (left, baseline), FONT, FONT_SCALE, colour, 1, cv2.LINE_AA)
