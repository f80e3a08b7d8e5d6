"""A fish with no physics, which is at once wherever it is told to be."""

from dataclasses import replace

import numpy as np

from aquatwin.controllers.fish.swimming import StrokeSettings
from aquatwin.core.observation import Observation, Reading, Tds
from aquatwin.missions.fish.pilot import FishGains, Pilot

BLANK = np.zeros((8, 8, 3), np.uint8)
FRESH = Tds(300.0)


def pilot():
    return Pilot(FishGains(), StrokeSettings(), depth_controller=None)


def fly(mission, script=lambda time_s: {}, water_c=24.0, tds=FRESH):
    """Every step until the mission ends. `script` gives the readings that differ at a time."""
    steps, depth_m = [], 0.05
    while not steps or steps[-1].status.outcome == "running":
        time_s = len(steps) / 10
        assert time_s < 1000
        values = {"depth_m": depth_m, "heading_rad": 0.0, "temperature_c": water_c, "tds": tds}
        readings = {name: Reading(time_s, value) for name, value in values.items()}
        observation = Observation(time_s, image=Reading(time_s, BLANK), **readings)
        steps.append(mission.step(replace(observation, **script(time_s))))
        depth_m = steps[-1].command.depth_m or 0.05
    return steps


def found(steps, kind):
    return [finding for step in steps for finding in step.findings if isinstance(finding, kind)]
