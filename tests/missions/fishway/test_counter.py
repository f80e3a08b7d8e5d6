from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest

from aquatwin.core.passages import Passage, Uncounted
from aquatwin.missions.fishway.counter import FishCounter
from tests.missions.fishway.staging import (
    FPS,
    GREEN,
    RedDetector,
    empty,
    frame,
    leftward,
    rightward,
    swim,
    wall,
)


def movements(frames, detect=None, upstream="left"):
    counter, detect = FishCounter(upstream), detect or RedDetector().detect
    judged = [x for n, f in enumerate(frames) for x in counter.feed(f, n / FPS, detect).judged]
    return [x.movement for x in judged + counter.finish()]


def passages(frames, **options):
    return [x for x in movements(frames, **options) if isinstance(x, Passage)]


def reasons(frames):
    return [x.reason for x in movements(frames) if isinstance(x, Uncounted)]


def directions(frames, **options):
    return [passage.direction for passage in passages(frames, **options)]


def test_upstream_is_toward_the_side_that_the_water_comes_from():
    assert directions(leftward() + rightward()) == ["upstream", "downstream"]
    assert directions(leftward(), upstream="right") == ["downstream"]


def test_a_passage_is_timed_at_the_middle_of_the_picture():
    (passage,) = passages(leftward())
    assert passage.time_s == pytest.approx(0.5 + 0.7 / 0.6, abs=1 / FPS)


@pytest.mark.parametrize("farthest", [0.6, 0.4, 0.1])
def test_a_fish_that_turns_back_counts_nothing_however_far_it_came(farthest):
    assert directions(empty(0.5) + swim(1.2, farthest, 1.2) + empty(1)) == []


def test_a_fish_that_dithers_about_the_middle_counts_once():
    assert directions(empty(0.5) + swim(1.2, 0.3, 0.7, 0.3, 0.7, -0.2)) == ["upstream"]


def test_a_fish_that_lingers_counts_only_when_it_goes_on():
    lingering = empty(0.5) + swim(1.2, 0.45) + [frame(0.45)] * 20 * FPS
    assert directions(lingering) == []
    assert directions(lingering + swim(0.45, -0.2)) == ["upstream"]


def test_fish_that_meet_count_one_each_way():
    frames = empty(0.5) + [frame(x, 1 - x) for x in np.arange(-0.2, 1.2, 0.05)]
    assert sorted(directions(frames)) == ["downstream", "upstream"]


def test_a_fish_that_hides_in_mid_water_and_comes_out_again_is_one_fish():
    assert directions(empty(0.5) + swim(1.2, 0.5) + empty(4) + swim(0.45, -0.2)) == ["upstream"]


def test_a_drifting_thing_that_the_detector_does_not_call_a_fish_counts_nothing():
    assert directions(leftward(colour=GREEN)) == []


def test_what_moved_through_and_was_not_counted_is_reported_with_the_reason():
    assert reasons(leftward(colour=GREEN)) == ["not a fish"]
    assert reasons(empty(0.5) + swim(1.2, 0.3, 1.2) + empty(1)) == ["turned back"]
    assert reasons(empty(0.5) + swim(1.2, 0.5)) == ["partly seen"]


def test_what_only_sways_in_one_place_is_not_reported():
    assert movements(empty(0.5) + swim(*(0.3, 0.4) * 8, speed=0.2, colour=GREEN)) == []


@pytest.mark.parametrize("start", [0.95, 0.85, 0.8])
def test_a_fish_that_crosses_in_three_frames_counts(start):
    dash = [frame(start - 0.34 * n) for n in range(3)]
    assert directions(empty(1) + dash + empty(1)) == ["upstream"]


def test_fish_that_follow_nose_to_tail_count_one_each():
    def in_line(x):
        return np.minimum.reduce([frame(x + 0.3 * n) for n in range(4)])

    assert directions([*empty(0.5), *map(in_line, np.arange(1.2, -1.2, -0.08))]) == ["upstream"] * 4


def test_motion_carries_a_fish_through_the_half_of_the_picture_where_the_detector_fails():
    def one_eyed(image):
        return [x for x in RedDetector().detect(image) if x.box.centre[0] < image.shape[1] / 2]

    assert directions(leftward(), detect=one_eyed) == ["upstream"]


def test_changes_of_exposure_seldom_wake_the_detector_and_an_empty_scene_never():
    detector = RedDetector()
    movements(empty(2), detector.detect)
    assert detector.calls == 0
    gains = 1 + 0.1 * np.sin(np.arange(100) / 5)
    movements([(wall() * gain).astype(np.uint8) for gain in gains], detector.detect)
    assert detector.calls <= len(gains) / 5


@pytest.mark.parametrize(
    ("labels", "length", "species"),
    [
        (["carp", "carp", "trout"], 0.25, "carp"),
        (["carp", "trout", "eel"], 0.25, "unknown"),
        (["carp"], 0.08, "small fish"),
        (["fish"], 0.08, "fish"),
    ],
)
def test_species_is_voted_over_the_track(labels, length, species):
    names = cycle(labels)

    def detect(image):
        return [replace(x, label=next(names)) for x in RedDetector().detect(image)]

    assert [x.species for x in passages(leftward(length=length, speed=0.4), detect=detect)] == [
        species
    ]


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_camera_that_shows_a_blank_is_blind_and_one_that_shows_a_wall_is_not(level):
    counter, frames = FishCounter("left"), empty(1) + [np.full_like(wall(), level)] * 3 * FPS
    states = [counter.feed(f, n / FPS, RedDetector().detect).state for n, f in enumerate(frames)]
    assert (states[FPS - 1], states[-1]) == ("watching", "blind")
