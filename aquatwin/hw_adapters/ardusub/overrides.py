"""Sharing the RC channels with a pilot's station.

ArduSub reads its channels 50 times a second and obeys whoever wrote them last. A station writes
them 25 times a second even at rest, and routers hide its messages from us. But the vehicle reports
what it read, so a report that we did not send shows the pilot's sticks.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from aquatwin.core.commands import RovCommand
from aquatwin.hw_adapters.ardusub.channels import ChannelMap, Pulses
from aquatwin.hw_adapters.pacing import happens

KEEP_ALIVE_S = 0.15  # long enough for a station's message to stand and be reported
REPEAT_S = 0.01  # while a station competes, so that ours is nearly always the last
CONTEST_S = 0.4  # with no sight of the station for this long, the repeats stop until it shows
SENT_KEPT = 40  # some seconds of commands: longer than a report takes
SHARE_REPORTS = 100  # over which the station's share of the reports is averaged
MAX_SCALE = 1.5
CONFIRM_S = 0.05


class Overrides:
    """Sends our pulses, and makes up for the share of the time that a centred stick takes."""

    def __init__(self, transmit: Callable[[Pulses], None]) -> None:
        self.echoed_s = -math.inf  # when the vehicle last reported pulses of ours
        self.sighted_s = -math.inf  # and when it last reported a station's
        self._transmit = transmit
        self._sent = deque([Pulses()], maxlen=SENT_KEPT)
        self._command: RovCommand | None = None
        self._echo: Pulses | None = None
        self._sent_s = -math.inf
        self._our_share = 1.0
        self._lock = threading.RLock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._repeat, name="overrides", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def drive(self, command: RovCommand, channels: ChannelMap) -> None:
        with self._lock:
            if command != self._command or time.monotonic() - self._sent_s > KEEP_ALIVE_S:
                self.send(channels.pulses(command, 1 / max(self._our_share, 1 / MAX_SCALE)))
                self._command = command

    def send(self, pulses: Pulses) -> None:
        """Once, with no repeats."""
        with self._lock:
            self._command, self._sent_s = None, time.monotonic()
            self._sent.append(pulses)
            self._transmit(pulses)

    def confirm(self, pulses: Pulses, within_s: float) -> bool:
        """Send them until the vehicle reports them."""
        self._echo = None
        for _ in range(round(within_s / CONFIRM_S)):
            self.send(pulses)
            if happens(lambda: self._echo == pulses, CONFIRM_S):
                return True
        return False

    def stop_repeating(self) -> None:
        with self._lock:
            self._command = None

    def is_foreign(self, reported: Pulses) -> bool:
        """Takes note of each report of the channels."""
        with self._lock:
            # A centred stick looks like any neutral that we sent a while ago.
            ours = reported == self._sent[-1] or (reported != Pulses() and reported in self._sent)
            if ours:
                self._echo, self.echoed_s = reported, time.monotonic()
            if self._command is not None and self._sent[-1] != Pulses():
                self._our_share += (ours - self._our_share) / SHARE_REPORTS
                self.sighted_s = self.sighted_s if ours else time.monotonic()
            return not ours

    def _repeat(self) -> None:
        while not self._closing.wait(REPEAT_S):
            with self._lock, suppress(OSError):  # the next command meets the same error
                now_s = time.monotonic()
                current = self._command is not None and now_s - self._sent_s < 2 * KEEP_ALIVE_S
                if current and now_s - self.sighted_s < CONTEST_S:
                    self._transmit(self._sent[-1])
