from pathlib import Path

import pytest

from aquatwin.core.camera import CameraModel
from aquatwin.core.errors import InputError
from aquatwin.core.pen import PenLayout
from aquatwin.hw_adapters.site import GradientSample, NetSite, Site
from aquatwin.scenarios.loading import load_scenario
from aquatwin.scenarios.printing import commented_toml
from aquatwin.sim.rov.vehicle import load_vehicle
from aquatwin.workflows.field.run import at_site

URL = "blueye://127.0.0.1"
NET = NetSite(mesh_mm=15, blind_limit_m=0.7, vehicle="blueye")
SITE = Site(
    robot="blueye",
    min_depth_m=0.5,
    max_depth_m=8,
    thrust_cap=0.3,
    camera=CameraModel.from_hfov(800, 450, 1.4),
    net=NET,
)


def sited(name, **changes):
    return at_site(load_scenario(name), SITE.model_copy(update=changes), Path("site.toml"))


def test_the_sites_values_replace_the_simulated_ones():
    scenario = sited("net-inspection")
    assert (scenario.told_mesh_m, scenario.told_camera) == (0.015, SITE.camera)
    assert scenario.mission.blind_limit_m == 0.7
    assert scenario.vehicle == load_vehicle("blueye")


def test_the_gains_go_to_sea_unchanged_but_know_of_the_thrust_cap():
    simulated = load_scenario("net-inspection").mission.gains
    assert sited("net-inspection", thrust_cap=1).mission.gains == simulated
    capped = sited("net-inspection", thrust_cap=0.1).mission.gains
    assert capped.axes == tuple(pid.model_copy(update={"limit": 0.1}) for pid in simulated.axes)


def test_a_gradient_goes_to_sea_only_if_measured_there_at_the_standoff():
    def measured(range_m):
        sample = GradientSample(range_m=range_m, value=29)
        return sited("net-gradient", net=NET.model_copy(update={"gradient": sample}))

    assert measured(1.05).mission.gradient_setpoint == 29
    with pytest.raises(InputError, match=r"net\.gradient"):
        measured(2.0)
    with pytest.raises(InputError, match=r"net\.gradient"):
        sited("net-gradient")


@pytest.mark.parametrize("name", ["net-inspection", "fish-depth-hold"])
def test_a_mission_that_would_leave_the_depth_band_is_refused(name):
    with pytest.raises(InputError, match=r"site\.toml"):
        sited(name, max_depth_m=2.0)


@pytest.mark.parametrize("band", [{"min_depth_m": 0.5}, {"min_depth_m": 0, "max_depth_m": 4}])
def test_a_survey_needs_the_whole_wall_in_the_depth_band(band):
    assert sited("pen-survey", min_depth_m=0).told_pen.depth_m == 5
    with pytest.raises(InputError, match=r"mission\.survey: 0\.4 to 5 m leaves"):
        sited("pen-survey", **band)


def test_a_survey_is_told_the_sites_pen_and_not_the_twins():
    net = NET.model_copy(update={"pen": PenLayout(circumference_m=157, depth_m=7, side="outside")})
    load_scenario("pen-survey").refuse_simulated_values(SITE.model_copy(update={"net": net}))
    assert sited("pen-survey", min_depth_m=0, net=net).told_pen == net.pen


def test_the_side_of_a_real_pen_is_not_left_to_a_default():
    overrides = {"mission.survey.pen.circumference_m": 157, "mission.survey.pen.depth_m": 15}
    with pytest.raises(InputError, match="real pen's side"):
        load_scenario("pen-survey", overrides=overrides).refuse_simulated_values(SITE)


@pytest.mark.parametrize(
    ("changes", "arguments", "message"),
    [
        ({}, ["net-approach", "--robot", URL, "--arm"], "--arm needs --site"),
        ({}, ["net-approach", "--site", "site.toml", "--arm"], "add --robot"),
        ({}, ["fish-cruise", "--robot", URL], "cannot run a fish scenario"),
        ({}, ["fishway", "--robot", URL], "cannot run a fishway scenario"),
        ({}, ["pen-survey", "--robot", URL], "give the real pen's circumference_m, depth_m"),
        ({"robot": "ardusub"}, None, "written for ardusub://"),
        ({"emulator": "blueye://127.0.0.1:8080"}, None, "its values may be simulated"),
        ({"net": None}, None, "net: net-approach needs this table"),
    ],
)
def test_a_doubtful_field_run_is_refused_before_it_starts(cli, changes, arguments, message):
    Path("site.toml").write_text(commented_toml(SITE.model_copy(update=changes)))
    arguments = arguments or ["net-approach", "--robot", URL, "--site", "site.toml", "--arm"]
    result = cli("run", *arguments)
    assert result.status == 2
    assert message in result.err
    assert not Path("runs").exists()
