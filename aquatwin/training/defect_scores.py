"""A segmenter's scores as a farm counts them: by defect, however loosely it is boxed."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_expit, logit

from aquatwin.core.detection import Box, Detection
from aquatwin.core.segmentation import UNLABELLED, Region
from aquatwin.missions.inspector.defects.sighting import LIKELY
from aquatwin.training.scores import ImageOutcome

MIN_OVERLAP = 0.3  # of the smaller of two boxes
UNSCORED_SHARE = 0.1  # of a box
BIN_EDGES = (0.1, 0.3, 0.5, 0.7, 0.9, 1.0)
PRIOR_WEIGHT = 0.5  # holds a calibration from a few proposals near the identity


class DefectTally(NamedTuple):
    """Recall and false alarms, each as a count and its total."""

    hole_recall: tuple[int, int]
    plastic_recall: tuple[int, int]
    false_alarm_rate: tuple[int, int]  # of the pictures with no defect


def scorable(
    found: Sequence[Detection], labels: Sequence[Detection], regions: NDArray[np.uint8]
) -> list[Detection]:
    """Without the boxes on true defects that are too hidden or unresolved to have a label."""

    def is_excused(box: Box) -> bool:
        x0, y0, x1, y1 = map(round, box)
        return bool(
            np.isin(regions[y0:y1, x0:x1], (UNLABELLED, Region.HOLE)).mean() > UNSCORED_SHARE
        )

    return [each for each in found if _meets(each, labels) or not is_excused(each.box)]


def tally(outcomes: Sequence[ImageOutcome]) -> DefectTally:
    reported = [[x for x in outcome.found if x.confidence >= LIKELY] for outcome in outcomes]
    found: dict[str, list[bool]] = {"hole": [], "plastic": []}
    alarms = []
    for outcome, defects in zip(outcomes, reported, strict=True):
        for label in outcome.labels:
            found[label.label].append(_meets(label, defects))
        if not outcome.labels:
            alarms.append(bool(defects))
    return DefectTally(*((sum(each), len(each)) for each in (*found.values(), alarms)))


def defect_metrics(outcomes: Sequence[ImageOutcome]) -> dict[str, float]:
    counts = tally(outcomes)._asdict()
    return {name: part / whole for name, (part, whole) in counts.items() if whole}


def reliability(outcomes: Sequence[ImageOutcome]) -> Iterator[tuple[float, float, int, float]]:
    """For each band of confidence: its edges, its defects, and the share that are real."""
    confidences, real = _verdicts(outcomes, ("hole", "plastic"))
    for low, high in itertools.pairwise(BIN_EDGES):
        if (within := (low < confidences) & (confidences <= high)).any():
            yield low, high, int(within.sum()), float(real[within].mean())


def fit_calibration(outcomes: Sequence[ImageOutcome]) -> dict[str, tuple[float, float]]:
    """Platt's slope and intercept for each kind, from the answers of an uncalibrated model."""
    return {kind: _platt(*_verdicts(outcomes, (kind,))) for kind in ("hole", "plastic")}


def _platt(confidences: np.ndarray, real: np.ndarray) -> tuple[float, float]:
    def cost(line: np.ndarray) -> float:
        log_odds = (2 * real - 1) * (line[0] * logit(confidences) + line[1])
        return float(PRIOR_WEIGHT * np.sum((line - (1, 0)) ** 2) - log_expit(log_odds).sum())

    slope, intercept = minimize(cost, np.array([1.0, 0.0])).x.round(3).tolist()
    return slope, intercept


def _verdicts(outcomes: Sequence[ImageOutcome], kinds: Sequence[str]) -> np.ndarray:
    """Two rows: each detection's confidence, and whether it is real."""
    rows = [
        (x.confidence, _meets(x, o.labels)) for o in outcomes for x in o.found if x.label in kinds
    ]
    return np.array(rows, float).reshape(-1, 2).T


def _meets(one: Detection, others: Sequence[Detection]) -> bool:
    return any(x.label == one.label and _overlap(x.box, one.box) >= MIN_OVERLAP for x in others)


def _overlap(a: Box, b: Box) -> float:
    shared = (np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0)
    return float(shared.prod() / min(a.width * a.height, b.width * b.height))
