"""Drawn fish before a wall, and a detector that needs no training to find them."""

from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from aquatwin.core.detection import Box, Detection

WIDTH, HEIGHT, FPS = 160, 96, 10
RED, GREEN = (150, 20, 20), (20, 120, 20)


def wall():
    image = np.full((HEIGHT, WIDTH, 3), 170, np.uint8)
    image[-12:] = 110
    image[:, ::20] = 140
    return image


def frame(*xs, colour=RED, length=0.25):
    """A fish at each of these shares of the width, each one lower than the last."""
    image = wall()
    for lane, x in enumerate(xs):
        half_axes = round(length * WIDTH / 2), 7
        cv2.ellipse(image, (round(x * WIDTH), 25 + 25 * lane), half_axes, 0, 0, 360, colour, -1)
    return image


def swim(*stops, speed=0.6, **looks):
    """Frames of one fish that goes from stop to stop, at so many widths a second."""
    legs = [
        np.arange(start, end, np.sign(end - start) * speed / FPS) for start, end in pairwise(stops)
    ]
    return [frame(x, **looks) for x in np.concatenate(legs)]


def empty(seconds):
    return [wall()] * round(seconds * FPS)


def grainy(frames):
    """As a live camera gives them."""
    rng = np.random.default_rng(0)
    return [(x + rng.integers(-3, 4, (*x.shape[:2], 1))).astype(np.uint8) for x in frames]


def leftward(**looks):
    return empty(0.5) + swim(1.2, -0.2, **looks) + empty(1)


def rightward(**looks):
    return empty(0.5) + swim(-0.2, 1.2, **looks) + empty(1)


class RedDetector:
    """Stands in for `OnnxDetector`: whatever is red is a fish."""

    classes, size_px = ("fish",), WIDTH
    model = SimpleNamespace(path=Path(__file__))

    def __init__(self, *_):
        self.calls = 0

    def detect(self, image):
        self.calls += 1
        red = (image[..., 0] > 2 * image[..., 1].astype(int) + 10).astype(np.uint8)
        boxes = cv2.connectedComponentsWithStats(red)[2][1:].tolist()
        return [Detection("fish", Box(x, y, x + w, y + h), 0.9) for x, y, w, h, n in boxes if n > 9]
