"""The site file: what is true of one real vehicle at one real net, and how far it may go."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError
from aquatwin.core.pen import PenLayout
from aquatwin.core.settings import Settings, load_settings
from aquatwin.hw_adapters.address import Address

SITE_FILE = "site.toml"


class GradientSample(Settings):
    """The special mean gradient of this net, in this water."""

    range_m: float = Field(gt=0)
    """Where it was measured from."""
    value: float = Field(gt=0)


class NetSite(Settings):
    mesh_mm: float = Field(ge=5, le=200)
    """Bar length, knot to knot. Twice the true size would halve the real stand-off."""
    blind_limit_m: float = Field(ge=0, le=20)
    """How far the vehicle may go forward before it has seen the net."""
    vehicle: str | None = None
    """The preset or vehicle file from which that distance is reckoned. Unset, the scenario's."""
    gradient: GradientSample | None = None
    """Needed only to hold distance by the gradient."""
    pen: PenLayout | None = None
    """For a survey. Unset, the scenario's `mission.survey.pen`."""


class Site(Settings):
    format: Literal[1] = 1
    """Version of this file format."""
    robot: str
    """The URL scheme of the robot that was checked."""
    emulator: str | None = None
    """Set where the values may be simulated: the one URL that they can be used with."""
    min_depth_m: float = Field(ge=0)
    """The run ends above this depth. 0 allows the surface."""
    max_depth_m: float = Field(gt=0, le=300)
    """The run ends below this depth."""
    thrust_cap: float = Field(gt=0, le=1)
    """Largest share of an ROV's full force on any axis."""
    min_battery: float = Field(0.2, ge=0, lt=1)
    """The run ends below this share of a full charge."""
    camera: CameraModel | None = None
    """The camera under water. Frames are scaled to its size."""
    net: NetSite | None = None
    """Needed for net work."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.max_depth_m <= self.min_depth_m:
            raise ValueError("max_depth_m must be deeper than min_depth_m")
        if self.net is not None and self.camera is None:
            raise ValueError("[net] needs a [camera] table too; `aquatwin check` writes both")
        return self


def load_site(path: Path, address: Address) -> Site:
    site = load_settings(Site, path)
    if site.robot != address.scheme:
        raise InputError(
            f"{path}: robot: written for {site.robot}://, not {address.scheme}://; "
            "`aquatwin check URL` writes one for this robot"
        )
    if site.emulator not in (None, address.shown):
        raise InputError(
            f"{path}: emulator: its values may be simulated, so it is only for {site.emulator}; "
            "`aquatwin check URL` writes one for a real robot"
        )
    return site
