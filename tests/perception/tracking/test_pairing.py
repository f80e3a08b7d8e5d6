from typing import NamedTuple

from aquatwin.perception.tracking.pairing import assign, pair


def distance(a, b):
    return abs(a - b)


class Spot(NamedTuple):
    x: float
    confirmed: bool

    def misfit(self, sighting):
        return distance(self.x, sighting)


def test_the_nearest_pair_gives_way_when_that_fits_the_others_better():
    assert pair([0.0, 0.5], [0.3, 0.9], distance) == {0: 0, 1: 1}


def test_things_that_are_too_far_apart_stay_single():
    assert pair([0.0, 5.0], [5.5, 9.0], distance) == {1: 0}


def test_a_confirmed_track_chooses_before_a_nearer_one_that_is_not():
    doubtful, known = Spot(0.1, confirmed=False), Spot(0.6, confirmed=True)
    assert assign([doubtful, known], [0.0]) == {0: known}
    assert assign([doubtful, known], [0.0, -0.5, 7.0]) == {0: known, 1: doubtful}
