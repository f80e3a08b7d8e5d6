import json
from dataclasses import replace
from pathlib import Path

import pytest

from aquatwin.core.detection import Box
from aquatwin.core.fish import FishCommand, HabitatCheck
from aquatwin.core.net import Defect, Withdrawal
from aquatwin.core.observation import Observation
from aquatwin.core.step import Ending, Step, Tick
from aquatwin.reporting.recording.recorded_run import RecordedRun
from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.replay.differences import changed_findings
from aquatwin.workflows.run import run_scenario


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Three seconds in front of a hole."""
    hole = {"along_m": 0.0, "depth_m": 2.0, "broken_bars": 8}
    changes = {"duration_s": 3, "world.start.range_m": 0.8, "world.net.defects": [hole]}
    result = run_scenario(
        load_scenario("net-backoff", overrides=changes), tmp_path_factory.mktemp("run")
    )
    assert result.summary.metrics["holes"] == 1
    return result.folder


def metrics():
    return json.loads(Path("again/summary.json").read_text())["metrics"]


@pytest.mark.usefixtures("undrawn")
def test_an_unchanged_mission_gives_the_same_defects_and_commands(cli, recorded):
    assert cli("replay", recorded, "--out", "again").status == 0
    assert metrics()["command_max"] == 0
    assert ",hole," in Path("again/defects.csv").read_text()


def test_a_changed_mission_shows_its_differences(cli, recorded):
    changes = ["--set", "mission.standoff_m=2", "--set", "mission.inspection_rate_hz=0.01"]
    result = cli("replay", recorded / "run.mcap", *changes, "--out", "again")
    assert (result.status, "surge command first differs at 0." in result.out) == (1, True)
    assert metrics()["command_rms"] > 0.05
    assert metrics()["findings_changed"] == 1


def test_a_folder_with_no_recording_is_refused(cli, tmp_path):
    result = cli("replay", tmp_path)
    assert (result.status, "run.mcap" in result.err) == (2, True)


def run_of(length_s, *findings):
    ticks = [Tick(Observation(0.0), Step(FishCommand(), findings))]
    ticks += [Tick(Observation(length_s), Step(FishCommand()))]
    return RecordedRun.from_ticks(ticks, Ending(completed=False, reason="it gave up"))


def test_another_verdict_is_a_changed_finding():
    suits = HabitatCheck("temperature_c", 24.0, (23, 30), "suitable")
    assert not changed_findings(run_of(9, suits), run_of(9, replace(suits, value=24.1)))
    assert changed_findings(run_of(9, suits), run_of(9, replace(suits, verdict="too low")))


def test_a_defect_that_was_withdrawn_is_no_finding():
    hole = Defect(1, "hole", 2.0, Box(0, 0, 9, 9), confidence=0.9)
    withdrawn = run_of(9, hole, Withdrawal(1, 5.0))
    assert not changed_findings(withdrawn, run_of(9))
    assert changed_findings(run_of(9, hole), withdrawn) == [("Hole at 2.0 s", "found", "not found")]


def test_a_mission_that_now_gives_up_early_is_not_the_same():
    (change,) = changed_findings(run_of(60), run_of(20))
    assert change.after == "20.0 s: it gave up"
