"""From `dataset --masks` through `train` and `eval` to `inspect`."""

import json

import numpy as np
import PIL.Image
import pytest
from scipy.special import expit, logit

from aquatwin.core.detection import Box, Detection
from aquatwin.core.errors import InputError
from aquatwin.core.segmentation import Measure, Region
from aquatwin.perception.labels.masks import read_masks
from aquatwin.perception.labels.reading import read_dataset
from aquatwin.training.defect_scores import fit_calibration
from aquatwin.training.scores import ImageOutcome

SMALL = "--set", "sensors.camera.width=320", "--set", "sensors.camera.height=180"


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_a_trained_segmenter_takes_the_shipped_ones_place(cli, tmp_path):
    cli("dataset", "net-rough", "--masks", *SMALL, "--images", 12, "--out", "nets")
    images = [x for split in read_dataset(tmp_path / "nets").splits.values() for x in split]
    for image in images:
        regions, measures = read_masks(image.path)
        assert 0 <= np.nan_to_num(measures[Measure.FOULING]).max() <= 1
        for label in image.labels_px(320, 180):
            x0, y0, x1, y1 = map(round, label.box)
            assert Region[label.label.upper()] in regions[y0:y1, x0:x1]
    assert any(image.labels for image in images)

    options = "--start", "net-segmenter", "--epochs", 1, "--batch", 3, "--crop", 96, "--size", 320
    cli("train", "nets", "--arch", "segmenter", *options, "--out", "mine")
    cli("inspect", images[0].path, "--model", "mine", "--out", "inspected")
    assert summary(tmp_path / "inspected")["models"] == summary(tmp_path / "mine")["models"]


def test_boxes_without_masks_cannot_train_a_segmenter(cli):
    cli("dataset", "net-approach", *SMALL, "--images", 8, "--out", "nets")
    result = cli("train", "nets", "--arch", "segmenter", "--start", "net-segmenter")
    assert (result.status, "dataset --masks" in result.err) == (2, True)


def test_a_mask_in_colours_is_refused(tmp_path):
    (tmp_path / "masks" / "train").mkdir(parents=True)
    PIL.Image.new("RGB", (8, 8)).save(tmp_path / "masks" / "train" / "a.png")
    with pytest.raises(InputError, match="one class number"):
        read_masks(tmp_path / "images" / "train" / "a.jpg")


def test_calibration_recovers_the_true_odds_of_an_overconfident_model():
    rng, box = np.random.default_rng(0), Box(0, 0, 9, 9)
    claims = rng.uniform(0.02, 0.98, 4000)
    real = rng.random(len(claims)) < expit(0.5 * logit(claims) - 1)
    outcomes = [
        ImageOutcome(None, [Detection("hole", box)] * int(is_real), [Detection("hole", box, claim)])
        for claim, is_real in zip(claims, real, strict=True)
    ]
    assert fit_calibration(outcomes)["hole"] == pytest.approx((0.5, -1), abs=0.1)


@pytest.mark.full
def test_the_shipped_segmenter_scores_as_its_card_says_on_unseen_scenes(cli, tmp_path):
    cli("dataset", "net-rough", "--masks", "--images", 500, "--seed", 7001, "--out", "unseen")
    cli("eval", "net-segmenter", "unseen", "--split", "all", "--out", "scored")
    metrics = summary(tmp_path / "scored")["metrics"]
    assert metrics["hole_recall"] >= 0.8
    assert metrics["false_alarm_rate"] <= 0.05
