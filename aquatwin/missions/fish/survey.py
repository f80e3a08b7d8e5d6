"""A water-quality survey: parallel transects, with a profile of depths at the end of each."""

import math

from pydantic import Field

from aquatwin.core.fish import WaterSample
from aquatwin.core.settings import Settings
from aquatwin.missions.fish.mission import Abort, FishMission, Plan
from aquatwin.missions.fish.pilot import Order, Pilot
from aquatwin.missions.fish.sonde import Alarms, Range, Sonde, WaterLimits
from aquatwin.missions.fish.thermocline import find_thermocline

LOOK_AHEAD_M = 2.0  # the fish steers at a point this far up the line: more than its turning circle
TRANSECT_ALLOWANCE_S = 60.0  # on top of twice the time that its length should take


class SurveySettings(Settings):
    transects: int = Field(2, ge=1, le=100)
    """How many lines to swim, to and fro. The later ones lie to the right of the first."""
    length_m: float = Field(12.0, ge=1, le=1000)
    """Length of each transect."""
    spacing_m: float = Field(3.0, ge=0, le=100)
    """Distance from one transect to the next."""
    heading_deg: float = Field(0.0, ge=-360, le=360)
    """Heading of the first transect, clockwise from north."""
    depth_m: float = Field(1.0, ge=0.15)
    """Depth of the transects."""
    speed_m_s: float = Field(0.18, ge=0.02, le=2)
    """Speed through the water, along a transect."""
    profile_m: Range = (0.3, 3.0)
    """Top and bottom of the profiles."""

    @property
    def deepest_m(self) -> float:
        return max(self.depth_m, self.profile_m[1])


class SurveyMission(FishMission):
    NEEDS = (*FishMission.NEEDS, "temperature_c", "tds")

    def __init__(
        self, settings: SurveySettings, limits: WaterLimits, pilot: Pilot, max_depth_m: float
    ) -> None:
        super().__init__(pilot, max_depth_m)
        self._settings = settings
        self._sonde, self._alarms = Sonde(), Alarms(limits)
        self._profiles: list[WaterSample] = []

    def plan(self) -> Plan:
        for order in self._course():
            if sample := self._sonde.sample(self.observation, self.pilot):
                self.findings += [sample, *self._alarms.check(sample)]
                if order.state == "profiling":
                    self._profiles.append(sample)
            yield order

    def _course(self) -> Plan:
        top_m, bottom_m = self._settings.profile_m
        for transect in range(self._settings.transects):
            yield from self.dive(self._settings.depth_m)
            yield from self._swim(transect)
            yield from self.dive(top_m)
            # Down and up again, so that the thermometer's lag cancels.
            yield from self.dive(bottom_m, "profiling")
            yield from self.dive(top_m, "profiling")
            if thermocline := find_thermocline(self._profiles):
                self.findings.append(thermocline)

    def _swim(self, transect: int) -> Plan:
        """Steer onto a transect's line by dead reckoning, and follow it to its far end."""
        survey, pilot = self._settings, self.pilot
        first_rad = math.radians(survey.heading_deg)
        cosine, sine = math.cos(first_rad), math.sin(first_rad)
        way = -1 if transect % 2 else 1  # against the first transect, or with it
        distance_m = survey.length_m + survey.spacing_m
        end_s = pilot.time_s + TRANSECT_ALLOWANCE_S + 2 * distance_m / survey.speed_m_s
        while pilot.time_s < end_s:
            along_m = pilot.north_m * cosine + pilot.east_m * sine
            if way * (along_m - survey.length_m / 2) >= survey.length_m / 2:
                return
            aside_m = transect * survey.spacing_m - (pilot.east_m * cosine - pilot.north_m * sine)
            heading_rad = first_rad + math.atan2(aside_m, way * LOOK_AHEAD_M)
            yield Order("transect", survey.depth_m, heading_rad, survey.speed_m_s)
        raise Abort(f"the fish made no headway on transect {transect + 1}")
