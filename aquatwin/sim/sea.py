"""How the sea moves: a current that changes with depth and time, and regular deep-water waves."""

import math
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.compiled import inlined
from aquatwin.core.settings import Settings
from aquatwin.sim.physics.hull import GRAVITY_M_S2
from aquatwin.sim.physics.vectors import Vector

BREAKING_STEEPNESS = 1 / 7  # height over length (Michell 1893)


class Sea(Settings):
    """Waves, and how the water's current varies. By default there are none, and it does not."""

    wave_height_m: float = Field(0.0, ge=0, le=5)
    """From crest to trough."""
    wave_period_s: float = Field(4.0, ge=1.5, le=20)
    """From one crest to the next."""
    wave_toward_deg: float = Field(45.0, ge=-360, le=360)
    """Where the waves travel to, clockwise from north."""
    current_halving_depth_m: float | None = Field(None, ge=1)
    """The current halves with every so much depth. Unset, it is the same all the way down."""
    current_swing: float = Field(0.0, ge=0, le=1)
    """The share by which the current rises and falls about its mean."""
    current_swing_period_s: float = Field(120.0, ge=10)
    """Of that rise and fall: minutes for eddies, 44,700 s for the tide."""

    @property
    def wavenumber_per_m(self) -> float:
        return (math.tau / self.wave_period_s) ** 2 / GRAVITY_M_S2

    def flow(self, time_s: float, current_m_s: Floats) -> "Flow":
        """The sea at one time, given the mean current at the surface.

        The waves build up over their first period, so a run starts in a steady state.
        """
        swing = 1 + self.current_swing * math.sin(math.tau * time_s / self.current_swing_period_s)
        built_up = math.sin(math.pi / 2 * min(time_s / self.wave_period_s, 1)) ** 2
        toward_rad = math.radians(self.wave_toward_deg)
        return Flow(
            current_north_m_s=swing * float(current_m_s[0]),
            current_east_m_s=swing * float(current_m_s[1]),
            fading_per_m=math.log(2) / (self.current_halving_depth_m or math.inf),
            amplitude_m=built_up * self.wave_height_m / 2,
            wavenumber_per_m=self.wavenumber_per_m,
            frequency_rad_s=math.tau / self.wave_period_s,
            waves_north=math.cos(toward_rad),
            waves_east=math.sin(toward_rad),
        )

    @model_validator(mode="after")
    def _waves_do_not_break(self) -> Self:
        highest_m = BREAKING_STEEPNESS * math.tau / self.wavenumber_per_m
        if self.wave_height_m > highest_m:
            raise ValueError(
                f"waves of {self.wave_period_s:g} s break above {highest_m:.2f} m: "
                "lower wave_height_m, or raise wave_period_s"
            )
        return self


class Flow(NamedTuple):
    """The undisturbed sea, in the form that compiled code takes."""

    current_north_m_s: float  # at the surface
    current_east_m_s: float
    fading_per_m: float  # of the current, with depth
    amplitude_m: float
    wavenumber_per_m: float
    frequency_rad_s: float
    waves_north: float  # the unit vector along which they travel
    waves_east: float


class Orbit(NamedTuple):
    """Where the waves have the water at one point, on its circle."""

    rise_m: float  # also the head of water that they add to the pressure there
    velocity_m_s: Vector
    acceleration_m_s2: Vector


@inlined
def current_at_depth(flow: Flow, depth_m: float) -> Vector:
    share = math.exp(-flow.fading_per_m * max(depth_m, 0.0))
    return share * flow.current_north_m_s, share * flow.current_east_m_s, 0.0


@inlined
def orbit(flow: Flow, point_m: Vector, time_s: float) -> Orbit:
    """Airy's linear waves: the water goes round circles that shrink with depth."""
    north, east, rate = flow.waves_north, flow.waves_east, flow.frequency_rad_s
    radius_m = flow.amplitude_m * math.exp(-flow.wavenumber_per_m * max(point_m[2], 0.0))
    phase_rad = flow.wavenumber_per_m * (north * point_m[0] + east * point_m[1]) - rate * time_s
    rise_m, behind_m = radius_m * math.cos(phase_rad), radius_m * math.sin(phase_rad)
    # Without this convective part, whatever the waves carry would slowly sink.
    lifted_m = flow.wavenumber_per_m * radius_m**2
    return Orbit(
        rise_m,
        (rate * rise_m * north, rate * rise_m * east, -rate * behind_m),
        (rate**2 * behind_m * north, rate**2 * behind_m * east, rate**2 * (rise_m - lifted_m)),
    )
