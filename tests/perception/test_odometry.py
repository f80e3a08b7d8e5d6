import math

import cv2
import numpy as np
import pytest

from aquatwin.core.net import NetPose
from aquatwin.core.observation import Attitude
from aquatwin.perception.mesh.pose import MeshEstimator
from aquatwin.perception.odometry import NetOdometer, NetShift
from tests.perception.mesh.scenes import CAMERA, MESH_M, Studio, reference

SQUARE_ON = NetPose(range_m=1.0, yaw_rad=0.0)
SWEEPS = {
    "one cell a frame": ({}, 1.0, (MESH_M, 0.0)),
    "clean net": ({"fouling": 0, "rope_mm": 0}, 1.0, (0.035, 0.0)),
    "round pen, leftwards": ({"shape": "cylinder", "hanging": "diamond"}, 1.0, (-0.03, 0.0)),
    "near and sinking": ({}, 0.45, (0.02, 0.01)),
    "close up": ({}, 0.35, (0.015, 0.0)),
}


def swaying_sweep(studio, range_m, step_m, frames):
    """The odometer's shifts, at 10 Hz, while the camera rolls, nods, turns and surges."""
    estimator, odometer = MeshEstimator(studio.camera, MESH_M), NetOdometer(studio.camera)
    for frame in range(frames + 1):
        time_s = frame / 10
        roll, pitch = 0.08 * math.sin(3 * time_s), 0.05 * math.sin(2 * time_s)
        pose = studio.stand(
            range_m * (1 + 0.25 * math.sin(0.8 * time_s)),
            along_m=frame * step_m[0],
            depth_m=2 + frame * step_m[1],
            roll=roll,
            pitch=pitch,
            yaw=0.15 * math.sin(1.3 * time_s),
        )
        velocity = 10 * np.array([0, *step_m])
        image = studio.shoot(pose, velocity_m_s=velocity, lights=0.5, time_s=time_s)
        yield odometer.update(image, estimator.estimate(image), Attitude(roll, pitch))


@pytest.mark.parametrize("frames", [48, pytest.param(400, marks=pytest.mark.full)])
@pytest.mark.parametrize("sweep", SWEEPS)
def test_the_shifts_add_up_to_the_distance_within_one_percent(sweep, frames):
    net, range_m, step_m = SWEEPS[sweep]
    first, *shifts = swaying_sweep(Studio(**net), range_m, step_m, frames)
    assert first is None
    errors = np.subtract(shifts, step_m)
    drift = np.linalg.norm(errors.mean(axis=0)) / np.linalg.norm(step_m)
    print(f"drift {drift:.2%}, {1000 * errors.std():.1f} mm a step")
    assert np.abs(errors).max() < MESH_M / 2
    assert drift < 0.01


def test_turning_on_the_spot_is_no_shift():
    studio, odometer = reference(), NetOdometer(CAMERA)
    for yaw in (0.2, 0.3):
        pose = studio.stand(1.0, yaw=yaw)
        shift = odometer.update(studio.shoot(pose), studio.truth(pose))
    assert shift == pytest.approx((0, 0), abs=0.002)


def test_a_wrong_expectation_is_overruled_by_the_picture():
    studio, odometer = reference(), NetOdometer(CAMERA)
    odometer.update(studio.shoot(studio.stand(1.0)), SQUARE_ON)
    moved = studio.shoot(studio.stand(1.0, along_m=MESH_M), time_s=0.1)
    shift = odometer.update(moved, SQUARE_ON, expected=NetShift(0.0, 0.0))
    assert shift == pytest.approx((MESH_M, 0), abs=0.002)


def test_an_unrelated_frame_gives_no_shift():
    studio, odometer = reference(), NetOdometer(CAMERA)
    odometer.update(studio.shoot(studio.stand(1.0)), SQUARE_ON)
    assert (
        odometer.update(studio.shoot(studio.stand(1.0, along_m=4.4), time_s=9), SQUARE_ON) is None
    )


def test_the_way_covered_while_blind_is_left_to_the_caller():
    studio, odometer = reference(), NetOdometer(CAMERA)
    frames = [studio.shoot(studio.stand(1.0, along_m=0.02 * frame)) for frame in range(4)]
    poses = [SQUARE_ON, None, SQUARE_ON, SQUARE_ON]
    shifts = list(map(odometer.update, frames, poses))
    assert shifts[:3] == [None] * 3
    assert shifts[3] == pytest.approx((0.02, 0), abs=0.002)


def test_a_spotted_fish_across_the_picture_does_not_carry_the_odometry_off():
    studio, odometer = reference(), NetOdometer(CAMERA)
    spots = np.random.default_rng(0).random((14, 80)) < 0.1
    flank = cv2.resize(np.where(spots, 90, 220).astype(np.uint8), (400, 70))[..., None]
    shifts = []
    for frame in range(6):
        image = studio.shoot(studio.stand(1.0, along_m=0.03 * frame)).copy()
        image[110:180, 100 + 5 * frame : 500 + 5 * frame] = flank
        shifts.append(odometer.update(image, SQUARE_ON))
    assert shifts[1:] == [pytest.approx((0.03, 0.0), abs=0.003)] * 5
