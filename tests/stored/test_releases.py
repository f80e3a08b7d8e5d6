"""What users saved with each release opens whole today.

Each archive holds files that the release of that name wrote, from rendered footage, less their
pages and pictures and with their databases compacted. Add one for each release, and change none.
"""

import csv
import json
import shutil
import tomllib
from pathlib import Path

import pytest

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
    paths = [saved / folder / table for table in tables]
    before = [rows(path) for path in paths]
    for path in paths:
        path.unlink()
    rebuild(saved / folder)
    assert all(before)
    assert leaves(before) - leaves([rows(path) for path in paths]) == set()
