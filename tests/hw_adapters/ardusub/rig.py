"""ArduSub, emulated or as SITL, with its hull held still, a tether to cut and a pilot's station."""

import os
import socket
import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.core.autopilot import HullState
from aquatwin.core.observation import Observation, Reading
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.ardusub.emulator import ArduSubEmulator
from aquatwin.hw_adapters.ardusub.port import MavlinkPort
from aquatwin.hw_adapters.ardusub.sitl.emulator import SitlEmulator
from aquatwin.hw_adapters.pacing import Pacer
from aquatwin.hw_adapters.schemes import make_link
from tests.hw_adapters.bench import PERIOD_S, STEADY, wait_until

LOOPBACK = "127.0.0.1"
STILL = HullState(np.array([0.0, 0.0, 2.0]), *np.zeros((3, 3)))
GAIN_DOWN, BRIGHTER = 1 << 12, 1 << 14


def sitl_program():
    if not (program := os.environ.get("AQUATWIN_SITL")):
        pytest.skip("set AQUATWIN_SITL to the path of ArduSub's SITL program")
    return Path(program)


@contextmanager
def repeating(work, period_s):
    done = threading.Event()

    def repeat():
        pacer = Pacer()
        while not done.is_set():
            work()
            pacer.wait(period_s)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


class Station:
    """As Cockpit: a heartbeat each second, and the joystick every 40 ms, moved or not."""

    def __init__(self):
        self.vehicle = None
        self.alive, self.joystick = True, True
        self.forward = self.buttons = self._ticks = 0
        self.port = MavlinkPort((LOOPBACK, 0), 255, 190, self._hear)

    def tick(self):
        if self.vehicle and self.alive:
            if self._ticks % 25 == 0:
                self.send(mavlink.MAVLink_heartbeat_message(6, 8, 0, 0, 0, 3))
            if self.joystick:
                axes = (self.forward, 0, 500, 0)
                self.send(mavlink.MAVLink_manual_control_message(1, *axes, self.buttons))
            self._ticks += 1

    def send(self, message):
        self.port.send(message, self.vehicle)

    def press(self, button):
        for buttons in (button, 0):
            self.buttons = buttons
            time.sleep(0.2)

    def set(self, name, value):
        self.send(mavlink.MAVLink_param_set_message(1, 1, name.encode(), value, 9))

    def _hear(self, message, sender):
        self.vehicle = self.vehicle or sender


class Tether:
    """Carries the adapter's MAVLink, and notes what the vehicle says."""

    def __init__(self, from_vehicle, to_adapter):
        self.cut, self.texts, self.named = False, [], {}
        self._adapter, self._vehicle = to_adapter, None
        self.port = MavlinkPort(from_vehicle, 0, 0, self._carry)

    def _carry(self, message, sender):
        if sender != self._adapter:
            self._vehicle = sender
        if message.get_type() == "STATUSTEXT":
            self.texts.append(message.text)
        if message.get_type() == "NAMED_VALUE_FLOAT":
            self.named[message.name] = message.value
        if not self.cut:
            self.port.forward(message, self._vehicle if sender == self._adapter else self._adapter)


class Rig:
    def __init__(self, firmware, folder):
        self.station, self.frozen = Station(), set()
        self._observation, self._folder = Observation(0.0), folder
        if firmware == "sitl":
            self.emulator = SitlEmulator(sitl_program(), self.station.port.local[1])
        else:
            self.emulator = ArduSubEmulator()

    def __enter__(self):
        with ExitStack() as stack:
            stack.enter_context(self.emulator)
            address = Address.parse(self.emulator.url)
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
                probe.bind((LOOPBACK, 0))
                self._address = replace(address, port=probe.getsockname()[1])
            self.tether = Tether((LOOPBACK, address.port), (LOOPBACK, self._address.port))
            for port in (self.station.port, self.tether.port):
                port.start()
                stack.callback(port.close)
            if isinstance(self.emulator, SitlEmulator):
                self.emulator.prepare(self._folder, STILL)
            else:
                self.station.vehicle = self.emulator.port.local
            stack.enter_context(repeating(self._serve, 0.0))
            stack.enter_context(repeating(self.station.tick, 0.04))
            wait_until(lambda: self.station.vehicle)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def link(self):
        return make_link(self._address)

    def mean(self, name, duration_s):
        """Of a field of what the thrusters are doing."""
        values = []
        with repeating(lambda: values.append(getattr(self.emulator.command(), name)), 0.003):
            time.sleep(duration_s)
        return np.mean(values)

    def _serve(self):
        self.emulator.hold(STILL, PERIOD_S)
        now_s = self._observation.time_s + PERIOD_S
        live = {k: Reading(now_s, v) for k, v in STEADY.items() if k not in self.frozen}
        self._observation = replace(self._observation, time_s=now_s, **live)
        self.emulator.publish(self._observation)
