"""All randomness comes from a run's seed."""

import numpy as np


def stream(seed: int, component: str) -> np.random.Generator:
    """A component's own stream, which no other component's draws can disturb."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=tuple(component.encode())))
