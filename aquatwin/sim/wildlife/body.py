"""One fish: its surface, and how swimming bends it."""

from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import Pose
from aquatwin.sim.solids import Solid, Surface, joined, sheet
from aquatwin.sim.wildlife.skin import BOTTOM, PAIRED_FIN_LENGTH, STRIP, paint, skin_places
from aquatwin.sim.wildlife.species import TAIL_ROOT, Build, Species

# A wave about one body long runs tailward and grows, to a tenth of the length at the tail's tip.
# These are the usual figures for a cruising fish, assumed for all of ours.
WAVELENGTH = 0.95
AMPLITUDE = np.polynomial.Polynomial([0.02, -0.08, 0.16])
EEL_WAVELENGTH, EEL_AMPLITUDE = 0.65, np.polynomial.Polynomial([0.015, 0.06])
EEL_ROLL = 0.6  # the share of its wave that shows from the side
PIVOT = 0.4  # the place along the fish that its pose refers to


class Stroke(NamedTuple):
    phase_rad: float = 0.0
    effort: float = 1.0  # 0 glides, 1 cruises
    bend: float = 0.0  # length over turning radius; positive turns right


class Fish:
    def __init__(self, species: Species, rng: np.random.Generator) -> None:
        self.species = species
        self._skin = paint(species, rng)
        self._straight = _straight_fish(species.build, fin_spread_rad=rng.uniform(0.2, 0.7))

    def solid(self, pose: Pose, length_m: float, stroke: Stroke, velocity_m_s: Floats) -> Solid:
        """The fish at one moment. Its axes are forward, right and down."""
        places, right, down = self._straight.vertices_m.T
        serpentine = self.species.build.serpentine
        swing, length = (EEL_AMPLITUDE, EEL_WAVELENGTH) if serpentine else (AMPLITUDE, WAVELENGTH)
        wave = swing(places) * np.sin(2 * np.pi * places / length - stroke.phase_rad)
        down = down + serpentine * EEL_ROLL * wave
        right = right + stroke.effort * wave + stroke.bend * (places - PIVOT) ** 2 / 2
        vertices_m = pose.to_world(length_m * np.column_stack([PIVOT - places, right, down]))
        surface = self._straight._replace(vertices_m=vertices_m)
        return Solid(
            surface, self._skin, self.species.name, velocity_m_s, self.species.markings.gloss
        )


def _straight_fish(build: Build, fin_spread_rad: float) -> Surface:
    """Vertices are (place from the snout, right, down), in lengths."""
    pectoral_at, pelvic_at = build.head + 0.005, build.deepest_at + 0.03
    paired = [
        _paired_fin(build, place, round_rad * side, fin_spread_rad, size)
        for place, round_rad, size in ((pectoral_at, 1.1, 1.0), (pelvic_at, 0.5, 0.65))
        for side in (-1, 1)
    ]
    return joined([_trunk(build), _upright_fins(build), *paired])


def _girth(build: Build, places: Floats, round_rad: Floats) -> Floats:
    """Points on the body, at angles round it from the belly."""
    midline, half_depth = build.outline(places)
    flattening = np.clip((TAIL_ROOT + 0.05 - places) / 0.3, 0, 1) ** 0.6
    right = half_depth * build.width / build.depth * flattening * np.sin(round_rad)
    return np.stack(
        np.broadcast_arrays(places, right, midline + half_depth * np.cos(round_rad)), -1
    )


def _side_on(grid: Floats) -> Surface:
    return sheet(grid)._replace(skin_places=skin_places(grid[..., 0], grid[..., 2]))


def _trunk(build: Build) -> Surface:
    places = 0.002 + (TAIL_ROOT + 0.03) * np.linspace(0, 1, 20) ** 1.3
    trunk = _side_on(_girth(build, places, np.linspace(0, 2 * np.pi, 15)[:, None]))
    # A little deeper than it is painted, to cover the roots of the upright fins.
    return trunk._replace(vertices_m=trunk.vertices_m * (1, 1, 1.05))


def _upright_fins(build: Build) -> Surface:
    """A sheet through the backbone, on which the skin shows the back, anal and tail fins."""
    places = np.linspace(build.head, 1, 16)
    midline, half_depth = build.outline(places)
    tallest = max(fin.height for fin in (*build.back_fins, build.anal_fin))
    reach = np.maximum(half_depth + tallest, build.tail_span / 2) + 0.01
    down = np.minimum(midline + np.outer([-1, 1], reach), STRIP)
    return _side_on(np.stack(np.broadcast_arrays(places, 0.0, down), axis=-1))


def _paired_fin(
    build: Build, place: float, round_rad: float, spread_rad: float, size: float
) -> Surface:
    root = _girth(build, np.array(place), np.array(round_rad))
    outward = np.array([0, np.sin(round_rad), 0.3 + np.cos(round_rad)])
    trailing = np.array([np.cos(spread_rad), 0, 0]) + np.sin(spread_rad) * outward
    across = np.array([-trailing[2], 0, trailing[0]])
    out, down = np.meshgrid([0, PAIRED_FIN_LENGTH], [STRIP, BOTTOM])
    offsets = out[..., None] * trailing + (down[..., None] - down.mean()) * across
    return sheet(root + size * offsets)._replace(skin_places=skin_places(out, down))
