import csv
import json
import shutil
import signal
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from aquatwin.core.detection import Box, Detection
from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.video.writer import VideoWriter
from aquatwin.perception.detectors.model import OnnxModel, find_model
from aquatwin.perception.labels.yolo import YoloWriter
from aquatwin.training.architectures import ARCHITECTURES
from aquatwin.training.export import read_weights
from aquatwin.training.recipe import Recipe
from aquatwin.workflows.models.job import TrainingJob
from aquatwin.workflows.models.train import train
from tests.stored.test_damage import contents, damage

COLOURS = {"<red>": (230, 30, 30), "=blue": (30, 30, 230)}  # names that pages and CSVs must escape
STEPS_PER_EPOCH = 9

pytestmark = pytest.mark.usefixtures("undrawn")


def square(rng, label):
    image = rng.integers(60, 100, (64, 64, 3), dtype=np.uint8)
    x, y, side = *rng.integers(2, 30, 2), rng.integers(22, 32)
    image[y : y + side, x : x + side] = COLOURS[label]
    return image, Detection(label, Box(x, y, x + side, y + side))


def job(data, epochs):
    recipe = Recipe(epochs=epochs, size=64, water=0)
    return TrainingJob(data=(data,), architecture=ARCHITECTURES["fishway"], recipe=recipe)


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


@pytest.fixture(scope="module")
def squares(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("squares"), np.random.default_rng(0)
    writer = YoloWriter(folder, list(COLOURS))
    for number in range(8 * STEPS_PER_EPOCH + 8):
        image, label = square(rng, list(COLOURS)[number % 2])
        name = f"{'far' if number % 4 < 2 else 'close'}_{number}"
        writer.add("valid" if number < 8 else "train", name, image, [label])
    return folder


@pytest.fixture(scope="module")
def trained(squares, tmp_path_factory):
    return train(job(squares, epochs=4), tmp_path_factory.mktemp("trained")).folder


def test_a_detector_learns_coloured_squares_from_scratch(trained):
    assert summary(trained)["metrics"]["map50"] > 0.9
    page = (trained / "report.html").read_text()
    assert "Training loss" in page
    assert "&lt;red&gt;" in page


def test_eval_repeats_the_validation_score_and_breaks_it_down(cli, squares, trained, tmp_path):
    assert cli("eval", trained / "model.onnx", squares, "--out", "eval").status == 0
    metrics = summary(tmp_path / "eval")["metrics"]
    assert metrics["map50_95"] == summary(trained)["metrics"]["map50_95"]
    assert metrics.keys() >= {"map50", "params_m", "gflops", "map50_far", "recall_close"}


def test_eval_leaves_out_images_that_were_trained_on(cli, squares, trained, tmp_path):
    done = cli("eval", trained, squares, "--split", "all", "--out", "eval")
    assert f"trained on left out: {8 * STEPS_PER_EPOCH}" in done.err
    assert summary(tmp_path / "eval")["metrics"]["images"] == 8


def test_detect_boxes_each_frame_and_goes_on_past_a_bad_file(cli, trained, tmp_path):
    image, label = square(np.random.default_rng(1), "=blue")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/notes.mp4").write_text("not a video")
    with VideoWriter(tmp_path / "in/clip.mp4", fps=10) as writer:
        for _ in range(3):
            writer.write(image.repeat(2, 0).repeat(2, 1))
    done = cli("detect", trained, "in", "--out", "found")
    rows = list(csv.DictReader((tmp_path / "found/detections.csv").read_text().splitlines()))
    best = [max((r for r in rows if r["frame"] == n), key=lambda r: r["confidence"]) for n in "012"]
    assert "notes.mp4" in done.err
    assert (tmp_path / "found/marked/clip.mp4.mp4").exists()
    for row in best:
        assert row["label"] == "'=blue"
        assert [float(row[edge]) / 2 for edge in Box._fields] == pytest.approx(label.box, abs=5)


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        ("checkpoint.safetensors", 1),
        *(pytest.param("checkpoint.safetensors", n, marks=pytest.mark.full) for n in range(2, 9)),
        *(pytest.param("model.onnx", n, marks=pytest.mark.full) for n in range(4)),
    ],
)
def test_a_damaged_checkpoint_is_refused_and_a_damaged_model_made_again(cli, trained, name, seed):
    folder = shutil.copytree(trained, Path("run"))
    damage(folder / name, seed)
    before = contents(folder)
    done = cli("train", "--resume", folder)
    if name == "model.onnx":
        assert (done.status, summary(folder)["models"]) == (0, summary(trained)["models"])
    else:
        assert (done.status, f"{name}: damaged" in done.err) == (2, True)
        assert contents(folder) == before


