"""Painting a fish. Its skin is its side view, with one of the paired fins in a strip below."""

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.sim.solids import Skin, linear_from_srgb, mottle
from aquatwin.sim.wildlife.species import TAIL_ROOT, Build, Fin, Markings, Species

LENGTH_PX = 320
TOP, STRIP, BOTTOM = -0.35, 0.33, 0.45  # down from the snout, in lengths
PAIRED_FIN_LENGTH = 0.14
FIN_OPACITY = 0.85
RAY_SPACING = 0.013

_PLACES = (np.arange(LENGTH_PX) + 0.5) / LENGTH_PX
_DOWN = TOP + (np.arange(round((BOTTOM - TOP) * LENGTH_PX))[:, None] + 0.5) / LENGTH_PX
_SHAPE = (len(_DOWN), LENGTH_PX)


def skin_places(places: Floats, down: Floats) -> Floats:
    """Where points of the side view are on the skin, as N x 2."""
    return np.column_stack([places.ravel(), (down.ravel() - TOP) / (BOTTOM - TOP)])


def paint(species: Species, rng: np.random.Generator) -> Skin:
    """One individual's skin."""
    build, markings = species.build, species.markings
    midline, half_depth = build.outline(_PLACES)
    height = (_DOWN - midline) / half_depth  # -1 at the back, 1 at the belly
    body = _soft(half_depth * (1 - np.abs(height)) + 0.003)
    flesh = body * np.clip((TAIL_ROOT + 0.06 - 0.03 * height**2 - _PLACES) / 0.04, 0, 1)

    stops = linear_from_srgb([markings.back, markings.flank, markings.belly])
    flank_at = rng.uniform(-0.3, 0.2)
    colour = np.dstack(
        [np.interp(height, (flank_at - 0.55, flank_at, 0.8), stop) for stop in stops.T]
    )
    shade = _pattern(build, markings, height, rng) * _head(build, markings, height)
    colour = _with_eye(colour * shade[..., None], build)

    fins, rays = _fins(build)
    fin_colour = linear_from_srgb(markings.fins) * (1 + 0.15 * rays[..., None])
    colour = fin_colour + (colour - fin_colour) * flesh[..., None]
    return Skin(colour, np.maximum(flesh, fins * (FIN_OPACITY + 0.05 * rays)))


def _soft(inside: Floats) -> Floats:
    """From a distance inside an edge to the share of a texel that is covered."""
    return np.clip(0.5 + inside * LENGTH_PX, 0, 1)


