import json
import math

import pytest

from aquatwin.core.errors import InputError
from aquatwin.reporting.results import folder_for_report, new_results_folder
from aquatwin.reporting.summary import Expectation, Summary, read_summary, write_summary


def test_commands_started_together_get_a_folder_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = {new_results_folder(None, "../net").resolve() for _ in range(3)}
    assert [folder.parent for folder in folders] == [tmp_path / "runs"] * 3


@pytest.mark.parametrize("out", [".", "report.html"])
def test_earlier_results_are_never_written_over(tmp_path, out):
    (tmp_path / "report.html").write_text("earlier")
    with pytest.raises(InputError, match="give --out"):
        new_results_folder(tmp_path / out, "net")


@pytest.mark.parametrize(
    ("metrics", "status", "passed"),
    [
        ({"error_m": 0.05}, "met", True),
        ({"error_m": 0.06}, "missed", False),
        ({"error_m": -0.01}, "missed", False),
        ({"error_m": math.nan}, "missed", False),
        ({}, "missed", False),
    ],
)
def test_a_summary_is_strict_json_that_says_how_each_bound_fared(tmp_path, metrics, status, passed):
    expectation = Expectation.check("error_m", metrics, at_least=0, at_most=0.05)
    summary = Summary(command="run", metrics=metrics, expectations=[expectation], wall_time_s=1)
    write_summary(tmp_path, summary)
    stored = json.loads((tmp_path / "summary.json").read_text(), parse_constant=pytest.fail)
    assert (stored["format"], stored["passed"]) == (1, passed)
    assert stored["expectations"][0]["status"] == status
    assert read_summary(tmp_path, Summary) == summary


@pytest.mark.parametrize(
    "outcome", [{"verdict": "inconclusive"}, {"aborted": "a leak"}, {"losses": ["1 s"]}]
)
def test_work_that_came_to_nothing_has_not_passed(outcome):
    assert not Summary(command="run", wall_time_s=1, **outcome).passed


def test_a_report_with_new_losses_goes_beside_the_fuller_one(tmp_path):
    lost = ("run.mcap: 2 s are lost",)
    assert folder_for_report(tmp_path, lost) == tmp_path
    write_summary(tmp_path, Summary(command="run", wall_time_s=1))
    (tmp_path / "corrections.csv").write_text("id")
    assert folder_for_report(tmp_path, ()) == tmp_path
    assert folder_for_report(tmp_path, lost) == tmp_path / "recovered"
    assert (tmp_path / "recovered" / "corrections.csv").read_text() == "id"
    write_summary(tmp_path, Summary(command="run", wall_time_s=1, losses=lost))
    assert folder_for_report(tmp_path, lost) == tmp_path
