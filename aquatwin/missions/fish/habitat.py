"""See a school, name its species, and judge the water at the depth that the species prefers."""

import math
from collections import defaultdict
from collections.abc import Generator, Mapping, Sequence
from itertools import chain
from statistics import median
from typing import NamedTuple

from pydantic import Field

from aquatwin.core.detection import Detection
from aquatwin.core.fish import HabitatCheck, Quantity, SpeciesSighting, WaterSample
from aquatwin.core.numerics.scalars import clamp
from aquatwin.core.observation import Reading
from aquatwin.core.settings import Settings
from aquatwin.missions.fish.mission import Abort, FishMission, Plan
from aquatwin.missions.fish.pilot import Order, Pilot
from aquatwin.missions.fish.sonde import Sonde
from aquatwin.missions.fish.species import Needs, species_key

MIN_FRAMES = 8  # frames with fish in them, before a species is named: 4 s of the detector
MIN_SHARE = 0.7  # of the detections' summed confidence, that the leading species must have
WATCH_S = 3.0  # how long the fish lies still after it last saw one
SEARCH_SPEED_M_S = 0.1
SEARCH_TURN_RAD = math.radians(45)  # always this far from the heading, so the fish circles
SHALLOWEST_M = 0.3
LIMIT_MARGIN_M = 0.5  # kept between a target and the depth limit
SOAK_S = 15.0  # five time constants of the thermometer
MEASURE_S = 15.0


class HabitatSettings(Settings):
    species_table: str | None = None
    """Your own .csv of species and their limits, in place of the built-in one."""
    search_depth_m: float = Field(0.8, ge=0.15)
    """The depth at which the fish circles and looks."""
    search_s: float = Field(120.0, gt=0, le=3600)
    """How long it looks before it gives up."""

    @property
    def deepest_m(self) -> float:
        return self.search_depth_m


class _School(NamedTuple):
    species: str
    share: float
    last_seen: Reading[tuple[Detection, ...]]


class HabitatMission(FishMission):
    NEEDS = (*FishMission.NEEDS, "temperature_c", "tds", "image")

    def __init__(
        self,
        settings: HabitatSettings,
        table: Mapping[str, Needs],
        pilot: Pilot,
        max_depth_m: float,
    ) -> None:
        super().__init__(pilot, max_depth_m)
        self._settings, self._table = settings, table

    def plan(self) -> Plan:
        yield from self.dive(self._settings.search_depth_m)
        species, share, last_seen = yield from self._identify()
        if (needs := self._table.get(species)) is None:
            raise Abort(f"saw {species}, which is not in the species table; add a row for it")
        self.findings.append(
            SpeciesSighting(last_seen.time_s, species, share, needs.depth_m, last_seen.value)
        )
        top_m = max(needs.depth_m[0], SHALLOWEST_M)
        bottom_m = clamp(needs.depth_m[1], top_m, self.max_depth_m - LIMIT_MARGIN_M)
        if top_m > bottom_m:
            raise Abort(f"{species} keeps below {top_m:g} m, too near or past the depth limit")
        samples = yield from self._measure((top_m + bottom_m) / 2)
        self.findings += _judge(samples, needs)

    def _measure(self, depth_m: float) -> Generator[Order, None, list[WaterSample]]:
        """Report the water all the way there, and return the samples from that depth."""
        sonde, measured = Sonde(), []
        soaking = self.hold(Order("soaking", depth_m), SOAK_S)
        measuring = self.hold(Order("measuring", depth_m), MEASURE_S)
        for order in chain(self.dive(depth_m), soaking, measuring):
            if sample := sonde.sample(self.observation, self.pilot):
                self.findings.append(sample)
                if order.state == "measuring":
                    measured.append(sample)
            yield order
        return measured

    def _identify(self) -> Generator[Order, None, _School]:
        pilot, depth_m = self.pilot, self._settings.search_depth_m
        votes: dict[str, float] = defaultdict(float)
        frames, seen_s, end_s = 0, pilot.time_s, pilot.time_s + self._settings.search_s
        while pilot.time_s < end_s:
            if (detections := self.observation.detections) and detections.value:
                frames, seen_s = frames + 1, pilot.time_s
                for detection in detections.value:
                    votes[species_key(detection.label)] += detection.confidence
                leader = max(votes, key=votes.__getitem__)
                share = votes[leader] / sum(votes.values())
                if frames >= MIN_FRAMES and share >= MIN_SHARE:
                    return _School(leader, share, detections)
            if pilot.time_s - seen_s < WATCH_S:
                yield Order("watching", depth_m)
            else:
                heading_rad = pilot.heading_rad + SEARCH_TURN_RAD
                yield Order("searching", depth_m, heading_rad, SEARCH_SPEED_M_S)
        raise Abort("no one species stood out" if frames >= MIN_FRAMES else "no school was seen")


def _judge(samples: Sequence[WaterSample], needs: Needs) -> list[HabitatCheck]:
    """The median of each quantity, against a species' limits."""
    water_c = median(sample.temperature_c for sample in samples)
    checks = [_check("temperature_c", water_c, needs.temperature_c)]
    if solids := [sample.tds for sample in samples if sample.tds]:
        ppm, saturated = median(tds.ppm for tds in solids), any(tds.saturated for tds in solids)
        checks.append(_check("tds_ppm", ppm, needs.tds_ppm, at_least=saturated))
    return checks


def _check(
    quantity: Quantity, value: float, limits: tuple[float, float], at_least: bool = False
) -> HabitatCheck:
    """`at_least` says that the truth may be any amount above the value."""
    if value > limits[1]:
        return HabitatCheck(quantity, value, limits, "too high")
    if at_least:
        return HabitatCheck(quantity, value, limits, "unknown")
    return HabitatCheck(quantity, value, limits, "too low" if value < limits[0] else "suitable")
