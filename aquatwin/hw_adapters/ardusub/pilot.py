"""Noticing that someone else is moving the sticks."""

from collections import deque

from aquatwin.hw_adapters.ardusub.sticks import FULL_US, Pulses, Sticks

STICK_SLOP = 0.1  # of full travel: a real gamepad at rest was logged 0.04 off centre
ECHOES_KEPT = 50  # more than a second of commands: longer than an echo takes


def is_deflected(sticks: Sticks) -> bool:
    return max(map(abs, sticks.deflections())) > STICK_SLOP


class Echo:
    """A router need not show us the pilot's messages, but the vehicle reports their effect."""

    def __init__(self) -> None:
        self._sent = deque([Pulses()], maxlen=ECHOES_KEPT)

    def expect(self, pulses: Pulses) -> None:
        self._sent.append(pulses)

    def is_foreign(self, reported: Pulses, gain: float) -> bool:
        """Whether a channel lies outside all that we have sent lately, and away from neutral."""
        slop_us = STICK_SLOP * FULL_US * gain
        channels = zip(Pulses(), *self._sent.copy(), strict=True)
        return any(
            not min(sent_us) - slop_us <= pulse_us <= max(sent_us) + slop_us
            for pulse_us, sent_us in zip(reported, channels, strict=True)
        )
