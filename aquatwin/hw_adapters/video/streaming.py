"""Live H.264 on loopback, as a vehicle's camera sends it."""

import json
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Self

import av

from aquatwin.core.arrays import Image
from aquatwin.core.errors import RobotFault
from aquatwin.core.observation import Reading
from aquatwin.hw_adapters.emulation import LOOPBACK, free_port
from aquatwin.hw_adapters.pacing import happens

RTSP_SERVER = "mediamtx"
SERVER_START_S = 20.0
RTP_CLOCK = Fraction(1, 90_000)
_ENCODING = {"preset": "ultrafast", "tune": "zerolatency", "crf": "23", "g": "5", "threads": "1"}
_ACCESS_UNIT_DELIMITER = b"\x00\x00\x00\x01\x09\xf0"
_OTHER_SERVERS = ("api", "hls", "metrics", "playback", "pprof", "rtmp", "srt", "webrtc")


class _Stream:
    url: str

    def __init__(self, muxer: str, **options: str) -> None:
        self._muxer, self._options = muxer, options
        self._stack = ExitStack()
        self._encoder: av.VideoStream | None = None
        self._sent_s: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def publish(self, image: Reading[Image] | None) -> None:
        """Send a frame, unless it has been sent already."""
        if image is None or image.time_s == self._sent_s:
            return
        self._sent_s = image.time_s
        frame = av.VideoFrame.from_ndarray(image.value, format="rgb24")
        if self._encoder is None:
            self._encoder = self._open(frame.width, frame.height)
        frame.time_base = RTP_CLOCK
        frame.pts = round((time.monotonic() - self._opened_s) / RTP_CLOCK)
        for packet in self._encoder.encode(frame):
            self._container.mux(_delimited(packet))

    def _open(self, width: int, height: int) -> av.VideoStream:
        self._opened_s = time.monotonic()
        container = av.open(self._target(), "w", self._muxer, container_options=self._options)
        self._container = self._stack.enter_context(container)
        encoder = container.add_stream("libx264", options=_ENCODING)
        codec = encoder.codec_context
        codec.width, codec.height = width - width % 2, height - height % 2
        codec.time_base = RTP_CLOCK
        return encoder

    def _target(self) -> str:
        return self.url


def _delimited(packet: "av.Packet[av.VideoStream]") -> "av.Packet[av.stream.Stream]":
    """A receiver holds each frame until the next begins, which at 10 a second is 0.1 s too late."""
    ended = av.Packet(bytes(packet) + _ACCESS_UNIT_DELIMITER)
    ended.stream, ended.time_base = packet.stream, packet.time_base
    ended.pts, ended.dts, ended.is_keyframe = packet.pts, packet.dts, packet.is_keyframe
    return ended


class RtpStream(_Stream):
    """Pushed to a UDP port, as a BlueROV2 does."""

    def __init__(self, port: int | None = None) -> None:
        super().__init__("rtp")
        self.url = f"rtp://{LOOPBACK}:{port or free_port(socket.SOCK_DGRAM)}"

    def _target(self) -> str:
        return f"{self.url}?localaddr={LOOPBACK}&pkt_size=1400"


class RtspStream(_Stream):
    """Served by MediaMTX, which runs while this is entered."""

    def __init__(self, port: int | None = None) -> None:
        super().__init__("rtsp", rtsp_transport="tcp")
        self._port = port or free_port()
        self.url = f"rtsp://{LOOPBACK}:{self._port}/test"

    @staticmethod
    def available() -> bool:
        return shutil.which(RTSP_SERVER) is not None

    def __enter__(self) -> Self:
        self._stack.enter_context(_rtsp_server(self._port))
        return self


@contextmanager
def _rtsp_server(port: int) -> Iterator[None]:
    settings = dict.fromkeys(_OTHER_SERVERS, False) | {
        "rtspAddress": f"{LOOPBACK}:{port}",
        "rtspTransports": ["tcp"],
        "readTimeout": "1h",  # the camera is idle while a session is scored
        "paths": {"test": {}},
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "mediamtx.yml")
        file.write_text(json.dumps(settings), "utf-8")
        with subprocess.Popen([RTSP_SERVER, file], cwd=folder, stdout=subprocess.DEVNULL) as server:
            try:
                if not happens(lambda: _listens(port), SERVER_START_S):
                    raise RobotFault("MediaMTX did not start; version 1.11 or later is needed")
                yield
            finally:
                server.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
