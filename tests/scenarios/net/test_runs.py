"""The net scenarios on one seed, with the camera."""

import csv
import json
import math
import subprocess
import sys
from pathlib import Path

import pytest

from aquatwin.reporting.recording.reader import Recording
from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.run import run_scenario
from aquatwin.workflows.run_report import report_run

pytestmark = pytest.mark.usefixtures("undrawn")

EXAMPLES = Path(__file__).parents[3] / "examples"
SHORT_SWEEP = {
    "mission.sweep": {"width_m": 2.4, "top_m": 1.0, "bottom_m": 2.2},
    "world.net.section": {"along_m": [0.2, 2.2], "depth_m": [1.0, 2.2]},
    "world.net.random_holes": 2,
    "world.net.random_plastic": 1,
}


def run(source, folder, **overrides):
    return run_scenario(load_scenario(source, overrides=overrides), folder).summary


def test_a_run_that_keeps_only_its_summary_has_the_same_one_as_its_report(tmp_path):
    scenario = load_scenario("net-inspection", overrides=SHORT_SWEEP | {"duration_s": 3})
    summary = run_scenario(scenario, tmp_path, summary_only=True).summary
    assert not (tmp_path / "report.html").exists()
    assert summary.verdict is not None
    assert report_run(tmp_path, summary.wall_time_s).summary == summary


def assert_comes_to_its_station(source, folder, **overrides):
    """What a short run can show. The scenario's own bounds need its whole length: test_builtin."""
    summary = run(source, folder, **overrides)
    *_, last = Recording(folder / "run.mcap").ticks(images=False)
    assert (summary.aborted, summary.metrics["contacts"]) == (None, 0)
    assert last.truth["range_m"] == pytest.approx(1, abs=0.15)
    assert abs(math.degrees(last.truth["yaw_rad"])) < 5
    assert summary.metrics["drift_m"] < 0.5


@pytest.mark.parametrize(
    ("name", "vehicle", "duration_s"),
    [
        ("net-approach", "bluerov2-heavy", 19),
        ("net-backoff", "blueye", 7),
        ("net-gradient", "bluerov2-heavy", 17),
        ("net-gradient-close", "blueye", 7),
        ("net-cnn", "blueye", 11),
        ("net-cnn-close", "bluerov2-heavy", 8),
    ],
)
def test_the_vehicle_comes_to_its_station_in_front_of_the_net(name, vehicle, duration_s, tmp_path):
    assert_comes_to_its_station(name, tmp_path, vehicle=vehicle, duration_s=duration_s)


@pytest.mark.parametrize(
    ("name", "range_m", "duration_s"),
    [
        ("net-pool", 1.5, 5),
        ("net-pool-close", 0.4, 3.5),
        ("net-pool-cnn", 1.5, 6),
        ("net-pool-cnn-close", 0.4, 3.5),
    ],
)
def test_both_of_the_papers_methods_find_the_stand_off_in_its_pool(
    name, range_m, duration_s, tmp_path
):
    short = {"world.start.range_m": range_m, "mission.inspection_rate_hz": 0.2}
    assert_comes_to_its_station(name, tmp_path, duration_s=duration_s, **short)


def test_an_estimator_and_a_controller_from_outside_the_package_run_a_scenario(tmp_path):
    assert_comes_to_its_station(EXAMPLES / "own_code.toml", tmp_path, duration_s=9)


def test_a_sweep_reports_each_defect_once_and_its_report_can_be_rebuilt(cli, tmp_path):
    folder = tmp_path / "sweep"
    summary = run("net-inspection", folder, **SHORT_SWEEP)
    assert (summary.passed, summary.verdict) == (True, "defects"), (summary.aborted, summary.missed)
    with (folder / "defects.csv").open(encoding="utf-8") as file:
        assert sorted(row["kind"] for row in csv.DictReader(file)) == ["hole", "hole", "plastic"]
    assert "<title>2 holes and 1 plastic item found" in (folder / "report.html").read_text()
    before = {name: (folder / name).read_bytes() for name in ("summary.json", "frames.csv")}
    assert cli("report", folder).status == 0
    assert {name: (folder / name).read_bytes() for name in before} == before


@pytest.mark.full
@pytest.mark.parametrize("hfov_deg", [60, 72, 110])
@pytest.mark.parametrize("ntu", [0, 0.5, 10])
def test_claimed_coverage_is_the_true_one_in_clear_water_and_in_blind(ntu, hfov_deg, tmp_path):
    seen_through = {"water.turbidity_ntu": ntu, "sensors.camera.hfov_deg": hfov_deg}
    metrics = run("net-inspection", tmp_path, **SHORT_SWEEP, **seen_through).metrics
    assert metrics["coverage_claim_error"] < 0.15


