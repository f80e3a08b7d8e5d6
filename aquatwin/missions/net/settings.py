"""What a net mission is asked to do."""

from typing import Self

from pydantic import Field, model_validator

from aquatwin.core.pen import PenLayout
from aquatwin.core.settings import Settings


class Sweep(Settings):
    """A section of net to inspect in level lanes, from where the net is first seen."""

    width_m: float = Field(8.0, gt=0, le=500)
    """Length of each lane, to the right of the start."""
    top_m: float = Field(1.0, ge=0)
    """Depth of the section's upper edge."""
    bottom_m: float = Field(4.0, gt=0, le=100)
    """Depth of its lower edge."""
    speed_m_s: float = Field(0.25, gt=0, le=1)
    """Speed over the net."""
    overlap: float = Field(0.25, ge=0, le=0.9)
    """Least share of the picture's height that neighbouring lanes have in common."""

    @model_validator(mode="after")
    def _bottom_is_below_top(self) -> Self:
        if self.bottom_m <= self.top_m:
            raise ValueError("bottom_m must be deeper than top_m")
        return self


class PenSurvey(Settings):
    """Laps of a pen's wall, from the top down, and then spokes over its bottom."""

    smallest_hole_mm: float | None = Field(None, ge=5, le=1000)
    """Given, it sets the range and speed, in place of `standoff_m` and `speed_m_s`."""
    visibility_m: float | None = Field(None, gt=0, le=200)
    """How far a black disc shows, which limits that range. Unset, it is told the twin's."""
    speed_m_s: float = Field(0.3, gt=0, le=1)
    """Speed over the net, at the full stand-off."""
    overlap: float = Field(0.2, ge=0, le=0.9)
    """Least share of the picture that neighbouring laps, or spokes, have in common."""
    closest_m: float = Field(0.5, ge=0.2, le=5)
    """The least range, in cloudy water and for a second look."""
    return_share: float = Field(0.25, ge=0, le=2)
    """Time for going back to what was missed, as a share of the time before."""
    bottom: bool = False
    """Go on from the wall to the bottom, which needs a camera that tilts."""
    pen: PenLayout | None = None
    """The pen that the mission is told of. Unset, it is told the twin's."""


class NetTask(Settings):
    standoff_m: float = Field(1.0, ge=0.2, le=5)
    """Distance to hold from the camera to the net."""
    search_speed_m_s: float = Field(0.2, gt=0, le=0.5)
    """Forward speed while the net has yet to be seen. A survey creeps at 0.1 m/s."""
    blind_limit_m: float = Field(2.5, ge=0, le=20)
    """The search for the net goes no further than this."""
    lost_limit_s: float = Field(15.0, gt=0, le=600)
    """The mission gives up when the net stays out of sight this long."""
    battery_reserve: float = Field(0.25, ge=0, lt=1)
    """The mission stops at this share of a full charge, which is left to bring the vehicle home."""
    lights: float = Field(0.5, ge=0, le=1)
    """Lamp power."""
    inspection_rate_hz: float = Field(5.0, gt=0, le=60)
    """The most frames a second that are searched for defects."""
    sweep: Sweep | None = None
    """A section to inspect. Without one, the vehicle holds its place in front of the net."""
    survey: PenSurvey | None = None
    """Inspect a whole pen instead."""

    @model_validator(mode="after")
    def _has_one_job(self) -> Self:
        if self.sweep and self.survey:
            raise ValueError("give sweep or survey, not both")
        return self
