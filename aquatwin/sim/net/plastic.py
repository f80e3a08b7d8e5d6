"""How a piece of plastic looks: its outline, its print and its creases."""

import cv2
import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats32
from aquatwin.sim.solids import Skin, lettering, linear_from_srgb, mottle

BLACK = (35, 35, 40)  # filled with soot, so never clear
# Bags and wrappers in air, as sRGB. Most are white, clear or blue.
COLOURS = (
    *[(245, 245, 245)] * 4,
    *[(215, 225, 235), (170, 175, 185)],
    *[(60, 120, 225), (130, 190, 240), (40, 190, 240), (80, 220, 200)],
    *[(225, 50, 45), (240, 210, 60), (245, 150, 40), (240, 150, 190), (60, 180, 80)],
    BLACK,
)
CLEAR_SHARE, PRINTED_SHARE = 0.25, 0.45
_SIDE_PX = 128
_SIZE = (_SIDE_PX, _SIDE_PX)


def film(rng: np.random.Generator) -> Skin:
    crumpling = rng.uniform(0.15, 1)
    colour = np.full((*_SIZE, 3), base := rng.choice(COLOURS), np.uint8)
    if rng.random() < PRINTED_SHARE:
        _print(colour, rng)
    relief = _creases(rng)
    flat = np.dstack([linear_from_srgb(colour), _outline(rng)])
    y, x = np.indices(_SIZE, np.float32)
    x, y = (axis + crumpling * (2 * relief + 3 * mottle(rng, _SIZE, (5, 5))) for axis in (x, y))
    crumpled = cv2.remap(flat, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)

    slope = np.tensordot(rng.normal(size=2), np.gradient(relief), 1)
    slope /= slope.std()
    shade = np.exp(crumpling * (0.45 * slope + 0.3 * relief) - 0.25)
    glints = rng.random() ** 2 * np.clip(slope - 1.2, 0, 1)
    thickness = rng.uniform(0.38, 0.6) if rng.random() < CLEAR_SHARE else rng.uniform(0.75, 1.2)
    thickness = 1.2 if tuple(base) == BLACK else thickness
    opacity = np.clip(thickness + 0.18 * np.abs(slope), 0, 1) * crumpled[..., 3]
    return Skin(crumpled[..., :3] * shade[..., None] + glints[..., None], opacity)


def _creases(rng: np.random.Generator) -> Floats32:
    """Sharp ridges at several scales, most of them running one way."""
    stretch = rng.uniform(0.2, 1)
    ridges = sum(
        np.abs(mottle(rng, _SIZE, (max(round(count * stretch), 2), count)))
        * count ** -rng.uniform(0.7, 1.5)
        for count in (4, 8, 16)
    )
    turn = cv2.getRotationMatrix2D((_SIDE_PX / 2,) * 2, rng.normal(0, 30), 1.2)
    relief = cv2.warpAffine(
        np.asarray(ridges, np.float32), turn, _SIZE, borderMode=cv2.BORDER_REFLECT
    )
    return np.asarray((relief - relief.mean()) / relief.std(), np.float32)


def _print(colour: NDArray[np.uint8], rng: np.random.Generator) -> None:
    for _ in range(rng.integers(1, 4)):
        ink, motif = rng.choice(COLOURS).tolist(), rng.random()
        if motif < 0.45:
            corner = rng.integers((15, 45), (50, 105)).tolist()
            cv2.putText(colour, lettering(rng, 5), corner, 0, rng.uniform(0.4, 1.1), ink, 2)
        elif motif < 0.65:
            period = rng.integers(8, 30)
            colour[:, np.arange(_SIDE_PX) % period < period / 2] = ink
        else:
            colour[mottle(rng, _SIZE, tuple(rng.integers(3, 12, 2))) > rng.uniform(0.3, 1.2)] = ink


def _outline(rng: np.random.Generator) -> Floats32:
    """A torn sheet or a sack, or a carrier bag with its two handles."""
    count = int(rng.integers(6, 14))
    angle = (np.arange(count) + rng.uniform(-0.4, 0.4, count)) * 2 * np.pi / count
    radius = rng.uniform(0.35, rng.uniform(0.5, 0.8), (count, 1))
    corners = np.clip(0.5 + radius * np.column_stack([np.cos(angle), np.sin(angle)]), 0.06, 0.94)
    outline = np.zeros(_SIZE, np.float32)
    if rng.random() < 0.4:
        mouth = rng.uniform(0.3, 0.42)
        corners[:, 1] = np.maximum(corners[:, 1], mouth)
        for across in rng.normal((0.3, 0.7), 0.03):
            centre, axes = np.array([[across, mouth - 0.05], [rng.uniform(0.02, 0.13), 0.2]])
            loop = (_SIDE_PX * centre).tolist(), (2 * _SIDE_PX * axes).tolist(), rng.normal(0, 15)
            cv2.ellipse(outline, loop, (1.0,), int(rng.integers(3, 11)))
    cv2.fillPoly(outline, [(corners * _SIDE_PX).astype(np.int32)], (1.0,))
    return np.asarray(cv2.GaussianBlur(outline, (0, 0), rng.uniform(1, 5)) > 0.45, np.float32)
