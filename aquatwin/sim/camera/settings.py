"""What a scenario says about its camera."""

import math
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from aquatwin.core.camera import CameraModel
from aquatwin.core.settings import Settings

MAX_SIDE_PX = 3840


class CameraSettings(Settings):
    """The simulated camera. It sets its own gain, as real ones do."""

    width: int = Field(640, ge=32, le=MAX_SIDE_PX)
    """Of the picture, in pixels."""
    height: int = Field(360, ge=32, le=MAX_SIDE_PX)
    """Of the picture, in pixels."""
    hfov_deg: float = Field(72.0, ge=10, le=130)
    """The field across, under water and before distortion."""
    rate_hz: float = Field(10.0, ge=1, le=60)
    """Frames a second."""
    exposure_s: float = Field(1 / 60, ge=1e-4, le=0.1)
    """A longer one gives more motion blur and less noise."""
    distortion: tuple[float, float, float, float, float] = (0.0, 0.0, 0.0, 0.0, 0.0)
    """OpenCV's k1, k2, p1, p2, k3."""
    noise: float = Field(1.0, ge=0, le=10)
    """Sensor noise, as a multiple of a typical ROV camera's; 0 for none."""
    white_balance: float = Field(0.1, ge=0, le=1)
    """How much of the water's colour cast the camera removes."""
    vividness: float = Field(1.0, ge=0, le=2)
    """The contrast and saturation that the camera adds: 0 is none, 1 typical."""

    @property
    def model(self) -> CameraModel:
        ideal = CameraModel.from_hfov(self.width, self.height, math.radians(self.hfov_deg))
        return ideal.model_copy(update={"distortion": self.distortion})

    @model_validator(mode="after")
    def _lens_reaches_the_corners(self) -> Self:
        corners = np.array([[0.0, 0.0], [self.width - 1, self.height - 1]])
        if not np.allclose(self.model.project(self.model.rays(corners)), corners, atol=1.0):
            raise ValueError("distortion is too strong for this field: lower it or hfov_deg")
        return self
