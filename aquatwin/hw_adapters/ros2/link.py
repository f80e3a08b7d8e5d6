"""ros2://HOST/NAMESPACE?domain=N&surge_n=..&sway_n=..&heave_n=..&yaw_deg_s=..,video=URL."""

import math
import re
import time
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from pydantic import Field

from aquatwin.core.commands import Command, RovCommand
from aquatwin.core.errors import InputError, RobotFault
from aquatwin.core.observation import Observation, Reading
from aquatwin.core.settings import validate
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.link import DeviceState, updated
from aquatwin.hw_adapters.pacing import happens
from aquatwin.hw_adapters.ros2 import topics
from aquatwin.hw_adapters.ros2.messages import Time
from aquatwin.hw_adapters.ros2.node import MAX_DOMAIN, Node, Peer
from aquatwin.hw_adapters.ros2.pilot import Pilots
from aquatwin.hw_adapters.ros2.scale import FullScale
from aquatwin.hw_adapters.ros2.topics import IMAGE, JOY, TURN, WRENCH, Topic
from aquatwin.hw_adapters.video.live import LiveCamera

DISCOVERY_S = 2.0
PILOT_BUSY_S = 0.25  # a teleop node repeats itself sooner than this
_PILOT_TOPICS = (JOY, WRENCH, TURN)
_NAMESPACE = re.compile(r"(/[A-Za-z_]\w*)*", re.ASCII)


class Options(FullScale):
    domain: int = Field(0, ge=0, le=MAX_DOMAIN)
    """The robot's ROS_DOMAIN_ID."""


class Ros2Link:
    """ROS has no arming: a robot obeys while it is sent commands, and must stop when they cease."""

    takes = RovCommand
    vital = ("image", "depth_m", "attitude")

    def __init__(self, address: Address) -> None:
        namespace = address.path.rstrip("/")
        if not address.host or address.port or not _NAMESPACE.fullmatch(namespace):
            raise InputError(f"{address}: name the robot's computer, as ros2://HOST/NAMESPACE")
        self._options = validate(Options, address.options, address)
        self._peer = Peer(address.host, self._options.domain, namespace)
        self._camera = LiveCamera(address.video) if address.video else None
        self._motion = (WRENCH, TURN) if self._options.yaw_deg_s else (WRENCH,)
        reads = (*topics.SENSORS, *_PILOT_TOPICS, *(() if self._camera else (IMAGE,)))
        self._node = Node(self._peer, reads, topics.COMMANDS, self._hear)
        self._readings = Observation(0.0)
        self._frame_stamp: Time | None = None
        self._pilots = Pilots()
        self._sign: Reading[str | None] = Reading(-math.inf, None)
        self._driving = False
        self._stack = ExitStack()

    def connect(self) -> None:
        self._stack.enter_context(self._node)
        if self._camera:
            self._stack.enter_context(self._camera)

    def state(self) -> DeviceState:
        readings = self._readings
        if self._camera:
            readings = replace(readings, image=self._camera.newest())
        return DeviceState(readings, self._sign.value, self._fault(readings))

    def arm(self) -> None:
        if not happens(lambda: not self._unheard(), DISCOVERY_S):
            raise RobotFault(self._unheard())
        if time.monotonic() - self._sign.time_s < PILOT_BUSY_S:
            raise RobotFault(self._sign.value)
        self._sign, self._driving = Reading(-math.inf, None), True

    def send(self, command: Command) -> None:
        assert isinstance(command, RovCommand)
        self._node.publish(topics.command_posts(command, self._options))

    def hand_over(self) -> None:
        self._driving = False

    def disarm(self) -> None:
        self._driving = False

    def close(self) -> None:
        self._stack.close()

    def _unheard(self) -> str | None:
        names = [self._node.full_name(t) for t in self._motion if not self._node.is_heard(t)]
        return f"nothing subscribes to {' or '.join(names)}" if names else None

    def _fault(self, readings: Observation) -> str | None:
        for where, reading in (topics.DEPTH, readings.depth_m), (topics.IMU, readings.attitude):
            if reading is None:
                return self._silence(where)
        if readings.image is None:
            return self._camera.problem if self._camera else self._silence(IMAGE)
        return self._unheard() if self._driving else None

    def _silence(self, where: Topic) -> str:
        host, domain, _ = self._peer
        return f"no reading on {self._node.full_name(where)} from {host} in domain {domain}"

    def _hear(self, where: Topic, message: Any) -> None:
        now_s = time.monotonic()
        if where in _PILOT_TOPICS:
            if sign := self._pilots.sign_in(message):
                self._sign = Reading(now_s, sign)
        elif where != IMAGE or self._is_new_frame(message.header.stamp):
            self._readings = updated(self._readings, now_s, **topics.values_in(message))

    def _is_new_frame(self, stamp: Time) -> bool:
        """A driver may repeat its last frame for ever. One that never stamps them is believed."""
        previous, self._frame_stamp = self._frame_stamp, stamp
        return stamp != previous or not (stamp.sec or stamp.nanosec)
