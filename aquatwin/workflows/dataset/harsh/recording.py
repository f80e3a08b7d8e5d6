"""What lies between a clean rendering and a saved picture: silt, housing, overlays and codecs."""

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from aquatwin.core.arrays import Floats32, Image
from aquatwin.core.numerics.images import recompressed, resized
from aquatwin.core.segmentation import Region
from aquatwin.sim.solids import lettering, mottle
from aquatwin.workflows.dataset.conditions import log_uniform, one_of
from aquatwin.workflows.dataset.footage import graded, softened, unevenly_lit

UNTOUCHED = 0.08  # the share of frames that stay as the twin's camera made them
INKS = ((255,) * 3, (255,) * 3, (0,) * 3, (255, 255, 0), (0, 255, 0), (255, 90, 30), (0, 0, 255))
_FIELD = (45, 80)  # smooth fields are worked out on a grid of this shape

Regions = NDArray[np.uint8]


def recorded(
    image: Image, regions: Regions, photograph: Image | None, rng: np.random.Generator
) -> Image:
    """Whatever this hides is marked in `regions`."""
    if rng.random() < UNTOUCHED:
        return image
    picture = image.astype(np.float32)
    for chance, effect in (
        (0.3, _shadowed),
        (0.2, _silted),
        (0.25, _greyed),
        (0.2, _housed),
        (0.06, _banded),
    ):
        if rng.random() < chance:
            picture = effect(picture, rng)
    picture = graded(unevenly_lit(picture, rng), log_uniform(rng, 0.6, 1.6), rng)
    if rng.random() < 0.5:
        _relight_plastic(picture, regions == Region.PLASTIC, photograph, rng)
    if rng.random() < 0.25:
        _add_flecks(picture, rng)
    image = softened(picture, rng).clip(0, 255).astype(np.uint8)
    overlays = (0.06, _blot), (0.25, _caption), (0.15, _annotate), (0.07, _letterbox)
    for chance, overlay in overlays:
        if rng.random() < chance:
            overlay(image, regions, rng)
    return _encoded(image, rng)


def _spread(field: np.ndarray, picture: Floats32) -> Floats32:
    return np.asarray(cv2.resize(field, picture.shape[1::-1]), np.float32)[..., None]


def _shadowed(picture: Floats32, rng: np.random.Generator) -> Floats32:
    """Shadows of fish and gear, or the bright web that waves focus."""
    blotches = mottle(rng, _FIELD, tuple(rng.integers(3, 14, 2)))
    shadows = blotches - rng.uniform(0.5, 1.3), rng.uniform(-0.7, 0.3)
    shape, depth = one_of(rng, (shadows, shadows, (0.3 - np.abs(blotches), rng.uniform(-0.3, 0.5))))
    return picture * _spread(1 + depth * np.clip(shape * rng.uniform(1, 8), 0, 1), picture)


def _silted(picture: Floats32, rng: np.random.Generator) -> Floats32:
    """A cloud of silt or a smear on the port, in which the mesh fades with no rim."""
    density = mottle(rng, _FIELD, tuple(rng.integers(2, 8, 2))) + rng.uniform(-1.2, 0.8)
    opacity = _spread(np.clip(density * rng.uniform(0.4, 1.2), 0, rng.uniform(0.6, 1)), picture)
    cloud = cv2.blur(picture, (int(rng.integers(15, 120)),) * 2) * rng.uniform(0.85, 1.35)
    return np.asarray(picture + opacity * (cloud - picture), np.float32)


def _greyed(picture: Floats32, rng: np.random.Generator) -> Floats32:
    """A camera that balances its whites in full, or that overshoots."""
    mean = picture[::8, ::8].mean(axis=(0, 1)) + 3
    wanted = mean.mean() * rng.lognormal(0, one_of(rng, (0.08, 0.3)), 3)
    return np.asarray(picture + (wanted - mean).astype(np.float32) * picture / mean)


