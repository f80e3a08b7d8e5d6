"""`aquatwin detect`: a detector's boxes on pictures and videos."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePath
from threading import Event

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Detection
from aquatwin.core.errors import InputError
from aquatwin.core.images import shrunk
from aquatwin.core.interrupts import deferred_interrupt
from aquatwin.core.progress import Progress, silent
from aquatwin.core.tables import Cell, write_table
from aquatwin.hw_adapters.video.media import Media, find_media
from aquatwin.hw_adapters.video.reader import Frame, VideoFile
from aquatwin.hw_adapters.video.stills import encode_jpeg, read_still
from aquatwin.hw_adapters.video.writer import VideoWriter
from aquatwin.perception.detectors import MIN_CONFIDENCE
from aquatwin.perception.detectors.detector import OnnxDetector
from aquatwin.perception.detectors.model import ALL_CORES
from aquatwin.perception.labels.dataset import scaled
from aquatwin.reporting import drawing
from aquatwin.reporting.blocks import Banner, Block, Heading, Notice, Picture, Pictures, Table, Tone
from aquatwin.reporting.page import Page
from aquatwin.reporting.results import new_results_folder
from aquatwin.reporting.summary import ModelUsed
from aquatwin.workflows.models.result import ModelSummary, Result, publish

COLUMNS = ("source", "frame", "time_s", "label", "x0", "y0", "x1", "y1", "confidence")
MARKED_FOLDER = PurePath("marked")
MARKED_SIDE_PX = 960
MAX_PICTURES = 48  # on the page

Rows = Iterator[tuple[Cell, ...]]


def detect(
    model: str,
    inputs: Sequence[Path],
    out: Path | None = None,
    min_confidence: float = MIN_CONFIDENCE,
    rate_hz: float | None = None,
    progress: Progress = silent,
) -> Result:
    started_s = time.monotonic()
    detector = OnnxDetector(model, ALL_CORES, min_confidence)
    sources, problems = _readable(find_media(inputs))
    folder = new_results_folder(out, "detect")
    with deferred_interrupt() as interrupted:
        search = _Search(detector, folder, rate_hz, interrupted)
        write_table(folder / "detections.csv", COLUMNS, search.rows(sources, progress))
    summary = ModelSummary(
        command="detect",
        metrics={"frames": search.frames, "detections": search.counts.total()},
        wall_time_s=time.monotonic() - started_s,
        models=(ModelUsed.of(detector.model.path),),
        aborted="Interrupted: these are the results so far." if interrupted.is_set() else None,
        notes=(*problems, *search.problems),
    )
    headline = f"{search.counts.total()} detections in {search.frames} frames"
    tone: Tone = "warning" if summary.aborted or summary.notes else "good"
    blocks = [*map(Notice, summary.notes), *search.blocks()]
    subtitle = f"{model}, at a confidence of {min_confidence:g} or more"
    page = Page("Detections", subtitle, Banner(tone, headline, summary.aborted or ""), blocks)
    return publish(folder, summary, page)


def _readable(sources: Sequence[Media]) -> tuple[list[Media], list[str]]:
    """The sources that open, and why the others do not. It is an error if none does."""
    readable, problems = [], []
    for source in sources:
        try:
            (VideoFile if source.is_video else read_still)(source.path)
            readable.append(source)
        except InputError as error:
            problems.append(str(error))
    if not readable:
        raise InputError(problems[0])
    return readable, problems


class _Search:
    """Goes through the sources, leaving a marked copy of each and keeping its best frame."""

    def __init__(
        self, detector: OnnxDetector, folder: Path, rate_hz: float | None, interrupted: Event
    ) -> None:
        self._detector, self._folder = detector, folder
        self._rate_hz, self._interrupted = rate_hz, interrupted
        self._best: dict[str, tuple[float, Picture]] = {}
        self.frames = 0
        self.counts: Counter[str] = Counter()
        self.problems: list[str] = []

    def rows(self, sources: Sequence[Media], progress: Progress) -> Rows:
        for done, source in enumerate(sources):
            if self._interrupted.is_set():
                return
            progress(done, len(sources))
            copy = _marked_path(source)
            (self._folder / copy).parent.mkdir(parents=True, exist_ok=True)
            if not source.is_video:
                keep = partial(_save_still, self._folder / copy)
                yield from self._frame_rows(source, Frame(0, 0.0, read_still(source.path)), keep)
                continue
            video = VideoFile(source.path)
            fps = min(video.fps, self._rate_hz or video.fps)
            with VideoWriter(self._folder / copy, fps) as writer:
                for frame in video.frames(self._rate_hz):
                    yield from self._frame_rows(source, frame, writer.write)
                    progress(
                        done + min(frame.time_s / (video.duration_s or math.inf), 1), len(sources)
                    )
                    if self._interrupted.is_set():
                        break
            if video.damage:
                self.problems.append(f"{source.name}: {video.damage}")

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Table(("Class", "Detections"), self.counts.most_common())]
        if self._best:
            pictures = Pictures([picture for _, picture in self._best.values()])
            blocks += [Heading("The most certain finds, one picture for each source"), pictures]
        return blocks

    def _frame_rows(self, source: Media, frame: Frame, keep: Callable[[Image], None]) -> Rows:
        found = self._detector.detect(frame.image)
        marked = _marked(frame.image, found)
        keep(marked)
        self.frames += 1
        self.counts.update(each.label for each in found)
        certainty = sum(each.confidence for each in found)
        if certainty > self._best.get(source.name, (0.0,))[0]:
            caption, clip = "", ""
            if source.is_video:
                caption, clip = f"At {frame.time_s:.1f} s", _marked_path(source).as_posix()
            self._best[source.name] = certainty, Picture.of(marked, source.name, caption, clip)
            if len(self._best) > MAX_PICTURES:
                del self._best[min(self._best, key=lambda name: self._best[name][0])]
        for each in found:
            edges = (round(edge, 1) for edge in each.box)
            yield (
                source.name,
                frame.number,
                frame.time_s,
                each.label,
                *edges,
                round(each.confidence, 3),
            )


def _marked_path(source: Media) -> PurePath:
    """The old suffix stays, so that a.png and a.jpg keep apart."""
    below = PurePath(source.name)
    name = below.relative_to(below.anchor)
    return MARKED_FOLDER / f"{name}{'.mp4' if source.is_video else '.jpg'}"


def _save_still(path: Path, image: Image) -> None:
    path.write_bytes(encode_jpeg(image))


def _marked(image: Image, found: Sequence[Detection]) -> Image:
    canvas = shrunk(image, MARKED_SIDE_PX).copy()
    scale = canvas.shape[1] / image.shape[1]
    for each in reversed(found):
        label = f"{each.label} {each.confidence:.2f}"
        drawing.draw_box(canvas, scaled(each, scale, scale).box, drawing.GREEN, label)
    return canvas
