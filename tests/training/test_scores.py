from pathlib import Path

import pytest

from aquatwin.core.detection import Box, Detection
from aquatwin.perception.labels.dataset import LabelledImage
from aquatwin.training.scores import ImageOutcome, score


def at(x, label="fish", confidence=1.0, width=10):
    return Detection(label, Box(x, 0, x + width, 10), confidence)


def scored(labels, found):
    return score([ImageOutcome(LabelledImage(Path("a.jpg")), labels, found)], ["fish", "crab"], 0.3)


def test_average_precision_is_the_area_under_the_precision_envelope():
    fish = scored(
        [at(0), at(20)], [at(0, confidence=0.9), at(50, confidence=0.8), at(20, confidence=0.1)]
    ).classes["fish"]
    assert fish.ap50 == pytest.approx((51 * 1 + 50 * 2 / 3) / 101)
    assert (fish.precision, fish.recall) == (0.5, 0.5)


def test_a_loose_box_counts_only_at_the_overlaps_that_it_reaches():
    metrics = scored([at(0)], [at(0, width=7.2)]).detector_metrics()
    assert (metrics["map50"], metrics["map50_95"]) == pytest.approx((1, 5 / 10))


def test_the_confusion_tells_wrong_names_from_misses_and_false_finds():
    scores = scored([at(0), at(20), at(40)], [at(0), at(0, confidence=0.9), at(20, "crab", 0.8)])
    kinds = ("fish", "fish"), (None, "fish"), ("fish", "crab"), ("fish", None)
    assert scores.confusion == dict.fromkeys(kinds, 1)


def test_finding_nothing_scores_zero_and_no_labels_give_no_score():
    assert set(scored([at(0)], []).detector_metrics().values()) == {0}
    assert scored([], [at(0)]).detector_metrics() == {}
