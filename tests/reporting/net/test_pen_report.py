import tracemalloc

import pytest

from aquatwin.core.net import NetView, Withdrawal
from aquatwin.missions.inspector.survey.survey import NetSurvey
from aquatwin.missions.inspector.survey.verdict import judge
from aquatwin.reporting.blocks import Heading, Pictures, Plot, Table, Text
from aquatwin.reporting.net.headline import verdict_banner
from aquatwin.reporting.net.maps.unseen import write_unseen
from aquatwin.reporting.net.report import write_net_report
from tests.reporting.net.pens import COMMERCIAL, SMALL, SOURCE, outline, rectangle, surveyed
from tests.reporting.net.test_report import fetch, of_kind, rows

OUTSIDE = SMALL.model_copy(update={"side": "outside"})


def test_a_pens_report_opens_with_its_map_and_lists_the_largest_hole_first(tmp_path):
    defects = [(90, 1, 50), (200, 4, None), (359.9, 2.5, 120), (45, 3, 80)]
    survey = surveyed(OUTSIDE, defects, unseen=[outline(OUTSIDE, 270, 306, 1, 3)])
    survey.add(SOURCE, 3, [Withdrawal(4, 0.6)])
    report = write_net_report(tmp_path, survey, fetch)

    assert report.banner.headline == "2 holes and 1 plastic item found"
    assert report.metrics["claimed_coverage"] == pytest.approx(1 - 4 * 2 / 200, abs=0.006)
    assert isinstance(report.blocks[1], Plot)
    assert report.blocks[2] == Heading("To mend, largest first")
    to_mend, unseen = of_kind(report, Table)[:2]
    assert [" ".join(" ".join(map(str, row[:6])).split()) for row in to_mend.rows] == [
        "3 Hole 120 mm 0° N 2.5 m ±0.3 m",
        "1 Hole 50 mm 90° E 1.0 m ±0.3 m",
        "2 Plastic \N{EN DASH} 200° SSW 4.0 m ±0.3 m",
    ]
    assert [row[0] for row in unseen.rows] == ["A"]
    assert any("bottom cone" in block.text for block in of_kind(report, Text))
    counted, withdrawn = of_kind(report, Pictures)[:2]
    assert all(picture.url for picture in counted.pictures)
    assert [picture.title for picture in withdrawn.pictures] == ["Hole no. 4, 80 mm"]
    listed = [(row["bearing_deg"], row["place_error_m"]) for row in rows(tmp_path / "defects.csv")]
    assert listed == [("90", "0.3"), ("200", "0.3"), ("359.9", "0.3")]


@pytest.mark.parametrize("pen", [SMALL, OUTSIDE])
def test_an_unseen_patch_across_north_is_one_patch_read_clockwise(tmp_path, pen):
    survey = surveyed(pen, unseen=[outline(pen, 342, 27, 1, 3)])
    write_unseen(tmp_path, pen, survey.grid)
    (patch,) = rows(tmp_path / "unseen.csv")
    assert patch.pop("patch") == "A"
    measured = [float(value) for value in patch.values()]
    assert measured[:2] == pytest.approx([342, 27], abs=1)
    assert measured[2:4] == pytest.approx([1, 3], abs=0.11)
    assert measured[4] == pytest.approx(40 * 45 / 360 * 2, rel=0.15)


@pytest.mark.parametrize(
    ("pen", "unseen", "word"),
    [
        (SMALL, [], "clear"),
        (SMALL, [rectangle(3, 3.5, 1, 1.5)], "clear"),
        (SMALL, [rectangle(0, 40, 4.6, 6)], "inconclusive"),  # 8% of the wall
        (COMMERCIAL, [rectangle(156.3, 157.7, 5, 6.4)], "inconclusive"),  # 0.1%, but 1.4 m wide
    ],
)
def test_a_pen_with_much_unseen_is_never_clear(pen, unseen, word):
    verdict = judge(surveyed(pen, unseen=unseen))
    assert verdict.word == word
    assert "The bottom was not surveyed." in verdict_banner(verdict).detail


@pytest.mark.usefixtures("undrawn")
def test_a_survey_that_placed_no_frame_saw_none_of_the_pen(tmp_path):
    survey = NetSurvey(pen=SMALL)
    survey.add(SOURCE, 0, [NetView(0.0, True, 50.0)])
    report = write_net_report(tmp_path, survey, fetch)
    assert (report.verdict.word, report.metrics["unseen_m2"]) == ("inconclusive", 200)
    assert list(rows(tmp_path / "unseen.csv")[0].values()) == ["A", "0", "360", "0", "5", "200"]


def test_a_frame_costs_a_row_of_numbers_and_not_its_outline():
    survey, frames = NetSurvey(pen=SMALL), 500
    tracemalloc.start()
    for row in range(frames):
        view = NetView(row / 5, True, 50.0, footprint=rectangle(row / 20, row / 20 + 1, 1, 2))
        survey.add(SOURCE, row, [view])
    kept_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept_bytes / frames < 250
