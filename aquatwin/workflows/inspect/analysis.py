"""Feeding the footage to the net inspector, from wherever the journal's bookmark lies."""

import itertools
import threading
import time
from collections.abc import Iterator, Sequence

from aquatwin.core.arrays import Image
from aquatwin.core.errors import InputError
from aquatwin.core.net import defect_ids
from aquatwin.core.observation import FramePlace
from aquatwin.core.process.progress import Progress
from aquatwin.core.process.read_ahead import read_ahead
from aquatwin.core.protocols import Detector
from aquatwin.core.step import Finding
from aquatwin.hw_adapters.video.reader import FIRST_FRAME, Frame, VideoFile
from aquatwin.hw_adapters.video.stills import read_still
from aquatwin.missions.inspector import NetInspector, inspect_still
from aquatwin.perception.segmentation.segmenter import NetSegmenter
from aquatwin.reporting.net.mosaic.chart import MAX_MESH_PX
from aquatwin.workflows.inspect.dive.trajectory import FrameGeometry, GeometryMeter
from aquatwin.workflows.inspect.job import Footage
from aquatwin.workflows.inspect.journal import Journal
from aquatwin.workflows.inspect.proxies import Proxies
from aquatwin.workflows.inspect.watch import FROZEN_S, VideoWatch

ANALYSIS_HZ = 5.0
CANDIDATE_HZ = 2 * ANALYSIS_HZ  # close up, a hole can cross the picture in half a second
KEYFRAME_HZ = 2.0  # the least; a user's detector has these frames only
LEAD_IN_S = FROZEN_S + 0.5  # is analysed again on resuming, for all that looks back a little way
READ_AHEAD_FRAMES = 4
SAVE_EVERY_S = 1.0  # the most work that a crash can lose


class Analysis:
    def __init__(
        self, journal: Journal, proxies: Proxies, segmenter: NetSegmenter, detector: Detector | None
    ) -> None:
        self._journal, self._proxies = journal, proxies
        self._bookmark = journal.bookmark
        self._options = journal.job.options
        self._segmenter, self._detector = segmenter, detector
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
        self._journal.commit()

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
            bookmark.last_frame = bookmark.landmarks = None
            bookmark.skipped = []
            yield 0.0

    def _inspect_still(self, footage: Footage) -> None:
        image = read_still(footage.path)
        camera = self._options.camera_for(footage.path, image)
        detections = self._detector.detect(image) if self._detector else None
        first_id, mesh_m = self._bookmark.next_defect_id, self._options.mesh_m
        findings = inspect_still(image, camera, mesh_m, detections, first_id, self._segmenter)
        self._journal.add(0, findings, geometry=None)
        self._bookmark.next_defect_id += len([*defect_ids(findings)])

    def _inspect_video(self, footage: Footage) -> Iterator[float]:
        bookmark, video = self._bookmark, VideoFile(footage.path)
        analysed = self._journal.analysed()
        watch = self._watch(footage, next(video.frames()).image)
        frames = video.frames(CANDIDATE_HZ, start=bookmark.last_frame or FIRST_FRAME)
        if analysed:
            self._lead_in(watch, video, analysed)
            next(frames, None)  # the bookmarked frame
        watch.inspector.map.next_id = bookmark.next_defect_id
        for frame in read_ahead(frames, READ_AHEAD_FRAMES):
            if watch.inspector.wants_more_frames or self._due(video, frame, ANALYSIS_HZ):
                self._analyse(footage, watch, frame, self._due(video, frame, KEYFRAME_HZ))
                self._note_damage(video)
                yield frame.time_s
        self._note_damage(video)

    def _lead_in(self, watch: VideoWatch, video: VideoFile, analysed: list[FramePlace]) -> None:
        """Bring `watch` to the state in which the work was left."""
        places = [place for place in analysed if place.time_s > analysed[-1].time_s - LEAD_IN_S]
        for place, image in zip(places, video.images_at(places), strict=False):
            watch.feed(Frame(*place, image), self._detector, place in self._bookmark.skipped)
        watch.inspector.map.landmarks = self._bookmark.landmarks or []

    def _analyse(self, footage: Footage, watch: VideoWatch, frame: Frame, is_due: bool) -> None:
        """A frame that `is_due` is a keyframe, however steady the view."""
        findings, geometry, is_keyframe = watch.feed(
            frame, self._detector if is_due else None, may_skip=not is_due and watch.is_steady
        )
        self._journal.add(frame.number, findings, geometry)
        scale = self._scale_for_report(findings, geometry) if is_keyframe else 0.0
        self._proxies.add(footage.name, frame.number, frame.image, scale)
        bookmark, place = self._bookmark, FramePlace(frame.number, frame.time_s)
        recent = [x for x in bookmark.skipped if place.time_s - x.time_s < LEAD_IN_S]
        bookmark.last_frame, bookmark.skipped = place, recent if is_keyframe else [*recent, place]
        bookmark.landmarks = watch.inspector.map.landmarks
        bookmark.next_defect_id = watch.inspector.map.next_id

    def _watch(self, footage: Footage, first: Image) -> VideoWatch:
        camera, mesh_m = self._options.camera_for(footage.path, first), self._options.mesh_m
        inspector = NetInspector(
            camera, mesh_m, segmenter=self._segmenter, dense_interval_s=1 / ANALYSIS_HZ
        )
        if not (camera and mesh_m):
            return VideoWatch(inspector, meter=None)
        self._bookmark.cameras[self._bookmark.source] = camera
        return VideoWatch(inspector, GeometryMeter(camera, mesh_m))

    def _scale_for_report(
        self, findings: Sequence[Finding], geometry: FrameGeometry | None
    ) -> float:
        """The least at which a frame serves for a close-up, if it may get one, and the mosaic."""
        if any(defect_ids(findings)):
            return 1.0
        if not (geometry and geometry.pose and (mesh_m := self._options.mesh_m)):
            return 0.0
        camera = self._bookmark.cameras[self._bookmark.source]
        return MAX_MESH_PX * geometry.pose.range_m / (camera.fx * mesh_m)

    def _note_damage(self, video: VideoFile) -> None:
        if problems := [problem for problem in (video.damage, video.unread) if problem]:
            self._bookmark.problems[self._bookmark.source] = "; ".join(problems)

    def _due(self, video: VideoFile, frame: Frame, rate_hz: float) -> bool:
        last = self._bookmark.last_frame
        return last is None or video.tick(frame.time_s, rate_hz) > video.tick(last.time_s, rate_hz)
