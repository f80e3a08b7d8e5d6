import pytest

from aquatwin.core.fish import FishCommand
from aquatwin.core.observation import Reading, Tds
from aquatwin.missions.fish.sonde import WaterLimits
from aquatwin.missions.fish.survey import SurveyMission, SurveySettings
from tests.missions.fish.stand_in import fly, pilot

FROZEN = {
    "depth_m": Reading(5.0, 1.0),
    "heading_rad": Reading(5.0, 0.0),
    "temperature_c": Reading(5.0, 20.0),
    "tds": Reading(5.0, Tds(300.0)),
}


def survey():
    return SurveyMission(SurveySettings(), WaterLimits(), pilot(), max_depth_m=3.5)


@pytest.mark.parametrize(
    ("readings", "reason", "by_s"),
    [
        (FROZEN, "link was lost", 7.2),
        ({"depth_m": FROZEN["depth_m"]}, "pressure sensor failed", 6.2),
        ({"heading_rad": FROZEN["heading_rad"]}, "compass failed", 7.2),
        ({"temperature_c": FROZEN["temperature_c"]}, "thermometer failed", 15.2),
        ({"tds": FROZEN["tds"]}, "TDS probe failed", 20.2),
    ],
)
def test_readings_that_stop_end_the_mission_with_the_safe_command(readings, reason, by_s):
    steps = fly(survey(), lambda time_s: readings if time_s > 5 else {})
    assert steps[49].command != FishCommand()
    assert {step.command for step in steps[min(round(by_s * 10), len(steps) - 1) :]} == {
        FishCommand()
    }
    assert steps[-1].status.outcome == "aborted"
    assert reason in steps[-1].status.reason


def test_a_fish_that_never_answers_is_never_told_to_dive():
    steps = fly(survey(), lambda _: dict.fromkeys(FROZEN))
    assert {step.command for step in steps} == {FishCommand()}
    assert "link was lost" in steps[-1].status.reason


def test_a_blocked_pressure_hose_ends_the_dive():
    steps = fly(survey(), lambda time_s: {"depth_m": Reading(time_s, 0.4)})
    assert "stuck at 0.4 m" in steps[-1].status.reason
    assert steps[610].command == FishCommand()


def test_a_fish_that_cannot_turn_gives_up_its_transect():
    assert "no headway on transect 2" in fly(survey())[-1].status.reason
