"""Random changes to how a picture looks that leave its labels true."""

import cv2
import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.numerics.images import recompressed

LUMA = np.array([0.299, 0.587, 0.114])  # ITU-R BT.601
LEVELS = np.linspace(0, 1, 256)[:, None]


def recolour(image: Image, rng: np.random.Generator) -> Image:
    """Another exposure, white balance and saturation."""
    saturation = rng.uniform(0.5, 1.4)
    mix = saturation * np.eye(3) + (1 - saturation) * LUMA
    gains = np.exp(rng.uniform(-0.35, 0.3) + rng.normal(0, 0.04, (3, 1)))
    return np.asarray(cv2.transform(image, gains * mix))


def submerge(image: Image, rng: np.random.Generator) -> Image:
    """As if through other water, with things adrift in it, and by another camera."""
    for share, change in (
        (0.4, _add_strands),
        (0.3, _add_specks),
        (0.5, _change_hue),
        (1.0, _change_water),
        (0.25, _blur),
        (0.25, _add_grain),
        (0.25, _compress),
    ):
        if rng.random() < share:
            image = change(image, rng)
    return image


def _add_strands(image: Image, rng: np.random.Generator) -> Image:
    """Weed, twigs and cords: long, thin and wavy."""
    drawn = image.copy()
    for _ in range(rng.integers(1, 4)):
        bends = np.sin(np.linspace(0, rng.uniform(2, 9), 24) + rng.uniform(0, 6))
        headings = rng.integers(2) * np.pi + rng.normal(0, 0.7) + rng.uniform(0, 0.6) * bends
        steps = rng.uniform(2, 8) * np.column_stack([np.cos(headings), np.sin(headings)])
        points = (rng.random(2) * image.shape[1::-1] + steps.cumsum(0)).astype(np.int32)
        colour = _dull_colour(rng)
        widths = np.linspace(rng.uniform(1.5, 5), 1, len(points) - 1).round().astype(int)
        for start, end, width in zip(points[:-1], points[1:], widths, strict=True):
            cv2.line(drawn, start.tolist(), end.tolist(), colour, int(width), cv2.LINE_AA)
    return _blend(image, drawn, rng.uniform(0.4, 1))


def _add_specks(image: Image, rng: np.random.Generator) -> Image:
    """Bubbles, marine snow and stains on the window."""
    drawn, colour = image.copy(), _dull_colour(rng)
    for centre in rng.random((rng.integers(2, 15), 2)) * image.shape[1::-1]:
        radius = int(1 + rng.exponential(1.2))
        cv2.circle(drawn, centre.astype(int).tolist(), radius, colour, cv2.FILLED, cv2.LINE_AA)
    return _blend(image, drawn, rng.uniform(0.3, 0.9))


def _change_hue(image: Image, rng: np.random.Generator) -> Image:
    """Lamps, white balance and infrared cameras leave little meaning in a colour."""
    saturation = rng.uniform(0, 1)
    mix = saturation * np.eye(3)[rng.permutation(3)] + (1 - saturation) * LUMA
    return np.asarray(cv2.transform(image, mix))


def _change_water(image: Image, rng: np.random.Generator) -> Image:
    """Each colour fades into a veil of scattered light, and the camera exposes anew."""
    transmitted = rng.uniform(0.45, 1) ** rng.uniform(0.5, 1.5, 3)
    veil = rng.uniform(0.1, 0.9) * rng.uniform(0.5, 1.1, 3)
    faded = LEVELS * transmitted + veil * (1 - transmitted)
    contrast, gamma = np.exp(rng.uniform((0, -0.5), (0.6, 0.4)))
    exposed = np.clip(contrast * (faded - 0.3) + 0.3, 0, 1) ** gamma
    return np.asarray(cv2.LUT(image, np.rint(255 * exposed).astype(np.uint8)[None]))


def _blur(image: Image, rng: np.random.Generator) -> Image:
    across, down = rng.uniform(0.3, 1.0, 2)
    return np.asarray(cv2.GaussianBlur(image, (5, 5), across, sigmaY=down))


def _add_grain(image: Image, rng: np.random.Generator) -> Image:
    grain = rng.uniform(1, 6) * rng.standard_normal((*image.shape[:2], 1), np.float32)
    return np.asarray(np.clip(image + grain, 0, 255), np.uint8)


def _compress(image: Image, rng: np.random.Generator) -> Image:
    return recompressed(image, int(rng.integers(35, 85)))


def _dull_colour(rng: np.random.Generator) -> list[float]:
    return list(rng.uniform(10, 255) * rng.uniform(0.7, 1, 3))


def _blend(image: Image, drawn: Image, opacity: float) -> Image:
    return np.asarray(cv2.addWeighted(image, 1 - opacity, drawn, opacity, 0))
