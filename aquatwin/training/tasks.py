"""What the trainer is given: a network, its batches and its loss."""

from collections.abc import Collection, Iterator
from functools import lru_cache

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn

from aquatwin.core.arrays import Image
from aquatwin.core.errors import InputError, needs_extra
from aquatwin.core.numerics.randomness import stream
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.detectors.classifier import classifier_view
from aquatwin.perception.labels.dataset import Dataset
from aquatwin.training.architectures import MOBILENET, Architecture
from aquatwin.training.augmentation import recolour, submerge
from aquatwin.training.devices import DEVICE, as_batch, mixed_precision, placed
from aquatwin.training.export import load_matching
from aquatwin.training.losses.detection import DetectionLoss, Targets
from aquatwin.training.mosaics import Mosaics, Sample
from aquatwin.training.networks.classifier import ClassifierNetwork, mobilenet_v2
from aquatwin.training.networks.detector import DetectorNetwork
from aquatwin.training.recipe import Recipe

LABEL_SMOOTHING = 0.05  # the control law needs probabilities that change gradually with distance


class DetectorTask:
    """`inherited` names the branches whose weights a starting model will give."""

    def __init__(
        self,
        dataset: Dataset,
        architecture: Architecture,
        recipe: Recipe,
        inherited: Collection[str] = (),
    ) -> None:
        torch.manual_seed(recipe.seed)
        self.network = placed(DetectorNetwork(architecture, len(dataset.classes)))
        for name, branch in self.network.trunk.branches().items():
            if name not in inherited:
                load_pretrained(branch.encoder, branch.repository)
        self.criterion = placed(DetectionLoss(architecture.box_loss))
        self.steps_per_epoch = recipe.steps_per_epoch(len(dataset.splits["train"]))
        self._mosaics = Mosaics(dataset.splits["train"], dataset.classes, recipe)

    def losses(self, epoch: int) -> Iterator[dict[str, Tensor]]:
        for samples in self._mosaics.batches(epoch):
            with mixed_precision():
                found = self.network.predict(as_batch([sample.image for sample in samples]))
            yield self.criterion(found, _targets(samples))


class ClassifierTask:
    """Images are never zoomed here, as that would change their distance."""

    def __init__(self, dataset: Dataset, backbone: str, recipe: Recipe, pretrained: bool) -> None:
        torch.manual_seed(recipe.seed)
        self._images, self._recipe = dataset.splits["train"], recipe
        self._classes = torch.tensor(
            [dataset.classes.index(x.labels[0].label) for x in self._images]
        )
        self._view = lru_cache(recipe.cached_images)(self._read)
        self.network = placed(ClassifierNetwork(_backbone(backbone, dataset, pretrained)))
        self.criterion = nn.CrossEntropyLoss(label_smoothing=LABEL_SMOOTHING)
        self.steps_per_epoch = recipe.steps_per_epoch(len(self._images))

    def losses(self, epoch: int) -> Iterator[dict[str, Tensor]]:
        rng = stream(self._recipe.seed, f"epoch {epoch}")
        for indices in self._recipe.shuffled_batches(len(self._images), rng):
            with mixed_precision():
                logits = self.network.logits(as_batch([self._varied(i, rng) for i in indices]))
            yield {"class": self.criterion(logits, self._classes[indices].to(DEVICE))}

    def _read(self, index: int) -> Image:
        return classifier_view(read_still(self._images[index].path), self._recipe.size)

    def _varied(self, index: int, rng: np.random.Generator) -> Image:
        down, across = rng.choice((-1, 1), 2)
        image = recolour(np.ascontiguousarray(self._view(index)[::down, ::across]), rng)
        return submerge(image, rng) if rng.random() < self._recipe.water else image


def _targets(samples: list[Sample]) -> Targets:
    images = np.repeat(np.arange(len(samples)), [len(sample.labels) for sample in samples])
    labels = torch.from_numpy(np.concatenate([sample.labels for sample in samples]))
    labels = labels.to(DEVICE, torch.float32)
    return Targets(torch.from_numpy(images).to(DEVICE), labels[:, 4].long(), labels[:, :4])


def _backbone(name: str, dataset: Dataset, pretrained: bool) -> nn.Module:
    """MobileNetV2, or through timm any other of its models."""
    if name == MOBILENET:
        backbone: nn.Module = mobilenet_v2(len(dataset.classes))
    else:
        with needs_extra("backbones"):
            import timm
        if not timm.is_model(name):
            raise InputError(f"--backbone {name}: not a name of timm's, such as resnet18.a1_in1k")
        backbone = timm.create_model(name, num_classes=len(dataset.classes))
    if pretrained:
        load_pretrained(backbone, f"timm/{name}")
    return backbone


def load_pretrained(network: nn.Module, repository: str) -> None:
    try:
        weights = load_file(hf_hub_download(repository, "model.safetensors"))
    except OSError as error:
        raise InputError(
            f"{repository}: cannot fetch these weights from Hugging Face; check the name and the "
            "connection. A model given as --start needs no download for the parts that it has"
        ) from error
    load_matching(network, weights, repository)
