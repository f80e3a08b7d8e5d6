"""A water-quality survey: parallel transects, with a profile of depths at the end of each."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from aquatwin.core.fish import Thermocline, WaterSample
from aquatwin.core.settings import Settings
from aquatwin.missions.fish.mission import Abort, FishMission, Plan
from aquatwin.missions.fish.pilot import Order, Pilot
from aquatwin.missions.fish.sonde import Alarms, Range, Sonde, WaterLimits

LOOK_AHEAD_M = 2.0  # along a transect, to steer at; more than the fish's turning circle
TRANSECT_ALLOWANCE_S = 60.0  # on top of twice the time that its length should take
MIN_STEP_C = 1.0  # twice the thermometer's stated accuracy; less is mixed water
MIN_PROFILE_SAMPLES = 20
THICKNESSES_M = np.geomspace(0.1, 6.4, 13)
CANDIDATE_DEPTHS = 150


class SurveySettings(Settings):
    transects: int = Field(2, ge=1, le=100)
    """How many. Each lies to the right of the first, and is swum the other way from the last."""
    length_m: float = Field(12.0, ge=1, le=1000)
    spacing_m: float = Field(3.0, ge=0, le=100)
    heading_deg: float = Field(0.0, ge=-360, le=360)
    """Of the first, clockwise from north."""
    depth_m: float = Field(1.0, ge=0.15)
    """At which they are swum."""
    speed_m_s: float = Field(0.18, ge=0.02, le=2)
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
        survey, pilot = self._settings, self.pilot
        first_rad = math.radians(survey.heading_deg)
        cosine, sine = math.cos(first_rad), math.sin(first_rad)
        way = -1 if transect % 2 else 1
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


def find_thermocline(samples: Sequence[WaterSample]) -> Thermocline | None:
    """The smooth step that best fits temperature against depth; None if the profile spans none."""
    if len(samples) < MIN_PROFILE_SAMPLES:
        return None
    depth_m = np.array([sample.depth_m for sample in samples])
    water_c = np.array([sample.temperature_c for sample in samples])
    middles_m = np.linspace(depth_m.min(), depth_m.max(), CANDIDATE_DEPTHS)
    fits = []
    for thickness_m in THICKNESSES_M:
        steps = np.tanh(2 * (depth_m - middles_m[:, None]) / thickness_m)
        centred = steps - steps.mean(axis=1, keepdims=True)
        explained = (centred @ water_c) ** 2 / (centred**2).sum(axis=1)
        fits.append((explained.max(), middles_m[explained.argmax()], thickness_m))
    _, middle_m, thickness_m = max(fits)
    half_step_c, mean_c = np.polyfit(np.tanh(2 * (depth_m - middle_m) / thickness_m), water_c, 1)
    spanned = (
        depth_m.min() < middle_m - thickness_m / 2 and middle_m + thickness_m / 2 < depth_m.max()
    )
    if not spanned or 2 * abs(half_step_c) < MIN_STEP_C:
        return None
    return Thermocline(float(middle_m), float(mean_c - half_step_c), float(mean_c + half_step_c))
