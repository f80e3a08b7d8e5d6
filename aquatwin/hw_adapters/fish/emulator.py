"""The fish's side of its serial line, on a loopback socket that is as slow as 9600 baud."""

import math
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Self

from aquatwin.controllers.fish.onboard import MAX_DIVE_S, SILENCE_S, TICK_S
from aquatwin.core.fish import FishCommand
from aquatwin.core.observation import Observation, Reading
from aquatwin.hw_adapters.emulation import LOOPBACK, FreshReadings
from aquatwin.hw_adapters.fish.framing import Deframer, framed
from aquatwin.hw_adapters.fish.messages import decode_command, encode_report
from aquatwin.hw_adapters.fish.port import BAUD, BITS_A_BYTE
from aquatwin.hw_adapters.link import readings_of
from aquatwin.hw_adapters.pacing import Pacer
from aquatwin.hw_adapters.safety.limits import made_safe
from aquatwin.hw_adapters.video.streaming import RtpStream

BYTES_A_SECOND = BAUD // BITS_A_BYTE
SLICE_BYTES = 16  # passed on at a time, so that every frame arrives in pieces


class SlowLine:
    """Serves one client at a time. What is sent with none connected, or too fast, is lost."""

    def __init__(self, hear: Callable[[bytes], None]) -> None:
        self.in_use = False  # from a client's first message until it hangs up
        self._hear = hear
        self._unsent = bytearray()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="line", daemon=True)

    def __enter__(self) -> Self:
        self._server = socket.create_server((LOOPBACK, 0))
        self._server.settimeout(TICK_S)
        self.port: int = self._server.getsockname()[1]
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self._thread.join()
        self._server.close()

    def send(self, data: bytes) -> bool:
        """Whether the line had room."""
        if has_room := len(self._unsent) < BYTES_A_SECOND * TICK_S:
            self._unsent += data
        return has_room

    def _serve(self) -> None:
        while not self._closing.is_set():
            with suppress(OSError), self._server.accept()[0] as client:
                client.setblocking(False)
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                self._unsent.clear()
                self._converse(client)
            self.in_use = False

    def _converse(self, client: socket.socket) -> None:
        pacer, deframer = Pacer(), Deframer()
        while not self._closing.is_set():
            pacer.wait(SLICE_BYTES / BYTES_A_SECOND)
            with suppress(BlockingIOError):
                del self._unsent[: client.send(self._unsent[:SLICE_BYTES])]
                if not (data := client.recv(SLICE_BYTES)):
                    return
                for message in deframer.feed(data):
                    self._hear(message)
                    self.in_use = True


class FishEmulator:
    """The twin behind it runs the on-board logic, so this only says what has been heard."""

    takes = FishCommand

    def __init__(self, camera: bool = False) -> None:
        self.line = SlowLine(self._hear)
        self._video = RtpStream() if camera else None
        self._news = FreshReadings()
        self._heard = Reading(-math.inf, FishCommand())

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(self.line)
            if self._video:
                stack.enter_context(self._video)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def url(self) -> str:
        video = f",video={self._video.url}" if self._video else ""
        return f"fish://{LOOPBACK}:{self.line.port}{video}"

    @property
    def driven(self) -> bool:
        command = self.command()
        return self.line.in_use or command != made_safe(command)

    def command(self) -> FishCommand:
        """The last command, or after a silence what is left of its dive."""
        command, silent_s = self._heard.value, time.monotonic() - self._heard.time_s
        if silent_s <= SILENCE_S:
            return command
        left_s = min(command.dive_s, MAX_DIVE_S) - silent_s
        if command.depth_m is not None and left_s > 0:
            return FishCommand(depth_m=command.depth_m, dive_s=left_s)
        return FishCommand()

    def publish(self, observation: Observation) -> None:
        news = replace(self._news.since_last(observation), image=None)
        if readings_of(news):
            self.line.send(framed(encode_report(news)))
        if self._video:
            self._video.publish(observation.image)

    def _hear(self, message: bytes) -> None:
        if command := decode_command(message):
            self._heard = Reading(time.monotonic(), command)
