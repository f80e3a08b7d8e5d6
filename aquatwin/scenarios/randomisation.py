"""How far the real vehicle and its water may be from what a scenario says."""

from pydantic import Field

from aquatwin.core.settings import Settings


class Randomisation(Settings):
    """The spreads that each episode of `tune` or of an environment draws from."""

    mass: float = Field(0.2, ge=0, le=0.5)
    """Share by which the inertia differs, either way."""
    drag: float = Field(0.3, ge=0, le=0.5)
    """Share by which the drag differs, either way."""
    current_m_s: float = Field(0.2, ge=0, le=1)
    """The most current on top of the water's own, in any level direction."""
    density_kg_m3: float = Field(5.0, ge=0, le=30)
    """By how much the water's density differs, either way, which upsets the trim."""
    delay_s: float = Field(0.4, ge=0, le=1)
    """The most delay on top of the scenario's own. A real video link adds 0.2 to 0.4 s."""


class NetRandomisation(Randomisation):
    turbidity_ntu: float = Field(0.5, ge=0, le=20)
    """The most sediment on top of the water's own."""
    pose_noise: float = Field(0.01, ge=0, le=0.2)
    """The most noise on top of that on rendered nets, as a share of range and in radians of yaw."""


class FishRandomisation(Randomisation):
    density_kg_m3: float = Field(2.0, ge=0, le=30)
    """By how much the water's density differs, either way, which upsets the trim."""
    delay_s: float = Field(0.2, ge=0, le=1)
    """The most delay on top of the link's own, there and back."""
