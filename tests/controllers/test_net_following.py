import numpy as np
import pytest

from aquatwin.controllers.net_following import NetFollower, NetGains
from aquatwin.controllers.pid import Gains
from aquatwin.core.protocols import Controller
from aquatwin.sim.rov.vehicle import PRESETS
from tests.controllers.net_trial import CASES, STANDOFF_M, TIME_S, Case, run_trial


@pytest.fixture(scope="module", params=range(2))
def trial(request):
    return run_trial(NetGains(), CASES, seed=request.param)


def test_the_default_gains_hold_both_presets_through_reversals(trial):
    range_m, _, _, yaw_rad = trial.settled_rms.max(axis=0)
    assert range_m < 0.025
    assert np.degrees(yaw_rad) < 1.0


def test_backing_off_from_30_cm_loses_under_3_cm_first(trial):
    assert STANDOFF_M + trial.errors[..., 0].min() > 0.27


def test_the_place_and_depth_are_reached_once_the_set_point_rests(trial):
    assert np.abs(trial.errors[-1, :, 1:3]).max() < 0.15


@pytest.mark.parametrize("toward_deg", [0, 180])
def test_a_blind_vehicle_stays_off_the_net_whichever_way_the_current_runs(toward_deg):
    cases = [Case(preset, 0.3, toward_deg, 1.0, 0.0) for preset in PRESETS]
    trial = run_trial(NetGains(), cases, blind_from_s=19)
    # Drifting freely at 0.15 m/s, it would cover the stand-off in 7 s.
    assert trial.errors[TIME_S < 19 + 15, :, 0].min() > -STANDOFF_M / 2
    blind = trial.commands[TIME_S >= 19]
    assert blind[..., 0].max() <= 0
    assert not blind[..., [1, 3]].any()


def test_each_vehicle_of_a_batch_follows_its_own_gains():
    follower = NetFollower([NetGains(yaw=Gains(kp=kp)) for kp in (1.0, 2.0)])
    assert isinstance(follower, Controller)
    assert follower.update(np.full((2, 4), 0.1), 0.1)[:, 3] == pytest.approx([0.1, 0.2])


def test_a_vehicle_that_is_reset_starts_as_a_new_one():
    follower, errors = NetFollower(NetGains()), np.full((2, 4), 0.1)
    first = follower.update(errors, 0.1)
    follower.reset(np.array([False, True]))
    second = follower.update(errors, 0.1)
    assert np.all(second[0] > first[0])
    assert second[1] == pytest.approx(first[1])
