"""fish:///dev/rfcomm0, fish://COM5, or fish://HOST:PORT for a serial server; then ,video=URL."""

import re
import time
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from serial import SerialBase

from aquatwin.core.commands import Command
from aquatwin.core.errors import InputError
from aquatwin.core.fish import FishCommand
from aquatwin.core.observation import Observation
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.fish.messages import decode_report, encode_command
from aquatwin.hw_adapters.fish.port import BAUD, SerialPort
from aquatwin.hw_adapters.link import DeviceState, readings_of
from aquatwin.hw_adapters.video.live import LiveCamera


class FishLink:
    """The serial link to the fish. A port has one user, so a pilot can only press Stop.

    There is nothing to arm: the fish obeys while it hears commands, and otherwise surfaces.
    """

    takes = FishCommand

    def __init__(self, address: Address) -> None:
        address.allow_options("baud")
        self._port = SerialPort(_port_name(address), _baud(address), self._hear)
        self._camera = LiveCamera(address.video) if address.video else None
        self.vital = ("depth_m", "image") if self._camera else ("depth_m",)
        self._readings: Observation | None = None
        self._stack = ExitStack()

    def connect(self) -> None:
        self._port.open()
        self._stack.callback(self._port.close)
        if self._camera:
            self._stack.enter_context(self._camera)

    def state(self) -> DeviceState:
        """A port that fails later is no fault, as a dive cuts it. Stale readings end the run."""
        if self._readings is None:
            silence = "no fish is reporting; check its power, its pairing and the baud rate"
            return DeviceState(Observation(0.0), fault=self._port.problem or silence)
        if self._camera is None:
            return DeviceState(self._readings)
        image = self._camera.newest()
        fault = None if image else self._camera.problem
        return DeviceState(replace(self._readings, image=image), fault=fault)

    def arm(self) -> None:
        pass

    def send(self, command: Command) -> None:
        assert isinstance(command, FishCommand)
        self._port.offer(encode_command(command))

    def hand_over(self) -> None:
        self._port.insist()

    def disarm(self) -> None:
        self._port.insist()

    def close(self) -> None:
        self._stack.close()

    def _hear(self, message: bytes) -> None:
        if news := decode_report(message, time.monotonic()):
            newer: dict[str, Any] = readings_of(news)
            self._readings = replace(self._readings or news, **newer)


def _port_name(address: Address) -> str:
    """As pyserial knows it."""
    if address.host and address.port and not address.path.strip("/"):
        return f"socket://{address.host}:{address.port}"
    if re.fullmatch(r"com\d+/?", address.host + address.path):
        return address.host.upper()
    if address.path.strip("/") and not address.host and "://" not in address.path:
        return address.path
    raise InputError(
        f"{address}: name the serial port, as fish:///dev/rfcomm0, fish://COM5 or fish://HOST:PORT"
    )


def _baud(address: Address) -> int:
    rates = [str(rate) for rate in SerialBase.BAUDRATES if rate >= BAUD]
    if (baud := address.options.get("baud", str(BAUD))) not in rates:
        raise InputError(f"{address}: baud must be a standard rate from {BAUD} up, such as 38400")
    return int(baud)
