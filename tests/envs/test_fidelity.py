"""The environments against the full twin, and against what their scenarios say."""

import gymnasium
import numpy as np
import pytest

from aquatwin.controllers.fish.gait import gait_numbers
from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import InputError
from aquatwin.core.fish import FishCommand, Syringes
from aquatwin.envs.conditions import BatchRng, Conditions
from aquatwin.envs.fish.shoal import TRUTH, Shoal
from aquatwin.envs.link import DelayLine
from aquatwin.envs.net.fleet import DEPTH, RANGE, Fleet
from aquatwin.envs.net.following import NetFollow
from aquatwin.envs.net.sight import Sight
from aquatwin.scenarios.loading import load_scenario

TICKS = 100  # 10 s
ONLY = np.arange(1)
NOMINAL = {
    f"randomise.{key}": 0 for key in ("mass", "drag", "current_m_s", "density_kg_m3", "delay_s")
}


def rng():
    return BatchRng(np.random.default_rng(0))


@pytest.mark.parametrize(
    ("vehicle", "net"),
    [
        ("bluerov2-heavy", {"shape": "flat"}),
        ("blueye", {"shape": "cylinder", "side": "inside", "diameter_m": 12}),
        ("blueye", {"shape": "cylinder", "side": "outside", "diameter_m": 12}),
    ],
)
def test_a_batched_rov_keeps_within_a_centimetre_of_pybullets(vehicle, net):
    start = {"scatter": 0, "along_m": 2.0, "depth_m": 5.0}
    changes = {"vehicle": vehicle, "world": {"net": net, "start": start}, "water.current_m_s": 0.1}
    changes |= {"sensors.camera.enabled": False, **NOMINAL}
    scenario = load_scenario("net-approach", overrides=changes)
    fleet = Fleet(scenario, count=1)
    # Inside the dead band of a fixed mixer's heading loop, nothing pulls the two together.
    yaw_play_rad = 0.04 if scenario.vehicle.autopilot.mixer == "fixed" else 0.01
    commands = np.random.default_rng(1).uniform(-0.2, 0.2, (TICKS // 10, 4)).repeat(10, axis=0)
    with scenario.build_twin() as twin:

        def place():
            return np.array([[twin.truth()[name] for name in NetFollow.TRUTH]])

        conditions = Conditions.draw(scenario.randomise, scenario.water, rng(), 1)
        fleet.launch(ONLY, place(), fleet.prepare(place(), conditions))
        for command in commands:
            twin.act(RovCommand(*command))
            fleet.advance(command[None])
            assert fleet.places[:, :3] == pytest.approx(place()[:, :3], abs=0.01)
            assert fleet.places[:, 3] == pytest.approx(place()[:, 3], abs=yaw_play_rad)


def test_a_vehicle_moves_alike_alone_and_launched_late_among_others():
    scenario = load_scenario("net-approach")
    count, row = 11, np.array([9])
    alone, fleet = Fleet(scenario, 1), Fleet(scenario, count)
    places = np.tile([2.0, 0, 3, 0], (count, 1))
    conditions = Conditions.draw(scenario.randomise, scenario.water, rng(), count)
    vehicles = fleet.prepare(places, conditions)
    fleet.launch(np.arange(count), places, vehicles)
    commands = np.random.default_rng(1).uniform(-1, 1, (30, count, 4))
    for command in commands[:7]:
        fleet.advance(command)
    fleet.launch(row, places[row], vehicles[row])
    alone.launch(ONLY, places[row], vehicles[row])
    for command in commands[7:]:
        fleet.advance(command)
        alone.advance(command[row])
    assert abs(alone.places - places[row]).max() > 0.05
    assert fleet.places[row] == pytest.approx(alone.places, abs=1e-9)


def test_a_batched_fish_keeps_within_a_centimetre_of_pybullets():
    start = {"depth_m": 1.5, "heading_scatter_deg": 0, "trim_scatter_g": 0}
    link = {"delay_s": 0, "dropouts": 0}
    scenario = load_scenario(
        "fish-cruise", overrides={"world.start": start, "sensors.link": link, **NOMINAL}
    )
    shoal, gait = Shoal(scenario, 1, command_width=1), scenario.mission.stroke.gait(1.5, 1.0, 0.1)
    shoal.launch(ONLY, np.array([1.5]), rng(), at_rest=0.0)
    with scenario.build_twin() as twin:
        for _ in range(TICKS):
            twin.act(FishCommand(gait, Syringes(0.4, 0.4)))
            shoal.advance(np.array([0.4]), gait_numbers(gait)[None], 0.0, rng())
        truth = twin.truth()
    assert truth["north_m"] > 0.5
    assert shoal.truth[0] == pytest.approx([truth[name] for name in TRUTH], abs=0.01)


def test_driving_into_the_net_ends_the_episode_as_the_hull_reaches_it():
    env = gymnasium.make("AquaTwin/NetFollow-v0")
    env.reset(seed=0)
    steps = (env.step([0.1, 0, 0, 0]) for _ in range(600))
    _, reward, _, truncated, info = next(step for step in steps if step[2])
    # Turned by up to 30 degrees, a corner leads the camera by up to 17 cm.
    assert 0 < info["truth"]["range_m"] < 0.18
    assert reward < -9
    assert not truncated


def test_the_stand_in_camera_reads_a_near_net_and_not_a_far_one():
    sight = Sight(load_scenario("net-approach"))
    places = np.repeat([[1.0, 0, 2, 0], [2.0, 0, 2, 0], [3.0, 0, 2, 0], [1.0, 0, 2, 1.2]], 200, 0)
    clear, murky = (sight.read(places, np.full(800, m), rng()).reshape(4, 200, 4) for m in (0, 1.0))
    assert np.isfinite(clear[..., RANGE]).mean(axis=1).tolist() == [1, 1, 0, 0]
    assert np.isfinite(murky[1, :, RANGE]).mean() < 0.5
    assert clear[0, :, RANGE] == pytest.approx(1, abs=0.02)
    assert murky[0, :, RANGE].std() == pytest.approx(0.01, rel=0.2)  # randomise.pose_noise
    assert np.isfinite(murky[..., DEPTH]).all()


def test_a_net_that_cannot_be_seen_from_the_stand_off_is_refused():
    with pytest.raises(InputError, match=r"mission\.standoff_m"):
        Sight(load_scenario("net-approach", overrides={"water.turbidity_ntu": 20}))


def test_conditions_fill_the_spreads_that_the_scenario_gives():
    scenario = load_scenario("net-approach", overrides={"water.current_m_s": 0.1})
    drawn = Conditions.draw(scenario.randomise, scenario.water, rng(), 5000)
    gusts_m_s = np.linalg.norm(drawn.current_m_s - (0, 0.1, 0), axis=1)
    for values, low, high in (drawn.mass, 0.8, 1.2), (drawn.delay_s, 0, 0.4), (gusts_m_s, 0, 0.2):
        assert (values.min(), values.max()) == pytest.approx((low, high), abs=0.02)


def test_a_link_delays_each_vehicle_by_its_own_ticks_and_holds_on_through_a_short_loss():
    link, arrived = DelayLine(count=2, width=1, max_delay_ticks=2, timeout_ticks=1), []
    link.reset(np.arange(2), 0.0, np.array([[0], [2]]))
    for value in (1, 2, np.nan, np.nan, 5, 6):
        link.send(np.full((2, 1), value))
        arrived.append(link.arrived[:, 0].copy())
    expected = [[1, 2, 2, np.nan, 5, 6], [0, 0, 1, 2, 2, np.nan]]
    np.testing.assert_array_equal(np.transpose(arrived), expected)
