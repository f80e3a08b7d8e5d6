"""What a scenario says about the culvert and its fish. All defaults are assumed."""

from typing import Self

from pydantic import Field, model_validator

from aquatwin.core.passages import Side
from aquatwin.core.settings import Settings
from aquatwin.sim.camera import CameraSettings
from aquatwin.sim.wildlife import SpeciesName

MIN_CHANNEL_M = 0.3


class CulvertSettings(Settings):
    """A box that fish must swim through. The camera looks across it, through a window."""

    upstream: Side = "left"
    """The side of the picture that the water comes from."""
    window_m: float = Field(0.5, ge=0.3, le=2)
    """From the camera to the near side of the channel."""
    far_wall_m: float = Field(1.0, le=4)
    """From the camera to the far side."""
    height_m: float = Field(0.6, ge=0.4, le=3)
    """From floor to roof. The camera is halfway up."""
    view_deg: float = Field(0.0, ge=0, le=180)
    """Round the channel: 0 shows the swimmers' sides, 90 their backs, and 180 is upside down."""
    day_s: float = Field(160.0, ge=10)
    """From one noon to the next, shortened so that a run has both day and night."""
    weeds: int = Field(2, ge=0, le=20)
    """Strands that are caught on the floor and wave in the flow."""
    flotsam_per_min: float = Field(10.0, ge=0, le=120)
    """Leaves, twigs and clouds of bubbles that drift through."""
    sticks_per_min: float = Field(0.0, ge=0, le=120)
    """Branches, as long and thick as a fish, that drift through."""
    window_wear: float = Field(0.0, ge=0, le=1)
    """How scratched and overgrown the window is."""
    glare: float = Field(0.0, ge=0, le=1)
    """From the sun, and from a lamp at one side that burns out the fish near it."""

    @model_validator(mode="after")
    def _leaves_room_to_swim(self) -> Self:
        if self.far_wall_m - self.window_m < MIN_CHANNEL_M:
            raise ValueError(f"keep far_wall_m at least {MIN_CHANNEL_M} m beyond window_m")
        return self


class Habits(Settings):
    """How often fish do each thing, relative to the others."""

    ascend: float = Field(0.45, gt=0)
    """Swim straight through, upstream."""
    hover: float = Field(0.15, ge=0)
    """Hold station in view for a while, then go on upstream."""
    turn_back: float = Field(0.15, ge=0)
    """Come some of the way, or most of it, and leave as they came."""
    descend: float = Field(0.13, ge=0)
    """Swim downstream, head first."""
    drift: float = Field(0.12, ge=0)
    """Let the flow carry them downstream, tail first."""
    dash: float = Field(0.0, ge=0)
    """Shoot across the view, either way, in 0.3 to 0.7 s."""
    zigzag: float = Field(0.0, ge=0)
    """Go upstream in darts, up and down and now and then back."""


class TrafficSettings(Settings):
    fish_per_min: float = Field(20.0, ge=0, le=300)
    """How many come into view."""
    species: tuple[SpeciesName, ...] = Field(
        ("atlantic_salmon", "common_carp", "silver_carp", "nile_tilapia"), min_length=1
    )
    """Each is as likely as the others."""
    small_share: float = Field(0.1, ge=0, le=1)
    """Of arrivals that are fry, whose true name is "small fish"."""
    school_share: float = Field(0.2, ge=0, le=1)
    """Of arrivals that are schools."""
    largest_school: int = Field(4, ge=2, le=20)
    """The smallest is of two."""
    school_lag_s: float = Field(0.9, ge=0.2, le=5)
    """The longest time from one member of a school to the next. The shortest is 0.2 s."""
    wild_share: float = Field(0.0, ge=0, le=1)
    """Of arrivals that are of invented kinds, whose true name is "fish"."""
    eel_share: float = Field(0.0, ge=0, le=1)
    """Of arrivals that are eels."""
    giant_share: float = Field(0.0, ge=0, le=1)
    """Of arrivals that are one fish as long as the view is wide, or longer."""
    bunching: float = Field(0.0, ge=0, lt=1)
    """The share of every 20 s in which nothing arrives, so that the fish come in bursts."""
    animals_per_min: float = Field(0.0, ge=0, le=60)
    """Turtles, snakes and otters, which must not be counted."""
    habits: Habits = Habits()


class FishwayWorld(Settings):
    culvert: CulvertSettings = CulvertSettings()
    traffic: TrafficSettings = TrafficSettings()


class RecorderSettings(Settings):
    """What a surveillance camera and its recorder do to the picture."""

    ghosting: float = Field(0.0, ge=0, le=0.5)
    """The share of the frame before that noise reduction leaves in each one."""
    interlaced: bool = False
    """Whether every other row is 20 ms older."""
    infrared: bool = False
    """Whether the picture turns grey at night."""


class FishwaySensors(Settings):
    camera: CameraSettings = CameraSettings(width=416, height=234, white_balance=0.7)
    recorder: RecorderSettings = RecorderSettings()
