"""Domain randomisation: each episode's vehicle, water and link latency."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.scenarios.randomisation import Randomisation
from aquatwin.sim.physics.body import Records
from aquatwin.sim.water import Water


@dataclass(frozen=True)
class BatchRng:
    """A random generator that draws a row for each vehicle.

    With `copies`, the rows repeat in that many blocks, so that rival gains get the same draws.
    """

    generator: np.random.Generator
    copies: int = 1

    def uniform(self, low: float, high: float, count: int) -> Floats:
        return self._repeated(low + (high - low) * self.generator.random(count // self.copies))

    def signs(self, count: int) -> Floats:
        return np.copysign(1.0, self.uniform(-1, 1, count))

    def normal(self, count: int, width: int) -> Floats:
        return self._repeated(self.generator.standard_normal((count // self.copies, width)))

    def _repeated(self, rows: Floats) -> Floats:
        return rows if self.copies == 1 else np.concatenate([rows] * self.copies)


class Conditions(NamedTuple):
    """A row for each vehicle."""

    mass: Floats  # as multiples of the scenario's
    drag: Floats
    density: Floats
    current_m_s: Floats  # north, east and down
    murk: Floats  # 0: the scenario's water; 1: with all of the added sediment
    delay_s: Floats  # on top of the scenario's

    @classmethod
    def draw(cls, spread: Randomisation, water: Water, rng: BatchRng, count: int) -> Self:
        # The roots lean toward strong currents and long delays, which are what upset a loop.
        speed_m_s = spread.current_m_s * np.sqrt(rng.uniform(0, 1, count))
        delay_s = spread.delay_s * np.sqrt(rng.uniform(0, 1, count))
        toward_rad = rng.uniform(0, math.tau, count)
        current_m_s = np.full((count, 3), water.current_world_m_s)
        current_m_s[:, 0] += speed_m_s * np.cos(toward_rad)
        current_m_s[:, 1] += speed_m_s * np.sin(toward_rad)
        mass, drag, density = (
            rng.uniform(1 - share, 1 + share, count)
            for share in (spread.mass, spread.drag, spread.density_kg_m3 / water.density_kg_m3)
        )
        return cls(mass, drag, density, current_m_s, rng.uniform(0, 1, count), delay_s)

    def vary(self, hulls: Records) -> None:
        hulls["inertia"] *= self.mass[:, None]
        hulls["linear_drag"] *= self.drag[:, None]
        hulls["quadratic_drag"] *= self.drag[:, None]
