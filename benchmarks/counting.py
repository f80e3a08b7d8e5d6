"""`aquatwin count` on 1080p video at 25 frames/s against real time, and its peak memory.

Run it on two idle cores: `taskset -c 0,1 python benchmarks/counting.py`.
"""

import resource
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import av

from aquatwin.core.arrays import Image
from aquatwin.core.commands import Command
from aquatwin.core.numerics.images import resized
from aquatwin.scenarios.loading import load_scenario
from aquatwin.sim.fishway.traffic import QUIET_S
from aquatwin.workflows.count.start import CountOptions, count_clips

WIDTH, HEIGHT, FPS = 1920, 1080, 25
COUNTER_MBIT_S, KEY_FRAME_INTERVAL_S = 4, 2  # as network cameras are usually set
BUSY_S, EMPTY_S = 8, 5  # of the clips that are filmed, and then looped
EMPTY_REPEATS = 12
# Drawing 1080p is slow, so frames are scaled up. That would also scale up the grain, and give ten
# times the bit rate of a real camera, so there is less of it.
CAMERA = {"width": 640, "height": 360, "rate_hz": FPS, "noise": 0.2}
STEADY_LIGHT = {"day_s": 86_400}
BUSY = {"traffic": {"fish_per_min": 40}, "culvert": STEADY_LIGHT}
# Weed still waves and specks still drift, as they do in an empty river.
EMPTY = {"traffic": {"fish_per_min": 0}, "culvert": STEADY_LIGHT | {"flotsam_per_min": 0}}


class Cost(NamedTuple):
    speed: float  # times real time
    cores: float  # that real time would keep busy
    peak_mb: float
    passages: int

    def __str__(self) -> str:
        return (
            f"{self.speed:.1f} times real time, {self.cores:.2f} CPU seconds a second, "
            f"{self.passages} passages"
        )


def film(world: dict[str, dict[str, int]], length_s: int, path: Path) -> Path:
    """The middle of a run, without the quiet at each end."""
    overrides = {"duration_s": length_s + 2 * QUIET_S, "world": world, "sensors.camera": CAMERA}
    twin = load_scenario("fishway", overrides=overrides).build_twin()

    def frames() -> Iterator[Image]:
        for _ in range(length_s * FPS):
            yield resized(twin.observe().image.value, WIDTH, HEIGHT)
            twin.act(Command())

    with twin:
        for _ in range(round(QUIET_S * FPS)):
            twin.act(Command())
        return recorded(frames(), path, COUNTER_MBIT_S)


def recorded(frames: Iterable[Image], path: Path, mbit_s: int) -> Path:
    """H.264 as a camera writes it: a set bit rate, regular key frames, and no B-frames."""
    options = {"preset": "superfast", "g": str(KEY_FRAME_INTERVAL_S * FPS), "bf": "0"}
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", rate=FPS, options=options, width=WIDTH, height=HEIGHT)
        stream.bit_rate = mbit_s * 10**6
        for image in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(image)))
        file.mux(stream.encode(None))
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


def count(clip: Path, length_s: int, repeats: int) -> Cost:
    """Loading the model, decoding, counting, the store and the report are all timed."""
    path, footage_s = looped(clip, repeats), repeats * length_s
    started_s, started_cpu_s = time.perf_counter(), time.process_time()
    summary = count_clips([path], CountOptions(upstream="left"), path.with_suffix("")).summary
    return Cost(
        speed=footage_s / (time.perf_counter() - started_s),
        cores=(time.process_time() - started_cpu_s) / footage_s,
        peak_mb=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        passages=int(summary.metrics["upstream"] + summary.metrics["downstream"]),
    )


def main() -> None:
    # Each job has a fresh process, so that its peak memory is its own.
    processes = ProcessPoolExecutor(2, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, processes:
        paths = Path(folder, "busy.mp4"), Path(folder, "empty.mp4")
        busy, empty = processes.map(film, (BUSY, EMPTY), (BUSY_S, EMPTY_S), paths)
        usual = processes.submit(count, busy, BUSY_S, 1).result()
        long = processes.submit(count, busy, BUSY_S, 10).result()
        idle = processes.submit(count, empty, EMPTY_S, EMPTY_REPEATS).result()
        busy_mbit, empty_mbit = (8e-6 * clip.stat().st_size for clip in paths)
    print(f"fish in view, {busy_mbit / BUSY_S:.1f} Mbit/s:  {long}")
    print(f"empty, {empty_mbit / EMPTY_S:.1f} Mbit/s:         {idle}")
    print(f"peak memory: {usual.peak_mb:.0f} MB, and {long.peak_mb:.0f} MB at ten times the length")


if __name__ == "__main__":
    main()
