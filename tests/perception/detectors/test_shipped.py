"""The shipped models, on footage and on rendered scenes that none of them was trained on."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.video.media import find_media
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.detectors.detector import OnnxDetector
from aquatwin.perception.detectors.model import WEIGHTS_FOLDER
from benchmarks.reference_nets import write_reference_nets

SHORT_OF_GOAL = pytest.mark.xfail(reason="see the model's card", raises=AssertionError, strict=True)
COUNTER = "counter/1_2025-08-14_"
WEED_ONLY = [f"{COUNTER}{time}" for time in ("01-45-29", "14-51-33", "17-39-39")]
# Model-labelled stretches that show a whole fish: the time and the fish's centre at either end,
# in seconds and in shares of the picture.
WHOLE_FISH = [
    ("ladder/carp", (3.0, 0.47, 0.65), (3.2, 0.43, 0.67)),
    ("ladder/carp", (5.2, 0.58, 0.65), (6.0, 0.38, 0.58)),
    ("ladder/pumpkinseed", (1.2, 0.76, 0.67), (2.6, 0.2, 0.94)),
    ("ladder/striped_bass_hybrid", (0.6, 0.72, 0.58), (1.3, 0.62, 0.69)),
    ("ladder/striped_bass_hybrid", (1.4, 0.6, 0.7), (2.8, 0.25, 0.72)),
    (f"{COUNTER}03-43-38", (11.2, 0.38, 0.88), (11.7, 0.55, 0.86)),
    (f"{COUNTER}22-43-31", (10.0, 0.14, 0.82), (11.9, 0.15, 0.89)),
    (f"{COUNTER}22-43-40", (0.0, 0.13, 0.88), (8.9, 0.33, 0.88)),
    (f"{COUNTER}22-43-53", (0.0, 0.28, 0.89), (9.1, 0.22, 0.92)),
    (f"{COUNTER}22-43-53", (13.3, 0.25, 0.9), (17.6, 0.56, 0.92)),
    (f"{COUNTER}22-43-53", (17.7, 0.58, 0.88), (21.2, 0.8, 0.78)),
]
NEAR = 0.12  # of the picture: the stated centres are rough, and joined by straight lines


def test_the_weights_fit_in_45_mb_and_each_has_a_card():
    models = sorted(WEIGHTS_FOLDER.glob("*.onnx"))
    assert {path.stem for path in models} == {
        "fish",
        "net-defects",
        "net-distance",
        "net-segmenter",
        "species",
        "species-pwsl",
    }
    assert sum(path.stat().st_size for path in models) <= 45e6
    assert all(path.with_suffix(".md").exists() for path in models)


def test_a_misspelt_name_gets_the_nearest_one():
    with pytest.raises(InputError, match="did you mean 'net-defects'"):
        OnnxDetector("net-defect")


@pytest.mark.parametrize("rate_hz", [3, pytest.param(None, marks=pytest.mark.full)])
def test_whole_fish_in_real_fishways_are_boxed(real_data, rate_hz):
    detector, boxed = OnnxDetector("fish"), []
    for clip, first, last in WHOLE_FISH:
        video = VideoFile(real_data / "fishway" / f"{clip}.mp4")
        for frame in video.frames(rate_hz):
            if first[0] <= frame.time_s <= last[0]:
                times_s, *places = np.transpose([first, last])
                centre = [np.interp(frame.time_s, times_s, place) for place in places]
                found = [x.box.centre for x in detector.detect(frame.image)]
                shares = np.reshape(found, (-1, 2)) / (video.width, video.height)
                boxed.append(any(math.dist(share, centre) < NEAR for share in shares))
    assert np.mean(boxed) >= 0.9


@pytest.mark.full
@SHORT_OF_GOAL
def test_weed_is_not_taken_for_fish(real_data):
    detector = OnnxDetector("fish")
    videos = (VideoFile(real_data / "fishway" / f"{clip}.mp4") for clip in WEED_ONLY)
    empty = [not detector.detect(x.image) for video in videos for x in video.frames()]
    assert np.mean(empty) >= 0.99


@pytest.mark.parametrize("rate_hz", [1, pytest.param(None, marks=pytest.mark.full)])
def test_no_real_rope_marker_fish_or_rig_is_called_plastic(real_data, rate_hz):
    detector = OnnxDetector("net-defects", min_confidence=0.5)  # the inspector asks for more
    for media in find_media([real_data / "nets"]):
        if media.is_video:
            images = (frame.image for frame in VideoFile(media.path).frames(rate_hz))
        else:
            images = [read_still(media.path)]
        labels = {found.label for image in images for found in detector.detect(image)}
        assert "plastic" not in labels, media.name


def scores(cli, model, data):
    cli("eval", model, data, "--split", "all", "--out", model)
    return json.loads(Path(model, "summary.json").read_text())["metrics"]


@pytest.mark.full
def test_the_reference_net_is_read_well_in_unseen_waters(cli, tmp_path):
    write_reference_nets(tmp_path / "nets")
    defects = scores(cli, "net-defects", "nets")
    assert defects["map50_good"] >= max(0.95, defects["map50_far"], defects["map50_close"])
    assert scores(cli, "net-distance", "nets")["accuracy"] >= 0.95


@pytest.mark.full
@pytest.mark.parametrize(
    ("model", "scenario", "metric", "least"),
    [
        ("net-distance", "net-inspection", "accuracy", 0.95),
        pytest.param("net-defects", "net-inspection", "map50_good", 0.95, marks=SHORT_OF_GOAL),
        ("species", "fishway", "map50", 0.92),
        pytest.param("species", "fish-habitat", "map50", 0.92, marks=SHORT_OF_GOAL),
        pytest.param("species-pwsl", "fish-habitat", "map50", 0.90, marks=SHORT_OF_GOAL),
    ],
)
def test_cluttered_scenes_from_an_unseen_seed_are_read_well(cli, model, scenario, metric, least):
    cli("dataset", scenario, "--images", 600, "--seed", 200, "--out", "unseen")
    assert scores(cli, model, "unseen")[metric] >= least
