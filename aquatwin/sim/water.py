"""The water that everything is in."""

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from pydantic import Field

from aquatwin.core.arrays import Floats
from aquatwin.core.settings import Settings

MAX_PARTICLES = 10

JerlovType = Literal["I", "IA", "IB", "II", "III", "1C", "3C", "5C", "7C", "9C"]
Rgb: TypeAlias = tuple[float, float, float]


class Coefficients(NamedTuple):
    """How water treats light, per metre. Triples are red, green and blue: 600, 525 and 450 nm."""

    absorption: Rgb
    scattering: float  # measurements show it to be nearly the same in every colour
    downwelling: Rgb  # Kd: how daylight fades with depth


# Solonenko & Mobley 2015, Appl. Opt. 54:5392. Their scattering does not rise steadily with the
# type, so from IB to 5C it is that measured at 555 nm by Williamson & Hollins 2022, 61:9951.
JERLOV: dict[JerlovType, Coefficients] = {
    "I": Coefficients((0.228, 0.046, 0.018), 0.0017, (0.233, 0.049, 0.022)),
    "IA": Coefficients((0.228, 0.047, 0.022), 0.0035, (0.234, 0.050, 0.026)),
    "IB": Coefficients((0.228, 0.047, 0.024), 0.12, (0.241, 0.057, 0.034)),
    "II": Coefficients((0.228, 0.047, 0.024), 0.18, (0.270, 0.085, 0.062)),
    "III": Coefficients((0.229, 0.051, 0.039), 0.31, (0.324, 0.129, 0.124)),
    "1C": Coefficients((0.236, 0.068, 0.105), 0.45, (0.317, 0.121, 0.179)),
    "3C": Coefficients((0.239, 0.078, 0.154), 0.68, (0.380, 0.187, 0.319)),
    "5C": Coefficients((0.259, 0.127, 0.297), 1.27, (0.400, 0.277, 0.535)),
    "7C": Coefficients((0.301, 0.233, 0.542), 2.35, (0.527, 0.470, 0.924)),
    "9C": Coefficients((0.390, 0.430, 0.943), 3.12, (0.720, 0.826, 1.560)),
}

# What one NTU of sediment adds. Scattering is Kirk's rule of thumb; the rest is assumed, for a
# brown silt.
SEDIMENT = Coefficients((0.03, 0.04, 0.06), 1.0, (0.06, 0.07, 0.09))


class Water(Settings):
    """The water's optics and motion."""

    jerlov: JerlovType = "3C"
    """Optical type: I to III are oceanic, 1C to 9C coastal."""
    turbidity_ntu: float = Field(0.0, ge=0, le=100)
    """Suspended sediment on top of the type's own."""
    particles: float = Field(1.0, ge=0, le=MAX_PARTICLES)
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
        return np.array(
            [self.current_m_s * math.cos(toward), self.current_m_s * math.sin(toward), 0.0]
        )

    @property
    def visibility_m(self) -> float:
        """Of a black disc: 4.8 over the beam attenuation of green light (Davies-Colley 1988)."""
        optics = self.coefficients
        return float(4.8 / (optics.absorption[1] + optics.scattering))

    @property
    def coefficients(self) -> Coefficients:
        """Those of the Jerlov type, with the sediment's added."""
        own, ntu = JERLOV[self.jerlov], self.turbidity_ntu
        return Coefficients(
            _plus(own.absorption, ntu, SEDIMENT.absorption),
            own.scattering + ntu * SEDIMENT.scattering,
            _plus(own.downwelling, ntu, SEDIMENT.downwelling),
        )


def _plus(own: Rgb, ntu: float, per_ntu: Rgb) -> Rgb:
    return own[0] + ntu * per_ntu[0], own[1] + ntu * per_ntu[1], own[2] + ntu * per_ntu[2]
