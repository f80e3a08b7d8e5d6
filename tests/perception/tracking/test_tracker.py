"""The tracker on boxes alone, as shares of the picture, at ten frames a second."""

from itertools import zip_longest

import numpy as np

from aquatwin.core.detection import Box
from aquatwin.missions.fishway.judging import side_of
from aquatwin.perception.tracking.sightings import FrameStamp, Sighting
from aquatwin.perception.tracking.tracker import FishTracker


def swim(start, end, length=0.3, top=0.4, depth=0.2):
    """The part of a fish that shows in each frame, at 0.4 pictures a second."""
    centres = np.arange(start, end, 0.04 * np.sign(end - start))
    return [Box(max(x - length / 2, 0), top, min(x + length / 2, 1), top + depth) for x in centres]


def ways(*fish):
    """Where each track began and ended. A fish is its box in each frame, or None."""
    tracker, tracks = FishTracker(), []
    for number, boxes in enumerate(zip_longest(*fish)):
        shot = FrameStamp(number / 10, number / 10)
        tracks += tracker.update([Sighting(shot, x, "fish", 0.9) for x in boxes if x], number / 10)
    return [
        (side_of(track.origin), side_of(track.destination)) for track in tracks + tracker.finish()
    ]


def test_a_fish_that_comes_in_just_where_another_goes_out_is_a_second_fish():
    going, coming = swim(-0.1, 1.1), swim(0.97, -0.1, top=0.45)
    assert ways(going + coming) == [("left", "right"), ("right", "left")]


def test_a_resting_fish_whose_head_is_boxed_apart_is_followed_from_side_to_side():
    body, head = Box(0.3, 0.4, 0.6, 0.6), Box(0.53, 0.45, 0.6, 0.55)
    whole = swim(-0.1, 0.45) + [body] * 10 + [None] * 2 + swim(0.45, 1.1)
    assert list(filter(any, ways(whole, [None] * 24 + [head] * 5))) == [("left", "right")]


def test_a_fish_that_comes_out_from_behind_another_came_in_with_it():
    cover = swim(-0.2, 1.2, length=0.5, top=0.3, depth=0.3)
    fry = [None] * 22 + [Box(0.4, 0.4, 0.48, 0.44)] * 8 + swim(0.44, 1, 0.08, depth=0.04)
    assert ways(cover, fry) == [("left", "right")] * 2


def test_a_long_fish_that_slows_at_the_far_side_and_drops_back_is_one_fish():
    coming, going = swim(-0.2, 1.1, length=0.6), swim(1.1, -0.2, length=0.6)
    assert ways(coming + coming[-1:] * 10 + going) == [("left", "left")]


def test_two_fish_that_meet_and_are_boxed_as_one_both_go_on():
    rightward, leftward = swim(-0.1, 1.1), swim(1.1, -0.1)
    leftward[13:18] = [None] * 5
    assert sorted(ways(rightward, leftward)) == [("left", "right"), ("right", "left")]


def test_weed_that_waves_for_ever_does_not_hold_its_first_clip_back():
    tracker = FishTracker()
    for number in range(160):
        shot = FrameStamp(number / 2, number / 2, source=f"clip {number // 20}")
        tracker.update([Sighting(shot, Box(0.4, 0.8, 0.5, 0.9))], shot.footage_s)
    assert "clip 0" not in tracker.sources
