"""The RC channels, and the joystick messages that write them. The last message wins."""

from collections.abc import Callable, Sequence
from enum import IntEnum

from aquatwin.core.numerics.scalars import clamp

LOW_US, CENTRE_US, HIGH_US = 1100, 1500, 1900
PITCH, ROLL, THROTTLE, YAW, FORWARD, LATERAL = range(6)
LEAVE = (0, 65535)  # values of an override that leave a channel as it is
GAIN_STEP, LIGHTS_STEP = 0.25, 0.125


class Button(IntEnum):
    """ArduSub's default joystick buttons. The emulator ignores the others."""

    MANUAL = 1
    DEPTH_HOLD = 2
    STABILIZE = 3
    DISARM = 4
    ARM = 6
    GAIN_UP = 11
    GAIN_DOWN = 12
    DIMMER = 13
    BRIGHTER = 14


class Inputs:
    def __init__(self, press: Callable[[Button], None]) -> None:
        """`press` hears of each press of a button."""
        self.gain = 0.5
        self.lights = 0.5  # as a pilot might have left them
        self.channels = [CENTRE_US] * 6  # as they were last read
        self._written = self.channels.copy()
        self._held = 0
        self._press = press

    def read(self) -> None:
        self.channels = self._written.copy()

    def centre(self) -> None:
        self._written = [CENTRE_US] * 6

    def override(self, pulses_us: Sequence[int]) -> None:
        pairs = zip(pulses_us, self._written, strict=True)
        self._written = [old if new in LEAVE else new for new, old in pairs]

    def joystick(self, x: int, y: int, z: int, r: int, buttons: int) -> None:
        """A button acts when the message before, from whichever sender, did not hold it."""
        pressed, self._held = buttons & ~self._held, buttons
        sticks = (0, 0, 2 * z - 1000, r, x, y)
        pulses_us = (CENTRE_US + 0.4 * self.gain * stick for stick in sticks)
        self._written = [int(clamp(pulse_us, LOW_US, HIGH_US)) for pulse_us in pulses_us]
        for button in Button:
            if pressed >> button & 1:
                self._step(button)
                self._press(button)

    def deflection(self, channel: int, dead_zone_us: int = 0) -> float:
        """From -1 to 1."""
        offset_us = clamp(self.channels[channel], LOW_US, HIGH_US) - CENTRE_US
        beyond_us = offset_us - clamp(offset_us, -dead_zone_us, dead_zone_us)
        return beyond_us / (HIGH_US - CENTRE_US - dead_zone_us)

    def _step(self, button: Button) -> None:
        gain_steps = (button is Button.GAIN_UP) - (button is Button.GAIN_DOWN)
        light_steps = (button is Button.BRIGHTER) - (button is Button.DIMMER)
        self.gain = clamp(self.gain + GAIN_STEP * gain_steps, GAIN_STEP, 1.0)
        self.lights = clamp(self.lights + LIGHTS_STEP * light_steps, 0.0, 1.0)
