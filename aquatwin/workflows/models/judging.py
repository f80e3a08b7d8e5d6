"""Running a model of either kind over labelled images, and scoring its answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box, Detection
from aquatwin.core.process.progress import Progress, silent
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.detectors import MIN_CONFIDENCE
from aquatwin.perception.detectors.classifier import DISTANCE_CLASSES, OnnxClassifier
from aquatwin.perception.detectors.detector import OnnxDetector
from aquatwin.perception.detectors.model import ALL_CORES, OnnxModel
from aquatwin.perception.labels.dataset import Dataset, LabelledImage
from aquatwin.perception.labels.reading import read_dataset, read_sorted_images
from aquatwin.training.scores import Outcome, Scores, score

LEAST_RANKED_CONFIDENCE = 0.001  # average precision ranks even the faintest detections


def read_labels(data: Sequence[Path], classifies: bool) -> list[Dataset]:
    if classifies:
        return [read_sorted_images(path, DISTANCE_CLASSES) for path in data]
    return [read_dataset(path) for path in data]


def repair_notes(dataset: Dataset) -> tuple[str, ...]:
    return tuple(f"{repair}: {count}" for repair, count in dataset.repairs.items())


@dataclass(frozen=True)
class Judgement:
    outcomes: Sequence[Outcome]
    classes: Sequence[str]
    classifies: bool
    min_confidence: float

    def scores(self) -> Scores:
        return score(self.outcomes, self.classes, self.min_confidence)

    def metrics(self, scores: Scores) -> dict[str, float]:
        return scores.classifier_metrics() if self.classifies else scores.detector_metrics()

    def of(self, outcomes: Sequence[Outcome]) -> "Judgement":
        return replace(self, outcomes=outcomes)


class Judge:
    """A classifier's answer counts as one detection that covers the image."""

    def __init__(self, model: str | Path, min_confidence: float = MIN_CONFIDENCE) -> None:
        self.model = OnnxModel(model)
        self.classifies = self.model.info is not None and self.model.info.task == "classify"
        self._min_confidence = 0.0 if self.classifies else min_confidence
        self._network = (
            OnnxClassifier(model, ALL_CORES)
            if self.classifies
            else OnnxDetector(model, ALL_CORES, min(LEAST_RANKED_CONFIDENCE, min_confidence))
        )
        self.classes = self._network.classes

    def judge(self, images: Sequence[LabelledImage], progress: Progress = silent) -> Judgement:
        outcomes = []
        for done, labelled in enumerate(images):
            progress(done, len(images))
            image = read_still(labelled.path)
            labels = labelled.labels_px(image.shape[1], image.shape[0])
            outcomes.append(Outcome(labelled, labels, self._answer(image)))
        return Judgement(outcomes, self.classes, self.classifies, self._min_confidence)

    def _answer(self, image: Image) -> list[Detection]:
        if isinstance(self._network, OnnxDetector):
            return self._network.detect(image)
        name, probability = max(self._network.classify(image).items(), key=lambda item: item[1])
        return [Detection(name, Box(0, 0, image.shape[1], image.shape[0]), probability)]
