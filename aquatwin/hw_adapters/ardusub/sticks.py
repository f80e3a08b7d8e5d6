"""From force to joystick position, and back.

ArduSub turns a stick into a thruster's pulse width in proportion to the pilot's gain
(ArduSub/joystick.cpp), and a thruster's force is far from proportional to its pulse width.
"""

import math
from typing import NamedTuple

import numpy as np

from aquatwin.core.commands import RovCommand
from aquatwin.core.numerics.scalars import within

FULL_STICK = 1000
NEUTRAL_HEAVE = 500  # heave runs from 0 to 1000, and 0 dives at full stick
NEUTRAL_US = 1500
FULL_US = 400

# Share of a T200's full force against pulse offset: Blue Robotics' bollard test at 16 V. It is the
# mean of both directions, since the vectored frame runs half of its thrusters backwards.
_OFFSETS_US = (28.0, 100.0, 200.0, 300.0, 360.0, 400.0)
_FORCES = (0.0, 0.116, 0.350, 0.658, 0.892, 1.0)

# In STABILIZE the yaw stick asks for a turn rate, past a dead zone (RC4_DZ). A full pulse gives
# 45 deg/s times ACRO_YAW_P, 3.375 as shipped; a command of 1 means 90 deg/s, as in the twin.
_YAW_OFFSETS_US = (40.0, 400.0)
_YAWS = (0.0, 45 * 3.375 / 90)


class Pulses(NamedTuple):
    """RC channels 3 to 6, in microseconds."""

    up: float = NEUTRAL_US
    yaw: float = NEUTRAL_US
    forward: float = NEUTRAL_US
    lateral: float = NEUTRAL_US

    def command(self) -> RovCommand:
        def effort(pulse_us: float, offsets_us: tuple[float, ...], to: tuple[float, ...]) -> float:
            return _odd_interp(pulse_us - NEUTRAL_US, offsets_us, to)

        return RovCommand(
            surge=effort(self.forward, _OFFSETS_US, _FORCES),
            sway=effort(self.lateral, _OFFSETS_US, _FORCES),
            heave=-effort(self.up, _OFFSETS_US, _FORCES),
            yaw=effort(self.yaw, _YAW_OFFSETS_US, _YAWS),
        )


class Sticks(NamedTuple):
    """The axes of MANUAL_CONTROL: forward, right, up and clockwise."""

    x: int = 0
    y: int = 0
    z: int = NEUTRAL_HEAVE
    r: int = 0

    @classmethod
    def for_command(cls, command: RovCommand, gain: float) -> "Sticks":
        """The nearest that the pilot's gain allows: at 0.5, about a third of full force."""

        def stick(offset_us: float, full: int = FULL_STICK) -> int:
            return round(full * within(offset_us / (FULL_US * gain), 1.0))

        forward_us, right_us, down_us = (
            _odd_interp(force, _FORCES, _OFFSETS_US)
            for force in (command.surge, command.sway, command.heave)
        )
        return cls(
            x=stick(forward_us),
            y=stick(right_us),
            z=NEUTRAL_HEAVE - stick(down_us, NEUTRAL_HEAVE),
            r=stick(_odd_interp(command.yaw, _YAWS, _YAW_OFFSETS_US)),
        )

    def deflections(self) -> tuple[float, ...]:
        """Each from -1 to 1, in the order of the RC channels."""
        return self.z / NEUTRAL_HEAVE - 1, *(axis / FULL_STICK for axis in (self.r, self.x, self.y))

    def pulses(self, gain: float) -> Pulses:
        offsets_us = np.clip(FULL_US * gain * np.array(self.deflections()), -FULL_US, FULL_US)
        return Pulses(*(int(NEUTRAL_US + offset_us) for offset_us in offsets_us))


def _odd_interp(value: float, points: tuple[float, ...], values: tuple[float, ...]) -> float:
    """A curve that is given for positive values, mirrored through zero."""
    return math.copysign(np.interp(abs(value), points, values), value) if value else 0.0
