"""The parts of the `train` and `eval` pages that show how a model fared."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from aquatwin.core.arrays import Image
from aquatwin.core.numerics.images import shrunk
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.perception.labels.dataset import scaled
from aquatwin.reporting import drawing
from aquatwin.reporting.blocks import (
    Aside,
    Banner,
    Block,
    Content,
    Fact,
    Facts,
    Heading,
    Picture,
    Pictures,
    Plot,
    Table,
)
from aquatwin.reporting.plots import INK, plot
from aquatwin.training.defect_scores import reliability, tally
from aquatwin.training.scores import ImageOutcome, LabelMatch, Scores
from aquatwin.workflows.models.judging import ModelJudgement

WORST_IMAGES = 12
PICTURE_SIDE_PX = 640
MAX_KINDS = 20  # with more first words than this, names do not tell kinds of scene
MAX_MATRIX_CLASSES = 30  # beyond this, its cells are too small to read
LEAST_USEFUL = {
    "hole_recall": 0.7,
    "map50": 0.3,
    "accuracy": 0.6,
}  # assumed; a lower score gets no green tick
METRIC_NAMES = {
    "map50": "mAP@0.5",
    "map50_95": "mAP@0.5:0.95",
    "precision": "Precision",
    "recall": "Recall",
    "accuracy": "Accuracy",
    "hole_recall": "Holes found",
    "plastic_recall": "Plastic found",
    "false_alarm_rate": "False alarms",
    "gradient": "Median gradient",
    "params_m": "Parameters",
    "gflops": "GFLOPs",
}
MEANINGS = {
    "map50": "1 is perfect",
    "map50_95": "the same, for tight boxes",
    "precision": "of its finds are right",
    "recall": "of the labels are found",
    "accuracy": "of the images are right",
    "hole_recall": "of those in resolved mesh",
    "false_alarm_rate": "of the intact pictures get one",
    "params_m": "million",
    "gflops": "for a frame of 640 px",
}


def score_banner(metrics: dict[str, float], detail: str) -> Banner:
    name = next((name for name in LEAST_USEFUL if name in metrics), None)
    if name is None:
        return Banner("warning", "No labels to score against", detail)
    headline = f"{METRIC_NAMES[name]} is {metrics[name]:.3f}"
    if metrics[name] < LEAST_USEFUL[name]:
        return Banner("warning", f"{headline}, too low to rely on", detail)
    return Banner("good", headline, detail)


def metric_facts(metrics: dict[str, float]) -> Facts:
    known = (name for name in METRIC_NAMES if name in metrics)
    return Facts([Fact(METRIC_NAMES[x], f"{metrics[x]:.3g}", MEANINGS.get(x, "")) for x in known])


def notes_table(notes: Sequence[str]) -> Table:
    return Table(("What was done, and how often",), [(note,) for note in notes], "Labels")


def score_blocks(judgement: ModelJudgement, scores: Scores) -> list[Block]:
    blocks = _defect_blocks(judgement) if judgement.segments else []
    blocks += [Heading("By class"), *_class_table(judgement, scores)]
    if len(judgement.classes) <= MAX_MATRIX_CLASSES:
        blocks.append(_confusion_matrix(judgement, scores))
    if pictures := _worst_pictures(judgement):
        blocks.append(Heading("The worst mistakes"))
        if not judgement.classifies:
            blocks.append(Aside("Green is right, red a label that was missed, amber a wrong find."))
        blocks.append(Pictures(pictures))
    return blocks


def _defect_blocks(judgement: ModelJudgement) -> list[Block]:
    kinds: dict[str, list[ImageOutcome]] = defaultdict(list)
    for outcome in judgement.outcomes:
        kinds[outcome.image.path.stem.partition("_")[0]].append(outcome)
    groups = {**(kinds if len(kinds) <= MAX_KINDS else {}), "All": judgement.outcomes}
    by_kind = [
        (name, *(f"{part} of {whole}" for part, whole in tally(outcomes)))
        for name, outcomes in groups.items()
    ]
    bins = [
        (f"{low:.1f} to {high:.1f}", count, f"{real:.2f}")
        for low, high, count, real in reliability(judgement.outcomes)
    ]
    return [
        Heading("Defects"),
        Table(
            ("Kind of scene", "Holes found", "Plastic found", "Intact with a false defect"), by_kind
        ),
        Table(("Confidence", "Defects", "Share that are real"), bins),
        Aside("Here a loose box counts. In all that follows, it needs an IoU of 0.5."),
    ]


def _class_table(judgement: ModelJudgement, scores: Scores) -> list[Block]:
    rows: list[list[Content]] = [
        [name, x.labels, *(f"{score:.3f}" if np.isfinite(score) else None for score in x[1:])]
        for name, x in scores.classes.items()
    ]
    if judgement.classifies:
        return [Table(("Class", "Images", "Precision", "Recall"), [x[:2] + x[4:] for x in rows])]
    return [
        Table(("Class", "Labels", "AP@0.5", "AP@0.5:0.95", "Precision", "Recall"), rows),
        Aside(
            "Precision, recall and all that follows count the detections with a confidence of "
            f"{judgement.min_confidence:g} or more."
        ),
    ]


def _confusion_matrix(judgement: ModelJudgement, scores: Scores) -> Plot:
    names = [*judgement.classes] if judgement.classifies else [*judgement.classes, None]
    counts = np.array([[scores.confusion[label, found] for found in names] for label in names])
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    ticks = range(len(names)), [name or "(nothing)" for name in names]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.6 else INK
            axes.text(column, row, counts[row, column], ha="center", va="center", color=colour)
        axes.set_xticks(*ticks, rotation=35, ha="right")
        axes.set_yticks(*ticks)
        axes.set(xlabel="Found as", ylabel="Labelled as")
        axes.grid(visible=False)

    return plot("Confusion matrix", draw, height_in=1.6 + 0.3 * len(names))


def _worst_pictures(judgement: ModelJudgement) -> list[Picture]:
    paired = [(each, list(each.pairs(judgement.min_confidence))) for each in judgement.outcomes]
    paired.sort(key=lambda item: -_blame(item[1]))
    return [
        Picture.of(
            _marked(outcome, [] if judgement.classifies else pairs),
            outcome.image.path.name,
            _mistakes(pairs),
        )
        for outcome, pairs in paired[:WORST_IMAGES]
        if _blame(pairs)
    ]


def _blame(pairs: Sequence[LabelMatch]) -> float:
    return sum(pair.found.confidence if pair.found else 1.0 for pair in pairs if not pair.right)


def _mistakes(pairs: Sequence[LabelMatch]) -> str:
    def describe(label: str | None, found: str | None) -> str:
        if label and found:
            return f"{label} taken for {found}"
        return f"{label} missed" if label else f"false {found}"

    counts = Counter(describe(*pair.classes) for pair in pairs if not pair.right)
    return ", ".join(f"{mistake} ({count})" for mistake, count in counts.most_common())


def _marked(outcome: ImageOutcome, pairs: Sequence[LabelMatch]) -> Image:
    image = read_still(outcome.image.path)
    canvas = shrunk(image, PICTURE_SIDE_PX).copy()
    scale = canvas.shape[1] / image.shape[1]
    for pair in pairs:
        if pair.found is not None:
            colour, name = (drawing.GREEN, "") if pair.right else (drawing.AMBER, pair.found.label)
            drawing.draw_box(canvas, scaled(pair.found, scale, scale).box, colour, name)
        elif pair.label is not None:
            drawing.draw_box(canvas, scaled(pair.label, scale, scale).box, drawing.RED, "missed")
    return canvas
