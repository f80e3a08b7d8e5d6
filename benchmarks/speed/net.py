"""Whole net scenarios, recording included, against PyBullet's renderer drawing as many frames."""

import tempfile
import time
from pathlib import Path

from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.run import run_scenario
from benchmarks.speed.camera import BASELINE, pybullet_wall
from benchmarks.speed.timing import Timing, clocked_s

SECTION_AIM, PEN_AIM = 4.0, 3.0
WARM_UP_S, PEN_S = 2, 120
BASELINE_FRAMES = 30  # before the run, and as many after it


def measure_section() -> list[Timing]:
    return [_loop("net-inspection", {}, SECTION_AIM)]


def measure_pen() -> list[Timing]:
    return [_loop("pen-survey", {"duration_s": PEN_S}, PEN_AIM)]


def _loop(name: str, overrides: dict[str, float], aimed_ratio: float) -> Timing:
    ticks_s: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        run_scenario(load_scenario(name, overrides={"duration_s": WARM_UP_S}), f"{folder}/warm-up")
        draw = pybullet_wall(Path(folder))
        drawn_s = [clocked_s(draw, frame) for frame in range(BASELINE_FRAMES)]
        listeners = [lambda _: ticks_s.append(time.perf_counter())]
        run_scenario(load_scenario(name, overrides=overrides), f"{folder}/run", listeners=listeners)
        drawn_s += [clocked_s(draw, frame) for frame in range(BASELINE_FRAMES)]
    tick_s, wall_s = (ticks_s[-1] - ticks_s[0]) / (len(ticks_s) - 1), sum(drawn_s) / len(drawn_s)
    work = f"The whole `{name}` loop, for each frame"
    return Timing(work, tick_s, BASELINE, wall_s, wall_s / aimed_ratio)
