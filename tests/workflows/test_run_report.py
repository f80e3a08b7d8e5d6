"""`report` and `compare` on the folders of pen surveys, with recordings of made-up findings."""

import json
from datetime import UTC, datetime

import pytest

from aquatwin.core.commands import RovCommand
from aquatwin.core.net import Withdrawal
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.step import Ending, Step, Tick
from aquatwin.reporting.recording.recorder import Recorder
from tests.hw_adapters.video.films import numbered
from tests.reporting.net.pens import SMALL, findings_by_frame

SCENARIO = """
[mission]
name = "trap.py:Mission"
[mission.survey]
pen = { circumference_m = 40, depth_m = 5 }
[expect]
claimed_coverage = { min = 0.98 }
"""


def record(folder, frames, started):
    folder.mkdir()
    (folder / "scenario.toml").write_text(SCENARIO)
    (folder / "trap.py").write_text("raise RuntimeError('a plug-in was imported')")
    with Recorder(folder / "run.mcap", started=started) as recorder:
        for row, findings in enumerate(frames):
            seen = Observation(row / 5, image=Reading(row / 5, numbered(row, 128, 96)))
            recorder(Tick(seen, Step(RovCommand(), tuple(findings))))
        recorder.end(Ending(True, "surveyed"))


@pytest.mark.usefixtures("undrawn")
def test_two_runs_are_reported_and_compared_without_their_plug_ins(cli, tmp_path):
    earlier = findings_by_frame(SMALL, [(135, 2.5, 60), (200, 3, 80)])
    earlier[3].append(Withdrawal(2, 0.6))
    record(tmp_path / "march", earlier, datetime(2026, 3, 4, 9, tzinfo=UTC))
    record(tmp_path / "april", findings_by_frame(SMALL), datetime(2026, 4, 1, 9, tzinfo=UTC))
    assert [cli("report", name).status for name in ("march", "april")] == [0, 0]
    page = (tmp_path / "march/report.html").read_text()
    assert page.index("<strong>1 hole found</strong>") < page.index("<strong>Test passed</strong>")
    assert "<title>1 hole found" in page
    assert "A field run on 4 March 2026" in page
    assert json.loads((tmp_path / "april/summary.json").read_text())["verdict"] == "clear"

    assert cli("compare", "march", "april", "--out", "changes").out.startswith("1 mended.")
    page = (tmp_path / "changes/report.html").read_text()
    assert page.count("data:image/jpeg") == 2

    swapped = cli("compare", "april", "march")
    assert (swapped.status, "give the earlier survey first" in swapped.err) == (2, True)
    assert cli("compare", "april", "march", "--ignore-dates").out.startswith("1 new.")


@pytest.mark.usefixtures("undrawn")
def test_a_field_run_names_the_bounds_that_went_unchecked(cli, tmp_path):
    record(tmp_path / "dive", findings_by_frame(SMALL), datetime(2026, 4, 1, 9, tzinfo=UTC))
    (tmp_path / "dive/scenario.toml").write_text(SCENARIO + "contacts = { max = 0 }")
    result = cli("report", "dive")
    assert (result.status, "Test partly checked" in result.out) == (0, True)
    for text in result.out, (tmp_path / "dive/report.html").read_text():
        assert "went unchecked, for want of ground truth: contacts." in text
