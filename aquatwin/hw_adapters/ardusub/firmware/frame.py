"""ArduSub's vectored frame of eight thrusters, as on a BlueROV2 Heavy."""

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.commands import RovCommand

STOPPED_US, SPAN_US = 1500, 400
# Each motor's share of the forward, lateral, upward, roll, pitch and yaw demands.
MIXER: Floats = np.array(
    [
        [-1.0, 1, 0, 0, 0, 1],
        [-1, -1, 0, 0, 0, -1],
        [1, 1, 0, 0, 0, -1],
        [1, -1, 0, 0, 0, 1],
        [0, 0, -1, 1, -1, 0],
        [0, 0, -1, -1, -1, 0],
        [0, 0, -1, 1, 1, 0],
        [0, 0, -1, -1, 1, 0],
    ]
)
MOTORS = len(MIXER)
# Each thruster's push on the body's six axes, for a pulse below neutral.
_PUSHES = -MIXER * (1, 1, -1, 1, 1, 1)
_LEVEL, _UPRIGHT = slice(0, 4), slice(4, 8)
# A power law through a T200's forces at 16 V, as shares of its full reverse thrust.
_DEAD_BAND, _EXPONENT, _FULL_FORWARD = 0.07, 1.35, 1.29


def mix(demands: Floats) -> Floats:
    """The motors' pulse widths, for six demands from -1 to 1."""
    outputs = MIXER @ demands
    for group in (_LEVEL, _UPRIGHT):
        outputs[group] /= max(1.0, np.abs(outputs[group]).max())
    pulses_us: Floats = np.trunc(STOPPED_US + SPAN_US * outputs)
    return pulses_us


def signals(pulses_us: Floats) -> Floats:
    """For the twin's thrusters. An output that is off gives no pulse at all."""
    return np.where(pulses_us > 0, (STOPPED_US - pulses_us) / SPAN_US, 0.0)


def thrust(pulses_us: Floats) -> RovCommand:
    """What these pulses give, as shares of full force and moment."""
    signal = signals(pulses_us)
    forces = (np.maximum(np.abs(signal) - _DEAD_BAND, 0) / (1 - _DEAD_BAND)) ** _EXPONENT
    forces *= np.where(signal > 0, _FULL_FORWARD, -1)
    surge, sway, heave, _, _, yaw = (forces @ _PUSHES / np.abs(_PUSHES).sum(axis=0)).tolist()
    return RovCommand(surge, sway, heave, yaw)


def fits(thrust_matrix: Floats) -> bool:
    """Whether a vehicle's thrusters are this frame's, in its order and pushing its way."""
    if thrust_matrix.T.shape != _PUSHES.shape:
        return False
    return bool((np.sign(thrust_matrix.T) == _PUSHES)[_PUSHES != 0].all())
