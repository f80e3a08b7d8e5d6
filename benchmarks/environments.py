"""Environment steps a second, with random actions, rewards and resets: python THIS_FILE."""

import time

import gymnasium
import numpy as np

import aquatwin.envs  # noqa: F401
from aquatwin.envs.cores import CORES

# The environment, how many vehicles, and how many steps of them are timed.
CASES = [
    ("NetFollow-v0", 1024, 1300),
    ("NetFollow-v0", 1, 10_000),
    ("NetFollowPixels-v0", 1, 700),
    ("FishDepth-v0", 1024, 300),
    ("FishDepth-v0", 1, 3500),
    ("FishSwim-v0", 1024, 300),
    ("FishSwim-v0", 1, 2000),
]


def measure(name: str, count: int, steps: int) -> tuple[float, float]:
    """Steps a second by the clock, and for each second of processor time."""
    env = gymnasium.make(name) if count == 1 else gymnasium.make_vec(name, count)
    actions = np.random.default_rng(0).uniform(-1, 1, (97, *env.action_space.shape))
    actions = actions.astype(np.float32)
    env.reset(seed=0)
    env.step(actions[0])  # compiles

    wall_s, processor_s = time.perf_counter(), time.process_time()
    for step in range(steps):
        _, _, terminated, truncated, _ = env.step(actions[step % len(actions)])
        if count == 1 and (terminated or truncated):
            env.reset()
    wall_s, processor_s = time.perf_counter() - wall_s, time.process_time() - processor_s
    return count * steps / wall_s, count * steps / processor_s


if __name__ == "__main__":
    print(f"{CORES} cores\n{'Environment':20}{'Vehicles':>10}{'Steps/s':>12}{'Steps/CPU s':>14}")
    for name, count, steps in CASES:
        by_clock, by_processor = measure(f"AquaTwin/{name}", count, steps)
        print(f"{name:20}{count:10}{by_clock:12,.0f}{by_processor:14,.0f}")
