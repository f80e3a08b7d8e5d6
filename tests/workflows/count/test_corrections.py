from pathlib import Path

import pytest

from tests.missions.fishway.staging import (
    GREEN,
    empty,
    leftward,
)
from tests.workflows.count.counting import NOON, film, metrics, page, table


def test_a_persons_corrections_reach_the_totals_and_outlast_more_counting(count, cli):
    count(film(NOON, leftward() * 3))
    Path("out/corrections.csv").write_text(
        "ID;Species;Direction;Time\n1;<b>trout</b>;;\n2;;None;\n;eel;down;2025-08-14 12:00:09\n"
    )
    assert cli("report", "out").status == 0
    assert metrics("upstream", "downstream", "corrections") == (2, 1, 3)
    count(film("clips/2025-08-14_13-00-00.mp4", empty(1)))
    assert table("species.csv", "species") == [("<b>trout</b>",), ("eel",), ("fish",)]
    assert "<b>trout" not in Path("out/report.html").read_text()


def test_a_correction_of_a_passage_that_is_not_there_is_refused(count, cli):
    count(film(NOON, leftward()))
    Path("out/corrections.csv").write_text("id,species\n7,trout\n")
    result = cli("report", "out")
    assert result.status == 2
    assert "line 2, column id" in result.err


def test_edits_made_in_passages_csv_are_not_overwritten(count, cli):
    count(film(NOON, leftward()))
    edited = Path("out/passages.csv").read_text().replace("fish", "trout")
    Path("out/passages.csv").write_text(edited)
    cli("report", "out")
    assert Path("out/passages-edited-1.csv").read_text() == edited


@pytest.fixture
def correct(count, cli):
    """Of a passage, a thing that is no fish, and another passage, in a second clip."""
    film("clips/2025-08-14_11-59-00.mp4", empty(2))
    film(NOON, leftward() + leftward(colour=GREEN) + leftward())
    count("clips")

    def apply(text):
        Path("out/corrections.csv").write_text(text, "utf-8")
        return cli("report", "out")

    return apply


def test_a_word_that_names_no_species_is_taken_as_it_was_meant(correct):
    assert correct("id,species,direction,time,note\n1,none\n3,Downstream\n").status == 0
    assert table("passages.csv", "id", "species", "direction") == [("3", "fish", "downstream")]
    assert table("tracks.csv", "id", "reason") == [("1", "struck out"), ("2", "not a fish")]


def test_what_cannot_be_understood_is_refused_with_the_nearest_thing_that_can(correct):
    for text, words in {
        "id,art,retning\n1,laks,ned": "'art' is not known",
        "id,species,directon\n1,,down": "did you mean 'direction'",
        "id,species\n1,downstram": "did you mean 'downstream'",
        "id,species,direction\n1,,non": "did you mean 'none'",
        "id,species,direction\n1,up,down": "gives another",
        "id,species\n2,turtle": "give its direction",
        f"id,direction,source,clip_time_s\n,up,{Path(NOON).name},0:30": "0:00 to 0:11",
    }.items():
        result = correct(text)
        assert (result.status, words in result.err) == (2, True), text


def test_the_page_shows_every_correction_and_the_share_that_was_reviewed(correct):
    added = f",eel,down,{Path(NOON).name},0:03,"
    correct(f"id,species,direction,source,clip_time_s,by\n1,,none,,,Åse\n2,,up\n{added}")
    assert metrics("upstream", "downstream", "corrections") == (2, 1, 3)
    assert metrics("reviewed_share") == pytest.approx((2 / 3,), abs=1e-3)
    for words in ("1 downstream, as corrected", "Struck out", "Missed", "2 of 3"):
        assert words in page()


def test_agreeing_with_the_counter_is_no_correction(correct):
    correct("id,species,direction\n1,,upstream\n2,,none\n")
    assert (metrics("corrections"), "as corrected" in page()) == ((0,), False)


def test_a_passage_is_given_with_its_time_within_its_clip(correct):
    assert table("passages.csv", "clip_time_s")[0] == ("1.7",)
    assert f"At 0:01 in {Path(NOON).name}" in page()
