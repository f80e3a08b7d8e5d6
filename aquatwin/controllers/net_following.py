"""Holds an ROV square to a net, at a stand-off, a place along it and a depth."""

from collections.abc import Sequence

import numpy as np

from aquatwin.controllers.pid import Gains, Pid
from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.settings import Settings

_SURGE = 0


class NetGains(Settings):
    """One loop for each axis, from its error to a fraction of full thrust."""

    # From `aquatwin tune net-approach --vehicle bluerov2-heavy --vehicle blueye`.
    surge: Gains = Gains(kp=0.29, ki=0.0541, kd=0.231, filter_s=0.0465, max_error=0.315)
    """From the range's error, in metres."""
    sway: Gains = Gains(kp=0.797, ki=0.358, kd=0.445, filter_s=0.0759)
    """From the error along the net, in metres."""
    heave: Gains = Gains(kp=1.12, ki=0.155, kd=0.453, filter_s=0.0961, max_error=0.5)
    """From the depth's error, in metres."""
    yaw: Gains = Gains(kp=0.496, ki=0.002, kd=0.00503, limit=0.3)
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
        return when_blind(commands, errors, surge=self._pid.integral[..., _SURGE])

    def reset(self, vehicles: Mask) -> None:
        """Start afresh for some vehicles of a batch."""
        self._pid.reset(vehicles[..., None])


def when_blind(commands: Floats, errors: Floats, surge: Floats) -> Floats:
    """The commands, with no thrust on an unmeasured axis but for `surge`, if that is in reverse."""
    holding_off = np.zeros_like(commands)
    holding_off[..., _SURGE] = np.minimum(surge, 0.0)
    return np.where(np.isnan(errors), holding_off, commands)


def body_errors(places: Floats, wanted: Floats) -> Floats:
    """A controller's errors, from (..., 4) ranges, places along the net, depths and yaws."""
    yaw_rad = places[..., 3].astype(np.float32)  # whose sine and cosine NumPy vectorises
    cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
    errors = wanted - places
    toward_m, along_m = -errors[..., 0], errors[..., 1].copy()
    errors[..., 0] = toward_m * cos + np.where(np.isnan(along_m), 0.0, along_m * sin)
    errors[..., 1] = along_m * cos - toward_m * sin
    return errors
