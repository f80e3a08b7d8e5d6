import math

import pytest

from aquatwin.core.commands import RovCommand
from aquatwin.core.fish import FishCommand, Gait, Syringes
from aquatwin.core.numerics.scalars import clamp, within
from aquatwin.hw_adapters.safety.limits import clamped
from aquatwin.hw_adapters.site import Site


def test_nan_comes_out_of_a_limit_as_the_allowed_value_nearest_to_zero():
    assert (within(math.nan, 0.3), clamp(math.nan, 1, 2), clamp(math.nan, -2, -1)) == (0, 1, -1)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_a_command_that_is_not_a_number_stops_an_rov_and_surfaces_a_fish(bad):
    site = Site(robot="any", min_depth_m=0, max_depth_m=2, thrust_cap=0.3)
    for command in RovCommand(surge=bad, sway=0.1), RovCommand(heave=0.1, camera_tilt_rad=bad):
        assert clamped(command, site) == RovCommand()
    for part in {"depth_m": bad}, {"syringes": Syringes(1, bad)}, {"gait": Gait(bad)}:
        assert clamped(FishCommand(**part), site) == FishCommand()
    assert clamped(FishCommand(depth_m=1, dive_s=bad), site) == FishCommand()
