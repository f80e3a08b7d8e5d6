import json
import signal

import numpy as np
import pytest

from aquatwin.controllers.net_following import NetGains
from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.tune import job, judging, trial
from aquatwin.workflows.tune.fish import fish_trials
from aquatwin.workflows.tune.net import NetTrial
from aquatwin.workflows.tune.search import compare, costs_of, with_values

DETUNED = {
    "net-approach": ("surge.kp=3", "surge.kd=0.02", "sway.kp=0.05", "heave.ki=1.5", "yaw.kp=0.01"),
    "fish-depth-hold": ("depth.depth.kp=1.2", "depth.sinking.kp=500", "depth.sinking.kd=30"),
}


def detuned(name):
    return [f"--set=mission.gains.{change}" for change in DETUNED[name]]


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(NetTrial, "GENERATIONS", 8)
    monkeypatch.setattr(NetTrial, "CONDITIONS", 3)
    monkeypatch.setattr(judging, "UNSEEN_CONDITIONS", 24)


def read_summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_bad_gains_are_bettered_and_written_for_run(cli, tmp_path, brief):
    result = cli("tune", "net-approach", *detuned("net-approach"), "--confirm", 0, "--out", "t")
    summary = read_summary(tmp_path / "t")
    assert (result.status, summary["improved"]) == (0, True)
    assert "not confirmed" in result.out
    assert summary["metrics"]["cost_after"] < summary["metrics"]["cost_before"] / 3
    tuned = load_scenario("net-approach", gains=tmp_path / "t" / "gains.toml")
    assert tuned.mission.gains.surge.kp < 3


@pytest.mark.usefixtures("undrawn")
def test_a_result_that_is_no_better_says_so_and_keeps_the_starting_gains(
    cli, tmp_path, brief, monkeypatch
):
    worse = with_values(NetGains(), {"surge.kp": 2.0})
    monkeypatch.setattr(job, "search", lambda *_: [worse])
    result = cli("tune", "net-approach", "--set", "duration_s=0.5", "--out", "t")
    summary = read_summary(tmp_path / "t")
    assert summary["metrics"]["cost_after"] > summary["metrics"]["cost_before"]
    assert "keeps the starting gains" in result.out
    kept = load_scenario("net-approach", gains=tmp_path / "t" / "gains.toml")
    assert kept.mission.gains == NetGains()
    # Half a second is too short to settle in, so the full scenario does not confirm them.
    assert (result.status, summary["metrics"]["confirmed_runs"]) == (1, 0)


@pytest.mark.usefixtures("undrawn")
def test_ctrl_c_keeps_the_gains_so_far(tmp_path, brief):
    def interrupt(*_):
        signal.raise_signal(signal.SIGINT)

    result = job.tune([load_scenario("net-approach")], tmp_path / "t", progress=interrupt)
    assert result.summary.aborted == "interrupted"
    assert (tmp_path / "t" / "gains.toml").exists()
    assert not (tmp_path / "t" / "confirm-1").exists()


def test_a_users_own_controller_is_refused_before_anything_is_written(cli, tmp_path):
    result = cli("tune", "net-approach", "--set", "mission.controller=mine.py:Mine", "--out", "t")
    assert result.status == 2
    assert "mission.controller" in result.err
    assert not (tmp_path / "t").exists()


@pytest.mark.parametrize(
    ("stage", "changes"), [(0, {"depth.sinking.kd": 15.0}), (1, {"heading.kp": 0.05})]
)
def test_equal_fish_gains_meet_equal_luck_and_bad_ones_cost_more(stage, changes):
    scenario = load_scenario("fish-depth-hold")
    shipped = scenario.mission.gains
    candidates = [shipped, shipped, with_values(shipped, changes)]
    responses = compare(fish_trials(scenario)[stage], candidates, 3, np.random.default_rng(0))
    first, second, bad = trial.pooled(costs_of([responses], 3)[0]).sum(axis=0)
    assert first == pytest.approx(second)
    assert bad > 2 * first


def test_the_standard_error_is_how_much_the_fall_in_cost_varies_between_draws():
    rng = np.random.default_rng(0)
    draws = rng.exponential(size=(1, 2, 400, 128))  # one term, before and after, 400 times over
    before, after = trial.pooled(draws)[0]
    stated = [judging.standard_error_of_fall([draws[:, :, n]], rng) for n in range(10)]
    assert np.mean(stated) == pytest.approx(np.std(before - after), rel=0.15)


def test_two_rovs_named_in_different_ways_are_refused(cli):
    result = cli("tune", "net-approach", "--vehicle", "blueye", "--set", "vehicle=bluerov2-heavy")
    assert result.status == 2
    assert "keep one" in result.err


def test_overshoot_counts_only_once_the_set_point_is_crossed():
    errors = np.array([[1.0, 0.5, -0.2, 0.3, 0.0], [-1.0, -2.0, -0.5, -0.1, -0.1]]).T
    assert trial.overshoot(errors).tolist() == [0.3, 0.0]


@pytest.mark.full
@pytest.mark.parametrize("name", DETUNED)
def test_gains_that_fail_are_tuned_until_they_pass_on_unseen_seeds(cli, name):
    assert cli("run", name, *detuned(name)).status == 1
    assert cli("tune", name, *detuned(name), "--out", "t").status == 0
    for seed in (101, 102, 103):
        assert cli("run", name, "--gains", "t/gains.toml", "--seed", seed).status == 0
