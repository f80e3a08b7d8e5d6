"""A live page for a run, with a Stop button that suits the robot."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from aquatwin.core.errors import RobotFault
from aquatwin.core.protocols import Robot
from aquatwin.core.step import Tick
from aquatwin.hw_adapters.pacing import Pacer
from aquatwin.hw_adapters.safety.robot import SafeRobot
from aquatwin.reporting.live.display import Display
from aquatwin.reporting.live.server import LivePage
from aquatwin.scenarios.loop import Listener


class Watch(NamedTuple):
    url: str
    listeners: list[Listener]  # to give the run loop


class _TwinWatcher:
    """Slows a twin to real time, and ends its run on Stop."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self._pacer = Pacer()
        self._time_s = 0.0

    def __call__(self, tick: Tick) -> None:
        if self.stop.is_set():
            raise RobotFault("stopped from the live page")
        self._pacer.wait(tick.observation.time_s - self._time_s)
        self._time_s = tick.observation.time_s


@contextmanager
def watching(title: str, robot: Robot) -> Iterator[Watch]:
    """Stop hands a real robot to its pilot until Resume."""
    display = Display()
    listeners: list[Listener] = [display]
    if isinstance(robot, SafeRobot):
        buttons = {"stop": robot.stop, "resume": robot.resume}
        page = LivePage(title, display, lambda: str(robot.control), buttons)
    else:
        watcher = _TwinWatcher()
        listeners.append(watcher)
        page = LivePage(title, display, lambda: "simulated", {"stop": watcher.stop.set})
    with page:
        yield Watch(page.url, listeners)
