"""Against a real RTSP server on loopback, with the counter in a process of its own."""

import csv
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from aquatwin.core.observation import Reading
from aquatwin.hw_adapters.emulation import LOOPBACK, free_port
from aquatwin.hw_adapters.video.streaming import RtspStream
from aquatwin.workflows.count.store import Store, is_count
from tests.missions.fishway.staging import FPS, empty, leftward, rightward

AQUATWIN = """
from aquatwin.cli.app import main
from aquatwin.workflows.count import start
from tests.missions.fishway.staging import RedDetector
start.OnnxDetector = RedDetector
main()
"""
PATIENCE_S = 120
OUTAGE_S = 3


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


def show_a_fish(stream, frames, out):
    """Once the counter is watching, and until it has stored the passage."""

    def wait_for(condition):
        deadline_s = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline_s:
            play(stream, empty(0.5))
            if is_count(out):
                with Store(out) as store:
                    if condition(store.count()):
                        return
        pytest.fail("the counter did not respond")

    since_s = time.time()
    wait_for(lambda count: any(x.state == "watching" and x.end_s > since_s for x in count.spells))
    play(stream, frames)
    wait_for(lambda count: any(entry.time_s > since_s for entry in count.entries))


@pytest.mark.skipif(not RtspStream.available(), reason="MediaMTX is not installed")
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
                assert "secret" not in second.communicate(timeout=PATIENCE_S)[1]
                assert second.returncode == 0

    with (out / "passages.csv").open() as file:
        rows = [(row["id"], row["direction"]) for row in csv.DictReader(file)]
    assert rows == [("1", "upstream"), ("2", "downstream"), ("3", "upstream")]
    with Store(out) as store:
        gaps = store.count().gaps
    for down_s in (server_down_s, counter_down_s):
        assert any(gap.start_s < down_s + 1 and down_s + OUTAGE_S < gap.end_s for gap in gaps)
    assert len((out / "gaps.csv").read_text().splitlines()) == 1 + len(gaps)
    assert not any(b"secret" in path.read_bytes() for path in out.glob("*.*"))
