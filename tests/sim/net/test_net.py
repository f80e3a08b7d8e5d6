import cv2
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from aquatwin.core.errors import InputError
from aquatwin.core.settings import validate
from aquatwin.sim.net import DefectSettings, Net, NetSettings

SHAPES = [
    NetSettings(),
    NetSettings(shape="cylinder", diameter_m=12),
    NetSettings(shape="cylinder", diameter_m=12, side="outside"),
]


@pytest.mark.parametrize("settings", SHAPES)
def test_a_vehicle_south_of_the_origin_faces_the_net_with_along_to_its_right(settings):
    net = Net(settings, 0)
    assert net.point(0, 0) == pytest.approx([0, 0, 0])
    assert net.normal(0, 3) == pytest.approx([1, 0, 0])
    assert net.locate([-1, 0.01, 3]) == pytest.approx((0.01, 3, 1), abs=0.003)


@pytest.mark.parametrize("settings", SHAPES)
def test_locating_and_ray_casting_undo_a_step_off_the_net(settings):
    net = Net(settings, 0)
    along, depth, distance = np.random.default_rng(0).uniform((-18, 0, 0.1), (18, 9, 2), (20, 3)).T
    normals = net.normal(along, depth)
    points = net.point(along, depth) - distance[:, None] * normals
    assert np.allclose(net.locate(points), (along, depth, distance))
    assert np.allclose(net.intersect(points[0], normals[0]), (along[0], depth[0], distance[0]))


def test_a_quarter_of_the_way_round_a_pen_is_a_radius_to_the_side():
    inside, outside = (Net(settings, 0).point(3 * np.pi, 1) for settings in SHAPES[1:])
    assert inside == pytest.approx([-6, 6, 1])
    assert outside == pytest.approx([6, 6, 1])


def test_rays_that_point_away_or_pass_an_edge_miss():
    rays = np.array([[-1.0, 0, 0], [0, 1, 0], [1, 40, 0], [1, 0, -3], [1, 0, 30]])
    assert np.isinf(Net(NetSettings(), 0).intersect(np.array([-1.0, 0, 2]), rays).reach).all()


@pytest.mark.parametrize("seed", range(8))
def test_two_broken_bars_join_three_meshes_into_one_opening(seed):
    (hole,) = Net(NetSettings(defects=[DefectSettings(along_m=1, depth_m=2)]), seed).defects
    meshes = cv2.contourArea(np.float32(hole.outline_m / 0.0275))
    assert 3 * (25 / 27.5) ** 2 < meshes < 6  # the net's tension pulls it wider
    assert 0.025 * 2**0.5 < hole.size_m < 0.0275 * 2.5
    assert hole.place == pytest.approx((1, 2), abs=0.04)


@pytest.mark.parametrize("seed", range(3))
def test_random_defects_lie_apart_in_their_section_and_include_the_smallest_hole(seed):
    defects = Net(NetSettings(random_holes=5, random_plastic=2), seed).defects
    places = np.array([defect.place for defect in defects])
    sizes = [defect.size_m for defect in defects if defect.kind == "hole"]
    assert [defect.kind for defect in defects] == ["hole"] * 5 + ["plastic"] * 2
    assert ((places > (0, 1)) & (places < (8, 4))).all()
    assert pdist(places).min() > 0.6
    assert np.abs(places[:, :1] - [1.25, 3.75, 6.25]).min() > 0.1  # from the upright ropes
    assert sizes[0] < 0.07 < 0.1 < sizes[-1]


def test_a_section_too_small_for_its_defects_is_refused():
    crowded = NetSettings(random_holes=9, section={"along_m": (0, 1), "depth_m": (1, 2)})
    with pytest.raises(InputError, match="room for"):
        Net(crowded, 0)


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ({"mesh_mm": -27.5}, "mesh_mm"),
        ({"mesh_mm": 6, "twine_mm": 3}, "twine_mm"),
        ({"defects": [{"along_m": 31, "depth_m": 1}]}, "defects must lie on the net"),
        ({"defects": [{"along_m": x, "depth_m": 1} for x in (0, 0.1)]}, "run together"),
        ({"random_holes": 1, "depth_m": 2}, "section must lie on the net"),
        ({"section": {"along_m": [8, 0]}}, "must each rise"),
    ],
)
def test_an_impossible_net_is_refused(table, complaint):
    with pytest.raises(InputError, match=complaint):
        validate(NetSettings, table, "net.toml")
