"""Slack netting gathers into folds, in which its meshes crowd together."""

import math

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.sim.net.settings import NetSettings

# All assumed, from farm footage.
SHARES = np.array([0.25, 0.12, 0.08])  # of the netting, gathered by each of three sets of folds
SPACING_MESHES = (12, 60)
SHARPNESS = (0.45, 0.75)  # 0 is a gentle wave, and 1 a crease
MEANDER_RAD = 1.5


class Folds:
    """A map from places on the net's surface to the places that their netting has when flat."""

    def __init__(self, settings: NetSettings, rng: np.random.Generator) -> None:
        self._shares = settings.folds * SHARES
        spacing_m = settings.mesh_mm / 1000 * np.geomspace(*SPACING_MESHES, 100)
        waves = math.tau / rng.choice(spacing_m, len(SHARES))
        waves = waves * np.exp(1j * (rng.normal(0, 0.5) + rng.normal(0, (0.1, 0.3, 0.9))))
        meanders = 0.3j * waves * np.exp(rng.normal(0, 0.3, len(SHARES)))
        both = np.array([[waves.real, waves.imag], [meanders.real, meanders.imag]])
        if settings.is_closed:  # a whole number of folds goes round a pen
            lap = math.tau / settings.length_m
            both[:, 0] = lap * np.rint(both[:, 0] / lap)
        self._waves, self._meanders = both  # radians per metre, a column for each set
        self._across_m = self._waves / ((self._waves**2).sum(axis=0) + 1e-9)
        self._phases_rad = rng.uniform(0, math.tau, (2, len(SHARES)))
        self._sharpness = rng.uniform(*SHARPNESS, len(SHARES))

    def flattened(self, places_m: Floats) -> tuple[Floats, Floats]:
        """For ... x 2 places: those of their netting, and how many times as dense it lies."""
        if not self._shares.any():
            return places_m, np.ones(places_m.shape[:-1])
        phases = places_m @ self._waves + self._phases_rad[0]
        phases += MEANDER_RAD * np.sin(places_m @ self._meanders + self._phases_rad[1])
        # The density across a fold is a Poisson kernel, and the shift is its integral.
        r, cos = self._sharpness, np.cos(phases)
        density = 1 + ((1 - r**2) / (1 - 2 * r * cos + r**2) - 1) @ self._shares
        shifts = 2 * self._shares * np.arctan2(r * np.sin(phases), 1 - r * cos)
        return places_m + shifts @ self._across_m.T, density

    def gathered(self, flat_m: Floats) -> Floats:
        """Where the netting of these flat places lies."""
        places_m = flat_m.copy()
        for _ in range(40):  # steps this short converge in the densest fold
            places_m += 0.4 * (flat_m - self.flattened(places_m)[0])
        return places_m
