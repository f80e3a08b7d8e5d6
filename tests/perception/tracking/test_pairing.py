from aquatwin.perception.tracking.pairing import pair


def distance(a, b):
    return abs(a - b)


def test_the_nearest_pair_gives_way_when_that_fits_the_others_better():
    assert pair([0.0, 0.5], [0.3, 0.9], distance) == {0: 0, 1: 1}


def test_things_that_are_too_far_apart_stay_single():
    assert pair([0.0, 5.0], [5.5, 9.0], distance) == {1: 0}
