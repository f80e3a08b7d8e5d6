"""From where a mission wants the fish to the command that takes it there."""

import math
from typing import NamedTuple

from aquatwin.controllers.fish.depth import DepthGains, DepthLoop
from aquatwin.controllers.fish.onboard import TICK_S
from aquatwin.controllers.fish.swimming import HeadingLoop, SpeedLoop, StrokeSettings
from aquatwin.controllers.pid import Gains
from aquatwin.core.fish import ArmJoints, FishCommand, Gait, Syringes
from aquatwin.core.observation import Observation
from aquatwin.core.protocols import Controller
from aquatwin.core.settings import Settings

MAX_FLOW_AGE_S = 1.0


class FishGains(Settings):
    depth: DepthGains = DepthGains()
    heading: Gains = Gains(kp=0.8, ki=0.01, limit=0.35)
    """From the heading error to the tail's bias, both in radians."""
    speed: Gains = Gains(ki=0.1, limit=0.1)
    """From the speed error to a trim of the wanted speed. It needs a flow sensor."""


class Order(NamedTuple):
    """What a mission wants for one tick. With a state alone, the fish surfaces."""

    state: str
    depth_m: float | None = None
    heading_rad: float | None = None  # None: swim straight
    speed_m_s: float = 0.0
    arm: ArmJoints | None = None
    dive_s: float = 0.0  # how long the fish is to keep that depth by itself, if the link goes


class Pilot:
    """Runs the depth, heading and speed loops, and keeps the fish's place by dead reckoning.

    With no `depth_controller`, the depth is left to the fish's own loop.
    """

    def __init__(
        self, gains: FishGains, stroke: StrokeSettings, depth_controller: Controller | None
    ) -> None:
        self.time_s = self.depth_m = self.heading_rad = self.north_m = self.east_m = 0.0
        self.overruled = False  # its commands are not reaching the fish
        self._gains, self._stroke = gains, stroke
        self._depth = None if depth_controller is None else DepthLoop(gains.depth, depth_controller)
        self._heading = HeadingLoop(gains.heading)
        self._speed = SpeedLoop(gains.speed, stroke)
        self._dt_s = TICK_S
        self._measured_m_s = math.nan
        self._wanted_m_s = self._paused_s = 0.0

    def observe(self, observation: Observation) -> None:
        time_s = observation.time_s - self._paused_s
        self._dt_s = (time_s - self.time_s) or TICK_S  # the first tick comes at 0
        self.time_s = time_s
        self.overruled = observation.is_overruled
        if observation.depth_m is not None:
            self.depth_m = observation.depth_m.value
        if observation.heading_rad is not None:
            self.heading_rad = observation.heading_rad.value
        flow = observation.fresh(observation.velocity_m_s, MAX_FLOW_AGE_S)
        self._measured_m_s = math.nan if flow is None else flow.forward
        # Without a flow sensor, the fish is taken to have swum as fast as it was told.
        swum_m = (self._wanted_m_s if flow is None else flow.forward) * self._dt_s
        self.north_m += swum_m * math.cos(self.heading_rad)
        self.east_m += swum_m * math.sin(self.heading_rad)

    def resume_from(self, time_s: float) -> None:
        """Put the clock back to where a pause began, and forget what wound up in it."""
        self._paused_s += self.time_s - time_s
        self.time_s = time_s
        self._heading = HeadingLoop(self._gains.heading)
        self._speed = SpeedLoop(self._gains.speed, self._stroke)

    def command(self, order: Order) -> FishCommand:
        self._wanted_m_s = 0.0 if self.overruled else order.speed_m_s
        # Even at rest, a bent tail points the head a little.
        gait = self._gait(order) if order.speed_m_s or order.heading_rad is not None else Gait()
        if order.depth_m is None or self._depth is None or order.dive_s > 0:
            return FishCommand(gait, depth_m=order.depth_m, dive_s=order.dive_s, arm=order.arm)
        drive = float(self._depth.update(order.depth_m, self.depth_m, self._dt_s, order.speed_m_s))
        return FishCommand(gait, Syringes(drive, drive), arm=order.arm)

    def _gait(self, order: Order) -> Gait:
        beat = self._speed.update(order.speed_m_s, self._measured_m_s, self._dt_s)
        error_rad = 0.0 if order.heading_rad is None else order.heading_rad - self.heading_rad
        bias_rad = self._heading.update(error_rad, beat.frequency_hz, self._dt_s)
        return self._stroke.gait(float(beat.frequency_hz), float(beat.vigour), float(bias_rad))
