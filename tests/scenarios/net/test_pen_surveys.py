"""The pen scenarios on one seed and a small pen, with the camera."""

import pytest

from aquatwin.core.errors import InputError
from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.run import run_scenario

pytestmark = pytest.mark.usefixtures("undrawn")

SMALL_PEN = {
    "world.net": {"depth_m": 1.2, "random_holes": 2, "random_plastic": 0},
    "world.net.pen": {"circumference_m": 16, "loose_ropes": 1},
    "world.start.depth_m": 0.6,
    # The maps' cells are 5 cm high, and one row of them is 4% of a wall this shallow.
    "expect.coverage_claim_error.max": 0.05,
    "duration_s": 240,  # it takes about 140 s, and a vehicle that is lost should fail soon
}
SHORT_STORM = {
    "duration_s": 30,
    "events": [
        {"kind": "sensor_fault", "sensor": "camera", "at_s": 10, "duration_s": 4},
        {"kind": "sediment", "turbidity_ntu": 1.5, "at_s": 18, "duration_s": 12},
    ],
}
OFF_STATION = pytest.mark.xfail(strict=True, reason="the stand-off misses: docs/pen-survey.md")


def survey(name, folder, overrides):
    return run_scenario(load_scenario(name, overrides=overrides), folder).summary


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param({}, id="inside"),
        pytest.param(
            {"world.net.side": "outside"}, id="outside", marks=[pytest.mark.full, OFF_STATION]
        ),
    ],
)
def test_a_small_pen_is_surveyed_within_the_bounds_of_the_full_one(changes, tmp_path):
    summary = survey("pen-survey", tmp_path, SMALL_PEN | changes)
    assert summary.passed, (summary.aborted, summary.missed, summary.verdict)
    assert summary.metrics["tether_turns"] < 1.15


def test_a_worn_pen_gives_no_false_defect_in_its_first_metres(tmp_path):
    metrics = survey("net-rough", tmp_path, {"duration_s": 20}).metrics
    assert (metrics["false_defects"], metrics["contacts"]) == (0, 0)
    assert metrics["coverage"] > 0.03


def test_in_a_storm_it_stays_clear_while_blind_and_claims_only_what_it_saw(tmp_path):
    metrics = survey("pen-storm", tmp_path, SHORT_STORM).metrics
    assert metrics["contacts"] == 0
    assert metrics["coverage"] > 0.01
    assert 0.5 < metrics["claimed_coverage"] / metrics["coverage"] < 1.1


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"world.net.pen.outline": "square"}, "round pens"), ({"mission.estimator": "cnn"}, "metres")],
)
def test_a_survey_that_the_mission_cannot_fly_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        load_scenario("pen-survey", overrides=change).build_mission()
