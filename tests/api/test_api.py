import re
import shutil
from pathlib import Path

import pytest

import aquatwin
from aquatwin.api import running
from aquatwin.core.settings import merged
from aquatwin.hw_adapters.site import Site
from aquatwin.reporting.blocks import Banner
from aquatwin.reporting.summary import Expectation, Summary
from aquatwin.scenarios import loading
from aquatwin.scenarios.printing import commented_toml
from tests.hw_adapters.safety.stand_in import StandInLink
from tests.hw_adapters.video.films import film
from tests.missions.fishway.staging import FPS, RedDetector, leftward

pytestmark = pytest.mark.usefixtures("undrawn")

ROOT = Path(__file__).parents[2]
URL = "blueye://127.0.0.1"
BRIEF = {
    "duration_s": 1.5,
    "sensors": {"camera": {"width": 320, "height": 180, "rate_hz": 5}},
    "mission": {"standoff_m": 0.6, "sweep": None},
    "world": {"start": {"range_m": 0.6, "yaw_deg": 0}},
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def brief(monkeypatch):
    """Every net scenario holds its station for a moment, and must only keep off the net."""
    read = loading.read_table
    bounds = {"expect": {"contacts": {"max": 0}}}
    monkeypatch.setattr(loading, "read_table", lambda *x: merged(read(*x), BRIEF) | bounds)


def run_the_example(capsys):
    shutil.unpack_archive(ROOT / "tests/stored/0.3.0.zip", "saved")
    shutil.copytree("saved/net-run", "runs/dive")
    Path("saved/footage/a.mp4").rename("dive.mp4")
    example = re.search(r"```python\n(.+?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    variables = {}
    exec(example[1], variables)

    result = variables["result"]
    assert (result.summary.seed, result.metrics["contacts"]) == (3, 0)
    assert aquatwin.load_scenario(result.folder / "scenario.toml").water.turbidity_ntu == 0.5
    assert variables["observation"].time_s > 9
    *_, last = aquatwin.Recording(str(result.folder)).ticks(images=False)
    assert set(re.findall(r"'(\w+)':", capsys.readouterr().out)) == set(last.truth) > {"range_m"}
    (table,) = Path("runs").glob("inspect-*/defects.csv")
    assert ",hole," in table.read_text("utf-8")


def test_the_manuals_example_runs_as_written(brief, capsys):
    run_the_example(capsys)


@pytest.mark.full
def test_the_manuals_example_runs_at_full_size(capsys):
    run_the_example(capsys)


def test_a_count_takes_one_clip_by_its_name(monkeypatch):
    monkeypatch.setattr("aquatwin.workflows.count.start.OnnxDetector", RedDetector)
    film(Path("a.mp4"), leftward(), FPS)
    result = aquatwin.count("a.mp4", upstream="left", out="count")
    result.check()
    assert (result.folder, result.metrics["upstream"]) == (Path("count"), 1)


def test_a_check_names_every_reason_and_the_report(tmp_path):
    metrics = {"coverage": 0.9, "contacts": 0}
    expectations = [Expectation.check(name, metrics, 0.98) for name in ("coverage", "drift_m")]
    expectations.append(Expectation.check("contacts", metrics, at_most=0))
    summary = Summary(
        command="run", expectations=expectations, wall_time_s=0, aborted="lost the net"
    )
    with pytest.raises(AssertionError) as failure:
        aquatwin.Result(Path("out"), summary, Banner("bad", "Failed")).check()
    assert str(failure.value).split("\n  ") == [
        "run did not pass:",
        "aborted: lost the net",
        "coverage = 0.9; expected at least 0.98",
        "drift_m has no value; expected at least 0.98",
        f"Report: {tmp_path / 'out' / 'report.html'}",
    ]


@pytest.mark.parametrize("name", loading.builtin_names())
def test_a_loaded_scenario_takes_changes_as_its_file_does(name):
    changes = {"seed": 4, "overrides": {"water.turbidity_ntu": 0.7}}
    changed = aquatwin.load_scenario(aquatwin.load_scenario(name), **changes)
    assert changed == aquatwin.load_scenario(name, **changes)


def test_a_change_of_seed_does_not_pass_a_default_off_as_the_real_pens_side():
    pen = {"mission.survey.pen": {"circumference_m": 157, "depth_m": 15}}
    with pytest.raises(aquatwin.InputError, match="real pen's side"):
        aquatwin.run(aquatwin.load_scenario("pen-survey", overrides=pen), seed=1, robot=URL)


@pytest.mark.parametrize("arm", [False, True])
def test_a_connected_robot_moves_only_when_armed_and_within_its_sites_cap(monkeypatch, arm):
    link = StandInLink()
    monkeypatch.setattr(running, "link_to", lambda *_: link)
    site = Site(robot="blueye", min_depth_m=0, max_depth_m=10, thrust_cap=0.2)
    Path("site.toml").write_text(commented_toml(site))
    with aquatwin.connect(URL, site="site.toml", arm=arm) as rov:
        for _ in range(3):
            rov.observe()
            rov.act(aquatwin.RovCommand(surge=1))
    assert max((command.surge for command in link.sent), default=0) == (0.2 if arm else 0)
    assert not link.armed


@pytest.mark.parametrize(
    ("name", "first", "keywords", "message"),
    [
        ("run", 3, {}, "scenario: should be a name"),
        ("run", "net-aproach", {}, "did you mean 'net-approach'"),
        ("run", "net-approach", {"overrides": ["seed=1"]}, "overrides: should map"),
        ("run", "net-approach", {"gains": "absent.toml"}, "absent.toml"),
        ("run", "net-approach", {"out": 1}, "out: should be a str or a Path"),
        ("run", "net-approach", {"arm": True}, "for a real robot"),
        ("simulate", "net-approach", {"seed": -1}, "seed: should be greater"),
        ("connect", URL, {"arm": True}, "needs --site"),
        ("connect", URL, {"arm": "no"}, "True or False"),
        ("inspect", [], {}, "footage: is empty"),
        ("inspect", "a.mp4", {"mesh_mm": 0.0275}, "mesh_mm: should be greater"),
        ("inspect", "a.mp4", {"log": "a.tlog"}, "give its pen too"),
        ("inspect", "a.mp4", {"pen": {"circumference_m": 157}}, "pen: depth_m: is missing"),
        ("count", "a.mp4", {"upstream": "north"}, "upstream: should be"),
        ("count", ["a.mp4", "rtsp://127.0.0.1/a"], {"upstream": "left"}, "counted alone"),
        ("compare", "march", {"later": "april"}, "march"),
        ("tune", "fishway", {}, "no gains to tune"),
        ("tune", "net-approach", {"confirm": -1}, "0 to 100"),
        ("train", "labels", {"resume": "earlier"}, "either DATA"),
        ("Recording", ".", {}, "run.mcap: No such file"),
    ],
)
def test_a_bad_argument_is_named_and_leaves_nothing(name, first, keywords, message):
    with pytest.raises(aquatwin.InputError, match=message):
        getattr(aquatwin, name)(first, **keywords)
    assert not any(Path().iterdir())
