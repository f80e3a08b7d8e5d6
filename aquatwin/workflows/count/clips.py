"""Counting a counter's clips, in order of time, as one long scene."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from aquatwin.core.detection import Box
from aquatwin.core.errors import InputError
from aquatwin.core.process.progress import Progress
from aquatwin.core.process.read_ahead import map_ahead, read_ahead
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.missions.fishway.counter import RATE_HZ
from aquatwin.missions.fishway.judging import Judged
from aquatwin.perception.detectors.model import HALF_THE_CORES, NETWORK_WORKERS
from aquatwin.perception.tracking.framing import WHOLE, region_shares
from aquatwin.workflows.count.store import ClipRecord
from aquatwin.workflows.count.watch import CountSession, evidence_of

READ_AHEAD_FRAMES = 15
MAX_DECODING_THREADS = 2  # more would outrun the counter, even on an empty channel
SAME_PASSAGE_S = 1.0  # names give times to the second


@dataclass
class _Open:
    """A clip that is not yet done, as a fish that it shows may still be in view."""

    record: ClipRecord
    crop: Box = WHOLE
    findings: set[int] = field(default_factory=set)  # those in the store that it accounts for


class ClipCounting:
    """`max_pause_s` is the longest time between clips in which the counter was surely working."""

    def __init__(self, watch: CountSession, max_pause_s: float) -> None:
        self._watch, self._store = watch, watch.store
        self._max_pause_s = max_pause_s
        self._open: dict[str, _Open] = {}

    def run(self, clips: Sequence[ClipRecord], progress: Progress) -> None:
        self._store.update_site(clips_waiting=True)
        for number, clip in enumerate(clips):
            for share in self._read(clip):
                progress(number + share, len(clips))
            self._close_settled()
        # Clips still open stay so: the next command may bring the rest of that fish's passage.
        self._keep(self._watch.counter.finish())
        self._store.update_site(clips_waiting=False)

    def _close_settled(self) -> None:
        for name in self._open.keys() - self._watch.counter.unsettled:
            self._store.save_clip(self._open.pop(name).record._replace(done=True))

    def _read(self, record: ClipRecord) -> Iterator[float]:
        """Count one clip, yielding the share of it that is done."""
        watch = self._watch
        self._store.save_clip(record)
        try:
            video, region = self._opened(record)
        except InputError as error:
            watch.note(record.start_s, "down")
            watch.pause()
            problem = str(error).removeprefix(f"{record.path}: ")
            self._store.save_clip(record._replace(problem=problem))
            return
        current = self._open[record.name] = _Open(record)
        end_s = record.start_s
        decoded = read_ahead(video.frames(RATE_HZ), READ_AHEAD_FRAMES)
        prepared = (watch.prepare(x.image, region, record.start_s + x.time_s) for x in decoded)
        for frame in map_ahead(watch.detect_early, prepared, NETWORK_WORKERS):
            end_s = frame.time_s
            current.record = record._replace(end_s=max(record.end_s, end_s + 1 / video.fps))
            judged = watch.see(frame, record.name)
            current.crop = watch.crop
            self._keep(judged)
            yield min((end_s - record.start_s) / video.duration_s, 1) if video.duration_s else 0
        stated_end_s = record.start_s + (video.duration_s or 0)
        if video.damage and stated_end_s > end_s + SAME_PASSAGE_S:
            watch.note(stated_end_s, "down")
        watch.pause(self._max_pause_s)
        current.record = current.record._replace(problem=video.damage)
        self._store.save_clip(current.record)

    def _opened(self, record: ClipRecord) -> tuple[VideoFile, Box]:
        """Scaled so that the region is as large as the counter needs; and its shares of it."""
        side_px, region = self._watch.side_px, WHOLE
        if given := self._store.site.region:
            whole = VideoFile(record.path)
            region = region_shares(given, whole.width, whole.height)
            side_px = round(side_px / max(region.width, region.height))
        return VideoFile(record.path, side_px, min(HALF_THE_CORES, MAX_DECODING_THREADS)), region

    def _keep(self, found: Iterable[Judged]) -> None:
        """Store each, unless a clip that overlaps, or an earlier reading, has done so."""
        for judged in found:
            clip = self._open[judged.movement.source]
            record, time_s = clip.record, judged.movement.time_s
            first_s = max(time_s - SAME_PASSAGE_S, record.start_s)
            last_s = min(time_s + SAME_PASSAGE_S, record.end_s)
            stored = self._store.stored_like(judged.movement, first_s, last_s)
            repeated = [number for number in stored if number not in clip.findings]
            evidence = evidence_of(judged, record.start_s, clip.crop, record.fingerprint)
            clip.findings.add(repeated[0] if repeated else self._store.add(judged, evidence))
