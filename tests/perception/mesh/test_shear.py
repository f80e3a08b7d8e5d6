import math

import numpy as np
import pytest

from aquatwin.core.net import NetPose
from aquatwin.core.observation import Attitude
from aquatwin.perception.mesh.reading import read_mesh
from aquatwin.perception.mesh.shear import read_shear
from aquatwin.perception.odometry import NetShift
from tests.perception.mesh.scenes import CAMERA, MESH_M, woven

BAR_PX = CAMERA.fx * MESH_M  # at 1 m


def shear_of(bars):
    reading = read_mesh(woven(BAR_PX * np.array(bars)))
    return read_shear(reading, NetPose(1.0, 0.0), Attitude(0.0, 0.0), CAMERA, MESH_M)


@pytest.mark.parametrize("shear_deg", [-25, 0, 18])
def test_following_a_sheared_upright_twine_is_no_move_along_the_netting(shear_deg):
    upright = math.sin(math.radians(shear_deg)), math.cos(math.radians(shear_deg))
    shear = shear_of([(1, 0), upright])
    assert shear.over_netting(NetShift(*upright)) == pytest.approx((0, 1), abs=0.02)


def test_gathered_netting_holds_more_than_a_metre_in_a_metre():
    shift = shear_of([(0.9, 0), (0, 1)]).over_netting(NetShift(0.9, 0.0))
    assert shift == pytest.approx((1, 0), abs=0.02)


@pytest.mark.parametrize("bar_deg", [38, 45, 52])
def test_a_diamond_mesh_counts_in_metres_however_narrow_it_was_hung(bar_deg):
    across, down = math.cos(math.radians(bar_deg)), math.sin(math.radians(bar_deg))
    shift = shear_of([(across, down), (-across, down)]).over_netting(NetShift(1.0, 0.5))
    assert shift == pytest.approx((1, 0.5), abs=0.02)
