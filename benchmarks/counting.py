"""`aquatwin count` on 1080p video at 25 frames/s against real time, and its peak memory.

Run it on two idle cores: `taskset -c 0,1 python benchmarks/counting.py`.
"""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import av

from aquatwin.core.commands import Command
from aquatwin.core.images import resized
from aquatwin.hw_adapters.video.writer import VideoWriter
from aquatwin.scenarios.loading import load_scenario
from aquatwin.workflows.count.start import CountOptions, count_clips

FPS = 25
CLIP_S = 15
USUAL_REPEATS = 2
# Drawing 1080p is slow, so frames are scaled up. That would also scale up the grain, and give ten
# times the bit rate of a real camera, so there is less of it.
CAMERA = {"width": 640, "height": 360, "rate_hz": FPS, "noise": 0.2}
BUSY = {"traffic": {"fish_per_min": 40}}
EMPTY = {"traffic": {"fish_per_min": 0}, "culvert": {"flotsam_per_min": 0}}


class Cost(NamedTuple):
    speed: float  # times real time
    peak_mb: float
    passages: int


def film(world: dict[str, dict[str, int]], path: Path) -> Path:
    overrides = {"duration_s": CLIP_S, "world": world, "sensors.camera": CAMERA}
    twin = load_scenario("fishway", overrides=overrides).build_twin()
    with twin, VideoWriter(path, FPS) as writer:
        for _ in range(CLIP_S * FPS):
            writer.write(resized(twin.observe().image.value, 1920, 1080))
            twin.act(Command())
    return path


def looped(clip: Path, repeats: int) -> Path:
    path = clip.with_stem(f"{clip.stem}-{repeats}")
    with av.open(clip) as source, av.open(path, "w") as copy:
        video = source.streams.video[0]
        stream = copy.add_stream_from_template(video)
        for repeat in range(repeats):
            source.seek(0)
            for packet in (packet for packet in source.demux(video) if packet.size):
                packet.pts += repeat * video.duration
                packet.dts += repeat * video.duration
                packet.stream = stream
                copy.mux(packet)
    return path


def count(clip: Path, repeats: int) -> Cost:
    """Decoding, counting, the store and the report are all timed."""
    path = looped(clip, repeats)
    started_s = time.perf_counter()
    metrics = count_clips(
        [path], CountOptions(upstream="left"), path.with_suffix("")
    ).summary.metrics
    speed = repeats * CLIP_S / (time.perf_counter() - started_s)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return Cost(speed, peak_mb, int(metrics["upstream"] + metrics["downstream"]))


def main() -> None:
    # Each job has a fresh process, so that its peak memory is its own.
    processes = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, processes:
        busy = processes.submit(film, BUSY, Path(folder, "busy.mp4")).result()
        empty = processes.submit(film, EMPTY, Path(folder, "empty.mp4")).result()
        usual = processes.submit(count, busy, USUAL_REPEATS).result()
        long = processes.submit(count, busy, 10 * USUAL_REPEATS).result()
        idle = processes.submit(count, empty, 2 * USUAL_REPEATS).result()
        rates = [f"{clip.stat().st_size * 8 / CLIP_S / 1e6:.1f}" for clip in (busy, empty)]
    print(f"bit rates:     {' and '.join(rates)} Mbit/s")
    print(f"fish in view:  {long.speed:.1f} times real time, {long.passages} passages")
    print(f"empty:         {idle.speed:.1f} times real time, {idle.passages} passages")
    print(
        f"peak memory:   {usual.peak_mb:.0f} MB, and {long.peak_mb:.0f} MB at ten times the length"
    )


if __name__ == "__main__":
    main()
