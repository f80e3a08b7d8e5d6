import time
from types import SimpleNamespace

import numpy as np
import pytest

from aquatwin.core.observation import Reading
from aquatwin.hw_adapters.emulation import free_port
from aquatwin.hw_adapters.video import live
from aquatwin.hw_adapters.video.live import LiveCamera
from aquatwin.hw_adapters.video.streaming import RtpStream, RtspStream
from aquatwin.hw_adapters.video.writer import VideoWriter
from tests.hw_adapters.bench import wait_until

ORANGE, BLUE = (200, 120, 40), (30, 90, 220)
needs_rtsp = pytest.mark.skipif(not RtspStream.available(), reason="MediaMTX is not installed")


@pytest.fixture(autouse=True)
def _short_timeout(monkeypatch):
    monkeypatch.setattr(live, "READ_TIMEOUT_S", 0.3)


def flat(colour):
    return np.full((96, 128, 3), colour, np.uint8)


def shows(camera, colour):
    frame = camera.newest()
    return frame and np.allclose(frame.value[48, 64], colour, atol=6)


def send_until_seen(stream, camera, colour):
    def seen():
        stream.publish(Reading(time.monotonic(), flat(colour)))
        return shows(camera, colour)

    wait_until(seen)


@pytest.mark.parametrize("kind", [RtpStream, pytest.param(RtspStream, marks=needs_rtsp)])
def test_a_slow_reader_gets_the_newest_frame_and_not_the_next(kind):
    with kind() as stream, LiveCamera(stream.url) as camera:
        send_until_seen(stream, camera, ORANGE)
        for number in range(40):
            stream.publish(Reading(number, flat(ORANGE if number < 35 else BLUE)))
            time.sleep(0.01)
        time.sleep(0.2)
        assert shows(camera, BLUE)
        assert 0.15 < time.monotonic() - camera.newest().time_s < 2


@needs_rtsp
def test_a_camera_that_restarts_is_found_again():
    port = free_port()
    with LiveCamera(RtspStream(port).url) as camera:
        for colour in (ORANGE, BLUE):
            with RtspStream(port) as stream:
                send_until_seen(stream, camera, colour)
            assert wait_until(lambda: camera.problem).startswith(stream.url)


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_dead_cameras_password_is_shown_nowhere(scheme, capfd, caplog):
    with LiveCamera(f"{scheme}://admin:hunter2@127.0.0.1:{free_port()}/live") as camera:
        problem = wait_until(lambda: camera.problem)
    assert "refused" in problem
    assert "hunter2" not in "".join([problem, caplog.text, *capfd.readouterr()])


def test_a_frame_that_waited_in_a_queue_is_that_old(monkeypatch):
    arrivals_s = iter([100.0, 100.1, 101.2])
    monkeypatch.setattr(live, "time", SimpleNamespace(monotonic=lambda: next(arrivals_s)))
    frames = [SimpleNamespace(time=t, to_ndarray=lambda format: flat(BLUE)) for t in (5, 5.1, 5.2)]
    stamps_s = [frame.time_s for frame in live._by_camera_clock(frames)]
    assert stamps_s == pytest.approx([100.0, 100.1, 100.2], abs=0.01)


def test_a_file_plays_once_at_its_own_speed(tmp_path):
    with VideoWriter(tmp_path / "clip.mp4", fps=10) as writer:
        for colour in (*[ORANGE] * 4, BLUE):
            writer.write(flat(colour))
    started_s = time.monotonic()
    with LiveCamera(str(tmp_path / "clip.mp4")) as camera:
        assert wait_until(lambda: camera.problem).endswith("the video ended")
    assert time.monotonic() - started_s >= 0.4
    assert shows(camera, BLUE)


def test_a_usb_cameras_frames_come_as_red_green_blue(monkeypatch):
    webcam = SimpleNamespace(read=lambda: (True, flat(ORANGE[::-1])), release=lambda: None)
    monkeypatch.setattr(live.cv2, "VideoCapture", {3: webcam}.get)
    with LiveCamera("usb://3") as camera:
        assert wait_until(lambda: shows(camera, ORANGE))
