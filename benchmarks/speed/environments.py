"""One step of one vehicle in each environment, with random actions, rewards and resets."""

import resource
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np
import pybullet

from aquatwin.core.arrays import Floats32
from aquatwin.envs.environments import build_task
from aquatwin.sim.rov.vehicle import load_vehicle
from benchmarks.speed.camera import pybullet_wall
from benchmarks.speed.plain_loop import STEP_S, STEPS, PlainRov
from benchmarks.speed.timing import REAL_TIME, RSS_UNIT_BYTES, Cost, Timing

FOLLOW, PIXELS = "NetFollow-v0", "NetFollowPixels-v0"
FOLLOW_AIM, PIXELS_AIM = 200, 10  # times as fast as the plain loop
PLAIN_STEPS, PLAIN_FRAMES = 5000, 200
# For each environment: the vehicles of a fleet, and the steps timed of it and of one alone.
SIZES = {
    FOLLOW: (1024, 1300, 10_000),
    PIXELS: (64, 60, 700),
    "FishDepth-v0": (1024, 300, 3500),
    "FishSwim-v0": (1024, 300, 2000),
}


def mean_step_s(step: Callable[[Floats32], object], shape: tuple[int, ...], steps: int) -> float:
    actions = np.random.default_rng(0).uniform(-1, 1, (97, *shape)).astype(np.float32)
    step(actions[0])  # compiles
    started_s = time.perf_counter()
    for number in range(steps):
        step(actions[number % len(actions)])
    return (time.perf_counter() - started_s) / steps


def vehicle_step_s(name: str, count: int, steps: int) -> float:
    if count == 1:
        env = gymnasium.wrappers.Autoreset(gymnasium.make(f"AquaTwin/{name}"))
    else:
        env = gymnasium.make_vec(f"AquaTwin/{name}", count)
    with closing(env):
        env.reset(seed=0)
        return mean_step_s(env.step, env.action_space.shape, steps) / count


def sb3_vehicle_step_s(name: str, count: int, steps: int) -> float:
    from aquatwin.envs.sb3 import FleetVecEnv  # only these rows need PyTorch

    with closing(FleetVecEnv(f"AquaTwin/{name}", count)) as env:
        env.seed(0)
        env.reset()
        return mean_step_s(env.step, (count, *env.action_space.shape), steps) / count


def sb3_cost(name: str, count: int) -> Cost:
    """Of the steps that SIZES gives a fleet."""
    steps = SIZES[name][1]
    time_s = count * steps * sb3_vehicle_step_s(name, count, steps)
    return Cost(time_s, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT_BYTES / 2**20)


def plain_frame_s() -> float:
    """PyBullet's renderer, at the size of the environment's pictures."""
    task = build_task(gymnasium.spec(f"AquaTwin/{PIXELS}").kwargs["task"], 1)
    with tempfile.TemporaryDirectory() as folder:
        draw = pybullet_wall(Path(folder), task.scenario.sensors.camera)
        frame_s = mean_step_s(draw, (), PLAIN_FRAMES)
    pybullet.disconnect()
    return frame_s


def measure() -> list[Timing]:
    frame_s = plain_frame_s()
    plain_s = mean_step_s(PlainRov(load_vehicle("bluerov2-heavy")).step, (4,), PLAIN_STEPS)
    rows = [
        (FOLLOW, "A plain PyBullet and NumPy loop", plain_s, FOLLOW_AIM),
        (PIXELS, "That loop with PyBullet's renderer", plain_s + frame_s, PIXELS_AIM),
    ]
    return [
        Timing(_among(name), vehicle_step_s(name, *SIZES[name][:2]), baseline, time_s, time_s / aim)
        for name, baseline, time_s, aim in rows
    ]


def measure_interfaces() -> list[Timing]:
    timings = []
    for name, (count, steps, steps_alone) in SIZES.items():
        alone_s, fleet_s = vehicle_step_s(name, 1, steps_alone), vehicle_step_s(name, count, steps)
        sb3_s = sb3_vehicle_step_s(name, count, steps)
        timings += [
            Timing(f"`{name}`: a step of one vehicle, alone", alone_s, REAL_TIME, STEPS * STEP_S),
            Timing(f"{_among(name)}, through Stable-Baselines3", sb3_s, "`make_vec`", fleet_s),
        ]
    return timings


def _among(name: str) -> str:
    return f"`{name}`: a step of one vehicle, among {SIZES[name][0]:,}"
