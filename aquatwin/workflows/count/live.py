"""Counting from a live camera until we are stopped, through any outage."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from aquatwin.core.arrays import Image
from aquatwin.core.errors import InputError
from aquatwin.core.observation import Reading
from aquatwin.core.passages import Passage
from aquatwin.hw_adapters.pacing import Pacer
from aquatwin.hw_adapters.video.live import LiveCamera
from aquatwin.missions.fishway.counter import RATE_HZ
from aquatwin.missions.fishway.judging import Judged
from aquatwin.perception.tracking.framing import WHOLE, region_shares
from aquatwin.reporting.fishway.clock import Clock
from aquatwin.workflows.count.excerpts import RecentFrames, excerpt_path, save_excerpt
from aquatwin.workflows.count.report import write_report
from aquatwin.workflows.count.watch import CountSession, evidence_of

DOWN_S = 2.0  # with no frame for this long, the camera is down
ABANDON_S = 5.0  # and after this long, the fish that were in view will not be found again
REPORT_EVERY_S = 300.0

Announce = Callable[[str], None]


class LiveCounting:
    def __init__(
        self, watch: CountSession, camera: LiveCamera, source: str, announce: Announce
    ) -> None:
        self._watch, self._camera, self._source = watch, camera, source
        self._announce = announce
        self._clock = Clock(watch.store.site.zone)
        self._frame_s = time.monotonic()  # the stamp of the last frame that was counted
        self._noted_s = time.time()
        self._recent = RecentFrames()
        self._encoder = ThreadPoolExecutor(1, thread_name_prefix="excerpts")
        self._news = ""

    def run(self) -> None:
        """Ends only by an exception, such as that of Ctrl-C."""
        pacer, report_due_s = Pacer(), time.monotonic() + REPORT_EVERY_S
        self._watch.note(self._noted_s, "down")
        with (
            self._camera,
            self._encoder,
            ThreadPoolExecutor(1, thread_name_prefix="report") as reporter,
        ):
            report: Future[None] | None = None
            try:
                while True:
                    pacer.wait(1 / RATE_HZ)
                    self._look()
                    if time.monotonic() > report_due_s and (report is None or report.done()):
                        report_due_s = time.monotonic() + REPORT_EVERY_S
                        report = reporter.submit(self._report, self._watch.store.folder)
            finally:
                self._keep(self._watch.counter.finish())
                self._watch.pause()

    def _look(self) -> None:
        frame, now_s = self._camera.newest(), time.time()
        if not 0 <= now_s - self._noted_s <= DOWN_S:  # we were suspended, or the clock was set
            self._watch.pause()
        self._noted_s = now_s
        if frame and frame.time_s > self._frame_s:
            time_s = now_s - (time.monotonic() - frame.time_s)
            if frame.time_s - self._frame_s > DOWN_S:
                self._watch.note(time_s, "down")
            self._frame_s = frame.time_s
            self._see(frame, time_s)
        elif (silence_s := time.monotonic() - self._frame_s) > DOWN_S:
            self._watch.note(now_s, "down")
            self._tell(f"the camera is down ({self._camera.problem or 'no frames'}); trying again")
            if silence_s > ABANDON_S:
                self._keep(self._watch.counter.finish())

    def _see(self, frame: Reading[Image], time_s: float) -> None:
        watch = self._watch
        region = region_shares(watch.store.site.region, *frame.value.shape[1::-1])
        judged = watch.see(watch.prepare(frame.value, region, time_s), self._source)
        self._recent.add(time_s, watch.picture)
        self._keep(judged)
        self._tell("the camera's picture is frozen" if watch.frozen else "the camera is up")

    def _keep(self, found: Iterable[Judged]) -> None:
        store = self._watch.store
        for judged in found:
            x = judged.movement
            frames = self._recent.around(x.time_s)
            number = store.add(judged, evidence_of(judged, frames[0][0] if frames else 0, WHOLE))
            if frames:  # should this fail, the finding is reviewed on its picture
                self._encoder.submit(save_excerpt, excerpt_path(store.folder, number), frames)
            if isinstance(x, Passage):
                when = self._clock.spoken(x.time_s)
                self._announce(f"{when} {number}: {x.species}, {x.direction}")

    def _tell(self, news: str) -> None:
        if news != self._news:
            self._news = news
            self._announce(f"{self._clock.spoken(time.time())} {news}")

    def _report(self, folder: Path) -> None:
        """A slip in corrections.csv, or a table held open in a spreadsheet, must not stop us."""
        try:
            write_report(folder)
        except (InputError, OSError) as error:
            self._announce(f"the report was not brought up to date: {error}")
