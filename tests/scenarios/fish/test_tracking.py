import math

import numpy as np
import pytest

from aquatwin.core.step import Ending
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.fish.tracking import beat_means, depth_metrics

TIME_S = np.arange(2400) / 10


def metrics(depth_m, syringes_ml=0 * TIME_S, disturbances_s=()):
    values = {"wanted_depth_m": 0 * TIME_S + 2, "wanted_speed_m_s": 0 * TIME_S}
    truth = {"depth_m": depth_m, "syringes_ml": syringes_ml}
    run = RecordedRun(TIME_S, [], [], values, truth, [], Ending(True, ""))
    return depth_metrics(run, disturbances_s, settling_s=60)


def test_settling_overshoot_and_recovery_are_read_off_a_known_curve():
    depth_m = np.interp(TIME_S, (0, 20, 28, 120, 125, 145), (1, 2.08, 2, 2, 2.2, 2))
    found = metrics(depth_m, disturbances_s=[120])
    assert found["depth_overshoot_m"] == pytest.approx(0.08)
    assert found["depth_settling_s"] == pytest.approx(26, abs=0.11)
    assert found["depth_recovery_s"] == pytest.approx(20, abs=0.11)
    assert found["depth_error_max_m"] == 0


def test_a_fish_that_never_arrives_has_no_settling_time():
    assert math.isnan(metrics(0 * TIME_S + 1.9)["depth_settling_s"])


def test_pumping_to_and_fro_every_twenty_seconds_is_six_reversals_a_minute():
    syringes_ml = np.round(3 * np.sin(math.tau * TIME_S / 20.1))
    assert metrics(0 * TIME_S + 2, syringes_ml)["reversals_per_min"] == 6


def test_a_beats_mean_leaves_out_the_sway():
    swaying = 0.03 + 0.2 * np.sin(math.tau * 1.3 * TIME_S)
    assert np.abs(beat_means(TIME_S, swaying, 1 / 1.3) - 0.03).max() < 0.003