def _pattern(build: Build, markings: Markings, height: Floats, rng: np.random.Generator) -> Floats:
    """How scales, bars, stripes and spots darken the body."""
    trunk = np.clip((_PLACES - build.head * (1 - 0.25 * height**2)) / 0.01, 0, 1)
    along, round_body = _PLACES / markings.scale_size, 0.55 * height * build.depth
    diagonals = (along + sign * round_body / markings.scale_size * 1.3 for sign in (-1, 1))
    scale_edges = np.maximum(*(diagonal % 1 for diagonal in diagonals)) ** 3
    glitter = mottle(rng, _SHAPE, (90, 110)) * 0.12 * markings.gloss
    shade = 1 + trunk * (markings.scale_contrast * (0.4 - 1.4 * scale_edges) + glitter)

    upper = np.clip(0.9 - height, 0, 1) * trunk
    wander = mottle(rng, _SHAPE, (9, 12))
    if markings.bars:
        waves = np.sin(2 * np.pi * markings.bars * _PLACES / 0.62 + 0.5 * wander)
        shade *= 1 - 0.55 * upper * np.clip(2 * waves, 0, 1)
    if markings.stripes:
        waves = np.cos(np.pi * markings.stripes * (height + 0.25))
        narrowing = max(40 // markings.stripes**2, 1)
        shade *= 1 - 0.45 * upper * np.clip(waves, 0, 1) ** (2 * narrowing)
    shade *= np.exp(0.1 * wander + 0.2 * markings.gloss * mottle(rng, _SHAPE, (22, 5))) * (
        1 - 0.85 * _spots(build, markings.spots, rng)
    )
    return np.asarray(shade)


def _spots(build: Build, count: int, rng: np.random.Generator) -> Floats32:
    places = rng.uniform(0.12, TAIL_ROOT, count)
    midline, half_depth = build.outline(places)
    down = midline + half_depth * rng.uniform(-0.9, 0.15, count)
    spots = np.zeros(_SHAPE, np.float32)
    for x, y in (np.column_stack([places, down - TOP]) * LENGTH_PX).astype(int).tolist():
        cv2.circle(spots, (x, y), int(rng.integers(1, 3)), (rng.uniform(0.6, 1),), -1)
    return spots


def _head(build: Build, markings: Markings, height: Floats) -> Floats:
    """How the gill cover, its spot and the mouth darken the head."""
    behind_gill = _PLACES - build.head * (1 - 0.25 * height**2)
    gill = np.exp(-((behind_gill / 0.004) ** 2)) * (height > -0.6)
    cheek = np.exp(-(((behind_gill + 0.055) / 0.003) ** 2)) * (height > -0.2)
    mouth = np.exp(-(((_DOWN - 0.2 * _PLACES) / 0.003) ** 2)) * (0.33 * build.head > _PLACES)
    off_spot = np.hypot(_PLACES - build.head, 0.7 * (_DOWN + 0.2 * build.depth))
    spot = np.clip(3 * (1 - off_spot / (markings.gill_spot + 1e-9)), 0, 1)
    snout = np.clip(1 - _PLACES / build.head, 0, 1)
    darkening = np.maximum(0.6 * gill + 0.3 * cheek + 0.75 * mouth, 0.85 * spot)
    return np.asarray((1 - darkening) * (1 - 0.45 * snout))


def _with_eye(colour: Floats, build: Build) -> Floats:
    place = 0.36 * build.head
    midline, half_depth = build.outline(np.array(place))
    off_eye = np.hypot(_PLACES - place, _DOWN - midline + build.eye_height * half_depth)
    for radius, reflectance in ((0.075, 0.06), (0.064, 0.35), (0.042, 0.004)):  # rim, iris, pupil
        colour += (reflectance - colour) * _soft(radius * build.head - off_eye)[..., None]
    return colour


def _fins(build: Build) -> tuple[Floats, Floats]:
    """Where there is fin, and its rays, which run from -1 to 1."""
    midline, half_depth = build.outline(_PLACES)
    above, below = midline - half_depth - _DOWN, _DOWN - midline - half_depth
    edge_fins = [_edge_fin(fin, above) for fin in build.back_fins]
    edge_fins.append(_edge_fin(build.anal_fin, below))
    rays = np.sin(2 * np.pi * (_PLACES - 0.5 * np.maximum(above, below)) / RAY_SPACING)

    aft = (_PLACES - TAIL_ROOT) / (1 - TAIL_ROOT)
    spread = np.sin(np.pi / 2 * np.clip(aft, 0, 1)) * (build.tail_span - build.tail_root_depth)
    half_span = (build.tail_root_depth + spread) / 2
    outward = np.abs(_DOWN) / (build.tail_span / 2)
    notch = build.tail_fork * (1 - outward**1.4) - min(build.tail_fork, 0)
    tail = _soft(np.minimum(half_span - np.abs(_DOWN), 0.995 - notch - _PLACES)) * (aft > 0)
    rays = np.where(aft > 0, np.sin(28 * _DOWN / half_span), rays)

    out, across = _PLACES / PAIRED_FIN_LENGTH, _DOWN - (STRIP + BOTTOM) / 2
    blade = 0.011 + 0.026 * out
    paired = _soft(np.minimum(blade - np.abs(across), 0.9 * PAIRED_FIN_LENGTH - _PLACES - across))
    rays = np.where(_DOWN > STRIP, np.sin(12 * across / blade), rays)
    return np.maximum.reduce([*edge_fins, tail, paired]), rays


def _edge_fin(fin: Fin, off_body: Floats) -> Floats:
    """A fin on the back or the belly, which leans toward the tail."""
    along = (_PLACES - 0.45 * off_body - fin.start) / (fin.end - fin.start)
    profile = np.interp(along, (0, fin.peak / 3, fin.peak, 0.96, 1), (0, 0.65, 1, 0.45, 0))
    return np.asarray(_soft(fin.height * profile - off_body) * (profile > 0) * (off_body > -0.01))
