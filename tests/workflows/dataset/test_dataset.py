import json

import numpy as np
import pytest

from aquatwin.core.detection import Box, Detection
from aquatwin.perception.labels.yolo import read_described
from aquatwin.sim.camera import CameraSettings
from aquatwin.sim.net import NetSettings
from aquatwin.sim.solids import Skin, Solid, ball
from aquatwin.sim.water import Water
from aquatwin.sim.wildlife import SPECIES
from aquatwin.workflows.dataset.conditions import LabelledFrame
from aquatwin.workflows.dataset.fish import Fishes, apart
from aquatwin.workflows.dataset.footage import as_recorded
from aquatwin.workflows.dataset.nets import Nets
from aquatwin.workflows.dataset.writing import write_dataset

SMALL = ("--set", "sensors.camera.width=320", "--set", "sensors.camera.height=180")


def labels_in(folder):
    return {path.name: path.read_text() for path in folder.glob("labels/*/*.txt")}


def test_a_net_set_loads_for_training_and_no_scene_is_in_two_splits(cli, tmp_path):
    assert cli("dataset", "net-inspection", "--images", 30, "--out", "set", *SMALL).status == 0
    images = list(tmp_path.glob("set/images/*/*.jpg"))
    distances, scenes, _ = zip(*(path.stem.split("_") for path in images), strict=True)
    splits = [path.parent.name for path in images]
    assert len(images) == 30
    assert set(distances) == {"far", "good", "close"}
    assert set(splits) == {"train", "valid", "test"}
    assert len(set(zip(scenes, splits, strict=True))) == len(set(scenes))

    classes = read_described(tmp_path / "set/data.yaml").classes
    metrics = json.loads((tmp_path / "set/summary.json").read_text())["metrics"]
    rows = "".join(labels_in(tmp_path / "set").values()).splitlines()
    assert list(classes) == ["hole", "plastic", "vegetation"]
    for number, name in enumerate(classes):
        assert metrics[f"boxes_{name}"] == sum(row[0] == str(number) for row in rows) > 0


@pytest.mark.parametrize(("options", "classes"), [((), list(SPECIES)), (["--one-class"], ["fish"])])
def test_a_fish_set_names_species_or_just_fish(cli, tmp_path, options, classes):
    done = cli("dataset", "fish-survey", "--images", 9, "--out", "set", *options, *SMALL)
    assert done.status == 0
    assert list(read_described(tmp_path / "set/data.yaml").classes) == classes
    assert any(labels_in(tmp_path / "set").values())


def test_the_seed_decides_the_set(cli, tmp_path):
    for out, seed in (("a", 1), ("b", 1), ("c", 2)):
        cli("dataset", "net-inspection", "--images", 4, "--seed", seed, "--out", out, *SMALL)
    a, b, c = ([x.read_bytes() for x in sorted(tmp_path.glob(f"{o}/images/*/*"))] for o in "abc")
    assert a == b != c


def test_an_interrupted_set_keeps_its_frames(tmp_path):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    subject = Fishes(Water(), CameraSettings(width=160, height=90))
    summary = write_dataset(subject, 100, 0, tmp_path, interrupt).summary
    assert not summary.passed
    assert summary.metrics["images"] == len(labels_in(tmp_path)) == 2


def test_no_fish_passes_through_another_but_one_may_hide_another():
    places_m = {"first": (0, 0, 1), "through": (0.05, 0, 1), "behind": (0, 0, 1.3)}
    fish = [Solid(ball(np.array(at), 0.1), Skin(0.5), name) for name, at in places_m.items()]
    assert [one.label for one in apart(fish)] == ["first", "behind"]


def test_what_cannot_be_seen_is_not_labelled():
    image = np.full((360, 640, 3), 100, np.uint8)
    image[130:160, 250:275] = 30
    labels = [
        Detection("dark", Box(250, 130, 275, 160)),
        Detection("blank", Box(350, 130, 375, 160)),
    ]
    kept = [
        label.label
        for seed in range(20)
        for label in as_recorded(
            LabelledFrame(image.copy(), labels, ""), 1, np.random.default_rng(seed)
        )[1]
    ]
    assert kept.count("dark") == 20
    assert kept.count("blank") < 5  # a band of shade or a lamp's glare can cross it


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("net-inspection", "--images", 0), "--images"),
        (("net-inspection", "--images", 10**7), "--images"),
        (("net-inspection", "--one-class"), "needs a fish scenario"),
        (("net-inspektion",), "net-inspection"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(cli, tmp_path, arguments, complaint):
    refused = cli("dataset", *arguments)
    assert refused.status == 2
    assert complaint in refused.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("net", "camera", "standoff_m"),
    [
        ({"mesh_mm": 5, "twine_mm": 0.5, "width_m": 0.5}, {"hfov_deg": 130}, 0.2),
        ({"mesh_mm": 200, "shape": "cylinder", "diameter_m": 1}, {"hfov_deg": 10}, 5),
        ({"shape": "cylinder", "diameter_m": 1, "side": "outside"}, {"height": 160}, 5),
    ],
)
@pytest.mark.parametrize("scenes", [3, pytest.param(60, marks=pytest.mark.full)])
def test_extreme_scenarios_still_give_boxes_inside_their_frames(net, camera, standoff_m, scenes):
    camera = CameraSettings(**{"width": 96, "height": 54} | camera)
    subject = Nets(Water(turbidity_ntu=100), NetSettings(**net), camera, standoff_m)
    for seed in range(scenes):
        for image, labels, *_ in subject.scene(np.random.default_rng(seed)):
            assert image.shape == (camera.height, camera.width, 3)
            for x0, y0, x1, y1 in (label.box for label in labels):
                assert 0 <= x0 < x1 <= camera.width
                assert 0 <= y0 < y1 <= camera.height
