import math

import numpy as np
import pytest
from scipy.signal import sawtooth

from aquatwin.controllers.fish.gait import WAVE_STEP_S, TailWave, gait_numbers
from aquatwin.core.fish import Gait


def steady_beat(gait):
    """One second of a gait that has long been running, from phase 0."""
    wave = TailWave()
    wave.gait[:] = gait_numbers(gait)
    return math.tau * WAVE_STEP_S * np.arange(1, 201), wave.advance(gait_numbers(gait), 200)


def test_the_sine_has_its_amplitudes_lag_and_bias():
    phase, angles_rad = steady_beat(Gait(1.0, 0.2, 0.4, 1.0, 0.1, "sine"))
    assert angles_rad[:, 0] == pytest.approx(0.1 + 0.2 * np.sin(phase))
    assert angles_rad[:, 1] == pytest.approx(0.1 + 0.4 * np.sin(phase - 1.0))


def test_the_triangle_is_straight_but_for_five_milliseconds_at_each_peak():
    phase, angles_rad = steady_beat(Gait(1.0, 1.0))
    cut = np.abs(sawtooth(phase + math.pi / 2, 0.5) - angles_rad[:, 0])
    assert np.flatnonzero(cut > 1e-9).tolist() == [49, 149]
    # A parabola that meets slopes of 4 a second, 2.5 ms to each side, tops out 0.005 lower.
    assert cut.max() == pytest.approx(0.005)


def test_no_change_of_gait_makes_a_servo_jump():
    gaits = [Gait(2.0, 0.2, 0.4, 1.3), Gait(0.5, 0.4, 0.1, -1.0, -0.3, "sine"), Gait()] * 3
    wave = TailWave()
    angles_rad = np.vstack([wave.advance(gait_numbers(gait), 137) for gait in gaits])
    servo_rad_s = math.radians(400)
    assert np.abs(np.diff(angles_rad, axis=0)).max() < servo_rad_s * WAVE_STEP_S


def test_each_fish_of_a_batch_gets_the_wave_that_it_would_alone():
    wanted = np.array([gait_numbers(Gait(1.0, 0.2, 0.4)), gait_numbers(Gait(1.7, 0.1, 0.3, 1.0))])
    alone = [TailWave().advance(row, 100) for row in wanted]
    np.testing.assert_array_equal(TailWave((2,)).advance(wanted, 100), alone)
