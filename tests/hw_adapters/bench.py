"""An emulator with no twin behind it: steady readings go out, and its commands are watched."""

import threading
import time
from dataclasses import replace

import numpy as np

from aquatwin.core.observation import Attitude, BodyVector, Observation, Reading
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.schemes import make_link

PERIOD_S = 0.05
TIMEOUT_S = 20.0
STEADY = {
    "image": np.full((96, 128, 3), (200, 120, 40), np.uint8),
    "depth_m": 2.0,
    "attitude": Attitude(0.0, 0.0),
    "heading_rad": 0.0,
    "turn_rate_rad_s": BodyVector(0.0, 0.0, 0.0),
    "camera_tilt_rad": 0.0,
    "battery": 0.9,
    "temperature_c": 12.0,
}


def wait_until(condition, timeout_s=TIMEOUT_S):
    """The first true value of `condition()`."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(0.01)
    return value


class Bench:
    """Change `values` to change the readings; names in `frozen` keep their last one."""

    def __init__(self, emulator, **values):
        self.emulator = emulator
        self.values = STEADY | values
        self.frozen = set()
        self.silent = False
        self.each_tick = lambda: None  # for what a pilot's station repeats
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self):
        self.emulator.__enter__()
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._done.set()
        self._thread.join()
        self.emulator.__exit__(*exception)

    def link(self):
        return make_link(Address.parse(self.emulator.url))

    def _serve(self):
        observation, started_s = Observation(0.0), time.monotonic()
        while not self._done.wait(PERIOD_S):
            self.each_tick()
            now_s = time.monotonic() - started_s
            live = {k: Reading(now_s, v) for k, v in self.values.items() if k not in self.frozen}
            observation = replace(observation, time_s=now_s, **live)
            if not self.silent:
                self.emulator.publish(observation)
