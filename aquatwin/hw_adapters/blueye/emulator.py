"""A Blueye drone's ports on loopback: HTTP, three ZeroMQ sockets, and RTSP."""

import json
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Self

import zmq
from blueye import protocol
from google.protobuf.message import DecodeError

from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import RobotFault
from aquatwin.core.observation import Observation
from aquatwin.hw_adapters.blueye.drone import DroneModel
from aquatwin.hw_adapters.blueye.telemetry import Message
from aquatwin.hw_adapters.emulation import LOOPBACK, FreshReadings
from aquatwin.hw_adapters.video.streaming import RtpStream, RtspStream

# The SDK has these built in, so only one emulator can run on a machine.
HTTP_PORT, TELEMETRY_PORT, REQUEST_PORT, CONTROL_PORT = 80, 5555, 5556, 5557
WAKE_S = 0.05
DRONE_INFO = {
    "sw_version": "4.0.0-emulator",
    "serial_number": "EMULATOR",
    "hardware_id": "aquatwin",
    "features": "tilt",
}


class BlueyeEmulator:
    """Automatic modes are reported as set, but it always flies with heading hold alone.

    Where MediaMTX is not installed, the video is plain RTP.
    """

    takes = RovCommand

    def __init__(self) -> None:
        self._video = RtspStream() if RtspStream.available() else RtpStream()
        self._drone = DroneModel()
        self._news = FreshReadings()
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            context = stack.enter_context(zmq.Context())
            self._telemetry = stack.enter_context(_bound(context, zmq.PUB, TELEMETRY_PORT))
            requests = stack.enter_context(_bound(context, zmq.REP, REQUEST_PORT))
            control = stack.enter_context(_bound(context, zmq.SUB, CONTROL_PORT))
            control.subscribe(b"")
            http = stack.enter_context(_info_server())
            stack.enter_context(self._video)
            threading.Thread(target=http.serve_forever, args=(WAKE_S,), daemon=True).start()
            stack.callback(http.shutdown)
            thread = threading.Thread(target=self._serve, args=(requests, control), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(self._closing.set)
            self._stack = stack.pop_all()
        port = "" if http.server_port == HTTP_PORT else f":{http.server_port}"
        self.url = f"blueye://{LOOPBACK}{port},video={self._video.url}"
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def driven(self) -> bool:
        with self._lock:
            return self._drone.in_session

    def command(self) -> RovCommand:
        with self._lock:
            return self._drone.command()

    def publish(self, observation: Observation) -> None:
        with self._lock:
            for message in self._drone.telemetry(self._news.since_last(observation), observation):
                self._telemetry.send_multipart(_frames(message))
        self._video.publish(observation.image)

    def _serve(self, requests: zmq.Socket[bytes], control: zmq.Socket[bytes]) -> None:
        while not self._closing.is_set():
            readable, _, _ = zmq.select([requests, control], [], [], WAKE_S)
            with self._lock:
                if control in readable:
                    self._drone.obey(_message(control.recv_multipart()))
                elif readable:
                    reply = self._drone.answer(_message(requests.recv_multipart()))
                    requests.send_multipart(_frames(reply))


def _frames(message: Message) -> list[bytes]:
    kind = type(message)
    return [kind.meta.full_name.encode(), kind.serialize(message)]


def _message(frames: list[bytes]) -> Message | None:
    with suppress(AttributeError, DecodeError, ValueError):
        name, payload = frames
        return getattr(protocol, name.decode().rpartition(".")[2]).deserialize(payload)
    return None


def _bound(context: zmq.Context[zmq.Socket[bytes]], kind: int, port: int) -> zmq.Socket[bytes]:
    socket = context.socket(kind)
    socket.linger = 0
    try:
        socket.bind(f"tcp://{LOOPBACK}:{port}")
    except zmq.ZMQError as error:
        socket.close()
        raise RobotFault(f"port {port} is in use; is another Blueye emulator running?") from error
    return socket


class _InfoHandler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(DRONE_INFO).encode())

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not worth printing."""


def _info_server() -> HTTPServer:
    try:
        return HTTPServer((LOOPBACK, HTTP_PORT), _InfoHandler)
    except OSError:  # port 80 is taken, or needs privileges
        return HTTPServer((LOOPBACK, 0), _InfoHandler)
