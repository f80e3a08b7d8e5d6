"""Solids that ride on a moving net: the plastic pressed against it, and loose ropes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.randomness import stream
from aquatwin.sim.net import Net
from aquatwin.sim.net.shapes import Flat, Located, Shape
from aquatwin.sim.props.gear import ROPE_COLOURS
from aquatwin.sim.solids import Skin, Solid, linear_from_srgb, tube

# All assumed.
ROPE_RADIUS_M = 0.011
ROPE_DROP_M = (1.0, 3.0)  # from the knot at its top to that at its foot
ROPE_LAY_M = 0.025  # from one strand to the next
LEAST_REACH = 0.5  # as a share of the most
_ROPE_POINTS = 48
_PLACES_TRIED = 6


@dataclass(frozen=True)
class Rider:
    solid: Solid
    vertices: Located  # where each is held: over which place, and how far off it

    @classmethod
    def of(cls, solid: Solid, shape: Shape) -> Self:
        return cls(solid, shape.locate(solid.surface.vertices_m))

    @property
    def along_m(self) -> float:
        return float(self.vertices.along_m[0])

    def vertices_m(self, shape: Shape) -> Floats:
        along_m, depth_m, off_m = self.vertices
        return shape.point(along_m, depth_m) - off_m[:, None] * shape.normal(along_m, depth_m)

    def on(self, shape: Shape) -> Solid:
        return replace(
            self.solid,
            surface=self.solid.surface._replace(vertices_m=self.vertices_m(shape)),
            velocity_m_s=shape.velocity_m_s(self.along_m, float(self.vertices.depth_m[0])),
        )


def loose_ropes(net: Net, seed: int) -> list[Rider]:
    """Each is tied to the wall at both ends, and stands off it in a loop that sags."""
    settings, rng = net.settings, stream(seed, "loose ropes")
    ropes = []
    for _ in range(settings.pen.loose_ropes):
        drop_m = min(rng.uniform(*ROPE_DROP_M), settings.depth_m)
        share = np.linspace(0, 1, _ROPE_POINTS)
        depth_m = rng.uniform(0, settings.depth_m - drop_m) + drop_m * share
        along_m = _clear_of_defects(net, rng) + rng.normal(0, 0.2) * share
        reach_m = settings.pen.loose_rope_reach_m * rng.uniform(LEAST_REACH, 1)
        off_m = ROPE_RADIUS_M + (reach_m - 2 * ROPE_RADIUS_M) * np.sin(np.pi * share**1.4)
        unrolled = tube(np.column_stack([-off_m, along_m, depth_m]), ROPE_RADIUS_M, sides=6)
        ropes.append(Rider.of(Solid(unrolled, _laid_rope(drop_m, rng)), Flat()))
    return ropes


def _clear_of_defects(net: Net, rng: np.random.Generator) -> float:
    """Of a few random places along the wall, the farthest from any defect."""
    defects_m = np.array([defect.place.along_m for defect in net.defects])
    tried_m = rng.uniform(-0.5, 0.5, _PLACES_TRIED) * net.settings.length_m
    room_m = [np.abs(net.settings.offset_m(defects_m, x)).min(initial=np.inf) for x in tried_m]
    return float(tried_m[np.argmax(room_m)])


def _laid_rope(length_m: float, rng: np.random.Generator) -> Skin:
    around, along = np.ogrid[0:1:16j, 0:1:1024j]
    strands = 0.8 + 0.25 * np.sin(2 * np.pi * (along * length_m / ROPE_LAY_M + 3 * around))
    return Skin(linear_from_srgb(rng.choice(ROPE_COLOURS)) * strands[..., None])
