import numpy as np
import PIL.Image
import pytest

from aquatwin.core.detection import Box, Detection
from aquatwin.perception.labels.dataset import LabelledImage
from aquatwin.training.augmentation import submerge
from aquatwin.training.mosaics import Mosaics, Sample, window
from aquatwin.training.recipe import Recipe


def red_box():
    image = np.zeros((96, 128, 3), np.uint8)
    image[20:50, 30:90, 0] = 255
    return image


def is_red(image):
    return image[..., 0].astype(int) - image[..., 1] > 50


def test_a_label_follows_its_object_through_zoom_mirror_and_crop():
    rng, source = np.random.default_rng(0), Sample(red_box(), np.array([[30.0, 20, 90, 50, 0]]))
    samples = [window(source, 80, 64, rng) for _ in range(50)]
    labelled = [sample for sample in samples if len(sample.labels)]
    assert len(labelled) > 30
    for image, (label,) in labelled:
        ys, xs = np.nonzero(image[..., 0] > 127)
        edges = xs.min(), ys.min(), xs.max() + 1, ys.max() + 1
        assert label[:4] == pytest.approx(edges, abs=0.75)


def test_every_label_of_a_mosaic_lies_on_its_object(tmp_path):
    PIL.Image.fromarray(red_box()).save(tmp_path / "a.png")
    label = Detection("red", Box(30 / 128, 20 / 96, 90 / 128, 50 / 96))
    images = [LabelledImage(tmp_path / "a.png", (label,))] * 16
    samples = next(Mosaics(images, ["red"], Recipe(size=128, batch=16, water=0)).batches(0))
    assert max(len(sample.labels) for sample in samples) > 2
    for image, labels in samples:
        for x0, y0, x1, y1, _ in np.rint(labels).astype(int):
            assert is_red(image[y0:y1, x0:x1]).mean() > 0.9


def test_other_water_leaves_the_source_alone_and_the_object_visible():
    rng, image = np.random.default_rng(0), red_box()[..., [0, 0, 0]].copy()
    before = image.copy()
    for _ in range(30):
        changed = submerge(image, rng)
        assert np.median(changed[20:50, 30:90]) - np.median(changed[60:]) > 50
    assert (image == before).all()
