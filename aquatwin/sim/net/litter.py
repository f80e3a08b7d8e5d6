"""What the current presses against a net: plastic and drifting weed."""

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.net import NetPlace
from aquatwin.sim.net.plastic import film
from aquatwin.sim.net.shapes import Shape
from aquatwin.sim.solids import Skin, Solid, Surface, joined, linear_from_srgb, mottle, sheet

WEED_COLOURS = ((95, 70, 25), (125, 105, 35), (70, 120, 40), (110, 45, 40), (50, 60, 25))
CLEARANCE_M = 0.006  # in front of the twine


def plastic(shape: Shape, place: NetPlace, size_m: float, rng: np.random.Generator) -> Solid:
    """A bag or a torn piece of film, pressed flat or billowing."""
    cuts = (19, 19)
    x, y = np.meshgrid(*[np.linspace(-0.5, 0.5, cuts[0])] * 2)
    taper = 1 + rng.uniform(-0.9, 0.9) * x
    spread = x + 1j * y * taper * rng.uniform(0.45, 0.95)
    spread += 0.035 * (mottle(rng, cuts, (4, 4)) + 1j * mottle(rng, cuts, (4, 4)))
    folds = 0.06 * np.abs(mottle(rng, cuts, (6, 3))) + 0.025 * np.abs(mottle(rng, cuts, (9, 9)))
    folds += rng.choice([0, rng.uniform(0, 0.35)]) * np.cos(np.pi * x) * np.cos(np.pi * y)
    spread *= np.exp(1j * rng.uniform(0, 2 * np.pi))
    surface = _draped(shape, place, size_m * spread, size_m * folds)
    return Solid(surface, film(rng), "plastic", gloss=rng.uniform(0.2, 0.9))


def vegetation(shape: Shape, place: NetPlace, size_m: float, rng: np.random.Generator) -> Solid:
    """A clump of fronds that trail from one holdfast."""
    count = int(rng.integers(4, 16))
    trailing, width = rng.normal(np.pi / 2, 0.7), rng.uniform(0.3, 0.9) / count
    along = np.linspace(0, 1, 14)
    fronds = []
    for _ in range(count):
        heading = trailing + rng.normal(0, 0.5) + np.cumsum(rng.normal(0, 0.2, len(along)))
        ahead = np.exp(1j * heading)
        midrib = np.cumsum(ahead) / len(along) * rng.uniform(0.5, 1) - 0.4 * np.exp(1j * trailing)
        blade = width * np.sin(np.pi * (0.04 + 0.92 * along)) * rng.uniform(0.6, 1.2, len(along))
        spread = midrib + np.outer([-0.5, 0, 0.5], 1j * ahead * blade)
        lift = rng.uniform(0, 0.15) * along + rng.uniform(0, 0.03, spread.shape)
        fronds.append(_draped(shape, place, size_m * spread, size_m * lift))
    colour = linear_from_srgb(rng.choice(WEED_COLOURS))
    skin = Skin(colour * np.exp(0.35 * mottle(rng, (16, 64), (4, 12)))[..., None])
    return Solid(joined(fronds), skin, "vegetation")


def _draped(shape: Shape, place: NetPlace, spread_m: np.ndarray, lift_m: Floats) -> Surface:
    """A sheet that follows the net. `spread_m` is complex: along + i depth, from `place`."""
    along_m, depth_m = place.along_m + spread_m.real, place.depth_m + spread_m.imag
    off_the_net = (CLEARANCE_M + lift_m)[..., None] * shape.normal(along_m, depth_m)
    return sheet(shape.point(along_m, depth_m) - off_the_net)
