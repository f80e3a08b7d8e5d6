import itertools

import numpy as np
import pytest

from aquatwin.core.net import NetPlace
from aquatwin.missions.inspector.survey.coverage import CoverageGrid
from aquatwin.missions.net.plans.pen.coverage_planner import CoveragePlanner
from aquatwin.missions.net.plans.pen.schedule import Swath
from aquatwin.missions.net.settings import PenSurvey
from tests.missions.pens import PEN, rectangle, view_of

SMALL_PEN = PEN.model_copy(update={"circumference_m": 12, "depth_m": 3})


def fly(height_m=0.8, hidden=lambda planner, place: False, pen=SMALL_PEN, coverage=None):
    """A vehicle that is always on its target."""
    coverage = coverage or CoverageGrid.of_pen(pen)
    planner = CoveragePlanner(PenSurvey(), pen, coverage, NetPlace(5.0, 1.0), speed_m_s=0.3)
    corners_m = rectangle((0, 0), 1.4, height_m)
    track = []
    while not planner.finished:
        track.append(place := planner.route.target)
        if not hidden(planner, place):
            coverage.add(
                view_of(place, footprint=[*map(NetPlace._make, pen.moved(place, corners_m))])
            )
        planner.advance(place, Swath(1.0, 1.4, height_m), 0.5)
    return planner, coverage, np.array(track)


def test_laps_cover_the_wall_and_alternate_so_that_the_tether_never_winds():
    planner, coverage, track = fly()
    moves = np.sign(np.diff(track[:, 0]))
    directions = [direction for direction, _ in itertools.groupby(moves[moves != 0])]
    assert coverage.share == 1
    assert directions == [(-1) ** lap for lap in range(planner.laps)]
    assert np.ptp(track[:, 0]) <= SMALL_PEN.circumference_m


def test_a_camera_that_sees_half_as_much_takes_about_twice_the_laps():
    assert 1.8 <= fly(height_m=0.4)[0].laps / fly(height_m=0.8)[0].laps <= 2.4


def test_it_returns_to_a_patch_that_a_lap_missed():
    def cloud(planner, place):
        return planner.laps == 2 and not planner.returning and 8 < place.along_m < 11

    assert fly(hidden=cloud)[1].share > 0.99  # the laps leave over 2%


def test_a_patch_that_never_shows_is_tried_once_and_left_unseen():
    planner, coverage, _ = fly(hidden=lambda _, place: 8 < place.along_m < 11)
    assert planner.returning
    assert 0.75 < coverage.share < 0.93


def test_a_survey_that_sees_nothing_still_ends():
    assert fly(hidden=lambda *_: True)[1].share == 0


# Spokes stop 1.1 m short of a cone's tip, so this narrow view misses 0.7 m round it: 2% of the pen.
@pytest.mark.parametrize(
    ("shape", "slope_deg", "share"), [("round", 30, 0.97), ("square", 0, 0.99)]
)
def test_spokes_cover_the_bottom_and_each_pair_returns_to_the_wall(shape, slope_deg, share):
    changes = {"shape": shape, "bottom_slope_deg": slope_deg, "circumference_m": 20, "depth_m": 1.5}
    pen = PEN.model_copy(update=changes)
    _, coverage, track = fly(pen=pen)
    spells = [on_bottom for on_bottom, _ in itertools.groupby(track[:, 1] > pen.depth_m)]
    assert coverage.share > share
    assert sum(spells) >= 20 / 1.4 / 2
    assert np.abs(track[:, 0] - 5).max() <= pen.circumference_m + 0.7


def test_it_flies_only_what_an_earlier_dive_left():
    earlier = CoverageGrid.of_pen(SMALL_PEN)
    earlier.seen[: earlier.row_at(2.6)] = True
    earlier.seen[:, : earlier.column_at(8.0)] = True
    planner, coverage, track = fly(coverage=earlier)
    assert (planner.laps, coverage.share) == (1, 1)
    assert np.abs(np.diff(track[:, 0])).sum() < 7.1  # 3 m to reach the 4 m that are left


def test_a_lap_of_an_earlier_dive_is_not_repeated_for_a_ragged_edge_at_the_waterline():
    earlier = CoverageGrid.of_pen(SMALL_PEN)
    earlier.seen[1 : earlier.row_at(2.6)] = True
    earlier.seen[: earlier.row_at(0.4), ::4] = False
    assert fly(coverage=earlier)[0].laps == 1


def test_no_lap_repeats_a_depth_where_part_of_the_wall_is_out_of_reach():
    planner, _, track = fly(hidden=lambda _, place: 8 < place.along_m < 11 and place.depth_m < 2)
    depths_m, ticks = np.unique(track[:, 1], return_counts=True)
    laps_m = depths_m[ticks > 0.9 * 12 / 0.15]
    assert len(laps_m) == planner.laps
    assert np.diff(laps_m).min() > 0.4