def _banded(picture: Floats32, rng: np.random.Generator) -> Floats32:
    """A flickering lamp or a faulty link gives some rows another colour."""
    first, last = np.sort(rng.integers(-len(picture) // 3, 4 * len(picture) // 3, 2)).clip(0)
    picture[first:last] *= rng.lognormal(0, 0.3, 3)
    return picture


def _housed(picture: Floats32, rng: np.random.Generator) -> Floats32:
    """The dark beyond a dome's rim or a lamp's beam."""
    y, x = np.mgrid[-0.56 : 0.56 : _FIELD[0] * 1j, -1 : 1 : _FIELD[1] * 1j]
    radius = np.hypot(x - rng.normal(0, 0.15), y - rng.normal(0, 0.1))
    lit = (rng.uniform(0.75, 1.25) - radius) / log_uniform(rng, 0.05, 0.8)
    return picture * _spread(lit.clip(rng.uniform(0, 0.2), 1), picture)


def _relight_plastic(
    picture: Floats32,
    plastic: NDArray[np.bool_],
    photograph: Image | None,
    rng: np.random.Generator,
) -> None:
    """Plastic near a lamp keeps its own colour, and real film has more detail than ours."""
    if not plastic.any():
        return
    film = picture[plastic].clip(0)
    shade = film.mean(axis=1, keepdims=True)
    shade = (shade / (shade.mean() + 1) + 1e-3) ** rng.uniform(0.6, 2)
    if photograph is not None:
        detail = photograph[plastic].mean(axis=1, keepdims=True) + 20
        shade = shade * (detail / detail.mean()) ** rng.uniform(0, 1)
    colour = 255 * rng.uniform(0.5, 1) * (1 - rng.random() * rng.permutation([0, rng.random(), 1]))
    tint = (film - film.mean(axis=0) * shade.clip(0, 2)) * rng.uniform(0, 0.7)
    picture[plastic] = film + rng.uniform(0.6, 1) * (colour * shade + tint - film)


def _add_flecks(picture: Floats32, rng: np.random.Generator) -> None:
    """Lit specks near the lens, out of focus and smeared."""
    flecks = np.zeros(picture.shape[:2], np.float32)
    smear = rng.normal(0, one_of(rng, (1, 12)), 2)
    for _ in range(round(log_uniform(rng, 3, 200))):
        start = rng.uniform(0, flecks.shape[::-1])
        first, last = np.rint([start, start + smear * rng.random()]).astype(int).tolist()
        cv2.line(flecks, first, last, (rng.lognormal(3.3, 0.7),), int(1 + rng.lognormal(0.6, 0.9)))
    picture += cv2.GaussianBlur(flecks, (0, 0), rng.uniform(0.6, 2.5))[..., None]


def _blot(image: Image, regions: Regions, rng: np.random.Generator) -> None:
    """Something smooth and featureless, which only its shade tells from open water."""
    height, width = regions.shape
    centre, length = rng.uniform(0, (width, height)), width * log_uniform(rng, 0.06, 0.5)
    outline = centre.tolist(), (length, length * rng.uniform(0.2, 0.9)), rng.uniform(0, 180)
    covered = cv2.ellipse(np.zeros_like(regions), outline, (1,), cv2.FILLED) > 0
    colour = rng.uniform(0, one_of(rng, (50, 220))) * rng.uniform(0.8, 1.15, 3)
    if (np.abs(image[covered] - colour).max(axis=1) < 25).mean() < 0.1:
        image[covered], regions[covered] = colour, Region.IN_FRONT


def _caption(image: Image, regions: Regions, rng: np.random.Generator) -> None:
    """A pilot's display: figures, on the picture or on plates."""
    ink, plate = one_of(rng, INKS), one_of(rng, (None, None, None, *INKS[1:4]))
    font, scale = int(rng.integers(0, 5)), log_uniform(rng, 0.35, 1.1)
    thickness = int(rng.uniform(1, 2 + 2 * scale))
    for _ in range(rng.integers(1, 9)):
        text = lettering(rng, round(log_uniform(rng, 1, 24)))
        x, y = (rng.beta(0.5, (0.8, 0.5)) * image.shape[1::-1]).astype(int).tolist()
        (width, height), _ = cv2.getTextSize(text, font, scale, thickness)
        corners = (x - 2, y - height - 2), (x + width + 2, y + 4)
        cv2.rectangle(regions, *corners, (Region.IN_FRONT,), cv2.FILLED)
        if plate:
            cv2.rectangle(image, *corners, plate, cv2.FILLED)
        cv2.putText(image, text, (x, y), font, scale, (0, 0, 0), thickness + 1, cv2.LINE_AA)
        cv2.putText(image, text, (x, y), font, scale, ink, thickness, cv2.LINE_AA)


def _annotate(image: Image, regions: Regions, rng: np.random.Generator) -> None:
    """Another program's dots, lines and boxes, through which the net still shows."""
    size = np.array(image.shape[1::-1])
    ink, radius = one_of(rng, INKS), int(rng.integers(1, 5))
    for dot in rng.uniform(0, size, (rng.choice([0, 5, 30]), 2)):
        cv2.circle(image, dot.astype(int).tolist(), radius, ink, cv2.FILLED)
    for _ in range(rng.integers(0, 5)):
        corner, ink = rng.uniform(0, 0.9 * size), one_of(rng, INKS)
        ends = np.array([corner, corner + size * rng.uniform(0.03, 0.35, 2)]).astype(int)
        (x0, y0), (x1, y1) = ends.tolist()
        if rng.random() < 0.35:
            window = image[y0:y1, x0:x1]
            window[:] = window + rng.uniform(0.2, 0.55) * np.subtract(ink, window)
        else:
            draw = one_of(rng, (cv2.rectangle, cv2.rectangle, cv2.line))
            draw(image, (x0, y0), (x1, y1), ink, int(rng.integers(1, 4)))
        cv2.putText(image, lettering(rng, 4), (x0, y0), 0, rng.uniform(0.3, 0.9), ink, 2)


def _letterbox(image: Image, regions: Regions, rng: np.random.Generator) -> None:
    axis = int(rng.random() < 0.7)
    bar, level = int(image.shape[axis] * rng.uniform(0.02, 0.2)), one_of(rng, (0, 0, 16, 255))
    for picture, value in ((image, level), (regions, Region.NO_NET)):
        lines = picture.swapaxes(0, axis)
        lines[:bar] = lines[-bar:] = value
    if rng.random() < 0.25:  # the corners that are left when a picture is levelled or stabilised
        size = regions.shape[::-1]
        turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.normal(0, 15), 1)
        outside = cv2.warpAffine(np.ones_like(regions), turn, size) == 0
        image[outside], regions[outside] = level, Region.NO_NET


def _encoded(image: Image, rng: np.random.Generator) -> Image:
    """Saved at some size, by some codec, and brought back to this size."""
    height, width = image.shape[:2]
    scale = one_of(rng, (1, 1, 1, rng.uniform(0.45, 1)))
    small = resized(image, 2 * round(scale * width / 2), 2 * round(scale * height / 2))
    codec = one_of(rng, ("none", "jpeg", "h264", "h264"))
    if codec == "jpeg":
        small = recompressed(small, int(rng.integers(25, 92)))
    elif codec == "h264":
        small = _through_h264(small, quantiser=int(rng.integers(22, 42)))
    return resized(small, width, height)


def _through_h264(image: Image, quantiser: int) -> Image:
    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = image.shape[:2]
    encoder.pix_fmt, encoder.thread_count = "yuv420p", 1
    encoder.options = {"qp": str(quantiser), "preset": "superfast", "tune": "zerolatency"}
    (packet,) = encoder.encode(av.VideoFrame.from_ndarray(image, format="rgb24"))
    (frame,) = av.CodecContext.create("h264", "r").decode(packet)
    return np.asarray(frame.to_ndarray(format="rgb24"), np.uint8)
