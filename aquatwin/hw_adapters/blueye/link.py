"""blueye://HOST"""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace

from blueye import protocol
from blueye.protocol.exceptions import ResponseTimeout

from aquatwin.core.commands import Command, RovCommand
from aquatwin.core.errors import InputError, RobotFault
from aquatwin.core.numerics.scalars import within
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.blueye.session import REPLY_S, Session
from aquatwin.hw_adapters.blueye.telemetry import HEARD, BlueyeTelemetry
from aquatwin.hw_adapters.link import DeviceState
from aquatwin.hw_adapters.pacing import happens
from aquatwin.hw_adapters.video.live import LiveCamera

MODES = frozenset({"auto_heading"})  # as in the twin: yaw asks for a turn rate, heave for a force
FIRST_WATCHDOG_S = 1.05  # the SDK's watchdog arms the thrusters, and it starts a second late
TILT_GAIN_PER_RAD = 3.0  # the servo takes a speed; assumed, for about 1 rad/s at full speed
# Commands that come faster than the drone takes them queue up, and it goes on obeying stale ones.
REPEAT_S = 0.5  # of an unchanged command, in case it was lost
TILT_PERIOD_S = 0.1
TILT_STEPS = 20  # to full speed, so that noise in the angle is no change of speed
RATES_HZ = {
    protocol.DepthTel: 20,
    protocol.AttitudeTel: 20,
    protocol.CalibratedImuTel: 20,
    protocol.TiltAngleTel: 10,
    protocol.ConnectedClientsTel: 10,
    protocol.ControlModeTel: 10,
}


class BlueyeLink:
    """The link to a Blueye: an observer session, and one that holds control while we drive."""

    takes = RovCommand
    vital = ("image", "depth_m", "attitude")

    def __init__(self, address: Address) -> None:
        address.allow_options()
        if not address.host:
            raise InputError(f"{address}: name the drone, as blueye://HOST")
        self._address = address
        self._camera = LiveCamera(address.video or f"rtsp://{address.host}:8554/test")
        self._telemetry = BlueyeTelemetry()
        self._stack = ExitStack()
        self._driver: Session | None = None
        self._driving_as: int | None = None  # our client id, once the drone has confirmed it
        self._modes_before: frozenset[str] = frozenset()
        self._sent: dict[str, tuple[float, tuple[float, ...]]] = {}  # by kind: when, and what
        self._tilted_s = -math.inf

    def connect(self) -> None:
        observer = Session(self._address.host, self._address.port, observer=True)
        self._stack.callback(observer.close)
        observer.telemetry.add_msg_callback(list(HEARD), self._telemetry.take, raw=True)
        self._stack.enter_context(self._camera)

    def state(self) -> DeviceState:
        telemetry, frame = self._telemetry, self._camera.newest()
        pilot, fault = None, None if frame else self._camera.problem
        if (ours := self._driving_as) is not None:
            if not (in_control := telemetry.client_in_control):
                fault = "the drone has dropped our session"
            elif in_control != ours:
                pilot = "another client took control"
            elif telemetry.modes != MODES:
                pilot = "an automatic mode was changed"
        return DeviceState(replace(telemetry.readings, image=frame), pilot, fault, telemetry.camera)

    def arm(self) -> None:
        self._modes_before, self._sent = self._telemetry.modes, {}
        self._driver = Session(self._address.host, self._address.port, observer=False)
        try:
            self._take_control(self._driver)
        except RobotFault:
            self.hand_over()
            raise

    def send(self, command: Command) -> None:
        assert isinstance(command, RovCommand)
        if (driver := self._driver) is None:
            return
        thrust = (command.surge, command.sway, command.heave, command.yaw)
        self._update("thrust", driver.motion.send_thruster_setpoint, *thrust)
        self._update("lights", driver.set_lights, command.lights)
        tilt = self._telemetry.readings.camera_tilt_rad
        if "tilt" in driver.features and tilt and time.monotonic() - self._tilted_s > TILT_PERIOD_S:
            self._tilted_s = time.monotonic()
            speed = within(TILT_GAIN_PER_RAD * (command.camera_tilt_rad - tilt.value), 1.0)
            stepped = round(speed * TILT_STEPS) / TILT_STEPS
            self._update("tilt", driver.camera.tilt.set_velocity, stepped)

    def hand_over(self) -> None:
        """Leaving the control seat lets the pilot's app take it."""
        driver, self._driver, self._driving_as = self._driver, None, None
        if driver is not None:
            if "tilt" in driver.features and driver.in_control:
                driver.camera.tilt.set_velocity(0.0)
            driver.close()

    def disarm(self) -> None:
        if self._driver is not None and self._driver.in_control:
            _set_modes(self._driver, self._modes_before)
        self.hand_over()

    def close(self) -> None:
        self.hand_over()
        self._stack.close()

    def _update(self, kind: str, setter: Callable[..., None], *values: float) -> None:
        """Send what has changed at once, and the rest now and then."""
        sent_s, sent = self._sent.get(kind, (-math.inf, ()))
        if values != sent or time.monotonic() - sent_s > REPEAT_S:
            self._sent[kind] = time.monotonic(), values
            setter(*values)

    def _take_control(self, driver: Session) -> None:
        """The SDK could evict the pilot's app to get control. We never do."""
        if not driver.in_control:
            raise RobotFault(
                "another client has control; close the Blueye app, and watch in the Observer app"
            )
        for message, rate_hz in RATES_HZ.items():
            with suppress(RuntimeError, ResponseTimeout):  # a drone without tilt refuses that one
                driver.telemetry.set_msg_publish_frequency(message, rate_hz)
        time.sleep(FIRST_WATCHDOG_S)
        _set_modes(driver, MODES)
        telemetry, wanted = self._telemetry, (driver.client_id, MODES)
        if not happens(lambda: (telemetry.client_in_control, telemetry.modes) == wanted, REPLY_S):
            on = ", ".join(sorted(telemetry.modes)) or "none"
            raise RobotFault(
                f"auto_heading must be the only automatic mode, and these are on: {on}"
            )
        self._driving_as = driver.client_id


def _set_modes(driver: Session, modes: frozenset[str]) -> None:
    driver.motion.enable_auto_depth("auto_depth" in modes)
    driver.motion.enable_auto_heading("auto_heading" in modes)
