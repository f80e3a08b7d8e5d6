import math

import numpy as np
import pytest

from aquatwin.controllers.pid import Gains, Pid


def efforts(pid, errors, dt_s=0.1):
    return np.array([pid.update(error, dt_s) for error in errors])


def test_the_integral_is_the_area_under_the_error_at_uneven_steps():
    pid = Pid(Gains(kp=0.5, ki=0.2))
    last = [pid.update(0.4, dt_s) for dt_s in (0.05, 0.3, 0.0, 0.15, 0.5)][-1]
    assert last == pytest.approx(0.5 * 0.4 + 0.2 * 0.4 * 1.0)


def test_the_derivative_of_a_ramp_rises_with_the_filters_time_constant():
    time_s = np.arange(0, 1, 0.001)
    found = efforts(Pid(Gains(kd=2.0, filter_s=0.2)), 5 + 0.3 * time_s, 0.001)
    assert found == pytest.approx(2.0 * 0.3 * (1 - np.exp(-time_s / 0.2)), abs=0.001)


def test_a_measured_rate_and_feed_forward_add_to_the_effort():
    pid = Pid(Gains(kp=1.0, kd=0.5))
    assert pid.update(0.2, 0.1, error_rate=-0.1, feed_forward=0.3) == pytest.approx(0.45)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_long_saturation_ends_as_soon_as_the_error_turns(sign):
    found = sign * efforts(Pid(Gains(kp=1, ki=1, limit=0.5)), [sign * 2.0] * 600 + [sign * -0.1])
    assert found[:-1] == pytest.approx(0.5)
    assert found[-1] == pytest.approx(-0.1 - 0.01)


def test_the_integral_can_take_the_effort_right_up_to_the_limit():
    assert efforts(Pid(Gains(kp=1, ki=7)), [0.4] * 10)[-1] == pytest.approx(1.0)


def test_a_capped_error_is_integrated_only_when_it_is_not_closing():
    gains = Gains(kp=1.0, ki=0.1, max_error=0.2)
    closing, stuck = (efforts(Pid(gains), np.linspace(3, end, 50)) for end in (1, 3))
    assert closing[-1] == pytest.approx(0.2 + 0.1 * 0.2 * 0.1)
    assert stuck[-1] == pytest.approx(0.2 + 0.1 * 0.2 * 5.0)


@pytest.mark.parametrize("unknown", [math.nan, math.inf])
def test_an_unmeasured_loop_rests_and_resumes_without_a_kick(unknown):
    found = efforts(Pid(Gains(kp=1, ki=1, kd=5)), [0.1, 0.1, unknown, unknown, 0.3])
    assert found == pytest.approx([0.11, 0.12, 0.0, 0.0, 0.3 + 0.05])


def test_a_population_of_gains_runs_as_each_would_alone():
    rng = np.random.default_rng(0)
    table = [[Gains(kp=p, ki=i, kd=d) for p, i, d in row] for row in rng.random((3, 2, 3))]
    errors = rng.normal(0, 0.3, (40, 3, 2))
    together = efforts(Pid(table), errors)
    for vehicle, axis in np.ndindex(3, 2):
        alone = efforts(Pid(table[vehicle][axis]), errors[:, vehicle, axis])
        assert together[:, vehicle, axis] == pytest.approx(alone)


def test_a_reset_makes_only_the_chosen_loops_forget():
    pid = Pid(Gains(ki=1.0, kd=0.1, filter_s=0))
    efforts(pid, np.full((5, 2), 0.2))
    pid.reset(np.array([True, False]))
    assert pid.update(np.full(2, 0.4), 0.1) == pytest.approx([0.04, 0.14 + 0.2])
