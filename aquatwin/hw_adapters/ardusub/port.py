"""MAVLink over one UDP socket."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

from pymavlink.dialects.v20 import ardupilotmega as mavlink

Message: TypeAlias = Any  # pymavlink makes a class for each kind
Endpoint = tuple[str, int]

GROUND_STATION = 255  # ArduSub ignores sticks from any other system (SYSID_MYGCS)
_LARGEST_DATAGRAM = 65535
_WAKE_S = 0.1
_COMMAND_PARAMETERS = 7


def command_long(target: tuple[int, int], command: int, *given: float) -> Message:
    """For a system and component. Parameters that are not given are zero."""
    parameters = (*given, *[0.0] * (_COMMAND_PARAMETERS - len(given)))
    return mavlink.MAVLink_command_long_message(*target, command, 0, *parameters)


class MavlinkPort:
    """Messages may be split across datagrams, or lie between stretches of noise."""

    def __init__(
        self,
        local: Endpoint,
        system: int,
        component: int,
        hear: Callable[[Message, Endpoint], None],
    ) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind(local)
        except OSError:
            self._socket.close()
            raise
        self._socket.settimeout(_WAKE_S)
        self.local: Endpoint = self._socket.getsockname()
        self._codec = mavlink.MAVLink(None, system, component)
        self._codec.robust_parsing = True
        self._hear = hear
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._listen, name="mavlink", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def send(self, message: Message, to: Endpoint) -> None:
        self._socket.sendto(message.pack(self._codec), to)
        self._codec.seq = (self._codec.seq + 1) % 256

    def forward(self, message: Message, to: Endpoint) -> None:
        """Another's message, as it came."""
        self._socket.sendto(message.get_msgbuf(), to)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._socket.close()

    def _listen(self) -> None:
        while not self._closing.is_set():
            with suppress(OSError):  # nothing arrived, or the network is down for now
                data, sender = self._socket.recvfrom(_LARGEST_DATAGRAM)
                for message in self._codec.parse_buffer(data) or ():
                    self._hear(message, sender)
