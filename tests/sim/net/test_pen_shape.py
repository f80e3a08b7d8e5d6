import math
from functools import cache

import numpy as np
import pytest

from aquatwin.core.errors import InputError
from aquatwin.core.settings import validate
from aquatwin.sim.net import Net, NetSettings
from aquatwin.sim.net.pen_shape import PenShape
from aquatwin.sim.net.shapes import Cylinder
from tests.sim.pen.pens import moving_pen, pen_settings

ALONG_M, DEPTH_M = np.meshgrid(np.arange(-19.9, 20, 1.3), [0.1, 1.7, 4.6])
PENS = [("round", "inside"), ("round", "outside"), ("square", "inside"), ("square", "outside")]


@cache
def deformed(outline, side):
    return moving_pen(pen_settings(side, outline=outline), 0.2).shape


@pytest.mark.parametrize(("side", "sign"), [("inside", 1), ("outside", -1)])
def test_a_round_pen_in_still_water_is_a_cylinder(side, sign):
    pen, cylinder = PenShape.in_still_water(pen_settings(side)), Cylinder(sign * 40 / math.tau)
    assert pen.point(ALONG_M, DEPTH_M) == pytest.approx(cylinder.point(ALONG_M, DEPTH_M))
    assert pen.normal(ALONG_M, DEPTH_M) == pytest.approx(cylinder.normal(ALONG_M, DEPTH_M))


@pytest.mark.parametrize(("outline", "side"), PENS)
def test_a_point_off_the_deformed_wall_is_traced_back_to_its_place(outline, side):
    shape = deformed(outline, side)
    on_net_m, normals = shape.point(ALONG_M, DEPTH_M), shape.normal(ALONG_M, DEPTH_M)
    expected = np.array([ALONG_M, DEPTH_M, np.full_like(ALONG_M, 0.3)])
    assert np.array(shape.locate(on_net_m - 0.3 * normals)) == pytest.approx(expected, abs=2e-3)
    for index in np.ndindex(ALONG_M.shape):
        ray = normals[index] + (0, 0, 0.3)
        hit = shape.intersect(on_net_m[index] - 0.3 * ray, ray)
        assert np.array(hit) == pytest.approx(expected[:, *index], abs=1e-4)


def test_the_deformed_wall_has_no_facets_even_at_its_seam():
    along_m = np.arange(-21, 21, 0.01)
    normals = deformed("round", "inside").normal(along_m, 3.3 + along_m / 15)
    turns_deg = np.degrees(np.linalg.norm(np.diff(normals, axis=0), axis=1))
    assert np.abs(np.diff(turns_deg)).max() < 0.005


def test_a_ray_down_from_inside_meets_the_cone():
    shape = PenShape.in_still_water(pen_settings())
    hit = shape.intersect(np.array([-2.0, 0.0, 1.0]), np.array([0.0, 0.0, 1.0]))
    slope = math.radians(30)
    assert np.array(hit) == pytest.approx([0, 5 + 2 / math.cos(slope), 4 + 2 * math.tan(slope)])


@pytest.mark.parametrize(("circumference_m", "depth_m"), [(40, 5), (157, 15), (23.7, 3.1)])
def test_ropes_cover_the_seam_and_the_foot_of_the_wall(circumference_m, depth_m):
    settings = pen_settings(net={"depth_m": depth_m}, circumference_m=circumference_m)
    places_m = np.array([[circumference_m / 2, 0.4], [-circumference_m / 2, 0.4], [0, depth_m]])
    assert not settings.clear_of_ropes(places_m, 1e-6).any()


@pytest.mark.full
def test_random_defects_go_all_round_the_wall_and_all_the_way_down():
    net = Net(pen_settings(net={"random_holes": 60, "max_broken_bars": 2}), seed=0)
    places_m = [defect.place for defect in net.defects]
    counts, *_ = np.histogram2d(*np.transpose(places_m), (4, 2), [(-20, 20), (0.1, 4.9)])
    assert counts.min() > 0
    assert counts.sum() == 60


def test_a_pen_with_no_rope_for_its_seam_is_refused():
    with pytest.raises(InputError, match="rope_mm"):
        validate(NetSettings, {"shape": "pen", "rope_mm": 0}, "pen.toml")
