"""What the trainer is given for the net segmenter."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from aquatwin.core.errors import InputError
from aquatwin.core.numerics.randomness import stream
from aquatwin.core.segmentation import STRIDE_PX, at_stride
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.labels.dataset import Dataset
from aquatwin.perception.labels.masks import read_masks
from aquatwin.training.architectures import MOBILENET_V4
from aquatwin.training.devices import DEVICE, mixed_precision, placed
from aquatwin.training.losses.segmentation import DEFECTS, SegmentationLoss
from aquatwin.training.networks.segmenter import SegmenterNetwork
from aquatwin.training.recipe import Recipe
from aquatwin.training.tasks import load_pretrained

ROUND_A_DEFECT = 0.6  # the share of windows, where there is one
SHUFFLED_COLOURS = 0.2  # the share of images


class SegmentationSample(NamedTuple):
    """A training sample, or a batch. The regions and measures are at the segmenter's stride."""

    image: Tensor
    regions: Tensor
    measures: Tensor


class SegmenterTask:
    """Whole frames teach best, as a wide tear can be told only from all that surrounds it."""

    def __init__(self, dataset: Dataset, recipe: Recipe, pretrained: bool) -> None:
        torch.manual_seed(recipe.seed)
        self._images, self._recipe = dataset.splits["train"], recipe
        self._shape = read_still(self._images[0].path).shape
        self._sample = lru_cache(recipe.cached_images)(self._read)
        self.network = placed(SegmenterNetwork())
        if pretrained:
            load_pretrained(self.network.backbone, f"timm/{MOBILENET_V4}")
        self.criterion = SegmentationLoss()
        self.steps_per_epoch = recipe.steps_per_epoch(len(self._images))

    def losses(self, epoch: int) -> Iterator[dict[str, Tensor]]:
        rng = stream(self._recipe.seed, f"epoch {epoch}")
        with ThreadPoolExecutor() as readers:
            batches = (
                readers.map(self._sample, indices)
                for indices in self._recipe.shuffled_batches(len(self._images), rng)
            )
            coming = next(batches, None)
            while coming is not None:
                samples, coming = coming, next(batches, None)  # which is read meanwhile
                if (side := self._recipe.crop) is not None:
                    samples = (_window(sample, side, rng) for sample in samples)
                parts = (torch.stack(part).to(DEVICE) for part in zip(*samples, strict=True))
                yield self.loss(SegmentationSample(*parts), rng)

    def loss(self, batch: SegmentationSample, rng: np.random.Generator) -> dict[str, Tensor]:
        images = _recoloured(batch.image.permute(0, 3, 1, 2) / 255, rng)
        parts = images, batch.regions.long(), batch.measures.float()
        flips = [axis for axis, chance in ((-1, 0.5), (-2, 0.3)) if rng.random() < chance]
        images, regions, measures = (part.flip(flips) for part in parts)
        with mixed_precision():
            answers = self.network.logits_and_measures(
                images.contiguous(memory_format=torch.channels_last)
            )
        losses: dict[str, Tensor] = self.criterion(*answers, regions, measures)
        return losses

    def _read(self, index: int) -> SegmentationSample:
        path = self._images[index].path
        image, (regions, measures) = read_still(path), read_masks(path)
        height, width, _ = self._shape
        if not image.shape[:2] == regions.shape == (height, width) or (height | width) % STRIDE_PX:
            raise InputError(
                f"{path}: images and masks must all be of one size, such as {width} x {height}, "
                f"in multiples of {STRIDE_PX} px"
            )
        return SegmentationSample(
            *map(torch.tensor, (image, at_stride(regions), measures.astype(np.float16)))
        )


def _window(
    sample: SegmentationSample, side_px: int, rng: np.random.Generator
) -> SegmentationSample:
    """A square of it, most often round a defect."""
    shape = np.array(sample.regions.shape)
    size = np.minimum(side_px // STRIDE_PX, shape)
    corner = rng.integers(0, shape - size + 1)
    defects = np.argwhere(np.isin(sample.regions, DEFECTS))
    if len(defects) and rng.random() < ROUND_A_DEFECT:
        corner = np.clip(rng.choice(defects) - rng.integers(0, size), 0, shape - size)
    places = tuple(map(slice, corner, corner + size))
    pixels = tuple(map(slice, STRIDE_PX * corner, STRIDE_PX * (corner + size)))
    return SegmentationSample(
        sample.image[pixels], sample.regions[places], sample.measures[:, *places]
    )


def _recoloured(images: Tensor, rng: np.random.Generator) -> Tensor:
    """Other casts, tone curves and grain, none so strong that mesh would stop being resolved."""
    count = len(images)
    mixing = np.tile(np.eye(3), (count, 1, 1))
    for matrix in mixing[: round(SHUFFLED_COLOURS * count)]:
        rng.shuffle(matrix)
    saturation = rng.uniform(0.6, 1.3, (count, 1, 1))
    mixing = (saturation * mixing + (1 - saturation) / 3) * rng.lognormal(0, 0.1, (count, 3, 1))
    gamma, grain = rng.lognormal(0, 0.2, count), rng.exponential(1 / 255, count)
    images = torch.einsum("bij,bjhw->bihw", images.new_tensor(mixing), images).clamp(0, 1)
    images = images ** images.new_tensor(gamma).view(-1, 1, 1, 1)
    return images + images.new_tensor(grain).view(-1, 1, 1, 1) * torch.randn_like(images[:, :1])
