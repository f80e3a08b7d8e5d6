"""What users saved with each release opens whole today.

Each archive holds files that the release of that name wrote, from rendered footage, less their
pages and pictures and with their databases compacted. Add one for each release, and change none.
"""

import csv
import json
import os
import shutil
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

import aquatwin
from aquatwin.core.net import Defect
from aquatwin.core.settings import load_settings
from aquatwin.hw_adapters.site import Site
from aquatwin.hw_adapters.video.camera_file import load_camera
from aquatwin.reporting.recording.reader import Recording
from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.report import rebuild

pytestmark = pytest.mark.usefixtures("undrawn")

ARCHIVES = sorted(Path(__file__).parent.glob("*.zip"))


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.stem)
def saved(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


@pytest.fixture
def saved_by_0_3_0(tmp_path):
    """It also has a dive with a log, and an inspection of `footage` that Ctrl-C left half done."""
    shutil.unpack_archive(Path(__file__).with_name("0.3.0.zip"), tmp_path)
    return tmp_path


def leaves(value, path=()):
    """Every single value in nested tables and lists, with the keys that lead to it."""
    if not isinstance(value, dict | list):
        return {(path, value)}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {leaf for key, inner in items for leaf in leaves(inner, (*path, key))}


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("net-run/scenario.toml", load_scenario),
        ("fish-run/scenario.toml", load_scenario),
        ("fishway.toml", load_scenario),
        ("net-gains.toml", lambda path: load_scenario("net-approach", gains=path).mission.gains),
        ("fish-gains.toml", lambda path: load_scenario("fish-cruise", gains=path).mission.gains),
        ("site.toml", lambda path: load_settings(Site, path)),
        ("camera.toml", load_camera),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_saved_setting_keeps_its_value(saved, name, load):
    written = tomllib.loads((saved / name).read_text("utf-8"))
    del written["format"]
    assert leaves(written) - leaves(load(saved / name).model_dump(mode="json")) == set()


@pytest.mark.parametrize(
    ("folder", "sensors"),
    [("net-run", ("image", "depth_m", "heading_rad")), ("fish-run", ("depth_m", "tds"))],
)
def test_a_recording_plays_to_its_end_with_its_sensors_and_its_truth(saved, folder, sensors):
    sim_time_s = json.loads((saved / folder / "summary.json").read_text("utf-8"))["sim_time_s"]
    ticks = list(Recording(saved / folder / "run.mcap").ticks())
    assert [ticks[0].observation.time_s, ticks[-1].observation.time_s] == [0, sim_time_s]
    assert all(getattr(ticks[-1].observation, sensor) for sensor in sensors)
    assert all("depth_m" in tick.truth for tick in ticks)


@pytest.mark.parametrize(
    ("folder", "tables"),
    [
        ("net-run", ["frames.csv"]),
        ("fish-run", ["samples.csv"]),
        ("inspection", ["frames.csv", "defects.csv"]),
        ("count", ["passages.csv", "hourly.csv"]),
    ],
)
def test_a_rebuilt_report_has_every_cell_of_the_saved_tables(saved, folder, tables):
    assert_rebuilt_whole(saved / folder, tables)


def assert_rebuilt_whole(folder, tables):
    paths = [folder / table for table in tables]
    before = [rows(path) for path in paths]
    for path in paths:
        path.unlink()
    result = rebuild(folder)
    assert all(before)
    assert leaves(before) - leaves([rows(path) for path in paths]) == set()
    return result


def test_a_run_keeps_its_hole(saved_by_0_3_0):
    folder = saved_by_0_3_0 / "net-run"
    assert aquatwin.RecordedRun.read(Recording(folder)).found(Defect)
    assert assert_rebuilt_whole(folder, ["defects.csv"]).metrics["defect_recall"] == 1


def test_a_dive_keeps_its_map(saved_by_0_3_0):
    folder, before = saved_by_0_3_0 / "dive", saved_by_0_3_0 / "before"
    shutil.copytree(folder, before)
    result = assert_rebuilt_whole(folder, ["frames.csv", "defects.csv", "unseen.csv"])
    assert result.summary.map.log == "log.csv"
    changes = aquatwin.compare(before, folder, out=saved_by_0_3_0 / "changes").metrics
    assert (changes["unchanged"], changes["new"], changes["mended"]) == (1, 0, 0)


def test_a_half_done_inspection_keeps_its_results_when_the_command_is_repeated(cli, saved_by_0_3_0):
    folder, video = saved_by_0_3_0 / "half-done", saved_by_0_3_0 / "footage" / "a.mp4"
    with closing(sqlite3.connect(folder / "inspection.db")) as database, database:
        job = json.loads(database.execute("SELECT job FROM state").fetchone()[0])
        job["footage"][0]["quoted_path"] = str(video)  # as if it had never been moved
        os.utime(video, ns=(0, job["footage"][0]["stamp"][1]))
        database.execute("UPDATE state SET job = ?", [json.dumps(job)])
    Path("runs").mkdir()
    folder = folder.rename("runs/inspect-20260101-120000")
    files = {path: path.read_bytes() for path in folder.iterdir()}
    command = "inspect", video.parent, "--mesh-mm", 25, "--hfov-deg", 60

    assert (
        f"`aquatwin report {folder}` gives what it has found" in cli(*command, "--out", folder).err
    )
    assert cli(*command).status == 0  # in a folder of its own
    assert {path: path.read_bytes() for path in folder.iterdir()} == files
    result = assert_rebuilt_whole(folder, ["frames.csv", "defects.csv"])
    assert (result.metrics["holes"], result.summary.passed) == (1, False)
