import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from aquatwin.core.camera import CameraModel
from aquatwin.core.frames import (
    Pose,
    euler_from_rotation,
    rotation_from_euler,
    swap_up_and_down,
    wrap_angle,
)

angles = st.tuples(st.floats(-3.1, 3.1), st.floats(-1.5, 1.5), st.floats(-3.1, 3.1))
seeded = settings(derandomize=True, deadline=None, max_examples=50)


@seeded
@given(angles)
def test_euler_angles_are_yaw_then_pitch_then_roll(angles):
    rotation = rotation_from_euler(*angles)
    assert rotation == pytest.approx(
        Rotation.from_euler("ZYX", angles[::-1]).as_matrix(), abs=1e-12
    )
    assert euler_from_rotation(rotation) == pytest.approx(angles, abs=1e-9)


@seeded
@given(angles)
def test_ros_yaw_is_a_right_angle_minus_the_heading(angles):
    roll, pitch, heading = angles
    expected = rotation_from_euler(roll, -pitch, math.pi / 2 - heading)
    assert swap_up_and_down(rotation_from_euler(*angles)) == pytest.approx(expected, abs=1e-12)


def test_angles_wrap_to_half_a_turn_either_way():
    assert wrap_angle(np.radians([350, -190, 10])) == pytest.approx(np.radians([-10, 170, 10]))


def test_a_camera_tilted_up_on_a_body_that_heads_east_looks_east_and_up():
    body = Pose(np.array([0.0, 0.0, 5.0]), rotation_from_euler(0, 0, math.pi / 2))
    camera = body.camera(np.array([0.2, 0.0, 0.0]), tilt_rad=math.radians(30))
    ahead = camera.to_world(np.array([0.0, 0.0, 1.0]))
    assert ahead == pytest.approx([0, 0.2 + math.sqrt(3) / 2, 4.5])
    assert camera.to_local(ahead) == pytest.approx([0, 0, 1])


def test_the_edge_of_the_picture_is_at_half_the_field_of_view_at_any_size():
    camera = CameraModel.from_hfov(640, 360, math.radians(72)).resized(1920, 1080)
    (ray,) = camera.rays(np.array([[1919.5, 539.5]]))
    assert ray == pytest.approx([math.tan(math.radians(36)), 0, 1])


def test_projection_undoes_rays_through_a_distorting_lens():
    plain = CameraModel.from_hfov(640, 360, math.radians(72))
    camera = plain.model_copy(update={"distortion": (-0.1, 0.02, 0.002, -0.001, 0.0)})
    pixels = np.array([[10.0, 20.0], [320.0, 180.0], [600.0, 300.0]])
    assert camera.project(camera.rays(pixels)) == pytest.approx(pixels, abs=0.05)
