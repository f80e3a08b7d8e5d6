"""Cyclone opens its receiving ports on every interface, and has no setting against that."""

import socket
import sys
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path


def confine_to_loopback(ports: Container[int]) -> None:
    """Make this process's sockets on those ports deaf to the network. It takes Linux 5.7."""
    if sys.platform == "linux":
        for receiver in open_receivers(ports):
            with suppress(PermissionError):  # an older kernel, or it is confined already
                receiver.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")


def open_receivers(ports: Container[int]) -> Iterator[socket.socket]:
    """This process's UDP sockets that are bound to one of those ports, with no address."""
    for file in filter(Path.is_socket, Path("/proc/self/fd").iterdir()):
        # Another thread may close one meanwhile.
        with suppress(OSError), socket.socket(fileno=socket.dup(int(file.name))) as found:
            if (found.family, found.type) == (socket.AF_INET, socket.SOCK_DGRAM):
                host, port = found.getsockname()
                if host == "0.0.0.0" and port in ports:
                    yield found
