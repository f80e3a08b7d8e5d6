import cv2
import numpy as np
import pytest

from aquatwin.perception.mesh.motion import MotionTracker
from aquatwin.perception.mesh.reading import read_mesh
from tests.perception.mesh.scenes import reference, still

POINTS_PX = np.array([[150.0, 80.0], [320.0, 180.0], [450.0, 250.0]])


def motion_between(before, after):
    tracker = MotionTracker()
    assert tracker.update(before, read_mesh(before)) is None
    return tracker.update(after, read_mesh(after))


@pytest.mark.parametrize("step_m", [0.0, 0.0275, 0.055, 0.12])
def test_points_follow_the_net_over_whole_cells(step_m):
    studio = reference()
    first, second = studio.stand(1.0), studio.stand(0.98, along_m=step_m, roll=0.02)
    motion = motion_between(studio.shoot(first), studio.shoot(second, time_s=0.2))
    on_net = first.to_world(studio.camera.rays(POINTS_PX))
    expected = studio.camera.project(second.to_local(on_net))
    assert motion.carry(POINTS_PX) == pytest.approx(expected, abs=1.5)


def test_a_part_of_the_vehicle_in_view_does_not_hold_the_motion_back():
    studio = reference()
    frames = [studio.shoot(studio.stand(1.0, along_m=along_m)) for along_m in (0.0, 0.05)]
    part = cv2.resize(np.random.default_rng(0).integers(0, 256, (40, 160, 1), np.uint8), (640, 160))
    for frame in frames:
        frame[200:] = part[..., None]
    moved = motion_between(*frames).carry(POINTS_PX[0]) - POINTS_PX[0]
    assert moved == pytest.approx((-0.05 * studio.camera.fx, 0), abs=1.5)


def test_a_cut_to_another_piece_of_net_gives_no_motion():
    studio = reference()
    frames = [studio.shoot(studio.stand(1.0, along_m=at), time_s=at) for at in (0.0, 4.4)]
    assert motion_between(*frames) is None


@pytest.mark.parametrize("name", ["lamp_lit", "fouled_heavy", "far_with_marker"])
def test_a_real_net_is_followed_through_a_known_warp(real_data, name):
    before = still(real_data / "nets" / "intact" / f"{name}.jpg")
    warp = cv2.getRotationMatrix2D((300, 200), 1.5, 1.02) + np.array([[0, 0, 46], [0, 0, -23]])
    after = cv2.warpAffine(before, warp, before.shape[1::-1])
    expected = cv2.transform(POINTS_PX[None], warp)[0]
    assert motion_between(before, after).carry(POINTS_PX) == pytest.approx(expected, abs=2)
