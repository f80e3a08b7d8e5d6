"""Holds an ROV square to a net, at a stand-off, a place along it and a depth."""

from collections.abc import Sequence

import numpy as np

from aquatwin.controllers.pid import Gains, Pid
from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.settings import Settings

_SURGE = 0


class NetGains(Settings):
    """One loop for each axis, from its error to a fraction of full thrust."""

    surge: Gains = Gains(kp=0.35, ki=0.09, kd=0.24, filter_s=0.04, max_error=0.45)
    """From the range's error, in metres."""
    sway: Gains = Gains(kp=0.55, ki=0.2, kd=0.3, filter_s=0.05)
    """From the error along the net, in metres."""
    heave: Gains = Gains(kp=0.55, ki=0.08, kd=0.35, filter_s=0.05, max_error=0.5)
    """From the depth's error, in metres."""
    yaw: Gains = Gains(kp=0.6, ki=0.02, limit=0.3)
    """From the angle to the net, in radians."""

    @property
    def axes(self) -> tuple[Gains, Gains, Gains, Gains]:
        return self.surge, self.sway, self.heave, self.yaw


class NetFollower:
    """The built-in net controller. Given a list of gains, each vehicle of a batch has its own."""

    def __init__(self, gains: NetGains | Sequence[NetGains]) -> None:
        self._pid = Pid(gains.axes if isinstance(gains, NetGains) else [own.axes for own in gains])

    def update(self, errors: Floats, dt_s: float) -> Floats:
        """Surge, sway, heave and yaw commands for (..., 4) errors in the same order.

        The errors are the range minus the stand-off, the wanted minus the actual position along
        the net, the wanted minus the actual depth (all in metres), and the angle to turn clockwise
        (in radians).

        An axis whose error is NaN gets no thrust, with one exception. Surge keeps any steady
        reverse thrust that it has learned, or the current would carry a blind vehicle into the net.
        """
        commands = self._pid.update(errors, dt_s)
        holding_off = np.minimum(self._pid.integral[..., _SURGE], 0.0)
        blind = np.isnan(errors[..., _SURGE])
        commands[..., _SURGE] = np.where(blind, holding_off, commands[..., _SURGE])
        return commands

    def reset(self, vehicles: Mask) -> None:
        """Start afresh for some vehicles of a batch."""
        self._pid.reset(vehicles[..., None])
