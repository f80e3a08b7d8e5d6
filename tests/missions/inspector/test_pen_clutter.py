import numpy as np
import pytest

from aquatwin.core.detection import Box
from aquatwin.core.net import NetPlace, NetPose
from aquatwin.core.pen import PenLayout
from aquatwin.missions.inspector import Viewpoint
from aquatwin.missions.inspector.defects.pen_clutter import is_clutter
from aquatwin.missions.inspector.defects.sighting import DefectFrame
from aquatwin.perception.mesh.reading import read_mesh
from aquatwin.perception.segmentation.condition import NetCondition
from aquatwin.sim.solids import Skin, Solid, ball
from tests.perception.mesh.scenes import CAMERA, reference

PEN = PenLayout(circumference_m=40, depth_m=5, bottom_slope_deg=30)
MIDDLE = Box(285, 145, 355, 215)


def is_left_out(kind, depth_m, box=MIDDLE, whole=True, ball_behind_m=0.3):
    """Of a sighting in a view of a pale ball, on one side of the net or the other."""
    studio = reference()
    pale = Solid(ball(np.array([ball_behind_m, 0.0, 2.0]), 0.1), Skin((0.4, 0.4, 0.3)))
    image = studio.shoot(studio.stand(1.0), [pale])
    place = None if depth_m is None else NetPlace(3.0, depth_m)
    viewpoint = Viewpoint(NetPose(1.0, 0.0), place, pen=PEN)
    frame = DefectFrame(0.0, (640, 360), CAMERA, viewpoint, NetCondition())
    return is_clutter(frame.sighting(kind, box, 0.99, whole), frame, image, read_mesh(image), PEN)


def test_a_sinker_that_shows_through_the_foot_is_no_plastic():
    assert is_left_out("plastic", 5.3)


def test_plastic_counts_in_front_of_the_foot_and_on_either_side_of_the_wall():
    assert not is_left_out("plastic", 5.3, ball_behind_m=-0.11)
    assert not is_left_out("plastic", 2.0)


def test_clear_plastic_just_above_the_foot_is_no_sinker():
    assert not is_left_out("plastic", 4.7)


def test_the_plate_that_closes_the_bottom_is_no_plastic_but_a_hole_beside_it_counts():
    assert is_left_out("plastic", PEN.length_m - 0.2, ball_behind_m=-0.11)
    assert not is_left_out("hole", PEN.length_m - 0.2)


@pytest.mark.parametrize("whole", [False, True])
def test_water_over_the_upper_edge_is_no_hole_unless_mesh_surrounds_it(whole):
    assert is_left_out("hole", 0.0, whole=whole) != whole


def test_with_no_place_only_what_may_have_hidden_the_pose_is_kept():
    assert is_left_out("hole", None)
    assert not is_left_out("hole", None, box=Box(100, 0, 540, 360))
