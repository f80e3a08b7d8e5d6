"""`inspect` and `count` on 1080p video, from the command's start to its report."""

import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import av

from benchmarks.speed.timing import GROWTH, Cost, Timing, in_own_process
from benchmarks.wide.commands import Row, cost_of_results

AIM = 3  # times the decoding
LENGTH_S = 120  # at which start-up is about a tenth of the time
INSPECT = "inspect", "--mesh-mm", 27.5, "--hfov-deg", 72
COUNT = "count", "--upstream", "left"


class Job(NamedTuple):
    work: str
    film: str  # a function in films.py
    arguments: tuple[object, ...]

    def video(self, scratch: Path, length_s: int) -> Path:
        """A command's peak memory would include this process's, so another draws the clip."""
        if not (clip := scratch / f"{self.film}.mp4").exists():
            in_own_process(f"benchmarks.speed.films:{self.film}", clip)
        return looped(clip, length_s)

    def cost(self, scratch: Path, length_s: int) -> Cost:
        return cost_of_results(scratch / "out", *self.arguments, self.video(scratch, length_s))

    def against_decoding(self) -> Timing:
        with tempfile.TemporaryDirectory() as folder:
            self.cost(scratch := Path(folder), 2)  # compiles
            baseline_s = decoding_s(self.video(scratch, LENGTH_S))
            time_s = self.cost(scratch, LENGTH_S).time_s
        return Timing(self.work, time_s, "Decoding the file", baseline_s, AIM * baseline_s)


NET = Job("`inspect` on 1080p", "net", INSPECT)
BUSY = Job("`count` on 1080p with fish in view", "busy", COUNT)
EMPTY = Job("`count` on 1080p of an empty channel", "empty", COUNT)
ROWS = {
    f"wide-{job.arguments[0]}": Row(job.work, LENGTH_S // GROWTH, "s", job.cost)
    for job in (NET, BUSY)
}


def looped(clip: Path, length_s: int) -> Path:
    path = clip.with_stem(f"{clip.stem}-{length_s}")
    with av.open(clip) as source, av.open(path, "w") as copy:
        video = source.streams.video[0]
        stream, end = copy.add_stream_from_template(video), round(length_s / video.time_base)
        for start in range(0, end, video.duration):
            source.seek(0)
            for packet in source.demux(video):
                if packet.size and start + packet.pts < end:
                    packet.pts += start
                    packet.dts += start
                    packet.stream = stream
                    copy.mux(packet)
    return path


def decoding_s(path: Path) -> float:
    """Processor time on one thread, where it is least. No frame is converted or copied."""
    started_s = time.process_time()
    with av.open(path) as file:
        file.streams.video[0].codec_context.thread_count = 1
        for _ in file.decode(video=0):
            pass
    return time.process_time() - started_s


def measure_inspect() -> list[Timing]:
    return [NET.against_decoding()]


def measure_count() -> list[Timing]:
    return [BUSY.against_decoding(), EMPTY.against_decoding()]
