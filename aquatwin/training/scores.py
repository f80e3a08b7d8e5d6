"""How well a model's answers agree with labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster
from faster_coco_eval.core import mask

from aquatwin.core.detection import Detection
from aquatwin.perception.detectors.detector import MAX_DETECTIONS
from aquatwin.perception.labels.dataset import LabelledImage

MATCH_IOU = 0.5


class LabelMatch(NamedTuple):
    """A label and the detection that found it. A miss lacks the one, a false alarm the other."""

    label: Detection | None
    found: Detection | None

    @property
    def classes(self) -> tuple[str | None, str | None]:
        label, found = (each.label if each else None for each in self)
        return label, found

    @property
    def right(self) -> bool:
        return len(set(self.classes)) == 1


@dataclass(frozen=True)
class ImageOutcome:
    """One image's labels and detections, in its pixels."""

    image: LabelledImage
    labels: Sequence[Detection]
    found: Sequence[Detection]  # the most certain first

    def pairs(self, min_confidence: float) -> Iterator[LabelMatch]:
        """Each detection takes the free label that it overlaps most, of whatever class."""
        free = list(self.labels)
        for found in (each for each in self.found if each.confidence >= min_confidence):
            ious = np.ravel(mask.iou([_xywh(found)], [_xywh(x) for x in free], [0] * len(free)))
            matched = ious.max(initial=0) >= MATCH_IOU
            yield LabelMatch(free.pop(ious.argmax()) if matched else None, found)
        yield from (LabelMatch(label, None) for label in free)


class ClassScore(NamedTuple):
    labels: int
    ap50: float
    ap50_95: float
    precision: float  # NaN where nothing was found
    recall: float


@dataclass(frozen=True)
class Scores:
    classes: dict[str, ClassScore]  # only those that have labels
    confusion: Counter[tuple[str | None, str | None]]  # labelled as, found as; None is background

    def detector_metrics(self) -> dict[str, float]:
        """Means over the classes."""
        if not self.classes:
            return {}
        _, *means = np.nan_to_num(list(self.classes.values())).mean(axis=0).tolist()
        return dict(zip(("map50", "map50_95", "precision", "recall"), means, strict=True))

    def classifier_metrics(self) -> dict[str, float]:
        right = sum(self.confusion[name, name] for name in self.classes)
        return {"accuracy": right / self.confusion.total()}


def score(
    outcomes: Sequence[ImageOutcome], classes: Sequence[str], min_confidence: float
) -> Scores:
    """Average precision uses every detection; the rest only those of `min_confidence` or more."""
    confusion = Counter(pair.classes for x in outcomes for pair in x.pairs(min_confidence))
    labelled = Counter(label.label for outcome in outcomes for label in outcome.labels)
    claimed: Counter[str | None] = Counter(found for _, found in confusion.elements())
    scores = {}
    for name, (ap50, ap50_95) in _average_precisions(outcomes, classes).items():
        if labelled[name]:
            right = confusion[name, name]
            precision = right / claimed[name] if claimed[name] else np.nan
            scores[name] = ClassScore(
                labelled[name], ap50, ap50_95, precision, right / labelled[name]
            )
    return Scores(scores, confusion)


def _average_precisions(
    outcomes: Sequence[ImageOutcome], classes: Sequence[str]
) -> dict[str, tuple[float, float]]:
    """COCO's, at an overlap of 0.5 and over those from 0.5 to 0.95."""
    truth = _as_coco([outcome.labels for outcome in outcomes], classes)
    found = _as_coco([outcome.found for outcome in outcomes], classes)
    evaluation = COCOeval_faster(truth, found, "bbox")
    evaluation.params.maxDets = [MAX_DETECTIONS]
    evaluation.evaluate()
    evaluation.accumulate()
    # Overlap x recall x class, for objects of all sizes.
    by_overlap = evaluation.eval["precision"][..., 0, -1].mean(axis=1)
    return {
        name: (float(x[0]), float(x.mean())) for name, x in zip(classes, by_overlap.T, strict=True)
    }


def _as_coco(images: Sequence[Sequence[Detection]], classes: Sequence[str]) -> COCO:
    boxes = [(image, each) for image, found in enumerate(images) for each in found]
    annotations = [
        {
            "id": number,
            "image_id": image,
            "category_id": classes.index(each.label),
            "bbox": _xywh(each),
            "area": each.box.width * each.box.height,
            "score": each.confidence,
            "iscrowd": 0,
        }
        for number, (image, each) in enumerate(boxes, start=1)
    ]
    return COCO(
        {
            "images": [{"id": image} for image in range(len(images))],
            "categories": [{"id": index, "name": name} for index, name in enumerate(classes)],
            "annotations": annotations,
        }
    )


def _xywh(detection: Detection) -> list[float]:
    box = detection.box
    return [box.x0, box.y0, box.width, box.height]
