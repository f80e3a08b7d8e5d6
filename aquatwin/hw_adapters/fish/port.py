"""Messages over a serial port that may come and go, as a Bluetooth one does."""

import threading
import time
from collections import deque
from collections.abc import Callable

import serial

from aquatwin.hw_adapters.fish.framing import Deframer, framed
from aquatwin.hw_adapters.pacing import POLL_S, happens

BAUD = 9600
BITS_A_BYTE = 10  # with the start bit and the stop bit
REPEAT_S = 0.2  # a fish loses the link only if ten in a row go astray
REOPEN_S = 0.5
STUCK_S = 1.0  # a port that takes longer than this over one frame is not waited for
_READ_BYTES = 4096


class SerialPort:
    """A serial port that queues only the newest message, so that none goes out late.

    A thread does all the waiting, and opens the port again whenever it fails.
    """

    def __init__(self, name: str, baud: int, hear: Callable[[bytes], None]) -> None:
        self.problem: str | None = None  # why the port is not open
        self._name, self._baud, self._hear = name, baud, hear
        self._waiting: deque[bytes] = deque(maxlen=1)
        self._offered = self._written = b""
        self._written_s = self._clear_s = 0.0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_open, name="serial", daemon=True)

    def open(self) -> None:
        """The first failure is raised: it is most likely a wrong name."""
        self._port = serial.serial_for_url(
            self._name, self._baud, timeout=POLL_S, write_timeout=STUCK_S, exclusive=True
        )
        self._thread.start()

    def offer(self, message: bytes) -> None:
        """Send this once the line is clear, unless it has only just been sent."""
        self._offered = message
        self._waiting.append(message)

    def insist(self) -> None:
        """See the last message out, and once more in case it is lost."""
        if self._offered and happens(lambda: not self._waiting, STUCK_S):
            self.offer(self._offered)
            happens(lambda: not self._waiting, STUCK_S)

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join(STUCK_S)

    def _keep_open(self) -> None:
        while not self._closing.is_set():
            try:
                with self._port:
                    self.problem = None
                    self._converse()
            except OSError as error:
                self.problem = f"{self._name}: {error.strerror or error}"
                self._closing.wait(REOPEN_S)

    def _converse(self) -> None:
        deframer = Deframer()
        while not self._closing.is_set():
            self._write_if_due()
            for message in deframer.feed(self._port.read(_READ_BYTES)):
                self._hear(message)

    def _write_if_due(self) -> None:
        now_s = time.monotonic()
        due_s = self._written_s + REPEAT_S if self._offered == self._written else self._clear_s
        # A radio that is out of reach leaves bytes waiting. A socket cannot tell.
        if self._waiting and now_s >= due_s and not getattr(self._port, "out_waiting", 0):
            self._written, self._written_s = self._waiting.pop(), now_s
            frame = framed(self._written)
            self._clear_s = now_s + len(frame) * BITS_A_BYTE / self._baud
            self._port.write(frame)