@pytest.mark.parametrize("seed", range(24))
def test_a_damaged_model_is_refused(trained, tmp_path, seed):
    damage(path := Path(shutil.copy(trained / "model.onnx", tmp_path)), seed)
    with pytest.raises(InputError, match=r"model\.onnx: (damaged|not an ONNX model)"):
        OnnxModel(path)


@pytest.mark.full
def test_an_interrupted_run_resumes_to_the_very_same_model(cli, squares, tmp_path):
    def press_ctrl_c(step, _):
        if step == STEPS_PER_EPOCH + 2:
            signal.raise_signal(signal.SIGINT)

    whole = train(job(squares, epochs=2), tmp_path / "whole")
    stopped = train(job(squares, epochs=2), tmp_path / "stopped", press_ctrl_c)
    assert "--resume" in stopped.summary.aborted
    assert stopped.summary.models != whole.summary.models
    assert cli("train", "--resume", "stopped").status == 0
    assert summary(stopped.folder)["models"] == summary(whole.folder)["models"]


@pytest.mark.full
def test_a_start_from_fish_keeps_its_imagenet_weights_and_trains_the_rest(cli, squares, tmp_path):
    done = cli("train", squares, "--start", "fish", "--size", 64, "--epochs", 1, "--out", "run")
    assert done.status == 0
    before, after = read_weights(find_model("fish")), read_weights(tmp_path / "run/model.onnx")
    unchanged = {name for name in before if before[name].equal(after[name])}
    assert unchanged == {name for name in before if ".mobilenet." in name} != set()


@pytest.mark.full
def test_the_classifier_learns_fine_from_coarse_mesh(cli, tmp_path):
    rng = np.random.default_rng(0)
    for name, period_px in {"far": 4, "good": 8, "close": 24}.items():
        (tmp_path / "nets" / name).mkdir(parents=True)
        for number in range(20):
            twine = (np.indices((72, 128)) + rng.integers(24)) % period_px < period_px / 4
            grey = np.where(twine.any(0), rng.integers(150, 250), rng.integers(20, 90))
            PIL.Image.fromarray(grey.astype(np.uint8)).save(tmp_path / f"nets/{name}/{number}.png")
    options = "--start", "net-distance", "--size", 64, "--epochs", 10, "--water", 0
    assert cli("train", "nets", "--arch", "distance", *options, "--out", "run").status == 0
    assert summary(tmp_path / "run")["metrics"]["accuracy"] > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--arch", "fishwy"], "did you mean 'fishway'"),
        (["--with", "lgfb"], "baseline-n takes faster-ema"),
        (["--without", "pconv"], "fishway has faster-ema"),
        (["--box-loss", "diou"], "'ciou'"),
        (["--size", "100"], "multiple of 32"),
        (["--start", "best.pt"], "export it as ONNX"),
        (["--backbone", "resnet18"], "for --arch distance alone"),
        (["--resume", "earlier"], "--resume DIR alone"),
    ],
)
def test_a_bad_option_is_explained_and_leaves_nothing(cli, squares, tmp_path, options, message):
    done = cli("train", squares, *options)
    assert done.status == 2
    assert message in done.err
    assert not (tmp_path / "runs").exists()
