from zoneinfo import ZoneInfo

import numpy as np
import pytest

from aquatwin.core.passages import Interval
from aquatwin.reporting.fishway.clock import Clock
from aquatwin.reporting.fishway.count import Count, CountRow
from aquatwin.reporting.fishway.matching import Crossing, match, scores

OSLO = Clock(ZoneInfo("Europe/Oslo"))


def interval(start, end, state="watching", clock=OSLO):
    return Interval(clock.parse(start), clock.parse(end), state)


def test_the_days_on_which_clocks_change_have_23_and_25_hours():
    count = Count([], [interval("2025-03-29", "2025-10-28")], OSLO)
    hours = {OSLO.date(day.start_s): day.observed_s / 3600 for day in count.days}
    assert {date: h for date, h in hours.items() if h != 24} == {"2025-03-30": 23, "2025-10-26": 25}


def test_a_day_begins_at_the_sites_midnight_where_the_offset_is_not_whole_hours():
    clock = Clock(ZoneInfo("Asia/Kathmandu"))
    times_s = [clock.parse("2025-05-01 23:59:59"), clock.parse("2025-05-02 00:00:01")]
    entries = [CountRow(1, "", time_s, "fish", "upstream", 1.0) for time_s in times_s]
    count = Count(entries, [interval("2025-05-01 23:00", "2025-05-02 02:00", clock=clock)], clock)
    assert [(day.tally.upstream, day.observed_s) for day in count.days] == [(1, 3600), (1, 7200)]


def test_a_day_that_the_camera_missed_has_no_tally_and_an_empty_day_has_zero():
    intervals = [interval("2025-05-01", "2025-05-02"), interval("2025-05-03", "2025-05-04")]
    assert [day.tally for day in Count([], intervals, OSLO).days] == [(0, 0), None, (0, 0)]


def test_time_that_two_clips_cover_is_observed_once():
    assert Count([], [Interval(0, 60, "watching"), Interval(30, 90, "watching")]).observed_s == 90


def test_a_pause_is_a_gap_for_a_recorder_whose_other_clips_follow_on_at_once():
    intervals = [Interval(60 * minute, 60 * minute + 60, "watching", 3600) for minute in range(10)]
    assert Count([], intervals[::3]).gaps == []
    assert Count([], intervals[:4] + intervals[6:]).gaps == [Interval(240, 360, "down")]


def test_a_gap_says_whether_the_camera_was_blind_or_down():
    intervals = [
        Interval(0, 10, "watching"),
        Interval(10, 20, "blind"),
        Interval(20, 30, "watching"),
    ]
    count = Count([], [*intervals, Interval(50, 60, "watching")])
    assert count.gaps == [Interval(10, 20, "blind"), Interval(30, 50, "down")]


def test_a_date_that_could_be_day_first_or_month_first_is_refused():
    with pytest.raises(ValueError, match="2025-08-14"):
        OSLO.parse("01/02/2025 10:00")


def test_a_false_passage_does_not_cancel_a_missed_one():
    true = [Crossing(10, "upstream", "Common carp"), Crossing(50, "upstream", "")]
    counted = [Crossing(11, "upstream", "common_carp"), Crossing(90, "upstream", "common_carp")]
    scored = scores(counted, true, match(counted, true, 3))
    assert scored == {"precision": 0.5, "recall": 0.5, "species_right": 1}


@pytest.mark.parametrize("noted_to_s", [1, 60])
def test_every_passage_of_an_unbroken_run_finds_its_match(noted_to_s):
    times_s = np.random.default_rng(0).exponential(2, 3000).cumsum()
    counted = [Crossing(t, "upstream", "") for t in times_s]
    true = [Crossing(t - t % noted_to_s, "upstream", "", lasts_s=noted_to_s) for t in times_s]
    assert len(set(match(counted, true, 10).values())) == len(true)
