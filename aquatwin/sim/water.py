"""The water that everything is in."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from aquatwin.core.arrays import Floats
from aquatwin.core.settings import Settings

JerlovType = Literal["I", "IA", "IB", "II", "III", "1C", "3C", "5C", "7C", "9C"]


class Water(Settings):
    """The water's optics and motion."""

    jerlov: JerlovType = "3C"
    """Optical type: I to III are oceanic, 1C to 9C coastal."""
    turbidity_ntu: float = Field(0.0, ge=0, le=100)
    """Suspended sediment on top of the type's own."""
    particles: float = Field(1.0, ge=0, le=10)
    """Drifting specks, as a multiple of a typical farm's."""
    daylight: float = Field(1.0, ge=0, le=2)
    """Light at the surface: 1 is a bright day, 0 is night."""
    density_kg_m3: float = Field(1025.0, ge=990, le=1050)
    """997 for fresh water, 1025 for the sea."""
    current_m_s: float = Field(0.0, ge=0, le=3)
    """Speed of the current."""
    current_toward_deg: float = Field(90.0, ge=-360, le=360)
    """Where the current flows to, clockwise from north."""

    @property
    def current_world_m_s(self) -> Floats:
        toward = math.radians(self.current_toward_deg)
        return np.array([math.cos(toward), math.sin(toward), 0.0]) * self.current_m_s
