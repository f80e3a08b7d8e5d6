"""Running a model of any kind over labelled images, and scoring its answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Box, Detection
from aquatwin.core.process.progress import Progress, silent
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.missions.inspector.analyser import FrameAnalyser
from aquatwin.missions.inspector.defects.sighting import LIKELY
from aquatwin.perception.detectors import MIN_CONFIDENCE
from aquatwin.perception.detectors.classifier import DISTANCE_CLASSES, OnnxClassifier
from aquatwin.perception.detectors.detector import OnnxDetector
from aquatwin.perception.detectors.model import ALL_CORES, OnnxModel
from aquatwin.perception.labels.dataset import Dataset, LabelledImage
from aquatwin.perception.labels.masks import has_masks, read_masks
from aquatwin.perception.labels.reading import read_dataset, read_sorted_images
from aquatwin.perception.segmentation.segmenter import NetSegmenter
from aquatwin.training.defect_scores import defect_metrics, scorable
from aquatwin.training.scores import ImageOutcome, Scores, score

LEAST_RANKED_CONFIDENCE = 0.001  # average precision ranks even the faintest detections


def read_labels(data: Sequence[Path], classifies: bool) -> list[Dataset]:
    if classifies:
        return [read_sorted_images(path, DISTANCE_CLASSES) for path in data]
    return [read_dataset(path) for path in data]


def repair_notes(dataset: Dataset) -> tuple[str, ...]:
    return tuple(f"{repair}: {count}" for repair, count in dataset.repairs.items())


@dataclass(frozen=True)
class ModelJudgement:
    outcomes: Sequence[ImageOutcome]
    classes: Sequence[str]
    classifies: bool
    min_confidence: float
    segments: bool = False

    def scores(self) -> Scores:
        return score(self.outcomes, self.classes, self.min_confidence)

    def metrics(self, scores: Scores) -> dict[str, float]:
        if self.classifies:
            return scores.classifier_metrics()
        return scores.detector_metrics() | (defect_metrics(self.outcomes) if self.segments else {})

    def of(self, outcomes: Sequence[ImageOutcome]) -> "ModelJudgement":
        return replace(self, outcomes=outcomes)


class Judge:
    """A classifier's answer counts as one detection that covers the image."""

    def __init__(self, model: str | Path, min_confidence: float = MIN_CONFIDENCE) -> None:
        self.model = OnnxModel(model)
        task = self.model.info.task if self.model.info else "detect"
        self.classifies, self._segments = task == "classify", task == "segment"
        self._min_confidence = {"classify": 0.0, "segment": LIKELY}.get(task, min_confidence)
        self._network: OnnxClassifier | OnnxDetector | NetSegmenter
        if self.classifies:
            self._network = OnnxClassifier(model, ALL_CORES)
        elif self._segments:
            self._network = NetSegmenter(model, ALL_CORES)
        else:
            self._network = OnnxDetector(
                model, ALL_CORES, min(LEAST_RANKED_CONFIDENCE, min_confidence)
            )
        self.classes = self._network.classes

    def judge(self, images: Sequence[LabelledImage], progress: Progress = silent) -> ModelJudgement:
        outcomes = []
        for done, labelled in enumerate(images):
            progress(done, len(images))
            image = read_still(labelled.path)
            labels = labelled.labels_px(image.shape[1], image.shape[0])
            found = self._answer(image)
            if self._segments and has_masks(labelled.path):
                found = scorable(found, labels, read_masks(labelled.path).regions)
            outcomes.append(ImageOutcome(labelled, labels, found))
        return ModelJudgement(
            outcomes, self.classes, self.classifies, self._min_confidence, self._segments
        )

    def _answer(self, image: Image) -> list[Detection]:
        if isinstance(self._network, OnnxDetector):
            return self._network.detect(image)
        if isinstance(self._network, NetSegmenter):  # as `inspect` judges a still
            seen = FrameAnalyser(self._network, None, None).analyse(image, 0, None, thorough=True)
            found = (Detection(each.kind, each.box, each.confidence) for each in seen.sightings)
            return sorted(found, key=lambda each: -each.confidence)
        name, probability = max(self._network.classify(image).items(), key=lambda item: item[1])
        return [Detection(name, Box(0, 0, image.shape[1], image.shape[0]), probability)]