@pytest.mark.full
@pytest.mark.parametrize("hfov_deg", [60, 72, 110])
def test_at_the_limit_of_sight_the_claim_errs_on_the_low_side(hfov_deg, tmp_path):
    seen_through = {"water.turbidity_ntu": 3, "sensors.camera.hfov_deg": hfov_deg}
    metrics = run("net-inspection", tmp_path, **SHORT_SWEEP, **seen_through).metrics
    assert metrics["claimed_coverage"] < metrics["coverage"] + 0.05


def test_the_same_seed_gives_the_same_run_and_another_seed_does_not(tmp_path):
    def commands(seed, folder):
        scenario = load_scenario("net-backoff", seed=seed, overrides={"duration_s": 1})
        run_scenario(scenario, tmp_path / folder)
        recording = Recording(tmp_path / folder / "run.mcap")
        return [tick.step.command for tick in recording.ticks(images=False)]

    assert commands(3, "a") == commands(3, "b") != commands(4, "c")


def test_a_run_too_short_to_settle_misses_its_expectations_and_exits_1(cli):
    result = cli("run", "net-backoff", "--set", "duration_s=1", "--out", "short")
    summary = json.loads(Path("short/summary.json").read_text())
    assert (result.status, summary["passed"]) == (1, False)
    assert cli("run", "net-backoff", "--out", "short").status == 2


def test_a_run_that_never_settles_still_has_its_errors(tmp_path):
    told_too_large = {"world.net.mesh_mm": 15, "mission.mesh_mm": 27.5, "world.start.range_m": 0.55}
    summary = run("net-backoff", tmp_path, duration_s=4, **told_too_large)
    assert summary.metrics["standoff_rms_m"] == pytest.approx(1 - 15 / 27.5, abs=0.05)
    assert summary.metrics["yaw_rms_deg"] < 3


def test_a_users_own_mission_is_scored_by_the_truth_and_fails_what_cannot_be(cli):
    Path("idle.py").write_text(
        "from aquatwin.core.commands import RovCommand\n"
        "from aquatwin.core.step import Step\n"
        "class Idle:\n"
        "    def step(self, observation):\n"
        "        return Step(RovCommand())\n"
    )
    changes = ["mission.name=idle.py:Idle", "duration_s=1", "expect.coverage.min=0"]
    result = cli("run", "net-backoff", *(f"--set={change}" for change in changes), "--out", "idle")
    assert result.status == 1
    assert "coverage has no value: it needs a mission.sweep" in result.out
    metrics = json.loads(Path("idle/summary.json").read_text())["metrics"]
    assert metrics["standoff_rms_m"] == pytest.approx(0.7, abs=0.05)
    assert metrics["drift_m"] < 0.1


def test_a_gradient_that_is_far_from_its_set_point_does_not_drive_the_vehicle_along(tmp_path):
    clear = {"water.jerlov": "I", "world.net.fouling": 0, "world.net.rope_mm": 0}
    clear |= {"vehicle": "blueye", "world.start.range_m": 2.8, "duration_s": 7}
    assert run("net-gradient", tmp_path, **clear).metrics["drift_m"] < 0.5


def test_a_run_with_a_dead_camera_is_inconclusive_and_unfinished(tmp_path):
    changes = {"sensors.camera.enabled": False, "duration_s": 1, "expect": "none"}
    summary = run("net-inspection", tmp_path, **changes)
    assert (summary.verdict, summary.judged_share) == ("inconclusive", 0)
    assert "ran out" in summary.aborted


def test_a_sweep_below_the_net_is_refused(cli):
    result = cli("run", "net-inspection", "--set", "mission.sweep.bottom_m=90")
    assert (result.status, "world.net.depth_m" in result.err) == (2, True)


def test_a_killed_run_loses_under_two_seconds(cli, tmp_path):
    program = (
        "import os, sys\n"
        "from aquatwin.workflows.run import run_scenario\n"
        "def die(tick):\n"
        "    if tick.observation.time_s >= 4: os.kill(os.getpid(), 9)\n"
        "run_scenario('net-backoff', sys.argv[1], listeners=[die])"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "killed"], check=False, timeout=300)
    assert cli("report", tmp_path / "killed").status == 1
    summary = json.loads((tmp_path / "killed" / "summary.json").read_text())
    assert 2 < summary["sim_time_s"] <= 4
    assert "stops before" in summary["aborted"]


def test_report_never_runs_a_users_code(cli, tmp_path):
    code = tmp_path / "mine.py"
    code.write_text("class Blind:\n    def estimate(self, image):\n        return None\n")
    changes = ["--set", "duration_s=0.5", "--set", "mission.estimator=mine.py:Blind"]
    cli("run", "net-backoff", *changes, "--out", "run")
    code.write_text("open('ran', 'w')")
    assert cli("report", "run").status == 1
    assert not Path("ran").exists()
