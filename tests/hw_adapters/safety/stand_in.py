"""A link to nothing, which notes what it is told."""

import time

from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import RobotFault
from aquatwin.core.observation import Observation
from aquatwin.hw_adapters.link import DeviceState, updated
from tests.hw_adapters.bench import STEADY


class StandInLink:
    vital = ("image", "depth_m")

    def __init__(self, address=None, takes=RovCommand, clock=time.monotonic):
        self.takes, self._clock = takes, clock
        self.values = dict(STEADY)  # remove one to freeze it
        self.pilot = self.fault = self.refusal = None
        self.armed = False
        self.sent = []
        self._readings = Observation(0.0)

    def connect(self):
        pass

    def state(self):
        self._readings = updated(self._readings, self._clock(), **self.values)
        return DeviceState(self._readings, self.pilot, self.fault)

    def arm(self):
        if self.refusal:
            raise RobotFault(self.refusal)
        self.armed, self.pilot = True, None

    def send(self, command):
        self.sent.append(command)

    def hand_over(self):
        pass

    def disarm(self):
        self.armed = False

    def close(self):
        pass
