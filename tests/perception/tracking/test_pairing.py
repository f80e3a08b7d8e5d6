from aquatwin.perception.tracking.pairing import pair, pair_in_turn


def distance(a, b):
    return abs(a - b)


def test_the_nearest_pair_gives_way_when_that_fits_the_others_better():
    assert pair([0.0, 0.5], [0.3, 0.9], distance) == {0: 0, 1: 1}


def test_things_that_are_too_far_apart_stay_single():
    assert pair([0.0, 5.0], [5.5, 9.0], distance) == {1: 0}


def test_an_earlier_group_chooses_first():
    assert pair_in_turn([[0.6], [0.1]], [0.0], distance) == {0: 0.6}
