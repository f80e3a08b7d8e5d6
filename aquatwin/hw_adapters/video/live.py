"""Live cameras: always the newest frame, stamped with when it was taken."""

import io
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import av
import cv2
import numpy as np
from av.container import InputContainer

from aquatwin.core.arrays import Image
from aquatwin.core.errors import InputError
from aquatwin.core.observation import Reading
from aquatwin.hw_adapters.address import redacted
from aquatwin.hw_adapters.video.reader import VideoFile

OPEN_TIMEOUT_S = 4.0
READ_TIMEOUT_S = 2.0
RETRY_S = (0.2, 5.0)  # the first and the longest wait before reconnecting
CLOCK_DRIFT = 0.01  # a camera's clock may lose this share of time before its frames count as late

_LOW_DELAY = {"probesize": "32", "max_delay": "50000", "buffer_size": "4194304"}
_RTP_DESCRIPTION = "v=0\nc=IN IP4 {host}\nm=video {port} RTP/AVP 96\na=rtpmap:96 H264/90000\n"

Frames = Iterator[Reading[Image]]


class LiveCamera:
    """rtsp://, http://, rtp://HOST:PORT, usb://N, or a video file played once at its own speed.

    A thread reads without pause, because frames that wait in a buffer are seconds old when used.
    Stamps are those of `time.monotonic()`.
    """

    def __init__(self, url: str) -> None:
        self.problem: str | None = None  # why no frames are arriving
        self._name = redacted(url)
        self._source = _source(url)
        self._reconnects = "://" in url
        self._newest: Reading[Image] | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._read, name="camera", daemon=True)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self) -> None:
        self._thread.start()

    def newest(self) -> Reading[Image] | None:
        return self._newest

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join()

    def _read(self) -> None:
        retry_s = RETRY_S[0]
        while True:
            try:
                for frame in self._source():
                    self._newest, self.problem, retry_s = frame, None, RETRY_S[0]
                    if self._closing.is_set():
                        return
                self.problem = f"{self._name}: the video ended"
            except (av.FFmpegError, OSError) as error:
                # The error's full text would hold the address, password and all.
                cause = "no answer" if isinstance(error, av.ExitError) else error.strerror
                self.problem = f"{self._name}: {cause}"
            if not self._reconnects or self._closing.wait(retry_s):
                return
            retry_s = min(2 * retry_s, RETRY_S[1])


def _source(url: str) -> Callable[[], Frames]:
    # A mistyped address is no file, or the message would show its password.
    if "://" not in url and (redacted(url) == url or Path(url).exists()):
        return partial(_file_frames, VideoFile(Path(url)))
    scheme, _, rest = url.partition("://")
    if scheme in ("rtsp", "rtsps") and rest:
        return partial(_rtsp_frames, url)
    if scheme in ("http", "https") and rest:
        return partial(_http_frames, url)
    if scheme == "usb" and rest.isdecimal():
        return partial(_usb_frames, int(rest))
    with suppress(ValueError):
        parts = urlsplit(url)
        if scheme == "rtp" and parts.hostname and parts.port:
            return partial(_rtp_frames, parts.hostname, parts.port)
    raise InputError(
        f"{redacted(url)}: a camera is rtsp://..., http://..., rtp://HOST:PORT, usb://N or a file"
    )


def _rtsp_frames(url: str) -> Frames:
    with _open(url, "rtsp", rtsp_transport="tcp") as container:
        yield from _by_camera_clock(_decoded(container))


def _rtp_frames(host: str, port: int) -> Frames:
    description = io.BytesIO(_RTP_DESCRIPTION.format(host=host, port=port).encode())
    with _open(description, "sdp", protocol_whitelist="udp,rtp", localaddr=host) as container:
        yield from _by_camera_clock(_decoded(container))


def _http_frames(url: str) -> Frames:
    """Motion JPEG carries no times."""
    with _open(url, None) as container:
        for frame in _decoded(container):
            yield Reading(time.monotonic(), _rgb(frame))


def _usb_frames(index: int) -> Frames:
    capture = cv2.VideoCapture(index)
    try:
        while (frame := capture.read())[0]:
            yield Reading(time.monotonic(), np.asarray(cv2.cvtColor(frame[1], cv2.COLOR_BGR2RGB)))
    finally:
        capture.release()
    raise OSError(0, "no such camera, or it is in use")


def _file_frames(video: VideoFile) -> Frames:
    started_s = time.monotonic()
    for frame in video.frames():
        time.sleep(max(0.0, started_s + frame.time_s - time.monotonic()))
        yield Reading(started_s + frame.time_s, frame.image)


def _open(source: str | io.BytesIO, demuxer: str | None, **options: str) -> InputContainer:
    timeouts_s = (OPEN_TIMEOUT_S, READ_TIMEOUT_S)
    return av.open(source, "r", format=demuxer, options=_LOW_DELAY | options, timeout=timeouts_s)


def _decoded(container: InputContainer) -> Iterator[av.VideoFrame]:
    if not container.streams.video:
        raise OSError(0, "the stream has no video")
    for packet in container.demux(container.streams.video[0]):
        with suppress(av.InvalidDataError):  # as after a lost packet, until the next key frame
            yield from (frame for frame in packet.decode() if not frame.is_corrupt)


def _by_camera_clock(frames: Iterable[av.VideoFrame]) -> Frames:
    """A frame that took longer than the quickest one did, on the way or in a queue, is that old."""
    quickest_s, previous_s = math.inf, -math.inf
    for frame in frames:
        now_s, taken_s = time.monotonic(), frame.time
        if taken_s is None or taken_s <= previous_s:
            quickest_s, previous_s = math.inf, -math.inf
            yield Reading(now_s, _rgb(frame))
            continue
        quickest_s = min(quickest_s + CLOCK_DRIFT * (taken_s - previous_s), now_s - taken_s)
        previous_s = taken_s
        yield Reading(taken_s + quickest_s, _rgb(frame))


def _rgb(frame: av.VideoFrame) -> Image:
    return np.asarray(frame.to_ndarray(format="rgb24"), np.uint8)
