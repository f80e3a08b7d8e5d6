"""A link, behind its guard, as the Robot that missions run on."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Self

import cv2
import numpy as np

from aquatwin.core.arrays import Image
from aquatwin.core.camera import CameraModel
from aquatwin.core.commands import Command
from aquatwin.core.errors import InputError, RobotFault
from aquatwin.core.observation import Observation, Reading
from aquatwin.hw_adapters.link import Link, shifted
from aquatwin.hw_adapters.pacing import Pacer
from aquatwin.hw_adapters.safety.guard import Control, Guard, Mode
from aquatwin.hw_adapters.safety.limits import staleness
from aquatwin.hw_adapters.site import Site

SUPERVISION_PERIOD_S = 0.04
FIRST_READINGS_S = 15.0  # a Blueye that has just started takes 6 s to answer
SAME_SHAPE = 0.01  # of the aspect ratio: scaled sizes are rounded to whole pixels
_ENDING_SIGNALS = [sig for sig in signal.Signals if sig.name in ("SIGTERM", "SIGHUP")]


class SafeRobot:
    """Unless `arm` is set it only listens. It arms at the first command, not on entering."""

    def __init__(
        self, link: Link, site: Site | None = None, *, arm: bool = False, rate_hz: float = 10.0
    ) -> None:
        if arm and site is None:
            raise InputError("--arm needs --site FILE; `aquatwin check URL` writes one")
        self._link = link
        self._guard = Guard(link, site if arm else None)
        self._camera = site.camera if site else None
        self._period_s = 1 / rate_hz

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(interrupting_signals())
            stack.callback(self._link.close)
            self._connect()
            stack.enter_context(self._supervision())
            self._stack = stack.pop_all()
        self._pacer = Pacer()
        self._started_s = time.monotonic()
        return self

    def __exit__(self, *exception: object) -> None:
        mode, reason = self.control
        self._stack.close()
        if mode is Mode.PILOT and not any(exception):
            raise RobotFault(f"the run ended with the pilot in control: {reason}")

    def observe(self) -> Observation:
        self._pacer.wait(self._period_s)
        self._raise_if_ended()
        readings = self._link.state().readings
        frame = readings.image
        if frame is not None and self._camera is not None:
            frame = Reading(frame.time_s, _fitted(frame.value, self._camera))
        return shifted(replace(readings, time_s=time.monotonic(), image=frame), -self._started_s)

    def act(self, command: Command) -> None:
        self._guard.command(command)
        self._raise_if_ended()

    @property
    def control(self) -> Control:
        """Who has the vehicle. This, `stop` and `resume` are safe from any thread."""
        return self._guard.control

    def stop(self) -> None:
        self._guard.stop("Stop was pressed")

    def resume(self) -> None:
        self._guard.resume()

    def _connect(self) -> None:
        try:
            self._link.connect()
        except OSError as error:
            raise RobotFault(f"cannot connect: {error.strerror or error}") from error
        deadline_s = time.monotonic() + FIRST_READINGS_S
        while missing := staleness(
            replace(self._link.state().readings, time_s=time.monotonic()), self._link.vital
        ):
            if time.monotonic() > deadline_s:
                raise RobotFault(f"cannot start: {self._link.state().fault or missing}")
            time.sleep(SUPERVISION_PERIOD_S)

    @contextmanager
    def _supervision(self) -> Iterator[None]:
        """The guard has a thread of its own, so that it works while the mission hangs."""

        def supervise() -> None:
            try:
                while self.control.mode is not Mode.ENDED:
                    self._guard.supervise()
                    time.sleep(SUPERVISION_PERIOD_S)
            finally:
                self._guard.end("the adapter failed")

        thread = threading.Thread(target=supervise, name="guard", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._guard.end("the run is over")
            thread.join()

    def _raise_if_ended(self) -> None:
        mode, reason = self.control
        if mode is Mode.ENDED:
            raise RobotFault(reason)


@contextmanager
def interrupting_signals() -> Iterator[None]:
    """Being terminated, or losing the terminal, unwinds the program as Ctrl-C does."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in _ENDING_SIGNALS:
                previous = signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, previous)
        yield


def _fitted(image: Image, camera: CameraModel) -> Image:
    height, width = image.shape[:2]
    if (width, height) == (camera.width, camera.height):
        return image
    if abs(width / height * camera.height / camera.width - 1) > SAME_SHAPE:
        raise RobotFault(
            f"the video is {width} x {height}, which is not the shape of the site's camera "
            f"({camera.width} x {camera.height}); run `aquatwin check` again"
        )
    size = (camera.width, camera.height)
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
