"""The sections of the fish's report in order, and the verdict above them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from aquatwin.core.fish import HabitatCheck, SpeciesSighting, Thermocline, WaterSample
from aquatwin.reporting.blocks import Banner, Block
from aquatwin.reporting.fish.habitat import habitat_banner, habitat_blocks
from aquatwin.reporting.fish.motion import motion_blocks
from aquatwin.reporting.fish.samples import write_tables
from aquatwin.reporting.fish.water import water_banner, water_blocks
from aquatwin.reporting.recording.recorded_run import RecordedRun


class FishReport(NamedTuple):
    banner: Banner | None
    blocks: Sequence[Block]


def write_fish_report(run: RecordedRun, folder: Path) -> FishReport:
    samples = sorted(run.found(WaterSample), key=lambda sample: sample.time_s)
    banner, blocks = None, [*habitat_blocks(run)]
    if samples:
        alarms = run.alarms()
        write_tables(samples, alarms, folder)
        banner = water_banner(samples, alarms, run.ending.completed)
        blocks += water_blocks(samples, alarms, run.found(Thermocline)[-1:])
    if sightings := run.found(SpeciesSighting):
        banner = habitat_banner(sightings[-1], run.found(HabitatCheck))
    return FishReport(banner, [*blocks, *motion_blocks(run)])
