"""A live page for a run, with a Stop button that suits the robot."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from aquatwin.core.errors import RobotFault
from aquatwin.core.protocols import Robot
from aquatwin.core.step import Tick
from aquatwin.hw_adapters.pacing import Pacer
from aquatwin.hw_adapters.safety.guard import Mode
from aquatwin.hw_adapters.safety.robot import SafeRobot
from aquatwin.reporting.live.display import Display
from aquatwin.reporting.live.server import LivePage
from aquatwin.scenarios.loop import Listener


class Watch(NamedTuple):
    url: str
    listeners: list[Listener]  # to give the run loop


class _Stopper:
    """Ends a run that has no pilot to hand over to."""

    def __init__(self) -> None:
        self.pressed = threading.Event()

    def __call__(self, tick: Tick) -> None:
        if self.pressed.is_set():
            raise RobotFault("stopped from the live page")


class _RealTime:
    """Slows a twin down."""

    def __init__(self) -> None:
        self._pacer = Pacer()
        self._time_s = 0.0

    def __call__(self, tick: Tick) -> None:
        self._pacer.wait(tick.observation.time_s - self._time_s)
        self._time_s = tick.observation.time_s


@contextmanager
def watching(title: str, robot: Robot) -> Iterator[Watch]:
    """Stop hands an armed robot to its pilot until Resume, and ends any other run."""
    display, stopper = Display(), _Stopper()
    listeners: list[Listener] = [display, stopper]
    buttons: dict[str, Callable[[], None]] = {"stop": stopper.pressed.set}
    if isinstance(robot, SafeRobot):
        if robot.control.mode is not Mode.UNARMED:
            buttons = {"stop": robot.stop, "resume": robot.resume}
        page = LivePage(title, display, lambda: str(robot.control), buttons)
    else:
        listeners.append(_RealTime())
        page = LivePage(title, display, lambda: "simulated", buttons)
    with page:
        yield Watch(page.url, listeners)
