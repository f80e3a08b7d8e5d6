"""A BlueROV2 Heavy whose autopilot is SITL, in lockstep with the twin."""

import math
import shlex
import socket
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, RotationSpline

from aquatwin.core.arrays import Floats
from aquatwin.core.autopilot import HullState
from aquatwin.core.commands import RovCommand
from aquatwin.core.errors import InputError
from aquatwin.core.observation import Observation
from aquatwin.core.storage.files import write_text
from aquatwin.hw_adapters.ardusub.firmware import frame
from aquatwin.hw_adapters.ardusub.firmware.streams import depth_has_failed
from aquatwin.hw_adapters.ardusub.port import Endpoint, MavlinkPort, Message, command_long
from aquatwin.hw_adapters.ardusub.sitl import launch
from aquatwin.hw_adapters.ardusub.sitl.backend import JsonBackend
from aquatwin.hw_adapters.ardusub.telemetry import STABILIZE, ArduSubTelemetry
from aquatwin.hw_adapters.emulation import LOOPBACK, free_port
from aquatwin.hw_adapters.pacing import Pacer
from aquatwin.hw_adapters.video.streaming import RtpStream

SYSTEM = 254  # no ground station's, so that the firmware's failsafes take no account of it
START_S, POLL_S = 120.0, 0.2  # in which SITL must be started
BOOT_S = 12.0  # at the surface, where the firmware zeroes its depth and aligns its filter
CARRY_M_S, LEAST_CARRY_S, SETTLE_S = 0.5, 4.0, 3.0


