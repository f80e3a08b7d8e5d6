"""`aquatwin detect`: a detector's boxes on pictures and videos."""

import math
import time
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path, PurePath
from threading import Event

from aquatwin.core.arrays import Image
from aquatwin.core.detection import Detection
from aquatwin.core.errors import InputError
from aquatwin.core.numerics.images import opencv_on_one_thread, shrunk
from aquatwin.core.process.interrupts import deferred_interrupt
from aquatwin.core.process.progress import Progress, silent
from aquatwin.core.process.read_ahead import map_ahead
from aquatwin.core.storage.jpeg import encode_jpeg
from aquatwin.core.storage.tables import Cell, write_table
from aquatwin.hw_adapters.video.media import Media, find_media
from aquatwin.hw_adapters.video.reader import Frame, VideoFile
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.hw_adapters.video.writer import VideoWriter
from aquatwin.perception.detectors import MIN_CONFIDENCE
from aquatwin.perception.detectors.detector import OnnxDetector
from aquatwin.perception.detectors.model import HALF_THE_CORES, NETWORK_WORKERS
from aquatwin.perception.labels.dataset import scaled
from aquatwin.reporting import drawing
from aquatwin.reporting.blocks import Banner, Block, Heading, Notice, Picture, Pictures, Table, Tone
from aquatwin.reporting.page import Page
from aquatwin.reporting.results import new_results_folder
from aquatwin.reporting.summary import ModelUsed
from aquatwin.workflows.models.summary import ModelSummary
from aquatwin.workflows.result import Result, publish

COLUMNS = ("source", "frame", "time_s", "label", "x0", "y0", "x1", "y1", "confidence")
MARKED_FOLDER = PurePath("marked")
MARKED_SIDE_PX = 960
MAX_PICTURES = 48  # on the page

Searched = Generator[tuple[Frame, list[Detection], float], None, None]  # with the share read


def detect(
    model: str,
    inputs: Sequence[Path],
    out: Path | None = None,
    min_confidence: float = MIN_CONFIDENCE,
    rate_hz: float | None = None,
    progress: Progress = silent,
) -> Result[ModelSummary]:
    started_s = time.monotonic()
    detector = OnnxDetector(model, HALF_THE_CORES, min_confidence)
    sources, problems = _readable(find_media(inputs))
    folder = new_results_folder(out, "detect")
    with opencv_on_one_thread(), deferred_interrupt() as interrupted:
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

    def rows(self, sources: Sequence[Media], progress: Progress) -> Iterator[tuple[Cell, ...]]:
        for done, source in enumerate(sources):
            copy = self._folder / _marked_path(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            frames = self._video(source, copy) if source.is_video else self._still(source, copy)
            with closing(frames):
                for frame, found, share_read in frames:
                    yield from (_row(source, frame, each) for each in found)
                    progress(done + share_read, len(sources))
                    if self._interrupted.is_set():
                        return

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Table(("Class", "Detections"), self.counts.most_common())]
        if self._best:
            pictures = Pictures([picture for _, picture in self._best.values()])
            blocks += [Heading("The most certain finds, one picture for each source"), pictures]
        return blocks

    def _still(self, source: Media, copy: Path) -> Searched:
        frame, found, marked = self._search(Frame(0, 0.0, read_still(source.path)))
        self._tally(source, frame, found, marked)
        copy.write_bytes(encode_jpeg(marked))
        yield frame, found, 1.0

    def _video(self, source: Media, copy: Path) -> Searched:
        video = VideoFile(source.path)
        with VideoWriter(copy, min(video.fps, self._rate_hz or video.fps)) as writer:
            frames = video.frames(self._rate_hz)
            for frame, found, marked in map_ahead(self._search, frames, NETWORK_WORKERS):
                self._tally(source, frame, found, marked)
                writer.write(marked)
                yield frame, found, min(frame.time_s / (video.duration_s or math.inf), 1)
        if video.damage:
            self.problems.append(f"{source.name}: {video.damage}")

    def _search(self, frame: Frame) -> tuple[Frame, list[Detection], Image]:
        found = self._detector.detect(frame.image)
        return frame, found, _marked(frame.image, found)

    def _tally(self, source: Media, frame: Frame, found: list[Detection], marked: Image) -> None:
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


def _row(source: Media, frame: Frame, found: Detection) -> tuple[Cell, ...]:
    edges = (round(edge, 1) for edge in found.box)
    return source.name, frame.number, frame.time_s, found.label, *edges, round(found.confidence, 3)


def _marked_path(source: Media) -> PurePath:
    """The old suffix stays, so that a.png and a.jpg keep apart."""
    below = PurePath(source.name)
    name = below.relative_to(below.anchor)
    return MARKED_FOLDER / f"{name}{'.mp4' if source.is_video else '.jpg'}"


def _marked(image: Image, found: Sequence[Detection]) -> Image:
    canvas = shrunk(image, MARKED_SIDE_PX).copy()
    scale = canvas.shape[1] / image.shape[1]
    for each in reversed(found):
        label = f"{each.label} {each.confidence:.2f}"
        drawing.draw_box(canvas, scaled(each, scale, scale).box, drawing.GREEN, label)
    return canvas
