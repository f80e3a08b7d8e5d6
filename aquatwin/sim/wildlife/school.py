"""Fish of one species that mill round a point, as they do in a pen or a pond."""

import numpy as np
from pydantic import Field

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.core.numerics.randomness import stream
from aquatwin.core.settings import Settings
from aquatwin.sim.solids import Solid
from aquatwin.sim.wildlife.body import Fish, Stroke
from aquatwin.sim.wildlife.species import SPECIES, SpeciesName

# All assumed.
CRUISE_LENGTHS_S = 0.6
STRIDE_LENGTHS = 0.5  # covered in one beat of the tail
SCHOOL_FLATNESS = 0.45  # its half height over its radius
BOB_LENGTHS, BOB_RAD_S = 0.2, 0.4
MAX_BEND = 1.2
DISTINCT_SKINS = 4


class SchoolSettings(Settings):
    """A school of live fish."""

    species: SpeciesName = "atlantic_salmon"
    """It gives their outline, fins and markings."""
    count: int = Field(12, ge=1, le=200)
    """How many fish."""
    centre_m: tuple[float, float, float] = (2.0, 0.0, 2.0)
    """North, east and depth of the point that they circle."""
    radius_m: float = Field(0.8, ge=0.1, le=50)
    """Of the widest circle."""
    length_m: float | None = Field(None, ge=0.02, le=2)
    """Their mean length. It defaults to that of a grown fish."""


class School:
    """Where the fish are is a function of time alone, so frames can be drawn in any order."""

    def __init__(self, settings: SchoolSettings, seed: int) -> None:
        self.settings = settings
        rng, count = stream(seed, f"school at {settings.centre_m}"), settings.count
        species = SPECIES[settings.species]
        self._fish = [Fish(species, rng) for _ in range(min(count, DISTINCT_SKINS))]
        self._lengths_m = (settings.length_m or species.length_m) * rng.uniform(0.85, 1.15, count)
        self._radii_m = settings.radius_m * np.sqrt(rng.uniform(0.25, 1, count))
        self._speeds_m_s = CRUISE_LENGTHS_S * self._lengths_m * rng.uniform(0.85, 1.15, count)
        self._clockwise = rng.choice([-1, 1])
        self._bearings_rad, self._phases_rad = rng.uniform(0, 2 * np.pi, (2, count))
        # Each has a level of its own, which keeps them from swimming through each other much.
        half_height_m = min(SCHOOL_FLATNESS * settings.radius_m, 0.7 * settings.centre_m[2])
        self._levels_m = half_height_m * (2 * (np.arange(count) + 0.5) / count - 1)

    def positions(self, time_s: float) -> Floats:
        """N x 3, in the world."""
        bearings = self._bearings(time_s)
        bob_m = BOB_LENGTHS * self._lengths_m * np.sin(BOB_RAD_S * time_s + self._phases_rad)
        north_m, east_m = self._radii_m * np.cos(bearings), self._radii_m * np.sin(bearings)
        return np.column_stack([north_m, east_m, self._levels_m + bob_m]) + self.settings.centre_m

    def solids(self, time_s: float) -> list[Solid]:
        headings = self._bearings(time_s) + self._clockwise * np.pi / 2
        beats = self._speeds_m_s * time_s / (STRIDE_LENGTHS * self._lengths_m)
        phases_rad = self._phases_rad + 2 * np.pi * beats
        bends = self._clockwise * np.minimum(self._lengths_m / self._radii_m, MAX_BEND)
        solids = []
        for i, position_m in enumerate(self.positions(time_s)):
            pose = Pose(position_m, rotation_from_euler(0.0, 0.0, headings[i]))
            stroke = Stroke(phases_rad[i], bend=bends[i])
            velocity_m_s = self._speeds_m_s[i] * pose.rotation[:, 0]
            fish = self._fish[i % len(self._fish)]
            solids.append(fish.solid(pose, self._lengths_m[i], stroke, velocity_m_s))
        return solids

    def _bearings(self, time_s: float) -> Floats:
        turned_rad = self._clockwise * self._speeds_m_s / self._radii_m * time_s
        return np.asarray(self._bearings_rad + turned_rad)
