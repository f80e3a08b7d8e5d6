import math

import numpy as np
import pytest

from aquatwin.perception.distance import DistanceEstimator


def stripes(contrast):
    rows = 100 + contrast * (np.arange(180) % 10 < 2)
    return np.tile(rows[:, None, None], (1, 320, 3)).astype(np.uint8)


def ranges_m(script, **options):
    """The estimates for frames of (class, contrast)."""
    classes = iter(name for name, _ in script)

    def classify(image):
        return dict.fromkeys(("far", "good", "close"), 0.0) | {next(classes): 1.0}

    estimator = DistanceEstimator(classify, 1.0, **options)
    poses = [estimator.estimate(stripes(contrast)) for _, contrast in script]
    return [pose and pose.range_m for pose in poses]


def test_far_drives_forward_and_close_drives_back():
    far_m, close_m = ranges_m([("far", 10), ("close", 90)])
    assert close_m < 1 < far_m


def test_the_printed_law_stands_still_when_far_and_pushes_on_when_good():
    assert ranges_m([("far", 10)], law="good-close") == [1.0]
    assert ranges_m([("good", 40)], law="good-close")[0] > 1


def test_the_gradient_where_far_turns_good_fixes_the_setpoint():
    _, at_edge_m, nearer_m = ranges_m([("far", 10), ("good", 20), ("good", 28)])
    assert at_edge_m == pytest.approx(1.25)
    assert nearer_m == pytest.approx(math.log2(1 + (2**1.25 - 1) / 1.4))


def test_to_bracket_good_it_goes_on_to_the_close_edge_but_no_further_than_its_reach():
    _, at_edge_m, halfway_m, at_reach_m = ranges_m(
        [("far", 10), ("good", 20), ("good", 26), ("good", 50)], bracket=True
    )
    assert at_edge_m == halfway_m == pytest.approx(1.25)
    assert at_reach_m == pytest.approx(0.4 + math.log2(1 + (2**1.25 - 1) * 20 / 50))


def test_a_second_crossing_moves_the_setpoint_half_way():
    script = [("far", 40), ("good", 42), ("close", 52), ("good", 50)]
    first, second = 42 * (2**1.25 - 1), 50 * (2**0.8 - 1)
    assert ranges_m(script)[-1] == pytest.approx(math.log2(1 + math.sqrt(first * second) / 50))


def test_a_far_edge_that_fits_the_close_ones_setpoint_leaves_it():
    script = [("close", 52), ("good", 50), *[("far", 32)] * 8, ("good", 32)]
    assert ranges_m(script)[-1] == pytest.approx(math.log2(1 + 50 * (2**0.8 - 1) / 32))


def test_a_crossing_in_the_blur_of_a_jolt_leaves_the_setpoint():
    script = [("close", 60), ("good", 50), ("close", 45), ("good", 25), ("good", 40)]
    assert ranges_m(script)[-1] == pytest.approx(math.log2(1 + 50 * (2**0.8 - 1) / 40))


def test_a_blurred_frame_at_a_good_distance_is_no_further_than_good_goes():
    assert ranges_m([("good", 60), ("good", 10)]) == pytest.approx([1, 1.25])


def test_open_water_is_no_net_whatever_the_classifier_says():
    assert ranges_m([("good", 0)]) == [None]
