"""Feeding the footage to the net inspector, from wherever the journal's bookmark lies."""

import itertools
import threading
import time
from collections.abc import Iterator

from aquatwin.core.detection import Detection
from aquatwin.core.errors import InputError
from aquatwin.core.net import NetView, defect_ids
from aquatwin.core.observation import Reading
from aquatwin.core.process.progress import Progress
from aquatwin.core.protocols import Detector
from aquatwin.hw_adapters.video.reader import FIRST_FRAME, Frame, FramePlace, VideoFile
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.missions.inspector import NetInspector, inspect_still
from aquatwin.perception.frozen import FreezeDetector
from aquatwin.perception.gradient import special_mean_gradient
from aquatwin.perception.segmentation.condition import NetCondition
from aquatwin.perception.segmentation.segmenter import NetSegmenter
from aquatwin.workflows.inspect.dive.tracing import Tracer
from aquatwin.workflows.inspect.job import Footage
from aquatwin.workflows.inspect.journal import Journal
from aquatwin.workflows.inspect.watcher import Watcher

ANALYSIS_HZ = 5.0
CANDIDATE_HZ = 2 * ANALYSIS_HZ  # close up, a hole can cross the picture in half a second
FROZEN_S = 2.0  # a recorder may repeat each picture of a slow camera for less than this
DETECTOR_HZ = 2.0
SAVE_EVERY_S = 1.0  # the most work that a crash can lose


class Analysis:
    def __init__(
        self, journal: Journal, segmenter: NetSegmenter, detector: Detector | None
    ) -> None:
        self._journal = journal
        self._bookmark = journal.bookmark
        self._options = journal.job.options
        self._segmenter, self._detector = segmenter, detector
        self._watcher = journal.resume()
        self._saved_at_s = time.monotonic()

    def run(self, progress: Progress, stop: threading.Event) -> None:
        """Go on until the footage ends or `stop` is set."""
        lengths_s = (footage.duration_s or 1 / ANALYSIS_HZ for footage in self._journal.job.footage)
        starts_s = [0.0, *itertools.accumulate(lengths_s)]
        for within_s in self._steps():
            progress(starts_s[self._bookmark.source] + within_s, starts_s[-1])
            if stop.is_set():
                break
            if time.monotonic() - self._saved_at_s >= SAVE_EVERY_S:
                self._save()
        self._save()

    def _save(self) -> None:
        now_s = time.monotonic()
        self._bookmark.wall_time_s += now_s - self._saved_at_s
        self._saved_at_s = now_s
        self._journal.save(self._watcher)

    def _steps(self) -> Iterator[float]:
        """Pauses wherever the work can be saved, giving the time reached in the file in hand."""
        bookmark = self._bookmark
        for footage in self._journal.job.footage[bookmark.source :]:
            try:
                if footage.is_video:
                    yield from self._inspect_video(footage)
                else:
                    self._inspect_still(footage)
            except InputError as error:
                bookmark.problems[bookmark.source] = str(error).removeprefix(f"{footage.path}: ")
            bookmark.source += 1
            bookmark.last_frame = self._watcher = None
            yield 0.0

    def _inspect_still(self, footage: Footage) -> None:
        image = read_still(footage.path)
        camera = self._options.camera_for(footage.path, image)
        detections = self._detector.detect(image) if self._detector else None
        first_id, mesh_m = self._bookmark.next_defect_id, self._options.mesh_m
        findings = inspect_still(image, camera, mesh_m, detections, first_id, self._segmenter)
        self._journal.add(0, findings, trace=None)
        self._bookmark.next_defect_id += len([*defect_ids(findings)])

    def _inspect_video(self, footage: Footage) -> Iterator[float]:
        bookmark, video = self._bookmark, VideoFile(footage.path)
        frames = video.frames(CANDIDATE_HZ, start=bookmark.last_frame or FIRST_FRAME)
        if self._watcher is not None:
            next(frames, None)  # the bookmarked frame has been analysed
        for frame in frames:
            self._watcher = self._watcher or self._new_watcher(footage, frame)
            inspector, freezes, tracer = self._watcher
            if not inspector.wants_more_frames and not self._due(video, frame, ANALYSIS_HZ):
                continue
            detections = self._detect(frame) if self._due(video, frame, DETECTOR_HZ) else None
            viewpoint = tracer.look(frame.image, frame.time_s) if tracer else None
            if freezes.feed(frame.image, frame.time_s) is None:
                findings = inspector.feed(frame.image, frame.time_s, viewpoint, detections)
                condition = inspector.frame.condition
            else:
                findings, condition = (_frozen_view(frame),), NetCondition()
            trace = tracer.trace(condition) if tracer else None
            self._journal.add(frame.number, findings, trace)
            bookmark.last_frame = FramePlace(frame.number, frame.time_s)
            bookmark.next_defect_id = inspector.map.next_id
            self._note_damage(video)
            yield frame.time_s
        self._note_damage(video)

    def _new_watcher(self, footage: Footage, first: Frame) -> Watcher:
        camera, mesh_m = self._options.camera_for(footage.path, first.image), self._options.mesh_m
        first_id, freezes = self._bookmark.next_defect_id, FreezeDetector(FROZEN_S)
        inspector = NetInspector(camera, mesh_m, first_id, segmenter=self._segmenter)
        if not (self._journal.job.use_of_a_log and camera and mesh_m):
            return Watcher(inspector, freezes, tracer=None)
        self._bookmark.cameras[self._bookmark.source] = camera
        return Watcher(inspector, freezes, Tracer(camera, mesh_m))

    def _note_damage(self, video: VideoFile) -> None:
        if problems := [problem for problem in (video.damage, video.unread) if problem]:
            self._bookmark.problems[self._bookmark.source] = "; ".join(problems)

    def _due(self, video: VideoFile, frame: Frame, rate_hz: float) -> bool:
        last = self._bookmark.last_frame
        return last is None or video.tick(frame.time_s, rate_hz) > video.tick(last.time_s, rate_hz)

    def _detect(self, frame: Frame) -> Reading[tuple[Detection, ...]] | None:
        if self._detector is None:
            return None
        return Reading(frame.time_s, tuple(self._detector.detect(frame.image)))


def _frozen_view(frame: Frame) -> NetView:
    gradient = special_mean_gradient(frame.image).mean
    return NetView(frame.time_s, False, gradient, hindrance="frozen", candidates=())
