"""A link, behind its guard, as the Robot that missions run on."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Self

from aquatwin.core.camera import CameraModel
from aquatwin.core.commands import Command
from aquatwin.core.errors import InputError, RobotFault
from aquatwin.core.numerics.images import resized
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.process.interrupts import ENDING_SIGNALS, handling
from aquatwin.hw_adapters.link import Link, shifted, updated
from aquatwin.hw_adapters.pacing import happens
from aquatwin.hw_adapters.safety.guard import Control, Guard, Mode
from aquatwin.hw_adapters.safety.limits import clamped, staleness
from aquatwin.hw_adapters.site import Site

SUPERVISION_PERIOD_S = 0.04
TICK_S = 0.1
TICK_SLACK = 0.25  # of that, either way, within which a tick waits for a frame
FIRST_READINGS_S = 15.0  # a Blueye that has just started takes 6 s to answer
# Ctrl-C, and the keys that would freeze or kill the guard with the last thrust still on.
_KEYBOARD_SIGNALS = ("SIGINT", "SIGTSTP", "SIGQUIT", "SIGBREAK")


class SafeRobot:
    """Unless `arm` is set it only listens. It arms at the first command, not on entering.

    Frames are scaled to the size of `camera`.
    """

    def __init__(
        self,
        link: Link,
        site: Site | None = None,
        *,
        arm: bool = False,
        camera: CameraModel | None = None,
    ) -> None:
        if arm and site is None:
            raise InputError("--arm needs --site FILE; `aquatwin check URL` writes one")
        self._link, self.site = link, site
        self._guard = Guard(link, site if arm else None)
        self._camera = camera
        self._interrupted = False

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(handling(ENDING_SIGNALS + _KEYBOARD_SIGNALS, self._note_signal))
            stack.callback(self._link.close)
            self._connect()
            stack.enter_context(self._supervision())
            self._stack = stack.pop_all()
        self._beat_s = -math.inf
        self._started_s = time.monotonic()
        return self

    def __exit__(self, *exception: object) -> None:
        mode, reason = self.control
        self._stack.close()
        if any(exception):
            return
        if self._interrupted:
            raise KeyboardInterrupt
        if mode is Mode.PILOT:
            raise RobotFault(f"the run ended with the pilot in control: {reason}")

    def observe(self) -> Observation:
        self._await_tick()
        self._raise_if_ended()
        readings = self._link.state().readings
        self._beat_s = _beat_s(readings)
        overruled = "" if self.control.mode in (Mode.READY, Mode.DRIVING) else str(self.control)
        readings = updated(readings, time.monotonic(), overruled=overruled)
        observation = shifted(readings, -self._started_s)
        return fitted(observation, self._camera) if self._camera else observation

    def act(self, command: Command) -> None:
        if not self._interrupted:
            self._guard.command(command)
        self._raise_if_ended()

    def limited(self, command: Command) -> Command:
        """What the site lets through of a command."""
        return clamped(command, self.site) if self.site else command

    @property
    def control(self) -> Control:
        """Who has the vehicle. This, `stop` and `resume` are safe from any thread."""
        return self._guard.control

    def stop(self) -> None:
        self._guard.stop("Stop was pressed")

    def resume(self) -> None:
        self._guard.resume()

    def _await_tick(self) -> None:
        """Ticks follow the device's readings: one that waits adds delay to control."""
        due_s = self._beat_s + (1 - TICK_SLACK) * TICK_S
        timeout_s = (1 + TICK_SLACK) * TICK_S
        happens(lambda: _beat_s(self._link.state().readings) > due_s, timeout_s)

    def _connect(self) -> None:
        try:
            self._link.connect()
        except OSError as error:
            raise RobotFault(f"cannot connect: {error.strerror or error}") from error
        if not happens(lambda: self._interrupted or not self._missing(), FIRST_READINGS_S):
            raise RobotFault(f"cannot start: {self._link.state().fault or self._missing()}")

    def _missing(self) -> str | None:
        readings = replace(self._link.state().readings, time_s=time.monotonic())
        return staleness(readings, self._link.vital)

    @contextmanager
    def _supervision(self) -> Iterator[None]:
        """The guard has a thread of its own, so that it works while the mission hangs."""

        def supervise() -> None:
            try:
                while not (self._interrupted or self.control.mode is Mode.ENDED):
                    self._guard.supervise()
                    time.sleep(SUPERVISION_PERIOD_S)
            finally:
                self._guard.end("interrupted" if self._interrupted else "the adapter failed")

        thread = threading.Thread(target=supervise, name="guard", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._guard.end("the run is over")
            thread.join()

    def _note_signal(self, *_: object) -> None:
        """Until the device is safe, an exception could cut its disarming short, or get lost."""
        self._interrupted = True
        if self.control.mode is Mode.ENDED:
            raise KeyboardInterrupt

    def _raise_if_ended(self) -> None:
        mode, reason = self.control
        if self._interrupted:
            raise KeyboardInterrupt
        if mode is Mode.ENDED:
            raise RobotFault(reason)


def _beat_s(readings: Observation) -> float:
    """The time of the newest frame or, with no camera, of the newest depth."""
    reading = readings.image or readings.depth_m
    return reading.time_s if reading else -math.inf


def fitted(observation: Observation, camera: CameraModel) -> Observation:
    """The observation with its frame at the size that the camera was calibrated for."""
    frame = observation.image
    if frame is None or frame.value.shape[:2] == (camera.height, camera.width):
        return observation
    height, width = frame.value.shape[:2]
    if not camera.has_shape(width, height):
        raise RobotFault(
            f"the video is {width} x {height}, which is not the shape of the calibrated camera "
            f"({camera.width} x {camera.height})"
        )
    image = resized(frame.value, camera.width, camera.height)
    return replace(observation, image=Reading(frame.time_s, image))
