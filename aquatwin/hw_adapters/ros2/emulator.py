"""The twin as a ROS 2 robot, on loopback."""

import math
import socket
import time
from contextlib import suppress
from typing import Any, Self
from urllib.parse import urlencode

from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import RobotFault
from aquatwin.core.observation import Observation
from aquatwin.hw_adapters.emulation import LOOPBACK, FreshReadings
from aquatwin.hw_adapters.link import is_finite
from aquatwin.hw_adapters.ros2 import topics
from aquatwin.hw_adapters.ros2.node import Node, Peer, discovery_port
from aquatwin.hw_adapters.ros2.scale import FullScale
from aquatwin.hw_adapters.ros2.topics import TURN, WRENCH, Topic

NAMESPACE = "/twin"
# Not 0, where a real robot would be. Past 101, DDS's ports are among those that Linux hands out.
DOMAINS = range(42, 102)
COMMAND_TIMEOUT_S = 1.0


class Ros2Emulator:
    """A wrench or a turn rate lasts until the next one, or until it times out."""

    takes = RovCommand

    def __init__(self, scale: FullScale) -> None:
        self._scale = scale
        self._news = FreshReadings()
        self._command = RovCommand()
        self._heard_s = {WRENCH: -math.inf, TURN: -math.inf}
        self._driven = False

    def __enter__(self) -> Self:
        self.peer = Peer(LOOPBACK, _free_domain(), NAMESPACE)
        self._node = Node(self.peer, topics.COMMANDS, (*topics.SENSORS, topics.IMAGE), self._hear)
        self._node.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._node.__exit__(*exception)

    @property
    def url(self) -> str:
        scale = {name: f"{full:g}" for name, full in self._scale if full is not None}
        return f"ros2://{LOOPBACK}{NAMESPACE}?{urlencode({'domain': self.peer.domain, **scale})}"

    @property
    def driven(self) -> bool:
        paused = self._driven and any(map(self._node.is_published, self._heard_s))
        self._driven = paused or any(map(self._is_live, self._heard_s))
        return self._driven

    def command(self) -> RovCommand:
        command = self._command
        for where, rest in topics.command_posts(RovCommand(), self._scale):
            if where in self._heard_s and not self._is_live(where):
                command = topics.obeyed(command, where, rest, self._scale)
        return command

    def publish(self, observation: Observation) -> None:
        news = self._news.since_last(observation)
        self._node.publish(topics.sensor_posts(news, observation, time.time()))

    def _is_live(self, where: Topic) -> bool:
        return time.monotonic() - self._heard_s[where] < COMMAND_TIMEOUT_S

    def _hear(self, where: Topic, message: Any) -> None:
        if is_finite(command := topics.obeyed(self._command, where, message, self._scale)):
            self._command = command
            if where in self._heard_s:
                self._heard_s[where] = time.monotonic()


def _free_domain() -> int:
    """One with no participant on this computer, so that two twins never share a client."""
    for domain in DOMAINS:
        with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.bind((LOOPBACK, discovery_port(domain)))
            return domain
    raise RobotFault(f"DDS domains {DOMAINS[0]} to {DOMAINS[-1]} are all in use")
