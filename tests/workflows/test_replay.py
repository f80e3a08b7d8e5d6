import json
from pathlib import Path

import pytest

from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.run import run_scenario


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Eight seconds in front of a hole."""
    hole = {"along_m": 0.0, "depth_m": 2.0, "broken_bars": 8}
    changes = {"duration_s": 8, "world.start.range_m": 0.8, "world.net.defects": [hole]}
    result = run_scenario(
        load_scenario("net-backoff", overrides=changes), tmp_path_factory.mktemp("run")
    )
    assert result.summary.metrics["holes"] == 1
    return result.folder


def metrics():
    return json.loads(Path("again/summary.json").read_text())["metrics"]


def test_an_unchanged_mission_gives_the_same_defects_and_commands(cli, recorded):
    assert cli("replay", recorded, "--out", "again").status == 0
    assert metrics()["command_rms"] < 0.02
    assert ",hole," in Path("again/defects.csv").read_text()


def test_a_changed_mission_shows_its_differences(cli, recorded):
    changes = ["--set", "mission.standoff_m=2", "--set", "mission.inspection_rate_hz=0.01"]
    assert cli("replay", recorded, *changes, "--out", "again").status == 1
    assert metrics()["command_rms"] > 0.05
    assert metrics()["findings_changed"] == 1


def test_a_folder_with_no_recording_is_refused(cli, tmp_path):
    result = cli("replay", tmp_path)
    assert (result.status, "run.mcap" in result.err) == (2, True)
