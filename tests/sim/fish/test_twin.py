import math

import numpy as np
import pytest

from aquatwin.controllers.fish.arm import CLOSED, reach
from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import RobotFault
from aquatwin.core.fish import FishCommand, Gait, Syringes
from aquatwin.scenarios.loading import load_scenario


def twin(seed=0, **changes):
    overrides = {"world.start.depth_m": 1.0} | {k.replace("__", "."): v for k, v in changes.items()}
    return load_scenario("fish-cruise", seed=seed, overrides=overrides).build_twin()


def hold(fish, command, duration_s):
    for _ in range(round(duration_s * 10)):
        fish.act(command)
    return fish.truth()


def test_the_empty_command_brings_the_fish_to_the_surface():
    with twin() as fish:
        assert hold(fish, FishCommand(), 20)["depth_m"] < 0.06


def test_readings_and_commands_each_take_the_links_delay():
    with twin(sensors__link__dropouts=0) as fish:
        still_ml = hold(fish, FishCommand(syringes=Syringes(0, 0)), 1)["syringes_ml"]
        observation = fish.observe()
        assert observation.time_s - observation.depth_m.time_s == pytest.approx(0.2)
        fill = FishCommand(syringes=Syringes(1, 1))
        assert hold(fish, fill, 0.2)["syringes_ml"] == still_ml
        assert hold(fish, fill, 0.1)["syringes_ml"] == pytest.approx(still_ml + 1)


def test_an_antenna_on_the_hull_is_silent_under_water():
    with twin(sensors__link__antenna="hull") as fish:
        hold(fish, FishCommand(), 3)
        assert fish.observe().depth_m is None
        hold(fish, FishCommand(), 20)
        assert fish.observe().depth_m.value < 0.1


def test_unfolding_the_arm_tips_the_nose_down():
    with twin() as fish:
        stowed_rad = hold(fish, FishCommand(depth_m=1.0), 30)["pitch_rad"]
        out = FishCommand(depth_m=1.0, arm=reach(np.array([0.349, 0.0, 0.05]), CLOSED))
        assert math.degrees(hold(fish, out, 20)["pitch_rad"] - stowed_rad) < -2


def test_a_seed_repeats_exactly_and_another_differs():
    def ending(seed):
        with twin(seed) as fish:
            return hold(fish, FishCommand(Gait(1.0, 0.2, 0.4, 1.3), depth_m=1.0), 3), fish.observe()

    assert ending(0) == ending(0) != ending(1)


@pytest.mark.parametrize("command", [RovCommand(), FishCommand(depth_m=math.nan)])
def test_a_command_that_the_fish_cannot_take_is_a_fault(command):
    with twin() as fish, pytest.raises(RobotFault, match="FishCommand of finite numbers"):
        fish.act(command)
