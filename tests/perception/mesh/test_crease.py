import math
from functools import cache

import pytest

from aquatwin.perception.mesh.crease import find_crease
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.perception.mesh.reading import read_mesh
from tests.perception.mesh.scenes import CAMERA, MESH_M, Studio, reference

CORNER_M, FOOT_M = 2.5, 4.0
ESTIMATOR = MeshEstimator(CAMERA, MESH_M)


@cache
def square_pen():
    pen = {"circumference_m": 20, "outline": "square", "cone_slope_deg": 0}
    return Studio(shape="pen", depth_m=FOOT_M, pen=pen)


def seen(studio, pose, across):
    """The crease, and where the optical axis truly meets the net."""
    crease = find_crease(ESTIMATOR, read_mesh(studio.shoot(pose, lights=0.5)), across)
    return crease, studio.net.intersect(pose.position_m, pose.rotation[:, 2])


@pytest.mark.parametrize("yaw_deg", [-10, 0, 10])
def test_two_walls_give_the_distance_past_their_corner(yaw_deg):
    pose = square_pen().stand(1.2, along_m=CORNER_M, yaw=math.radians(yaw_deg))
    crease, hit = seen(square_pen(), pose, "columns")
    assert crease.past_m == pytest.approx(hit.along_m - CORNER_M, abs=0.15)
    assert crease.pose.range_m / crease.pose.normal[2] == pytest.approx(hit.reach, rel=0.2)


@pytest.mark.parametrize("pitch_deg", [-40, -50])
def test_the_wall_and_the_bottom_give_the_distance_past_the_foot(pitch_deg):
    pose = square_pen().stand(0.9, depth_m=FOOT_M - 0.9, pitch=math.radians(pitch_deg))
    crease, hit = seen(square_pen(), pose, "rows")
    assert crease.past_m == pytest.approx(hit.depth_m - FOOT_M, abs=0.1)
    assert math.degrees(crease.angle_rad) == pytest.approx(90, abs=20)


@pytest.mark.parametrize("across", ["columns", "rows"])
def test_one_plane_has_no_crease_however_it_is_turned(across):
    assert seen(reference(), reference().stand(1.0, yaw=0.4, pitch=0.3), across)[0] is None
