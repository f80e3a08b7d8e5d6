"""Counting a counter's clips, in order of time, as one long scene."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

from aquatwin.core.errors import InputError
from aquatwin.core.process.progress import Progress
from aquatwin.hw_adapters.video.reader import Frame, VideoFile
from aquatwin.missions.fishway.counter import RATE_HZ
from aquatwin.missions.fishway.judging import Counted
from aquatwin.workflows.count.schedule import Clip
from aquatwin.workflows.count.store import ClipRecord
from aquatwin.workflows.count.watch import Watch

READ_AHEAD_FRAMES = 15
DECODING_THREADS = 2  # on empty 1080p footage, decoding is most of the work
SAME_PASSAGE_S = 1.0  # names give times to the second


@dataclass
class _Open:
    """A clip that is not yet done, as a fish that it shows may still be in view."""

    record: ClipRecord
    passages: set[int] = field(default_factory=set)  # those in the store that it accounts for


class ClipCounting:
    """`max_pause_s` is the longest time between clips in which the counter was surely working."""

    def __init__(self, watch: Watch, max_pause_s: float) -> None:
        self._watch, self._store = watch, watch.store
        self._max_pause_s = max_pause_s
        self._open: dict[str, _Open] = {}

    def run(self, clips: Sequence[Clip], progress: Progress) -> None:
        self._store.update_site(clips_waiting=True)
        for number, clip in enumerate(clips):
            for share in self._read(clip):
                progress(number + share, len(clips))
            if not self._watch.counter.following:
                for name in list(self._open):
                    self._store.save_clip(self._open.pop(name).record._replace(done=True))
        # Clips still open stay so: the next command may bring the rest of that fish's passage.
        self._keep(self._watch.counter.finish())
        self._store.update_site(clips_waiting=False)

    def _read(self, clip: Clip) -> Iterator[float]:
        """Count one clip, yielding the share of it that is done."""
        watch, record = self._watch, clip.record
        self._store.save_clip(record)
        try:
            video = VideoFile(clip.path, watch.side_px, DECODING_THREADS)
        except InputError as error:
            watch.note(record.start_s, "down")
            watch.pause()
            problem = str(error).removeprefix(f"{clip.path}: ")
            self._store.save_clip(record._replace(problem=problem))
            return
        current = self._open[record.name] = _Open(record)
        end_s = record.start_s
        for frame in _read_ahead(video.frames(RATE_HZ)):
            end_s = record.start_s + frame.time_s
            current.record = record._replace(end_s=max(record.end_s, end_s + 1 / video.fps))
            self._keep(watch.see(frame.image, end_s, record.name))
            yield min(frame.time_s / video.duration_s, 1) if video.duration_s else 0
        stated_end_s = record.start_s + (video.duration_s or 0)
        if video.damage and stated_end_s > end_s + SAME_PASSAGE_S:
            watch.note(stated_end_s, "down")
        watch.pause(self._max_pause_s)
        current.record = current.record._replace(problem=video.damage)
        self._store.save_clip(current.record)

    def _keep(self, found: Iterable[Counted]) -> None:
        """Store each passage, unless a clip that overlaps, or an earlier reading, has done so."""
        for counted in found:
            passage = counted.passage
            clip = self._open[passage.source]
            first_s = max(passage.time_s - SAME_PASSAGE_S, clip.record.start_s)
            last_s = min(passage.time_s + SAME_PASSAGE_S, clip.record.end_s)
            stored = self._store.passages_like(passage, first_s, last_s)
            repeated = [number for number in stored if number not in clip.passages]
            clip.passages.add(repeated[0] if repeated else self._store.add_passage(counted))


def _read_ahead(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Decoding costs as much as counting does, so it gets a core of its own."""

    def batch() -> list[Frame]:
        return list(islice(frames, READ_AHEAD_FRAMES))

    with ThreadPoolExecutor(1, thread_name_prefix="decoder") as decoder:
        coming = decoder.submit(batch)
        while ready := coming.result():
            coming = decoder.submit(batch)
            yield from ready
