"""One connection through the maker's SDK, with the SDK's traps closed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from blueye.protocol.exceptions import ResponseTimeout
from blueye.sdk import Drone

from aquatwin.core.errors import RobotFault
from aquatwin.hw_adapters.pacing import happens

FIRST_ANSWER_S = 8.0  # a drone that has just started takes 6 s
REPLY_S = 2.0


class Session(Drone):  # type: ignore[misc]
    """`http_port` is an emulator's, which may not be allowed the drone's port 80."""

    def __init__(self, host: str, http_port: int | None, *, observer: bool) -> None:
        super().__init__(ip=host, auto_connect=False)
        try:
            with _http_route(host, http_port):
                self.connect(timeout=FIRST_ANSWER_S, connect_as_observer=observer)
        except (OSError, KeyError, RuntimeError, ResponseTimeout) as error:
            with suppress(ConnectionError):
                self.disconnect()  # a failed connection leaves its watchdog running
            raise RobotFault(f"no usable Blueye drone at {host}: {error}") from error

    def ping(self, timeout: float = REPLY_S) -> None:
        """`connect` calls this first. Its later requests allow 50 ms, which Wi-Fi often exceeds."""
        client = self._req_rep_client
        ask = partial(type(client)._send_request_get_response, client)
        client._send_request_get_response = lambda request, reply, _: ask(request, reply, REPLY_S)
        super().ping(timeout)

    def close(self) -> None:
        """`disconnect` alone would drop the commands still queued, such as a last zero thrust."""
        happens(self._ctrl_client._messages_to_send.empty, REPLY_S)
        self.disconnect()


@contextmanager
def _http_route(host: str, port: int | None) -> Iterator[None]:
    """The SDK's one HTTP request obeys the environment, so keep it from the user's own proxy."""
    route = {"http_proxy": f"http://{host}:{port}", "no_proxy": "-"} if port else {"no_proxy": host}
    saved = {name: os.environ[name] for name in route if name in os.environ}
    os.environ.update(route)
    try:
        yield
    finally:
        for name in route:
            del os.environ[name]
        os.environ.update(saved)
