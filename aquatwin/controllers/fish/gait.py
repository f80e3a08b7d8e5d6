"""The wave that the two tail servos follow, in the paper's steps of 5 ms."""

import math

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.fish import Gait
from aquatwin.core.numerics.compiled import inlined, kernel

WAVE_STEP_S = 0.005
CORNER_S = 0.005  # the paper rounds each peak of the triangle over this time
BLEND_S = 0.3  # time constant with which one gait fades into the next
# The paper gives its swings as 200 and 500 peak to peak, read here as microseconds of servo pulse.
SERVO_RAD_PER_US = math.pi / (2400 - 544)  # the Arduino Servo library's scale
PAPER_FRONT_RAD = 200 / 2 * SERVO_RAD_PER_US
PAPER_REAR_RAD = 500 / 2 * SERVO_RAD_PER_US


def gait_numbers(gait: Gait) -> Floats:
    """A gait as six numbers in the order of its fields; the wave is 0 (triangle) or 1 (sine)."""
    return np.array([*gait[:-1], gait.wave == "sine"], dtype=float)


class TailWave:
    """The wave generator of one fish, or of `batch` of them.

    The phase is a running sum and every other number fades to its new value, so no change of gait
    makes a servo jump.
    """

    def __init__(self, batch: tuple[int, ...] = ()) -> None:
        self.cycles = np.zeros(batch)
        self.gait = np.zeros((*batch, len(Gait._fields)))

    def advance(self, wanted: Floats, steps: int) -> Floats:
        """The servos' angles (... x steps x 2) on the way to the `gait_numbers` in `wanted`."""
        angles_rad = np.empty((*self.cycles.shape, steps, 2))
        gaits = self.gait.reshape(self.cycles.size, -1)
        rows_rad = angles_rad.reshape(-1, steps, 2)
        _advance(self.cycles.reshape(-1), gaits, wanted.reshape(gaits.shape), rows_rad)
        return angles_rad


@kernel
def _advance(cycles: Floats, gaits: Floats, wanted: Floats, angles_rad: Floats) -> None:
    for fish in range(len(cycles)):
        gait = gaits[fish]
        for step in range(angles_rad.shape[1]):
            for field in range(len(gait)):
                gait[field] += (wanted[fish, field] - gait[field]) * (WAVE_STEP_S / BLEND_S)
            frequency_hz, front_rad, rear_rad, lag_rad, bias_rad, sine_share = gait
            cycles[fish] = (cycles[fish] + frequency_hz * WAVE_STEP_S) % 1.0
            corner = frequency_hz * CORNER_S / 2
            front = _wave(cycles[fish], corner, sine_share)
            rear = _wave(cycles[fish] - lag_rad / math.tau, corner, sine_share)
            angles_rad[fish, step, 0] = bias_rad + front_rad * front
            angles_rad[fish, step, 1] = bias_rad + rear_rad * rear


@inlined
def _wave(cycles: float, corner: float, sine_share: float) -> float:
    """A triangle that peaks where a sine does, with a parabola within `corner` cycles of a peak."""
    from_crest = abs((cycles + 0.25) % 1.0 - 0.5)
    from_peak = min(from_crest, 0.5 - from_crest)
    if from_peak < corner:
        from_peak = (corner + from_peak**2 / corner) / 2
    triangle = math.copysign(1 - 4 * from_peak, 0.25 - from_crest)
    return triangle + sine_share * (math.sin(math.tau * cycles) - triangle)
