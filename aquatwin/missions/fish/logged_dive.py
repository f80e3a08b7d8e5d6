"""A dive with no link: the fish holds its depth by itself, and hands its log over afterwards."""

from pydantic import Field

from aquatwin.controllers.fish.onboard import MAX_DIVE_S, SURFACING_S
from aquatwin.core.fish import WaterSample
from aquatwin.core.observation import LogEntry
from aquatwin.core.settings import Settings
from aquatwin.missions.fish.mission import FishMission, Plan
from aquatwin.missions.fish.pilot import Order, Pilot
from aquatwin.missions.fish.sonde import Alarms, Sonde, WaterLimits


class LoggedDiveSettings(Settings):
    depth_m: float = Field(2.5, ge=0.3)
    """The depth that the fish holds by itself."""
    duration_s: float = Field(120.0, ge=10, le=MAX_DIVE_S)
    """From the start of the dive to the start of the way up."""

    @property
    def deepest_m(self) -> float:
        return self.depth_m


class LoggedDiveMission(FishMission):
    """A dive that the fish logs on board.

    If the link does last under water, readings are reported as they come.
    """

    NEEDS = (*FishMission.NEEDS, "temperature_c", "tds")

    def __init__(
        self, settings: LoggedDiveSettings, limits: WaterLimits, pilot: Pilot, max_depth_m: float
    ) -> None:
        super().__init__(pilot, max_depth_m)
        self._settings = settings
        self._sonde, self._alarms = Sonde(), Alarms(limits)
        self._due_back_s = 0.0

    def expects_link(self) -> bool:
        return self.pilot.time_s > self._due_back_s

    def plan(self) -> Plan:
        pilot = self.pilot
        end_s = pilot.time_s + self._settings.duration_s
        self._due_back_s = end_s + SURFACING_S
        while pilot.time_s < end_s:
            self._take_log()
            if sample := self._sonde.sample(self.observation, pilot):
                self._report(sample)
            yield Order("diving", self._settings.depth_m, dive_s=end_s - pilot.time_s)
        while self._take_log() or not (self.afloat() or self.expects_link()):
            yield Order("handing over" if self.afloat() else "surfacing")

    def _take_log(self) -> bool:
        """Report new entries, and say if any came. The fish repeats each until acknowledged."""
        entries = self.observation.log.value if self.observation.log else ()
        for entry in entries:
            if entry.number == self.log_received:
                self.log_received += 1
                self._report_entry(entry)
        return bool(entries)

    def _report_entry(self, entry: LogEntry) -> None:
        """One from before this run began is of another dive, perhaps in another pond."""
        if entry.time_s >= 0 and entry.temperature_c is not None:
            self._report(
                WaterSample(entry.time_s, 0.0, 0.0, entry.depth_m, entry.temperature_c, entry.tds)
            )

    def _report(self, sample: WaterSample) -> None:
        self.findings += [sample, *self._alarms.check(sample)]
