"""The seam where an autopilot outside a twin takes the place of the twin's own."""

from typing import NamedTuple, Protocol

from aquatwin.core.arrays import Floats


class HullState(NamedTuple):
    """The true motion, from which an autopilot's firmware simulates its own sensors."""

    position_m: Floats  # north, east, and depth as a pressure sensor would have it
    attitude_rad: Floats  # roll, pitch and heading
    velocity_m_s: Floats  # in the world's axes
    spin_rad_s: Floats  # in the body's axes


class Firmware(Protocol):
    @property
    def rate_hz(self) -> float:
        """The least rate of physics steps that it needs."""

    def exchange(self, hull: HullState, dt_s: float) -> Floats:
        """Run for one step, in real time, and give each thruster's signal from -1 to 1."""
