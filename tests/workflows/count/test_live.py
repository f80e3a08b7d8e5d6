"""With a played camera and clock, and against a real RTSP server on loopback."""

import csv
import subprocess
import sys
import time
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from aquatwin.core.observation import Reading
from aquatwin.hw_adapters.emulation import LOOPBACK, free_port
from aquatwin.hw_adapters.video.reader import VideoFile
from aquatwin.hw_adapters.video.streaming import RtspStream
from aquatwin.workflows.count import live
from aquatwin.workflows.count.store import CountSite, Store, create_store, is_count
from aquatwin.workflows.count.watch import CountSession
from tests.missions.fishway.staging import (
    FPS,
    RedDetector,
    empty,
    grainy,
    leftward,
    rightward,
    wall,
)

AQUATWIN = """
from aquatwin.cli.app import main
from aquatwin.workflows.count import start
from tests.missions.fishway.staging import RedDetector
start.OnnxDetector = RedDetector
main()
"""
TIMEOUT_S = 120
OUTAGE_S = 3

needs_server = pytest.mark.skipif(not RtspStream.available(), reason="MediaMTX is not installed")


class PlayedCamera(AbstractContextManager):
    """Gives each (seconds later, picture or None) in turn, and keeps the time. Then Ctrl-C."""

    problem = None

    def __init__(self, script):
        self._script, self._newest, self.now_s = iter(script), None, 0.0

    def __exit__(self, *_):
        pass

    def newest(self):
        for step_s, image in self._script:
            self.now_s += step_s
            if image is not None:
                self._newest = Reading(self.now_s, image)
            return self._newest
        raise KeyboardInterrupt


@pytest.fixture
def count_played(tmp_path, monkeypatch):
    def count(script):
        camera, news = PlayedCamera(script), []
        clock = SimpleNamespace(time=lambda: camera.now_s, monotonic=lambda: camera.now_s)
        monkeypatch.setattr(live, "time", clock)
        monkeypatch.setattr(live, "Pacer", lambda: SimpleNamespace(wait=lambda _: None))
        monkeypatch.setattr(live, "write_report", lambda _: None)
        create_store(tmp_path, CountSite(upstream="left", zone=None))
        with Store(tmp_path) as store:
            watch = CountSession(store, RedDetector(), export=None)
            with pytest.raises(KeyboardInterrupt):
                live.LiveCounting(watch, camera, "camera", news.append).run()
            return store.count(), " ".join(news)

    return count


def filmed(frames):
    return [(1 / FPS, image) for image in frames]


def gaps_in(count):
    return [(gap.state, round(gap.start_s), round(gap.end_s)) for gap in count.gaps]


def test_a_frozen_picture_is_a_gap_from_when_it_froze(count_played):
    frozen = [(1, wall())] * 40
    count, news = count_played(filmed(grainy(empty(5))) + frozen + filmed(leftward()[5:]))
    assert gaps_in(count) == [("blind", pytest.approx(6, abs=1), pytest.approx(45, abs=1))]
    assert [entry.direction for entry in count.entries] == ["upstream"]
    assert "frozen" in news


def test_a_still_channel_with_sensor_noise_is_watched(count_played):
    count, news = count_played((1, image) for image in grainy(empty(6)))
    assert (count.observed_s, "frozen" in news) == (pytest.approx(60, abs=1), False)


def test_the_seconds_round_a_live_passage_are_kept_for_review(count_played, tmp_path):
    count_played(filmed(empty(2) + leftward() + empty(4)))
    assert VideoFile(tmp_path / "excerpts/000001.mp4").duration_s == pytest.approx(6, abs=0.3)


def test_an_outage_is_a_gap_and_the_fish_on_each_side_of_it_count_once(count_played):
    before = filmed(leftward())
    count, _ = count_played(before + [(1, None)] * 30 + filmed(rightward()))
    down_s = round(len(before) / FPS)
    assert gaps_in(count) == [("down", down_s, down_s + 30)]
    assert [entry.direction for entry in count.entries] == ["upstream", "downstream"]


@contextmanager
def counting(url, out):
    command = [sys.executable, "-c", AQUATWIN, "count", url, "--upstream", "left", "--out", out]
    root = Path(__file__).parents[3]
    with subprocess.Popen(command, cwd=root, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def play(stream, frames):
    for image in frames:
        stream.publish(Reading(time.monotonic(), image))
        time.sleep(1 / FPS)


def passages_in(out):
    with (out / "passages.csv").open() as file:
        return [(row["id"], row["direction"]) for row in csv.DictReader(file)]


def show_a_fish(stream, frames, out):
    """Once the counter is watching, and until it has stored the passage."""

    def wait_for(condition):
        deadline_s = time.monotonic() + TIMEOUT_S
        while time.monotonic() < deadline_s:
            play(stream, empty(0.5))
            if is_count(out):
                with Store(out) as store:
                    if condition(store.count()):
                        return
        pytest.fail("the counter did not respond")

    since_s = time.time()
    wait_for(
        lambda count: any(x.state == "watching" and x.end_s > since_s for x in count.intervals)
    )
    play(stream, frames)
    wait_for(lambda count: any(entry.time_s > since_s for entry in count.entries))


@needs_server
def test_a_stream_is_counted_until_sigterm_and_its_secret_is_kept(tmp_path):
    port, out = free_port(), tmp_path / "out"
    url = f"rtsp://{LOOPBACK}:{port}/test?token=secret"
    with RtspStream(port) as stream, counting(url, out) as counter:
        show_a_fish(stream, leftward(speed=0.4), out)
        counter.terminate()
        assert "secret" not in counter.communicate(timeout=TIMEOUT_S)[1]
        assert counter.returncode == 0
    assert passages_in(out) == [("1", "upstream")]
    assert not any(b"secret" in path.read_bytes() for path in out.glob("*.*"))


@needs_server
@pytest.mark.full
def test_no_passage_is_lost_or_doubled_when_server_and_counter_are_restarted(tmp_path):
    port, out = free_port(), tmp_path / "out"
    url = f"rtsp://{LOOPBACK}:{port}/test?token=secret"
    with counting(url, out) as first:
        with RtspStream(port) as stream:
            show_a_fish(stream, leftward(speed=0.4), out)
        server_down_s = time.time()
        time.sleep(OUTAGE_S)
        with RtspStream(port) as stream:
            show_a_fish(stream, rightward(speed=0.4), out)
            first.kill()
            counter_down_s = time.time()
            play(stream, empty(OUTAGE_S))
            with counting(url, out) as second:
                show_a_fish(stream, leftward(speed=0.4), out)
                second.terminate()
                second.communicate(timeout=TIMEOUT_S)
                assert second.returncode == 0

    assert passages_in(out) == [("1", "upstream"), ("2", "downstream"), ("3", "upstream")]
    with Store(out) as store:
        gaps = store.count().gaps
    for down_s in (server_down_s, counter_down_s):
        assert any(gap.start_s < down_s + 1 and down_s + OUTAGE_S < gap.end_s for gap in gaps)
    assert len((out / "gaps.csv").read_text().splitlines()) == 1 + len(gaps)
