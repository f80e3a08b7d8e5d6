"""From force and turn rate to the pulse widths of ArduSub's RC channels, and back.

The firmware adds the channels up in each motor's pulse width, and a thruster's force is far from
proportional to that. So the thrust curve is inverted for each motor, not for each axis.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from aquatwin.core.commands import RovCommand
from aquatwin.core.numerics.scalars import within

NEUTRAL_US = 1500
FULL_US = 400
FULL_TURN_DEG_S = 90.0  # what a yaw command of 1 means, as in the twin
RESPONSE_PARAMETERS = ("FRAME_CONFIG", "RC4_DZ", "ACRO_YAW_P")
_VECTORED_FRAMES = (1, 2, 3)

# A T200's force against its pulse's offset, from Blue Robotics' bollard test at 16 V: the mean of
# both directions, since half of the thrusters run backwards, as a share of full reverse thrust.
_OFFSETS_US = (0.0, 32.0, 100.0, 200.0, 300.0, 400.0)
_FORCES = (0.0, 0.0095, 0.133, 0.401, 0.753, 1.144)


class Pulses(NamedTuple):
    """RC channels 3 to 6, in microseconds."""

    up: int = NEUTRAL_US
    yaw: int = NEUTRAL_US
    forward: int = NEUTRAL_US
    lateral: int = NEUTRAL_US

    @classmethod
    def of(cls, *reported_us: int) -> Self:
        """A channel that has never been written is reported as 0."""
        return cls(*(pulse_us or NEUTRAL_US for pulse_us in reported_us))

    @property
    def offsets_us(self) -> list[int]:
        return [pulse_us - NEUTRAL_US for pulse_us in self]


class ChannelMap(NamedTuple):
    """What the channels do in STABILIZE. The defaults are those of a BlueROV2 as shipped."""

    vectored: bool = True
    yaw_dead_zone_us: int = 20
    full_yaw_deg_s: float = 45 * 3.375

    @classmethod
    def of(cls, parameters: Mapping[str, float], gain: float) -> Self:
        return cls(
            vectored=parameters.get("FRAME_CONFIG", 1) in _VECTORED_FRAMES,
            yaw_dead_zone_us=int(parameters.get("RC4_DZ", 40) * gain),
            full_yaw_deg_s=45 * parameters.get("ACRO_YAW_P", 3.375),
        )

    def pulses(self, command: RovCommand, scale: float = 1.0) -> Pulses:
        """The nearest to `scale` times the command."""
        forces = scale * self._mixer @ (command.surge, command.sway)
        forces /= max(1.0, np.abs(forces).max() / _FORCES[-1])  # which keeps their direction
        forward_us, lateral_us = np.linalg.solve(self._mixer, [*map(_offset_us, forces)])
        up_us, yaw_us = -_offset_us(scale * command.heave), self._yaw_us(scale * command.yaw)
        return Pulses(*(NEUTRAL_US + round(us) for us in (up_us, yaw_us, forward_us, lateral_us)))

    def command(self, pulses: Pulses) -> RovCommand:
        up_us, yaw_us, *level_us = pulses.offsets_us
        surge, sway = np.linalg.solve(self._mixer, [*map(_force, self._mixer @ level_us)]).tolist()
        stick = max(abs(yaw_us) - self.yaw_dead_zone_us, 0) / (FULL_US - self.yaw_dead_zone_us)
        yaw = math.copysign(stick * self.full_yaw_deg_s / FULL_TURN_DEG_S, yaw_us)
        return RovCommand(surge, sway, -_force(up_us), yaw)

    @property
    def _mixer(self) -> np.ndarray:
        """From forward and lateral to the two sets of level thrusters, diagonal or square."""
        return np.array([[1.0, 1.0], [1.0, -1.0]]) if self.vectored else np.eye(2)

    def _yaw_us(self, yaw: float) -> float:
        """Any turn clears the dead zone, where the firmware lets go of the heading it aimed at."""
        stick = within(yaw * FULL_TURN_DEG_S / self.full_yaw_deg_s, 1.0)
        beyond_us = max(abs(stick) * (FULL_US - self.yaw_dead_zone_us), 1.0)
        return math.copysign(self.yaw_dead_zone_us + beyond_us, yaw) if yaw else 0.0


def _offset_us(force: float) -> float:
    return math.copysign(np.interp(abs(force), _FORCES, _OFFSETS_US), force)


def _force(offset_us: float) -> float:
    return math.copysign(np.interp(abs(offset_us), _OFFSETS_US, _FORCES), offset_us)
