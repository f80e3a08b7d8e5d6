"""The fish's whole loop, recording included, against real time; and its force model alone.

Run it as `python benchmarks/fish.py`. It exits with 1 if a loop is slower than required. Times are
CPU times, summed over threads.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from aquatwin.controllers.fish.gait import TailWave, gait_numbers
from aquatwin.controllers.fish.swimming import Stroke
from aquatwin.reporting.recording.recorder import Recorder
from aquatwin.scenarios.loading import load_scenario
from aquatwin.scenarios.loop import run_loop
from aquatwin.sim.fish.dynamics import STEP_S, advance_shoal, at_steps, build_fish
from aquatwin.sim.fish.vehicle import FishVehicle

SCHOOL_AHEAD = {"species": "common_carp", "centre_m": [3.0, 0.0, 0.6]}
CAMERA_ON = {"sensors.camera.enabled": True, "world.pond.school": SCHOOL_AHEAD}
# What is run, for how many simulated seconds, and how many times real time it must reach.
LOOPS = {
    "without the camera": ({}, 170.0, 50.0),
    "with a school in a 640x360 camera at 10 Hz": (CAMERA_ON, 20.0, 4.0),
}
SHOAL = 1024


def times_real_time(overrides: dict[str, Any], duration_s: float) -> float:
    scenario = load_scenario("fish-cruise", overrides=overrides)
    with (
        tempfile.TemporaryDirectory() as folder,
        Recorder(Path(folder) / "run.mcap", ()) as recorder,
    ):
        twin, mission = scenario.build_twin(), scenario.build_mission()
        started_s = time.process_time()
        recorder.end(run_loop(twin, mission, duration_s, [recorder]))
        return duration_s / (time.process_time() - started_s)


def shoal_steps_a_second(count: int) -> float:
    shoal = build_fish(FishVehicle(), 997.0, count)
    shoal["body"]["position_m"][:, 2] = 1.0
    targets_rad = at_steps(TailWave().advance(gait_numbers(Stroke().gait(1.2)), 1000))
    targets_rad = targets_rad[None].repeat(count, axis=0)
    started_s = time.process_time()
    advance_shoal(shoal, targets_rad, STEP_S)
    return count * targets_rad.shape[1] / (time.process_time() - started_s)


def main() -> int:
    times_real_time(CAMERA_ON, 1.0)  # compiles
    shoal_steps_a_second(1)
    missed = False
    for name, (overrides, duration_s, required) in LOOPS.items():
        ratio = times_real_time(overrides, duration_s)
        print(f"fish-cruise {name}: {ratio:.1f} times real time (required: {required:g})")
        missed |= ratio < required
    print(
        f"{SHOAL} fish, force model alone: {shoal_steps_a_second(SHOAL) / 1e6:.1f} M steps a second"
    )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
