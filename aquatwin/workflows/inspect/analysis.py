"""Feeding the footage to the net inspector, from wherever the journal's bookmark lies."""

import itertools
import threading
import time
from collections.abc import Iterator

from aquatwin.core.detection import Detection
from aquatwin.core.errors import InputError
from aquatwin.core.observation import Reading
from aquatwin.core.progress import Progress
from aquatwin.core.protocols import Detector
from aquatwin.hw_adapters.video.reader import FIRST_FRAME, Frame, FramePlace, VideoFile
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.missions.inspector import NetInspector, inspect_still
from aquatwin.workflows.inspect.job import Footage
from aquatwin.workflows.inspect.journal import Journal

ANALYSIS_HZ = 5.0  # a hole is confirmed on three frames, so within a second of coming into view
DOUBT_HZ = 2 * ANALYSIS_HZ  # close up, a hole can cross the picture in less than that
DETECTOR_HZ = 2.0
SAVE_EVERY_S = 1.0  # the most work that a crash can lose


class Analysis:
    def __init__(self, journal: Journal, detector: Detector | None) -> None:
        self._journal = journal
        self._bookmark = journal.bookmark
        self._options = journal.job.options
        self._detector = detector
        self._inspector = journal.saved_inspector() if self._bookmark.last_frame else None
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
        self._journal.save(self._inspector)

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
            bookmark.last_frame = self._inspector = None
            yield 0.0

    def _inspect_still(self, footage: Footage) -> None:
        image = read_still(footage.path)
        camera = self._options.camera_for(footage.path, image)
        detections = self._detector.detect(image) if self._detector else ()
        first_id = self._bookmark.next_defect_id
        view, *defects = inspect_still(image, camera, self._options.mesh_m, detections, first_id)
        self._journal.add(0, (view, *defects))
        self._bookmark.next_defect_id += len(defects)

    def _inspect_video(self, footage: Footage) -> Iterator[float]:
        bookmark, video = self._bookmark, VideoFile(footage.path)
        frames = video.frames(DOUBT_HZ, start=bookmark.last_frame or FIRST_FRAME)
        if self._inspector is not None:
            next(frames, None)  # the bookmarked frame has been analysed
        for frame in frames:
            if self._inspector is None:
                camera = self._options.camera_for(footage.path, frame.image)
                first_id = bookmark.next_defect_id
                self._inspector = NetInspector(camera, self._options.mesh_m, first_id)
            if not self._inspector.in_doubt and not self._due(video, frame, ANALYSIS_HZ):
                continue
            detections = self._detect(frame) if self._due(video, frame, DETECTOR_HZ) else None
            findings = self._inspector.feed(frame.image, frame.time_s, detections=detections)
            self._journal.add(frame.number, findings)
            bookmark.last_frame = FramePlace(frame.number, frame.time_s)
            bookmark.next_defect_id = self._inspector.next_id
            self._note_damage(video)
            yield frame.time_s
        self._note_damage(video)

    def _note_damage(self, video: VideoFile) -> None:
        if video.damage is not None:
            self._bookmark.problems[self._bookmark.source] = video.damage

    def _due(self, video: VideoFile, frame: Frame, rate_hz: float) -> bool:
        last = self._bookmark.last_frame
        return last is None or video.tick(frame.time_s, rate_hz) > video.tick(last.time_s, rate_hz)

    def _detect(self, frame: Frame) -> Reading[tuple[Detection, ...]] | None:
        if self._detector is None:
            return None
        return Reading(frame.time_s, tuple(self._detector.detect(frame.image)))
