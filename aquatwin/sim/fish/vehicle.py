"""The fish's build. The defaults are the 730 mm fish of the YOLO-PWSL paper.

The paper gives outer dimensions only: a hull of 397 x 183 x 94 mm and a tail of 334 x 147 mm.
Every figure that does not follow from those is marked as assumed.
"""

from typing import Annotated

from pydantic import Field

from aquatwin.core.settings import Settings

Positive = Annotated[float, Field(ge=0.001, le=1000)]
Size = Annotated[float, Field(ge=0, le=1000)]
SixAxes = tuple[Size, Size, Size, Size, Size, Size]
Offset = Annotated[float, Field(ge=-1, le=1)]


class FishHull(Settings):
    """The body without the tail's fins. Six numbers run surge, sway, heave, roll, pitch, yaw."""

    volume_l: float = Field(3.9, ge=0.5, le=100)
    """An ellipsoid of the paper's dimensions, plus 0.3 l of tail. The mass follows from it."""
    height_m: float = Field(0.094, ge=0.02, le=1)
    """From the paper."""
    shrinkage_ml_m: float = Field(1.5, ge=0, le=100)
    """Volume lost for each metre of depth (assumed: acrylic, seals and hoses)."""
    righting_arm_m: float = Field(0.012, ge=0, le=0.2)
    """Height of the centre of buoyancy above the centre of gravity (assumed)."""
    inertia_kg_m2: tuple[Positive, Positive, Positive] = (0.008, 0.07, 0.075)
    """Roll, pitch and yaw (assumed: the ellipsoid's, plus the straight tail's)."""
    added_mass: SixAxes = (0.45, 1.6, 5.4, 0.004, 0.025, 0.006)
    """In kg and kg m2 (assumed: near the ellipsoid's in potential flow)."""
    linear_drag: SixAxes = (1.0, 0.5, 0.5, 0.01, 0.05, 0.01)
    """In N s/m and N m s/rad (assumed)."""
    quadratic_drag: SixAxes = (8.0, 12.0, 38.0, 0.002, 0.1, 0.03)
    """In N s2/m2 and N m s2/rad2 (assumed)."""
    fin_lift_kg_m: float = Field(17.0, ge=0, le=1000)
    """Pectoral lift over the product of surge and heave speeds (assumed: 2.5 a radian)."""


class TailLink(Settings):
    """An upright plate that tapers evenly."""

    length_m: float = Field(ge=0.02, le=1)
    """From its joint to its tip."""
    root_span_m: float = Field(ge=0.01, le=0.5)
    """Its height at the joint."""
    tip_span_m: float = Field(ge=0.01, le=0.5)
    """Its height at the tip."""


class Tail(Settings):
    """Two links, each swung by a servo. The paper gives their sum and the fin's span."""

    behind_m: float = Field(0.16, ge=0, le=1)
    """From the centre of gravity to the front joint (assumed)."""
    front: TailLink = TailLink(length_m=0.15, root_span_m=0.094, tip_span_m=0.06)
    rear: TailLink = TailLink(length_m=0.184, root_span_m=0.06, tip_span_m=0.147)
    drag_coefficient: float = Field(1.8, ge=0, le=5)
    """Of a plate across the flow (assumed)."""
    linear_drag_n_s_m3: float = Field(20.0, ge=0, le=500)
    """For each square metre of plate (assumed)."""
    servo_speed_deg_s: float = Field(400.0, ge=1, le=2000)
    """With no load (assumed: 0.15 s for 60 degrees)."""
    servo_torque_n_m: float = Field(2.0, gt=0, le=50)
    """At stall (assumed: a 20 kg cm servo)."""
    servo_travel_deg: float = Field(48.0, gt=0, le=80)
    """To either side: pulses of 1000 to 2000 microseconds."""


class SyringePair(Settings):
    """Two syringes on self-locking lead screws. All figures are assumed."""

    stroke_ml: float = Field(60.0, ge=1, le=200)
    """Of each."""
    rate_ml_s: float = Field(5.0, gt=0, le=100)
    """Of each, at full drive."""
    ahead_m: tuple[Offset, Offset] = (0.08, -0.06)
    """Where the fore and the aft one hold their water, ahead of the centre of gravity."""
    breakaway: float = Field(0.2, ge=0, lt=1)
    """Share of full drive that starts a piston."""
    friction: float = Field(0.12, ge=0, lt=1)
    """Share of full drive that a moving piston's seal takes."""
    back_pressure_per_m: float = Field(0.02, ge=0, le=1)
    """Share of full drive that each metre of depth takes, when pushing water out."""


class FishVehicle(Settings):
    """The robotic fish."""

    hull: FishHull = Field(default_factory=FishHull)
    tail: Tail = Field(default_factory=Tail)
    syringes: SyringePair = Field(default_factory=SyringePair)
    ballasted_for_kg_m3: float | None = Field(None, ge=990, le=1050)
    """Water in which it hovers with half-full syringes. Left out: the water that it is in."""
