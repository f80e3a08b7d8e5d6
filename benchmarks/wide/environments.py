"""Each environment through Stable-Baselines3, with a small fleet and one ten times as large."""

from functools import partial
from pathlib import Path

from benchmarks.speed.timing import Cost, in_own_process
from benchmarks.wide.commands import Row

VEHICLES = {"NetFollow-v0": 100, "NetFollowPixels-v0": 4, "FishDepth-v0": 100, "FishSwim-v0": 100}


def stepping(name: str, _: Path, count: int) -> Cost:
    return in_own_process("benchmarks.speed.environments:sb3_cost", name, count)


SB3_ROWS = {
    name: Row(f"`{name}` through Stable-Baselines3", count, "vehicles", partial(stepping, name))
    for name, count in VEHICLES.items()
}
