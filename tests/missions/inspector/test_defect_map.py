import pickle

import pytest

from aquatwin.core.net import NetPlace
from tests.missions.inspector.scripted import WHOLE_MESH, Script
from tests.missions.pens import PEN


def test_one_frame_of_many_makes_a_candidate_and_a_few_confirm_it_under_the_same_id():
    script = Script(first_id=7).show(100, confidence=1.0)
    assert (script.defects, list(script.candidates)) == ([], [7])
    script.follow([120, 140], shift_px=20)
    assert ([defect.id for defect in script.defects], script.candidates) == ([7], {})


@pytest.mark.parametrize("rate_hz", [2, 5, 30])
def test_confirmation_takes_the_same_time_at_any_frame_rate(rate_hz):
    script = Script(rate_hz=rate_hz).show()
    assert script.follow([100] * rate_hz, confidence=0.7).defects == []  # log-odds of 1.7
    assert len(script.follow([100] * rate_hz, confidence=0.7).defects) == 1


def test_a_glimpse_stays_a_candidate_until_whole_mesh_shows_in_its_place():
    script = Script().show(300, confidence=0.8).follow([None] * 20)
    assert len(script.candidates) == 1
    assert script.follow([None] * 3, elsewhere=WHOLE_MESH).candidates == {}


def test_whole_mesh_in_the_frames_before_refutes_a_glimpse_that_then_leaves_the_picture():
    script = Script().follow([None] * 3, shift_px=-60, elsewhere=WHOLE_MESH)
    assert script.show(40, shift_px=-60, confidence=0.8).candidates == {}


def test_a_candidate_outlasts_the_confirmation_of_another_hole():
    script = Script().show(100, 500).follow([100] * 5)
    assert (len(script.defects), len(script.candidates)) == (1, 1)


def test_a_hole_is_sized_from_the_frames_that_show_all_of_it():
    script = Script().follow([100] * 4, size_m=0.05, whole=False).show(100, size_m=0.1)
    assert [defect.size_m for defect in script.findings] == [0.05, 0.1]


def test_what_stays_put_while_the_net_moves_is_no_hole():
    script = Script().follow([100] * 20, shift_px=16)
    assert (script.defects, script.candidates) == ([], {})


def test_a_tear_from_edge_to_edge_is_a_hole_while_the_net_moves_along_it():
    script = Script(rate_hz=10).follow([320] * 20, shift_px=140, side_px=640, whole=False)
    assert len(script.defects) == 1


def test_a_shape_that_swims_across_the_net_is_no_hole():
    script = Script().follow([None, *range(100, 600, 28), None], elsewhere=WHOLE_MESH)
    assert script.defects == []


def test_a_hole_is_followed_when_the_motion_is_unknown():
    assert len(Script().follow(range(50, 600, 60), shift_px=None).defects) == 1


def test_a_hole_long_after_the_last_is_new_when_the_motion_is_unknown():
    assert len(Script().follow([100] * 4 + [None] * 40 + [150] * 4, shift_px=None).defects) == 2


def test_two_parts_of_one_tear_are_one_defect():
    script = Script()
    for _ in range(5):
        script.show(200, 400, side_px=300, whole=False)
    assert (len(script.defects), script.candidates) == (1, {})


def test_a_better_view_replaces_the_report_under_the_same_id():
    first, second = Script().follow([100] * 3, shift_px=0).show(300, shift_px=200).findings
    assert (second.id, second.box.centre) == (first.id, (300, 180))


def test_a_box_that_suddenly_takes_in_a_fish_does_not_become_the_holes_picture():
    (defect,) = Script().follow([300] * 4).show(300, side_px=200).defects
    assert defect.box.width == 40


def test_an_hour_of_holes_leaves_no_more_state_than_five_minutes():
    def state_bytes(minutes):
        xs = [600 - 50 * (i % 50) if i % 50 < 12 else None for i in range(300 * minutes)]
        script = Script().follow(xs, shift_px=-50)
        assert len(script.defects) == 6 * minutes
        return len(pickle.dumps(script.map))

    assert state_bytes(60) < 1.1 * state_bytes(5)


def test_the_next_lap_knows_a_hole_again_across_the_pens_origin_and_despite_drift():
    script = Script(pen=PEN).follow([320] * 4, place=NetPlace(39.9, 2.0))
    script.time_s += 200
    assert len(script.follow([320] * 4, place=NetPlace(80.4, 2.05)).defects) == 1


def test_drift_along_a_pen_does_not_join_holes_at_two_depths():
    script = Script(pen=PEN).follow([320] * 4, place=NetPlace(10.0, 2.0))
    script.time_s += 200
    assert len(script.follow([320] * 4, place=NetPlace(50.0, 2.6)).defects) == 2


def test_a_slip_of_the_odometry_does_not_double_a_confirmed_hole():
    script = Script(pen=PEN).follow([320] * 4, place=NetPlace(10.0, 2.0))
    assert len(script.follow([320] * 6, place=NetPlace(10.35, 2.0)).defects) == 1


def test_one_miss_does_not_erase_many_unsure_sightings_and_they_never_confirm():
    script = Script().follow([300] * 40 + [None], confidence=0.3, elsewhere=WHOLE_MESH)
    assert (script.defects, len(script.candidates)) == ([], 1)


@pytest.mark.parametrize(("along_m", "reported"), [(4.9, 1), (2.9, 2)])
def test_a_place_seen_round_a_corner_is_too_rough_to_make_a_second_defect(along_m, reported):
    pen = PEN.model_copy(update={"shape": "square"})  # a corner is at 5 m
    script = Script(pen=pen).follow([319.5] * 4, place=NetPlace(along_m + 0.68, 2.0))
    script.follow([619.5] * 4, place=NetPlace(along_m, 2.55))  # 0.68 m right, but too deep
    assert len(script.defects) == reported