class SitlEmulator:
    """The twin as the physics behind ArduSub's SITL.

    Without a `program`, the user starts SITL. A station can be sent MAVLink and video too.
    """

    takes = RovCommand
    rate_hz = 400.0
    fits = staticmethod(frame.fits)

    def __init__(
        self,
        program: Path | None = None,
        station_port: int | None = None,
        station_video_port: int | None = None,
    ) -> None:
        self._program, self._station_ports = program, [station_port] if station_port else []
        self._videos = [RtpStream()]
        if station_video_port:
            self._videos.append(RtpStream(station_video_port))
        self._client_port = free_port(socket.SOCK_DGRAM)
        self.url = f"ardusub://{LOOPBACK}:{self._client_port},video={self._videos[0].url}"
        self._telemetry = ArduSubTelemetry()
        self._hull: HullState | None = None  # as SITL last knew it
        self._depth_failed = False
        self._pacer = Pacer()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            for video in self._videos:
                stack.enter_context(video)
            self._backend = JsonBackend()
            stack.callback(self._backend.close)
            self._port = MavlinkPort((LOOPBACK, 0), SYSTEM, mavlink.MAV_COMP_ID_USER2, self._hear)
            self._port.start()
            stack.callback(self._port.close)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def prepare(self, folder: Path, start: HullState) -> str | None:
        """Write SITL's parameters, and boot it if its program is known. Or else say how to."""
        # Of messages that arrive together, the firmware takes those of the last port last.
        links = [self._port.local[1], *self._station_ports, self._client_port]
        write_text(folder / launch.PARAMETER_FILE, launch.parameter_text(len(links)))
        words = launch.arguments(folder, self._backend.port, links)
        self._advice = (
            "Start ArduSub's SITL program, which ArduPilot's firmware server and BlueOS have, in "
            f"an empty folder:\n  {shlex.join(['ardusub', *words])}\n"
            "Or repeat this command with --sitl PROGRAM."
        )
        if self._program is None:
            return f"No SITL is connected. {self._advice}"
        sitl = self._stack.enter_context(launch.running(self._program, words, folder))
        for _ in range(round(START_S / POLL_S)):
            if self._backend.receive(POLL_S):
                self._boot(start)
                return None
            if sitl.poll() is not None:
                break
        raise InputError(
            f"--sitl {self._program}: did not start as ArduSub's SITL; "
            f"what it printed is in {folder / launch.OUTPUT_FILE}"
        )

    @property
    def driven(self) -> bool:
        return self._telemetry.armed

    def command(self) -> RovCommand:
        outputs_us = self._backend.outputs_us
        lights, tilt = (
            -frame.signals(outputs_us)[output - 1]
            for output in (launch.LIGHTS_OUTPUT, launch.TILT_OUTPUT)
        )
        return replace(
            frame.thrust(outputs_us[: frame.MOTORS]),
            lights=float(lights + 1) / 2,
            camera_tilt_rad=math.radians(launch.MAX_TILT_DEG * tilt),
        )

    def publish(self, observation: Observation) -> None:
        """The firmware simulates all but the camera. It is told when the depth sensor fails."""
        if self._hull is None:
            return
        if (failed := depth_has_failed(observation)) != self._depth_failed:
            self._depth_failed = failed
            change = (b"SIM_BARO_DISABLE", failed, mavlink.MAV_PARAM_TYPE_REAL32)
            self._send(mavlink.MAVLink_param_set_message(*self._target, *change))
        for video in self._videos:
            video.publish(observation.image)

    def hold(self, hull: HullState, duration_s: float) -> None:
        if self._hull is None:
            if not self._backend.receive(START_S):
                raise InputError(f"no SITL came within {START_S:g} s; repeat this command")
            self._boot(hull)
        elif not np.array_equal(self._hull.position_m, hull.position_m):
            self._carry(self._hull, hull)
        for _ in range(round(duration_s * self.rate_hz)):
            self.exchange(hull, 1 / self.rate_hz)

    def exchange(self, hull: HullState, dt_s: float) -> Floats:
        self._pacer.wait(dt_s)
        self._hull = hull
        self._backend.step(hull, dt_s)
        return frame.signals(self._backend.outputs_us[: frame.MOTORS])

    def _boot(self, start: HullState) -> None:
        afloat = start._replace(position_m=start.position_m * (1, 1, 0))
        self._rest(afloat, BOOT_S)
        if self._telemetry.source is None:
            raise InputError(f"this SITL is not ArduSub with our links. {self._advice}")
        self._order(mavlink.MAV_CMD_DO_SET_MODE, 1, STABILIZE)
        self._order(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, mavlink.MAVLINK_MSG_ID_HEARTBEAT, 1e5)
        self._send(
            mavlink.MAVLink_request_data_stream_message(
                *self._target, mavlink.MAV_DATA_STREAM_ALL, 0, 0
            )
        )
        self._carry(afloat, start)

    def _carry(self, origin: HullState, goal: HullState) -> None:
        """Smoothly, so that the firmware's filter follows, and as fast as SITL will run."""
        for hull in _trajectory(origin, goal, self.rate_hz):
            self._backend.step(hull, 1 / self.rate_hz)
        self._rest(goal, SETTLE_S)

    def _rest(self, hull: HullState, duration_s: float) -> None:
        for _ in range(round(duration_s * self.rate_hz)):
            self._backend.step(hull, 1 / self.rate_hz)
        self._hull, self._pacer = hull, Pacer()

    @property
    def _target(self) -> tuple[int, int]:
        assert self._telemetry.source is not None
        return self._telemetry.source

    def _hear(self, message: Message, sender: Endpoint) -> None:
        if message.get_type() == "HEARTBEAT" and self._telemetry.take(message, 0.0):
            self._sitl = sender

    def _order(self, order: int, *given: float) -> None:
        self._send(command_long(self._target, order, *given))

    def _send(self, message: Message) -> None:
        self._port.send(message, self._sitl)


def _trajectory(origin: HullState, goal: HullState, rate_hz: float) -> Iterator[HullState]:
    ends_s = [0.0, max(math.dist(origin.position_m, goal.position_m) / CARRY_M_S, LEAST_CARRY_S)]
    places, attitudes, velocities, _ = zip(origin, goal, strict=True)
    path = CubicHermiteSpline(ends_s, places, velocities)
    turn = RotationSpline(ends_s, Rotation.from_euler("xyz", attitudes))
    time_s = np.arange(0.0, ends_s[1], 1 / rate_hz)
    attitudes_rad = turn(time_s).as_euler("xyz")
    return map(HullState, path(time_s), attitudes_rad, path(time_s, 1), turn(time_s, 1))
