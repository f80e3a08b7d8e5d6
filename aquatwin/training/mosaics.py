"""Batches for a detector: windows on scaled, flipped and recoloured images, alone or in fours."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.numerics.images import resized
from aquatwin.core.numerics.randomness import stream
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.detectors.detector import PADDING_GREY
from aquatwin.perception.labels.dataset import LabelledImage
from aquatwin.training.augmentation import recolour, submerge
from aquatwin.training.recipe import Recipe

ZOOM = (0.7, 1.5)
PLAIN_ENDING = 0.1  # the share of steps, at the end, that see single images as inference does
AIMED_SHARE = 0.5  # of windows, placed over a label so that rare things are seen often enough
MIN_VISIBLE_SHARE = 0.2  # of a label's area, for it to stay a label once cropped
MIN_SIDE_PX = 2.0


class Sample(NamedTuple):
    image: Image
    labels: Floats  # N x 5: x0, y0, x1, y1, class


class Mosaics:
    def __init__(
        self, images: Sequence[LabelledImage], classes: Sequence[str], recipe: Recipe
    ) -> None:
        self._images, self._classes, self._recipe = images, classes, recipe
        self._side_px = recipe.crop or recipe.size
        self._load = lru_cache(recipe.cached_images)(self._read)

    def batches(self, epoch: int) -> Iterator[list[Sample]]:
        """The same for the same seed and epoch, so a resumed run goes on as it would have."""
        rng = stream(self._recipe.seed, f"epoch {epoch}")
        batches = self._recipe.shuffled_batches(len(self._images), rng)
        for step, indices in enumerate(batches):
            plain = epoch + step / len(batches) >= (1 - PLAIN_ENDING) * self._recipe.epochs
            yield [self._sample(index, plain, rng) for index in indices]

    def _read(self, index: int) -> Sample:
        labelled = self._images[index]
        image = read_still(labelled.path)
        scale = self._recipe.size / max(image.shape[:2])
        height, width = (max(1, round(side * scale)) for side in image.shape[:2])
        rows = [[*x.box, self._classes.index(x.label)] for x in labelled.labels_px(width, height)]
        return Sample(resized(image, width, height), np.reshape(rows, (-1, 5)))

    def _sample(self, index: int, plain: bool, rng: np.random.Generator) -> Sample:
        side = self._side_px
        if plain or rng.random() > self._recipe.mosaic:
            return self._tile(index, side, side, rng)
        x, y = rng.integers(side // 4, 3 * side // 4, 2)
        corners = [(0, 0, x, y), (x, 0, side, y), (0, y, x, side), (x, y, side, side)]
        indices = [index, *map(int, rng.integers(len(self._images), size=3))]
        image, labels = np.empty((side, side, 3), np.uint8), []
        for source, (x0, y0, x1, y1) in zip(indices, corners, strict=True):
            tile = self._tile(source, x1 - x0, y1 - y0, rng)
            image[y0:y1, x0:x1] = tile.image
            labels.append(np.add(tile.labels, (x0, y0, x0, y0, 0)))
        return Sample(image, np.concatenate(labels))

    def _tile(self, index: int, width: int, height: int, rng: np.random.Generator) -> Sample:
        image, labels = window(self._load(index), width, height, rng)
        image = recolour(image, rng)
        return Sample(submerge(image, rng) if rng.random() < self._recipe.water else image, labels)


def window(source: Sample, width: int, height: int, rng: np.random.Generator) -> Sample:
    """A randomly zoomed, placed and mirrored view, with the labels that still show in it."""
    zoom = np.exp(rng.uniform(*np.log(ZOOM)) + rng.normal(0, 0.05, 2))
    size = np.array([width, height])
    slack = size - zoom * source.image.shape[1::-1]
    shift = slack * rng.random(2)
    if len(source.labels) and rng.random() < AIMED_SHARE:
        centre = rng.choice(source.labels)[:4].reshape(2, 2).mean(0)
        aimed = size * rng.uniform(0.2, 0.8, 2) - zoom * centre
        shift = np.clip(aimed, np.minimum(slack, 0), np.maximum(slack, 0))
    if rng.random() < 0.5:
        zoom[0], shift[0] = -zoom[0], width - shift[0]

    # Boxes run along pixel edges, while OpenCV maps pixel centres.
    matrix = np.column_stack([np.diag(zoom), shift + (zoom - 1) / 2])
    image = cv2.warpAffine(source.image, matrix, (width, height), borderValue=(PADDING_GREY,) * 3)
    corners = np.sort(source.labels[:, :4].reshape(-1, 2, 2) * zoom + shift, axis=1)
    cropped = np.clip(corners, 0, size)
    whole, visible = corners[:, 1] - corners[:, 0], cropped[:, 1] - cropped[:, 0]
    kept = (visible.prod(1) >= MIN_VISIBLE_SHARE * whole.prod(1)) & (visible.min(1) >= MIN_SIDE_PX)
    labels = np.column_stack([cropped.reshape(-1, 4), source.labels[:, 4]])
    return Sample(np.asarray(image), labels[kept])
