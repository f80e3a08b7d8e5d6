import math

import cv2
import numpy as np
import pytest

from aquatwin.core.detection import Box, Detection
from aquatwin.core.frames import rotation_from_euler
from aquatwin.core.net import NetPlace, NetPose
from aquatwin.core.observation import Reading
from aquatwin.missions.inspector import NetInspector, Viewpoint
from aquatwin.sim.net import Net, NetSettings, Section
from tests.missions.inspector.footage import CAMERA, MESH_M, examine, latest, net_with, render


@pytest.mark.parametrize(
    "settings", [{}, {"hanging": "diamond"}, {"colour": (30, 30, 30), "fouling": 0.0}], ids=str
)
def test_holes_from_two_broken_bars_are_sized_within_a_quarter(settings):
    net = net_with((-0.4, 2.0, 2), (0.0, 2.15, 4), (0.45, 1.9, 16), **settings)
    _, defects = examine(render(net), mesh_m=MESH_M)
    sizes_m = [defect.size_m for defect in sorted(defects, key=lambda defect: defect.box.x0)]
    assert sizes_m == pytest.approx([hole.size_m for hole in net.defects], rel=0.25)


def test_a_tear_that_runs_out_of_the_picture_is_a_hole():
    _, defects = examine(render(net_with((0.0, 1.66, 100))))
    assert [defect.box.y0 for defect in defects] == [0]


@pytest.mark.parametrize(("along_m", "depth_m"), [(0.0, 3.8), (1.6, 2.0), (1.7, 3.9)])
@pytest.mark.parametrize("roll", [0.0, 0.5])
def test_the_water_past_the_edge_of_a_net_is_no_hole(along_m, depth_m, roll):
    view, defects = examine(render(net_with(width_m=4, depth_m=4), along_m, depth_m, roll=roll))
    assert (view.net_visible, defects) == (True, [])


def test_a_hole_is_placed_on_the_net_from_a_turned_and_rolled_camera():
    net = net_with((0.5, 1.85, 6))
    inspector, image = NetInspector(CAMERA.model, MESH_M), render(net, yaw=0.25, roll=0.2)
    forward, right, down = rotation_from_euler(0.2, 0.0, 0.25)[0]  # the net's normal is north
    pose = NetPose(1.0, -math.asin(right), math.atan2(down, forward))
    viewpoint = Viewpoint(pose, NetPlace(0.0, 2.0), roll_rad=0.2)
    (defect,) = latest(f for i in range(4) for f in inspector.feed(image, i / 5, viewpoint))
    assert math.dist(defect.place, net.defects[0].place) < MESH_M


def test_the_footprint_of_a_clear_frame_is_nearly_the_field_of_view():
    viewpoint = Viewpoint(NetPose(1.0, 0.0), NetPlace(0.0, 2.0))
    (view,) = NetInspector(CAMERA.model, MESH_M).feed(render(net_with()), 0.0, viewpoint)
    width_m = 2 * math.tan(math.radians(36))
    share = cv2.contourArea(np.float32(view.footprint)) / (width_m**2 * 360 / 640)
    assert 0.85 < share < 1


@pytest.mark.parametrize(
    ("setting", "values", "hindrance"),
    [
        ("range_m", np.arange(1.9, 2.65, 0.1), "too far"),
        ("ntu", np.arange(1.8, 3.3, 0.2), "blurred"),
    ],
)
def test_a_frame_that_could_not_show_a_hole_says_why(setting, values, hindrance):
    images = (render(net_with(), **{setting: value}) for value in values)
    views = [NetInspector(mesh_m=MESH_M).feed(image, 0.0)[0] for image in images]
    assert list(dict.fromkeys(view.hindrance for view in views)) == [None, hindrance, "no net"]
    assert all((view.smallest_hole_m is None) == bool(view.hindrance) for view in views)


