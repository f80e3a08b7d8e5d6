import itertools

import numpy as np

from aquatwin.core.net import NetPlace
from aquatwin.missions.inspector.survey.coverage import CoverageGrid
from aquatwin.missions.net.plans.coverage_planner import CoveragePlanner
from aquatwin.missions.net.settings import PenSurvey
from tests.missions.pens import PEN, view_of

SMALL_PEN = PEN.model_copy(update={"circumference_m": 12, "depth_m": 3})


def fly(height_m=0.8, hidden=lambda planner, place: False):
    """A vehicle that is always on its target."""
    coverage = CoverageGrid.of_pen(SMALL_PEN)
    planner = CoveragePlanner(PenSurvey(), SMALL_PEN, coverage, NetPlace(5.0, 1.0))
    track = []
    while not planner.finished:
        track.append(place := planner.route.target)
        if not hidden(planner, place):
            coverage.add(view_of(place, height_m=height_m))
        planner.advance(place, height_m, 0.5)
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
