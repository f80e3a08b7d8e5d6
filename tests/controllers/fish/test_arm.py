import numpy as np
import pytest

from aquatwin.controllers.fish.arm import OPEN, SHOULDER_M, elbow_and_jaws, reach


def test_the_jaws_go_wherever_they_are_sent_all_round_the_shoulder():
    rng = np.random.default_rng(0)
    for _ in range(200):
        way = rng.normal(size=3)
        way[2] = abs(way[2])
        point_m = SHOULDER_M + way / np.linalg.norm(way) * rng.uniform(0.05, 0.1499)
        assert elbow_and_jaws(reach(point_m, OPEN))[1] == pytest.approx(point_m)


@pytest.mark.parametrize("offset_m", [(0.151, 0, 0), (0.1, 0, -0.02), (0, 0, 0.005)])
def test_a_point_past_fifteen_centimetres_or_in_the_hull_is_out_of_reach(offset_m):
    assert reach(SHOULDER_M + offset_m, OPEN) is None