def test_a_net_mostly_behind_something_is_blocked():
    image = render(net_with(), range_m=0.7)
    image[:, 70:] = (90, 80, 60)
    assert examine(image)[0].hindrance == "blocked"


@pytest.mark.parametrize("shape", [(1, 1), (3, 700), (360, 640)])
def test_a_black_picture_of_any_shape_is_no_net(shape):
    assert examine(np.zeros((*shape, 3), np.uint8))[0].hindrance == "no net"


@pytest.mark.parametrize("range_m", [0.5, 1.0])
@pytest.mark.parametrize("fouling", [0.0, 0.15, 0.3, 0.5, 0.7])
def test_fouling_is_the_rendered_share_of_the_openings(fouling, range_m):
    net = net_with(fouling=fouling)
    views = [examine(render(net, along_m, range_m=range_m))[0] for along_m in (0.0, 2.5, 5.0)]
    assert np.mean([view.fouling for view in views]) == pytest.approx(fouling, abs=0.15)


def sweep(inspector, net, alongs_m, depth_m, start_s=0.0, drift_m=0.0):
    """The findings of one lane at five frames a second."""
    for frame, along_m in enumerate(alongs_m):
        time_s = start_s + frame / 5
        viewpoint = Viewpoint(NetPose(1.0, 0.0), NetPlace(along_m + drift_m, depth_m))
        yield from inspector.feed(render(net, along_m, depth_m, time_s=time_s), time_s, viewpoint)


def test_a_later_lane_knows_a_hole_again_despite_drift():
    net, alongs_m = net_with((-0.3, 2.2, 2), (0.35, 2.2, 5)), np.arange(-0.1, 0.2, 0.05)
    inspector = NetInspector(CAMERA.model, MESH_M)
    first = list(sweep(inspector, net, alongs_m, 2.0))
    second = list(sweep(inspector, net, alongs_m[::-1], 2.3, start_s=90.0, drift_m=0.25))
    assert len(latest(first)) == len(latest(first + second)) == 2


@pytest.mark.full
@pytest.mark.parametrize("seed", range(5))
def test_every_hole_of_a_section_is_reported_once_and_nothing_else(seed):
    section = Section(along_m=(0, 6), depth_m=(1.2, 3.0))
    net = Net(NetSettings(random_holes=8, section=section), seed)
    inspector, findings = NetInspector(CAMERA.model, MESH_M), []
    for lane, depth_m in enumerate((1.5, 2.1, 2.7)):
        alongs_m = np.arange(-0.35, 6.35, 0.05)[:: (-1) ** lane]
        findings += sweep(inspector, net, alongs_m, depth_m, start_s=30.0 * lane)
    defects = latest(findings)
    assert len(defects) == len(net.defects)
    for hole in net.defects:
        (match,) = (d for d in defects if math.dist(d.place, hole.place) < 0.05)
        assert match.size_m == pytest.approx(hole.size_m, rel=0.25)


def test_plastic_from_a_late_detector_is_reported_once_at_its_source_frame():
    net, inspector, findings = net_with(), NetInspector(), []
    pixels_per_frame = 0.05 * CAMERA.model.fx

    def boxes(frame):
        left = 480 - frame * pixels_per_frame
        bag, hole = Box(left, 100, left + 60, 150), Box(left, 250, left + 30, 280)
        return Detection("plastic", bag, 0.8), Detection("hole", hole, 0.99)

    for frame in range(14):
        late = Reading((frame - 2) / 5, boxes(frame - 2)) if frame and frame % 2 == 0 else None
        findings += inspector.feed(render(net, 0.05 * frame), frame / 5, detections=late)

    (defect,) = latest(findings)  # the detector's word alone makes no hole
    assert (defect.kind, defect.box) == ("plastic", boxes(round(defect.time_s * 5))[0].box)


def test_a_mesh_that_the_current_has_sheared_by_40_degrees_is_not_taken_for_blurred():
    view, _ = examine(render(net_with(skew_deg=40.0), range_m=0.7))
    assert view.hindrance is None
