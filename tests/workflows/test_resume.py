import csv
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import aquatwin
from aquatwin.core.errors import InputError
from aquatwin.core.net import NetPlace
from aquatwin.reporting.recording.reader import Recording
from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.run_report import store_scenario

pytestmark = pytest.mark.usefixtures("undrawn", "cli")

# The battery starts at its reserve, and the camera on a hole.
GLIMPSE = """
format = 1
kind = "net"
duration_s = 30
mission.survey = {}
mission.standoff_m = 0.7
vehicle.battery.charge = 0.25
sensors.camera = { width = 400, height = 224, rate_hz = 5 }
world.start = { depth_m = 1, range_m = 0.7, scatter = 0 }

[world.net]
shape = "pen"
depth_m = 2
pen.circumference_m = 20
defects = [
    { kind = "hole", along_m = 0.1, depth_m = 1, broken_bars = 6 },
    { kind = "hole", along_m = 7.1, depth_m = 1, broken_bars = 6 },
]
"""
SMALL_PEN = {
    "world.net.pen.circumference_m": 20,
    "world.net.depth_m": 2,
    "world.net.random_holes": 6,
    "world.net.random_plastic": 2,
    "world.net.pen.loose_ropes": 0,
    "expect": "none",
}


def defects(folder):
    with Path(folder, "defects.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_dives_that_stop_at_the_reserve_make_one_map_with_each_defect_once(cli):
    Path("pen.toml").write_text(GLIMPSE)
    stopped = cli("run", "pen.toml", "--out", "first")
    assert stopped.status == 1
    assert "battery is down to its 25% reserve" in " ".join(stopped.out.split())
    assert "aquatwin run --resume first" in stopped.out
    before, first = contents("first"), json.loads(Path("first/summary.json").read_text())

    second = aquatwin.run(resume="first", overrides={"world.start.along_m": 7}, out="second")
    assert contents("first") == before
    assert [(x["id"], x["source"]) for x in defects("second")] == [
        ("1", "camera"),
        ("2", "camera-2"),
    ]
    assert "Flown in 2 dives" in Path("second/report.html").read_text()
    assert second.metrics["coverage"] > 1.5 * first["metrics"]["coverage"]

    shutil.rmtree("first")
    cli("run", "--resume", "second", "--set", "world.start.along_m=0.2", "--out", "third")
    third = json.loads(Path("third/summary.json").read_text())["metrics"]
    assert [x["id"] for x in defects("third")] == ["1", "2"]
    assert (third["defect_recall"], third["false_defects"]) == (1, 0)
    assert cli("replay", "third", "--out", "again").status == 0

    recording = Path("third/dives/1/run.mcap")
    recording.write_bytes(recording.read_bytes()[: recording.stat().st_size // 2])
    assert "dives/1/run.mcap has lost" in " ".join(cli("report", "third").out.split())


@pytest.mark.parametrize(
    ("ran", "changes", "refusal"),
    [
        ("net-approach", {}, "only a pen's mission.survey"),
        ("pen-survey", {"seed": 99}, "another net"),
        ("pen-survey", {"overrides": {"world.net.depth_m": 6}}, "another pen"),
    ],
)
def test_a_dive_that_could_not_join_the_map_is_refused_before_it_starts(ran, changes, refusal):
    Path("first").mkdir()
    Path("first/run.mcap").touch()
    store_scenario(Path("first"), load_scenario(ran))
    with pytest.raises(InputError, match=refusal):
        aquatwin.run(resume="first", out="second", **changes)
    assert not Path("second").exists()


def test_a_folder_that_is_no_runs_is_refused(cli):
    refused = cli("run", "--resume", ".")
    assert (refused.status, "not the folder of a run" in refused.err) == (2, True)
    assert cli("run").status == 2


def killed_at(time_s, scenario_file, folder):
    """The run kills itself, so that it stops at the same tick on any processor."""
    program = f"""
import signal, aquatwin
def kill_when_due(done_s, total_s):
    if done_s >= {time_s}:
        signal.raise_signal(signal.SIGKILL)
aquatwin.run({str(scenario_file)!r}, out={folder!r}, progress=kill_when_due)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL


@pytest.mark.full
def test_a_survey_stopped_at_two_fifths_resumes_to_the_defects_of_an_unbroken_one():
    whole = aquatwin.run("pen-survey", seed=8101, overrides=SMALL_PEN, out="whole")
    stop_s, pen = 0.4 * whole.summary.sim_time_s, load_scenario("whole/scenario.toml").told_pen
    ticks = Recording("whole").ticks(images=False)
    used = 1 - next(x.observation for x in ticks if x.observation.time_s >= stop_s).battery.value
    aquatwin.run(
        "whole/scenario.toml", overrides={"vehicle.battery.charge": 0.25 + used}, out="flat"
    )
    killed_at(stop_s, Path("whole/scenario.toml"), "killed")

    def places(folder):
        rows = defects(folder)
        return [(x["kind"], NetPlace(float(x["along_m"]), float(x["depth_m"]))) for x in rows]

    for folder, along_m in ("flat", 13), ("killed", 7):
        changes = {"world.start.along_m": along_m, "vehicle.battery.charge": 1}
        resumed = aquatwin.run(resume=folder, overrides=changes)
        assert resumed.summary.aborted is None
        assert resumed.summary.sim_time_s < 1.3 * whole.summary.sim_time_s
        assert resumed.metrics["coverage"] > whole.metrics["coverage"] - 0.02
        found = places(resumed.folder)
        assert len(found) == len(places("whole"))
        for kind, place in places("whole"):
            assert any(kind == other and pen.apart_m(place, there) < 0.5 for other, there in found)
