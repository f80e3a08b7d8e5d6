import csv
import math

import cv2
import numpy as np
import pytest

from aquatwin.core.camera import CameraModel
from aquatwin.core.protocols import Estimator
from aquatwin.perception.mesh.pose import MeshEstimator
from tests.perception.mesh.scenes import CAMERA, MESH_M, Studio, reference, still, woven

ESTIMATOR = MeshEstimator(CAMERA, MESH_M)
SOLAQUA_CAMERA = CameraModel(width=1280, height=720, fx=882, fy=821, cx=680, cy=360)
NETS = [
    {},
    {"hanging": "diamond", "distortion": (-0.2, 0.05, 0, 0, 0)},
    {"colour": (35, 35, 35)},
    {"hanging": "diamond", "shape": "cylinder"},
]


def random_view_errors(studio, random):
    """Errors of range in percent and of angle in degrees; NaN for no answer; None if too fine."""
    off, towards = random.uniform(0, math.radians(35)), random.uniform(0, math.tau)
    pose = studio.stand(
        random.uniform(0.3, 2.0),
        along_m=random.uniform(-3, 3),
        depth_m=random.uniform(2, 6),
        roll=random.uniform(-math.pi, math.pi),
        pitch=off * math.sin(towards),
        yaw=off * math.cos(towards),
    )
    truth = studio.truth(pose)
    if CAMERA.fx * MESH_M / truth.range_m * math.cos(off) ** 1.5 < 6:
        return None
    image = studio.shoot(pose, velocity_m_s=np.array([0, 0.2, 0]), lights=random.choice([0, 0.5]))
    found = MeshEstimator(studio.camera, MESH_M).estimate(image)
    if found is None:
        return math.nan, math.nan
    angle = max(abs(found.yaw_rad - truth.yaw_rad), abs(found.pitch_rad - truth.pitch_rad))
    return 100 * abs(found.range_m / truth.range_m - 1), math.degrees(angle)


@pytest.mark.parametrize("views", [20, pytest.param(250, marks=pytest.mark.full)])
def test_rendered_nets_are_placed_within_three_percent_and_three_degrees(views):
    random = np.random.default_rng(views)
    studios = [Studio(seed, **settings) for seed, settings in enumerate(NETS)]
    trials = [random_view_errors(studio, random) for studio in studios for _ in range(views)]
    errors = np.array([trial for trial in trials if trial is not None])
    answered = errors[np.isfinite(errors[:, 0])]
    print(f"{len(answered)} of {len(errors)} answered; median, 95th percentile and worst:")
    print(np.percentile(answered, [50, 95, 100], axis=0).round(2))
    assert len(answered) >= 0.95 * len(errors)
    assert np.median(answered[:, 0]) <= 1
    assert np.mean(answered.max(axis=1) <= 3) >= 0.95


def test_yaw_is_positive_to_the_right_and_pitch_upwards():
    assert isinstance(ESTIMATOR, Estimator)
    found = ESTIMATOR.estimate(reference().shoot(reference().stand(1.0, yaw=0.3, pitch=0.2)))
    assert (found.yaw_rad, found.pitch_rad) == pytest.approx((0.3, 0.2), abs=0.03)
    assert 0.8 < found.confidence <= 1


@pytest.mark.parametrize("corner_deg", [90, 70, 50])
def test_shear_changes_neither_range_nor_angle(corner_deg):
    corner = math.radians(corner_deg)
    bars = CAMERA.fx * MESH_M / 0.8 * np.array([[1, 0], [math.cos(corner), math.sin(corner)]])
    found = ESTIMATOR.estimate(woven(bars))
    assert (found.range_m, found.yaw_rad, found.pitch_rad) == pytest.approx((0.8, 0, 0), abs=0.01)


def test_a_grey_picture_of_another_size_gives_the_same_range():
    image = reference().shoot(reference().stand(0.7))
    larger = cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (1600, 900))
    assert ESTIMATOR.estimate(larger).range_m == pytest.approx(0.7, rel=0.01)


@pytest.mark.parametrize("net", [{}, {"twine_mm": 1.2, "fouling": 0, "waviness": 0}])
def test_too_near_or_too_far_the_answer_is_right_or_unknown(net):
    studio = Studio(**net)
    ratios = [
        found.range_m / range_m
        for range_m in [*np.geomspace(0.05, 0.25, 16), *np.geomspace(2.2, 8, 8)]
        if (found := ESTIMATOR.estimate(studio.shoot(studio.stand(range_m, roll=0.4, yaw=0.2))))
    ]
    assert ratios
    assert np.array(ratios) == pytest.approx(1, rel=0.1)


def test_a_grating_of_oblong_cells_has_no_pose():
    assert ESTIMATOR.estimate(woven(np.diag([10.0, 22.0]))) is None


def test_real_frames_agree_with_the_dvl(real_data):
    estimator = MeshEstimator(SOLAQUA_CAMERA, MESH_M)
    rows = list(csv.DictReader((real_data / "nets" / "standoff.csv").read_text().splitlines()))
    assert len(rows) >= 4
    for row in rows:
        found = estimator.estimate(still(real_data / "nets" / "standoff" / row["file"]))
        if row["view"] == "frontal":
            assert found.range_m == pytest.approx(float(row["dvl_standoff_m"]), rel=0.25)
        elif found is not None:
            assert found.range_m == pytest.approx(float(row["dvl_standoff_m"]), rel=0.35)
