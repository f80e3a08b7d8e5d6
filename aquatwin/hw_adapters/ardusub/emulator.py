"""An ArduSub vehicle's side of MAVLink, with its camera pushing RTP."""

import math
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Self

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.core.arrays import Floats
from aquatwin.core.autopilot import HullState
from aquatwin.core.commands import RovCommand
from aquatwin.core.observation import Observation
from aquatwin.hw_adapters.ardusub.firmware import frame
from aquatwin.hw_adapters.ardusub.firmware.autopilot import EmulatedAutopilot
from aquatwin.hw_adapters.ardusub.firmware.streams import Streams
from aquatwin.hw_adapters.ardusub.port import Endpoint, MavlinkPort, Message
from aquatwin.hw_adapters.emulation import LOOPBACK, free_port
from aquatwin.hw_adapters.pacing import Pacer
from aquatwin.hw_adapters.video.streaming import RtpStream

SYSTEM = AUTOPILOT = 1
LOOP_S = 0.02  # in which the firmware reads its channels once
STALLED_S = 0.25  # with no news from the twin for this long, telemetry stops
CLIENT_GONE_S = 3.0


class ArduSubEmulator:
    """A BlueROV2 Heavy's ArduSub 4.5. Anyone may write to `port`; it streams to `topside`."""

    takes = RovCommand
    rate_hz = 100.0
    fits = staticmethod(frame.fits)

    def __init__(self) -> None:
        self.autopilot = EmulatedAutopilot()
        self.streams = Streams(self.autopilot)
        self.topside: Endpoint = (LOOPBACK, free_port(socket.SOCK_DGRAM))
        self._video = RtpStream()
        self.url = f"ardusub://{LOOPBACK}:{self.topside[1]},video={self._video.url}"
        self._sensed = Observation(0.0)
        self._sensed_s = self._heard_s = -math.inf
        self._pacer = Pacer()
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(self._video)
            self.port = MavlinkPort((LOOPBACK, 0), SYSTEM, AUTOPILOT, self._hear)
            self.port.start()
            stack.callback(self.port.close)
            loop = threading.Thread(target=self._loop, name="ardusub", daemon=True)
            loop.start()
            stack.callback(loop.join)
            stack.callback(self._closing.set)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def driven(self) -> bool:
        with self._lock:
            if not self.autopilot.armed and time.monotonic() - self._heard_s > CLIENT_GONE_S:
                self.autopilot.in_session = False
            return self.autopilot.in_session

    def command(self) -> RovCommand:
        with self._lock:
            return self.autopilot.command()

    def publish(self, observation: Observation) -> None:
        self._sensed, self._sensed_s = observation, time.monotonic()
        self._video.publish(observation.image)

    def hold(self, hull: HullState, duration_s: float) -> None:
        self._pacer.wait(duration_s)

    def exchange(self, hull: HullState, dt_s: float) -> Floats:
        self._pacer.wait(dt_s)
        with self._lock:
            return frame.signals(self.autopilot.motors_us(hull, dt_s))

    def _loop(self) -> None:
        pacer = Pacer()
        while not self._closing.is_set():
            pacer.wait(LOOP_S)
            with self._lock:
                self.autopilot.read_inputs()
                if time.monotonic() - self._sensed_s < STALLED_S:
                    for message in self.streams.due(self._sensed, LOOP_S):
                        self.port.send(message, self.topside)

    def _hear(self, message: Message, sender: Endpoint) -> None:
        """As a router does, it passes on what is addressed to nobody, and hides the rest."""
        target = getattr(message, "target_system", getattr(message, "target", 0))
        if message.get_type() == "BAD_DATA" or target not in (0, SYSTEM):
            return
        if not target and sender != self.topside:
            self.port.forward(message, self.topside)
        with self._lock:
            self._heard_s = time.monotonic()
            for answer in self._answers(message):
                self.port.send(answer, sender)

    def _answers(self, message: Message) -> Iterator[Message]:
        match message.get_type():
            case "REQUEST_DATA_STREAM":
                rate_hz = message.req_message_rate if message.start_stop else 0
                self.streams.request(message.req_stream_id, rate_hz)
            case "COMMAND_LONG" if message.command == mavlink.MAV_CMD_SET_MESSAGE_INTERVAL:
                yield from self.streams.set_interval(round(message.param1), message.param2)
            case _:
                yield from self.autopilot.hear(message)
