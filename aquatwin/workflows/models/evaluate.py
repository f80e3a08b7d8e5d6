"""`aquatwin eval`: how well a model does on labelled images that it has not seen."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from statistics import median
from typing import Literal

from aquatwin.core.errors import InputError
from aquatwin.core.process.progress import Progress, silent
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.detectors import MIN_CONFIDENCE
from aquatwin.perception.detectors.classifier import DISTANCE_CLASSES
from aquatwin.perception.gradient import special_mean_gradient
from aquatwin.perception.labels.dataset import Dataset, LabelledImage, Split
from aquatwin.perception.labels.splits import words
from aquatwin.reporting.blocks import Table
from aquatwin.reporting.page import Page
from aquatwin.reporting.results import new_results_folder
from aquatwin.reporting.summary import ModelUsed
from aquatwin.training.complexity import measure_complexity
from aquatwin.workflows.models import pages
from aquatwin.workflows.models.judging import Judge, ModelJudgement, read_labels, repair_notes
from aquatwin.workflows.models.summary import ModelSummary
from aquatwin.workflows.result import Result, publish

Choice = Split | Literal["all"] | None  # None: the first of the preferred splits

PREFERRED_SPLITS: tuple[Split, ...] = ("valid", "test", "unsplit", "train")


def evaluate(
    model: str,
    data: Path,
    out: Path | None = None,
    split: Choice = None,
    class_rules: Sequence[str] = (),
    min_confidence: float = MIN_CONFIDENCE,
    progress: Progress = silent,
) -> Result[ModelSummary]:
    started_s = time.monotonic()
    judge = Judge(model, min_confidence)
    (labels,) = read_labels([data], judge.classifies)
    dataset = _in_model_classes(labels.regrouped(class_rules), judge.classes, data)
    images = _chosen_images(dataset, split, data)
    notes = repair_notes(dataset)
    if split != "train" and len(unseen := _unseen(images, judge, data)) < len(images):
        notes += (f"images that the model was trained on left out: {len(images) - len(unseen)}",)
        images = unseen

    judgement = judge.judge(images, progress)
    scores = judgement.scores()
    by_distance = {} if judge.classifies else _by_distance(judgement)
    metrics = judgement.metrics(scores) | measure_complexity(judge.model.path)._asdict()
    metrics |= {f"{key}_{name}": x for name, row in by_distance.items() for key, x in row.items()}
    summary = ModelSummary(
        command="eval",
        metrics={**metrics, "images": len(images)},
        wall_time_s=time.monotonic() - started_s,
        models=(ModelUsed.of(judge.model.path),),
        notes=notes,
    )
    banner = pages.score_banner(metrics, f"Scored on {len(images)} images.")
    blocks = [
        pages.metric_facts(metrics),
        pages.notes_table(notes),
        _distance_table(by_distance),
        *pages.score_blocks(judgement, scores),
    ]
    page = Page("Model evaluation", f"{model} on {data}", banner, blocks)
    return publish(new_results_folder(out, "eval"), summary, page)


def _in_model_classes(dataset: Dataset, classes: Sequence[str], data: Path) -> Dataset:
    """Classes match by name in any case, or by position if the model has only numbers for them."""
    by_name = {name.casefold(): name for name in classes}
    names = {x: by_name[x.casefold()] for x in dataset.classes if x.casefold() in by_name}
    if not names and list(classes) == [str(index) for index in range(len(dataset.classes))]:
        names = dict(zip(dataset.classes, classes, strict=True))
    if dataset.classes and not names:
        raise InputError(
            f"{data}: its classes ({', '.join(dataset.classes)}) are none of the model's "
            f"({', '.join(classes)}); match them, as with --class {classes[0]}={dataset.classes[0]}"
        )
    repairs = dataset.repairs.copy()
    repairs.update(
        f"'{label.label}' boxes ignored, as the model has no such class"
        for images in dataset.splits.values()
        for image in images
        for label in image.labels
        if label.label not in names
    )
    return replace(dataset.renamed(names), repairs=repairs)


def _chosen_images(dataset: Dataset, split: Choice, data: Path) -> Sequence[LabelledImage]:
    if split == "all":
        return [image for images in dataset.splits.values() for image in images]
    split = split or next(each for each in PREFERRED_SPLITS if each in dataset.splits)
    if split not in dataset.splits:
        raise InputError(f"{data}: has no {split} split; leave out --split")
    return dataset.splits[split]


def _unseen(images: Sequence[LabelledImage], judge: Judge, data: Path) -> list[LabelledImage]:
    trained_on = set(judge.model.info.trained_on if judge.model.info else ())
    if unseen := [image for image in images if image.fingerprint() not in trained_on]:
        return unseen
    raise InputError(f"{data}: the model was trained on all of these images; give it others")


def _by_distance(judgement: ModelJudgement) -> dict[str, dict[str, float]]:
    """The ROV paper's table, where images are named, or sorted into folders, by distance."""
    groups = {
        name: [x for x in judgement.outcomes if name in words(PurePath(*x.image.path.parts[-2:]))]
        for name in DISTANCE_CLASSES
    }
    parts = {name: judgement.of(outcomes) for name, outcomes in groups.items() if outcomes}
    return {
        name: {**part.metrics(part.scores()), "gradient": _median_gradient(part)}
        for name, part in parts.items()
        if len(parts) > 1
    }


def _median_gradient(judgement: ModelJudgement) -> float:
    images = (read_still(outcome.image.path) for outcome in judgement.outcomes)
    return median(special_mean_gradient(image).mean for image in images)


def _distance_table(by_distance: dict[str, dict[str, float]]) -> Table:
    keys = ("map50", "precision", "recall", "gradient")
    rows = [(name, *map(row.get, keys)) for name, row in by_distance.items()]
    return Table(("Distance", *(pages.METRIC_NAMES[key] for key in keys)), rows, "By distance")
