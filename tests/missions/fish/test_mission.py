import pytest

from aquatwin.core.fish import Alarm, FishCommand, WaterSample
from aquatwin.core.observation import LogEntry, Reading, Tds
from aquatwin.missions.fish.logged_dive import LoggedDiveMission, LoggedDiveSettings
from aquatwin.missions.fish.route import Leg, RouteMission, RouteSettings
from aquatwin.missions.fish.sonde import WaterLimits
from aquatwin.missions.fish.survey import SurveyMission, SurveySettings
from tests.missions.fish.stand_in import fly, found, pilot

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


def test_a_stopped_fish_goes_on_from_where_it_was_stopped():
    def stopped_for_five_minutes(time_s):
        afloat = {"depth_m": Reading(time_s, 0.05), "overruled": Reading(time_s, "Stop")}
        return afloat if 4 <= time_s < 304 else {}

    leg = Leg(duration_s=10, depth_m=2.0, speed_m_s=0.1, heading_deg=0)
    mission = RouteMission(RouteSettings(legs=(leg,)), pilot(), max_depth_m=3.5)
    steps = fly(mission, stopped_for_five_minutes)
    assert steps[-1].status.outcome == "done"
    assert len(steps) / 10 == pytest.approx(310, abs=0.5)
    assert mission.pilot.north_m == pytest.approx(1.0, abs=0.05)


def test_a_resumed_fish_is_back_at_its_depth_before_its_plan_goes_on():
    def stopped_then_slow_to_sink(time_s):
        afloat = {"depth_m": Reading(time_s, 0.05)} if 4 <= time_s < 50 else {}
        return afloat | {"overruled": Reading(time_s, "Stop" if 4 <= time_s < 20 else "")}

    route = RouteSettings(legs=(Leg(duration_s=10, depth_m=2.0),))
    steps = fly(RouteMission(route, pilot(), max_depth_m=3.5), stopped_then_slow_to_sink)
    states = [step.status.state for step in steps]
    assert set(states[200:500]) == {"returning"}
    assert set(states[500:555]) == {"hovering"}


def test_the_log_that_an_earlier_run_left_is_acknowledged_but_is_not_this_dives():
    left = LogEntry(0, -600.0, 2.5, 39.0, None)
    own = LogEntry(1, 3.25, 2.5, 21.0, None)
    mission = LoggedDiveMission(LoggedDiveSettings(duration_s=10), WaterLimits(), pilot(), 3.5)
    steps = fly(mission, lambda time_s: {"log": Reading(4.0, (left, own)) if time_s == 4 else None})
    assert steps[-1].command.log_received == 2
    assert {sample.temperature_c for sample in found(steps, WaterSample)} == {21.0, 24.0}
    assert not found(steps, Alarm)


def test_slow_probes_have_time_to_report_after_a_dive_with_no_link():
    """A report holds only new readings, so the first from the surface seldom has a temperature."""

    def as_the_firmware_reports(time_s):
        if 5 < time_s < 70:
            return FROZEN
        return {name: FROZEN[name] for name in ("temperature_c", "tds") if 70 <= time_s < 70.7}

    dive = LoggedDiveSettings(duration_s=60)
    mission = LoggedDiveMission(dive, WaterLimits(), pilot(), max_depth_m=3.5)
    assert fly(mission, as_the_firmware_reports)[-1].status.outcome == "done"
