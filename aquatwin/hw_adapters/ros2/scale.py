"""What a full command is in the physical units that ROS messages carry."""

from typing import Self

from pydantic import PositiveFloat, model_validator

from aquatwin.core.settings import Settings


class FullScale(Settings):
    surge_n: PositiveFloat
    sway_n: PositiveFloat
    heave_n: PositiveFloat
    yaw_deg_s: PositiveFloat | None = None
    """For a robot that holds its own heading, and so takes a turn rate."""
    yaw_n_m: PositiveFloat | None = None
    """For one that takes a moment."""

    @model_validator(mode="after")
    def _turns_one_way(self) -> Self:
        if (self.yaw_deg_s is None) == (self.yaw_n_m is None):
            raise ValueError("give yaw_deg_s if the robot holds its own heading, or else yaw_n_m")
        return self
