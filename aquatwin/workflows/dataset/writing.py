"""Render a subject's scenes into a YOLO folder, and report on what it holds."""

import itertools
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from aquatwin.core.numerics.randomness import stream
from aquatwin.core.process.progress import Progress, silent
from aquatwin.perception.labels.dataset import Split
from aquatwin.perception.labels.yolo import YoloWriter
from aquatwin.reporting.blocks import Picture, Pictures, Table
from aquatwin.reporting.drawing import RED, draw_box
from aquatwin.reporting.page import Page, write_page
from aquatwin.reporting.summary import Summary, summary_banner, write_summary
from aquatwin.workflows.dataset.conditions import Frame, Subject

# Of every ten scenes, these are held out. No two splits share a scene.
HELD_OUT: dict[int, Split] = {1: "valid", 6: "test"}
SAMPLES_SHOWN = 12


def write_dataset(
    subject: Subject, images: int, seed: int, folder: Path, progress: Progress = silent
) -> Summary:
    """With the same seed, a larger set begins with the frames of a smaller one."""
    started_s = time.perf_counter()
    writer = YoloWriter(folder, subject.classes)
    counts = Counter({"images": 0} | {f"boxes_{name}": 0 for name in subject.classes})
    samples: list[Picture] = []
    aborted = None
    try:
        for split, name, frame in itertools.islice(_frames(subject, seed), images):
            writer.add(split, name, frame.image, frame.labels)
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
    write_summary(folder, summary)
    blocks = (Table(("What", "Count"), list(summary.metrics.items())), Pictures(samples))
    subtitle = f"Synthetic frames from seed {seed}"
    write_page(folder, Page("Data set", subtitle, summary_banner(summary), blocks))
    return summary


def _sample(frame: Frame, name: str) -> Picture:
    canvas = frame.image.copy()
    for label in frame.labels:
        draw_box(canvas, label.box, RED, label.label)
    return Picture.of(canvas, name)


def _frames(subject: Subject, seed: int) -> Iterator[tuple[Split, str, Frame]]:
    for scene in itertools.count():
        split = HELD_OUT.get(scene % 10, "train")
        for number, frame in enumerate(subject.scene(stream(seed, f"data set scene {scene}"))):
            yield split, f"{frame.group}_{scene:06}_{number}", frame
