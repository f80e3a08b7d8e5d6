"""The shapes of holes, repairs and folds, and the masks that a render gives of them."""

from typing import get_args

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from aquatwin.core.frames import BODY_FROM_CAMERA, Pose
from aquatwin.core.segmentation import Measure, Region
from aquatwin.sim.camera import CameraSettings, Renderer, Scene, View
from aquatwin.sim.net import DefectSettings, Net, NetSettings
from aquatwin.sim.net.settings import HoleShape
from aquatwin.sim.water import Water

MESH_M = 0.0275


def torn(broken_bars=60, **hole):
    defect = DefectSettings(along_m=0, depth_m=2, broken_bars=broken_bars, **hole)
    return Net(NetSettings(defects=[defect]), seed=0)


def truth_of(net, range_m=1.0):
    view = View(Pose(np.array([-range_m, 0.0, 2.0]), BODY_FROM_CAMERA))
    return Renderer(CameraSettings(), 0).render_masked(Scene(Water(), net), view)[1]


@pytest.mark.parametrize("shape", get_args(HoleShape))
def test_a_holes_mask_has_the_area_of_its_outline(shape):
    net, metres_per_px = torn(shape=shape), 1 / CameraSettings().model.fx
    masked_m2 = (truth_of(net).regions == Region.HOLE).sum() * metres_per_px**2
    assert masked_m2 == pytest.approx(
        cv2.contourArea(np.float32(net.defects[0].outline_m)), rel=0.1
    )
    assert masked_m2 > 0.7 * 30 * MESH_M**2  # two broken bars open about one mesh


def test_a_slit_runs_further_than_a_round_hole_of_as_many_bars():
    slit, round_ = (pdist(torn(shape=x).defects[0].outline_m).max() for x in ("slit", "round"))
    assert slit > 1.3 * round_


def test_a_repair_is_no_defect():
    net = torn(repaired=True)
    assert (net.defects, Region.HOLE in truth_of(net).regions) == ((), False)


@pytest.mark.parametrize("range_m", [0.5, 1.5])
def test_the_pitch_is_that_of_a_pinhole_camera(range_m):
    pitch_px = np.exp(np.median(truth_of(torn(2), range_m).measures[Measure.LOG_PITCH]))
    assert pitch_px == pytest.approx(CameraSettings().model.fx * MESH_M / range_m, rel=0.03)


def test_folds_move_netting_about_without_making_more_of_it():
    folds = Net(NetSettings(folds=1), seed=0).folds
    places_m = np.random.default_rng(0).uniform(0, 30, (20_000, 2))
    flat_m, density = folds.flattened(places_m)
    assert (density.mean(), density.max() > 2) == (pytest.approx(1, abs=0.03), True)
    assert np.abs(folds.gathered(flat_m) - places_m).max() < MESH_M / 5
