"""Render a subject's scenes into a YOLO folder, and report on what it holds."""

import itertools
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from aquatwin.core.numerics.randomness import stream
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.process.read_ahead import map_ahead
from aquatwin.perception.detectors.model import ALL_CORES
from aquatwin.perception.labels.dataset import Split
from aquatwin.perception.labels.masks import write_masks
from aquatwin.perception.labels.yolo import YoloWriter
from aquatwin.reporting.blocks import Banner, Fact, Facts, Picture, Pictures, Table, Tone, section
from aquatwin.reporting.drawing import RED, draw_box
from aquatwin.reporting.page import Page
from aquatwin.reporting.summary import Summary
from aquatwin.reporting.wording import counted
from aquatwin.workflows.dataset.conditions import DatasetSubject, LabelledFrame
from aquatwin.workflows.result import Result, publish

# Of every ten scenes, these are held out. No two splits share a scene.
HELD_OUT: dict[int, Split] = {1: "valid", 6: "test"}
USES = {"train": "To train on", "valid": "To validate on", "test": "To test on"}
SAMPLES_SHOWN = 12


def write_dataset(
    subject: DatasetSubject, images: int, seed: int, folder: Path, progress: Progress = silent
) -> Result[Summary]:
    """With the same seed, a larger set begins with the frames of a smaller one."""
    started_s = time.perf_counter()
    writer = YoloWriter(folder, subject.classes)
    counts = Counter({"images": 0} | {f"boxes_{name}": 0 for name in subject.classes})
    samples: list[Picture] = []
    aborted = None
    try:
        for split, name, frame in itertools.islice(_frames(subject, seed), images):
            path = writer.add(split, name, frame.image, frame.labels)
            if frame.masks:
                write_masks(path, frame.masks)
            counts.update(["images", f"images_{split}", f"images_{frame.group}"])
            counts.update(f"boxes_{label.label}" for label in frame.labels)
            if len(samples) < SAMPLES_SHOWN:
                samples.append(_sample(frame, name))
            progress(counts["images"], images)
    except KeyboardInterrupt:
        aborted = "Interrupted; the frames written so far are kept."
    summary = Summary(
        command="dataset",
        metrics=dict(sorted(counts.items())),
        wall_time_s=round(time.perf_counter() - started_s, 2),
        aborted=aborted,
        seed=seed,
    )
    return publish(folder, summary, _page(summary, subject, samples))


def _page(summary: Summary, subject: DatasetSubject, samples: Sequence[Picture]) -> Page:
    counts = Counter({name: int(count) for name, count in summary.metrics.items()})
    boxes = [(name, counts[f"boxes_{name}"]) for name in subject.classes]
    headline = counted(counts["images"], "labelled image")
    tone: Tone = "warning" if summary.aborted else "good"
    banner = Banner(
        tone, headline, summary.aborted or "“aquatwin train” takes this folder as it is."
    )
    blocks = [
        Facts([Fact(use, str(counts[f"images_{split}"])) for split, use in USES.items()]),
        Table(("Class", "Boxes"), boxes),
        *section("The first images", [Pictures(samples)] if samples else []),
    ]
    return Page("Data set", f"Simulated, with seed {summary.seed}.", banner, blocks)


def _sample(frame: LabelledFrame, name: str) -> Picture:
    canvas = frame.image.copy()
    for label in frame.labels:
        draw_box(canvas, label.box, RED, label.label)
    return Picture.of(canvas, name)


def _frames(subject: DatasetSubject, seed: int) -> Iterator[tuple[Split, str, LabelledFrame]]:
    """Scenes are rendered ahead, one on each core."""
    generators = (stream(seed, f"data set scene {scene}") for scene in itertools.count())
    for scene, frames in enumerate(map_ahead(subject.scene, generators, ALL_CORES)):
        for number, frame in enumerate(frames):
            yield HELD_OUT.get(scene % 10, "train"), f"{frame.group}_{scene:06}_{number}", frame
