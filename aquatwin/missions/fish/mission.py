"""What all of the fish's missions share: the watch for faults, and the way back up."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, NamedTuple, TypeAlias

from aquatwin.controllers.fish.onboard import SILENCE_S, SURFACE_M, SURFACING_S
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.step import Finding, Status, Step
from aquatwin.missions.fish.pilot import Order, Pilot

Plan: TypeAlias = Iterator[Order]  # one order for each tick


class WatchedSensor(NamedTuple):
    name: str
    timeout_s: float  # how long it may stay silent


SENSORS = {  # by their readings' names in an observation
    "depth_m": WatchedSensor("pressure sensor", 1.0),
    "heading_rad": WatchedSensor("compass", 2.0),
    "temperature_c": WatchedSensor("thermometer", 10.0),
    "tds": WatchedSensor("TDS probe", 15.0),
    "image": WatchedSensor("camera", 10.0),
}
ARRIVED_M = 0.05  # the paper's accuracy of depth
STUCK_S = 60.0  # twice what it takes to leave the surface


class Abort(Exception):
    """The error that ends a plan early. The message is the reason."""


class FishMission(ABC):
    """Follows `plan`, and then surfaces. Any fault cuts the plan short."""

    NEEDS: ClassVar[tuple[str, ...]] = ("depth_m", "heading_rad")  # keys of SENSORS

    def __init__(self, pilot: Pilot, max_depth_m: float) -> None:
        self.pilot = pilot
        self.max_depth_m = max_depth_m
        self.observation = Observation(0.0)
        self.findings: list[Finding] = []  # those of this tick
        self.log_received = 0  # how many entries of the fish's own log to acknowledge
        self._abort_reason = ""
        self._last_progress = Reading(0.0, 0.0)  # when, and at what depth, it last got anywhere
        self._heard_s = self._link_back_s = 0.0
        self._orders = self._whole_run()

    @abstractmethod
    def plan(self) -> Plan:
        """Runs once every sensor in NEEDS has reported. `observation` is always the newest."""

    def step(self, observation: Observation) -> Step:
        self.observation, self.findings = observation, []
        self.pilot.observe(observation)
        try:
            if not self._abort_reason:
                self._check_sensors()
                self._check_depth_limit()
            order = next(self._orders, None)
            self._check_progress(order)
        except Abort as abort:
            self._abort_reason = self._abort_reason or str(abort)
            self._orders = self._rise()
            order = next(self._orders, None)
        command = self.pilot.command(order or Order("ended"))
        command = replace(command, log_received=self.log_received)
        return Step(command, tuple(self.findings), self._status(order))

    def hold(self, order: Order, duration_s: float) -> Plan:
        end_s = self.pilot.time_s + duration_s
        while self.pilot.time_s < end_s:
            yield order

    def dive(self, depth_m: float, state: str = "diving") -> Plan:
        """Sink or rise to a depth."""
        while abs(depth_m - self.pilot.depth_m) > ARRIVED_M:
            yield Order(state, depth_m)

    def afloat(self) -> bool:
        depth_m = self.observation.fresh(self.observation.depth_m, SILENCE_S)
        return depth_m is not None and depth_m < SURFACE_M

    def expects_link(self) -> bool:
        """Whether silence is a fault just now."""
        return True

    def _whole_run(self) -> Plan:
        while any(getattr(self.observation, name) is None for name in self.NEEDS):
            yield Order("waiting")
        yield from self._resumable(self.plan())
        yield from self._rise()
        if not self.afloat():
            raise Abort(f"the fish had not surfaced after {SURFACING_S:g} s")

    def _resumable(self, plan: Plan) -> Plan:
        """A stopped fish surfaces, so its plan waits until it is resumed and back down."""
        pilot = self.pilot
        for order in plan:
            stopped_s, stopped_depth_m = pilot.time_s, pilot.depth_m
            yield order
            if not pilot.overruled:
                continue
            while pilot.overruled:
                yield order
            if order.depth_m is not None and not order.dive_s:
                yield from self._resumable(self.dive(stopped_depth_m, "returning"))
            pilot.resume_from(stopped_s)

    def _rise(self) -> Plan:
        end_s = self.pilot.time_s + SURFACING_S
        while not self.afloat() and self.pilot.time_s < end_s:
            yield Order("surfacing")

    def _check_sensors(self) -> None:
        """Silence from all is the link's fault, and from one its own. Video has its own link."""
        readings = {name: getattr(self.observation, name) for name in SENSORS}
        times_s = {name: reading.time_s if reading else 0.0 for name, reading in readings.items()}
        heard_s = max(time_s for name, time_s in times_s.items() if name != "image")
        if self.expects_link() and self.observation.time_s - heard_s > SILENCE_S:
            raise Abort("the link was lost")
        # What was measured while the link was down is not sent again, so timeouts start afresh.
        if heard_s - self._heard_s > SILENCE_S:
            self._link_back_s = heard_s
        self._heard_s = heard_s
        for name in self.NEEDS:
            if heard_s - max(times_s[name], self._link_back_s) > SENSORS[name].timeout_s:
                raise Abort(f"the {SENSORS[name].name} failed")

    def _check_depth_limit(self) -> None:
        if self.pilot.depth_m > self.max_depth_m:
            raise Abort(f"the fish passed its depth limit of {self.max_depth_m:g} m")

    def _check_progress(self, order: Order | None) -> None:
        pilot, last, time_s = self.pilot, self._last_progress, self.observation.time_s
        wanted_m = order.depth_m if order and self.expects_link() and not pilot.overruled else None
        arrived = wanted_m is None or abs(wanted_m - pilot.depth_m) <= ARRIVED_M
        if arrived or abs(pilot.depth_m - last.value) > ARRIVED_M:
            self._last_progress = Reading(time_s, pilot.depth_m)
        elif time_s - last.time_s > STUCK_S:
            raise Abort(
                f"the fish is stuck at {pilot.depth_m:.1f} m on its way to {wanted_m:.1f} m: "
                "check its ballast, the pressure hose and the depth of the bed"
            )

    def _status(self, order: Order | None) -> Status:
        if order is None:
            if self._abort_reason:
                return Status("ended", {}, "aborted", self._abort_reason)
            return Status("ended", {}, "done", "back at the surface")
        values = {
            "depth_m": self.observation.fresh(self.observation.depth_m, SILENCE_S),
            "heading_rad": self.observation.fresh(self.observation.heading_rad, SILENCE_S),
            "wanted_depth_m": order.depth_m,
            "wanted_heading_rad": order.heading_rad,
            "wanted_speed_m_s": order.speed_m_s,
        }
        return Status(order.state, {name: x for name, x in values.items() if x is not None})
