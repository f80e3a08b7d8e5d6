"""ardusub://HOST:PORT,video=URL, where HOST:PORT is the endpoint here that the vehicle sends to."""

import math
import time
from contextlib import ExitStack
from dataclasses import replace

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from aquatwin.core.commands import Command, RovCommand
from aquatwin.core.errors import InputError, RobotFault
from aquatwin.hw_adapters.address import Address
from aquatwin.hw_adapters.ardusub import streams
from aquatwin.hw_adapters.ardusub.channels import FULL_US, NEUTRAL_US, Pulses
from aquatwin.hw_adapters.ardusub.mount import Mount
from aquatwin.hw_adapters.ardusub.overrides import Overrides
from aquatwin.hw_adapters.ardusub.port import (
    GROUND_STATION,
    Endpoint,
    MavlinkPort,
    Message,
    command_long,
)
from aquatwin.hw_adapters.ardusub.telemetry import STABILIZE, ArduSubTelemetry
from aquatwin.hw_adapters.link import DeviceState
from aquatwin.hw_adapters.pacing import happens
from aquatwin.hw_adapters.video.live import LiveCamera

COMPONENT = mavlink.MAV_COMP_ID_USER1  # tells our messages from those of the pilot's station
REQUEST_PERIOD_S = 1.0
ANSWER_S, ATTEMPTS = 0.5, 4
SILENCE_S = 1.8  # of a station, whose heartbeat is due every second, or of our pulses' echo
DEPTH_FAULT_S = 1.0  # the firmware's health flag is known to drop for moments on a good sensor
MAX_PILOT_TIMEOUT_S = 3.0  # FS_PILOT_TIMEOUT as shipped
STICK_SLOP = 0.1  # of full travel: a real gamepad at rest was logged 0.04 off centre
PROBE = Pulses(forward=NEUTRAL_US + 1, lateral=NEUTRAL_US - 1)  # too little to turn a propeller
UNTOUCHED = 65535  # for a channel that stays the pilot's
# Joystick buttons that change what the sticks mean, by the names that ArduSub reports them under.
_STICK_SWITCHES = {"InputHold": "input hold", "RollPitch": "the roll and pitch toggle"}


class ArduSubLink:
    """The link to ArduSub. It overrides four RC channels; buttons and lights stay the pilot's."""

    takes = RovCommand
    vital = ("image", "depth_m", "attitude")

    def __init__(self, address: Address) -> None:
        address.allow_options()
        if not (address.host and address.port and address.video):
            raise InputError(
                f"{address}: name the endpoints on this computer that the vehicle sends to, "
                "as ardusub://HOST:PORT,video=rtp://HOST:PORT"
            )
        self._local, self._needs_station = (address.host, address.port), not address.is_loopback
        self._camera = LiveCamera(address.video)
        self._telemetry = ArduSubTelemetry()
        self._vehicle: Endpoint | None = None
        self._mount = Mount(self._order)
        self._overrides = Overrides(self._transmit)
        self._stack = ExitStack()
        self._driving = self._armed_by_us = False
        self._pilot: str | None = None
        self._station_s = self._requested_s = -math.inf

    def connect(self) -> None:
        self._port = MavlinkPort(self._local, GROUND_STATION, COMPONENT, self._hear)
        for worker in (self._port, self._overrides):
            worker.start()
            self._stack.callback(worker.close)
        self._stack.enter_context(self._camera)

    def state(self) -> DeviceState:
        readings = replace(self._telemetry.readings, image=self._camera.newest())
        return DeviceState(readings, self._pilot, self._fault())

    def arm(self) -> None:
        self._read_parameters()
        happens(lambda: not self._unheard(), ATTEMPTS * ANSWER_S)
        if refusal := self._unheard() or self._objection() or self._unsafe_set_up():
            raise RobotFault(refusal)
        if self._telemetry.armed and self._is_deflected(self._telemetry.pulses):
            raise RobotFault("the pilot's sticks are not centred")
        # This also centres the channels, or else it would arm with whatever it last heard.
        if not self._overrides.confirm(PROBE, ATTEMPTS * ANSWER_S):
            raise RobotFault(
                f"the vehicle ignores our input; set SYSID_MYGCS (or MAV_GCS_SYSID) to "
                f"{GROUND_STATION}, and let RC_OPTIONS allow MAVLink overrides"
            )
        self._overrides.send(Pulses())
        if not self._telemetry.armed:
            self._armed_by_us = True
            if not self._set_armed(True):
                raise RobotFault("the vehicle refused; see its messages on the pilot's station")
        self._pilot, self._driving = None, True

    def send(self, command: Command) -> None:
        assert isinstance(command, RovCommand)
        self._overrides.drive(command, self._telemetry.channels)
        self._mount.point(command.camera_tilt_rad)

    def hand_over(self) -> None:
        """The vehicle keeps its last pulses, so a neutral that was lost is sent again."""
        self._overrides.stop_repeating()
        if self._driving and not self._pilot:
            self._overrides.confirm(Pulses(), ANSWER_S)
        self._driving = False
        self._mount.release()

    def disarm(self) -> None:
        self.hand_over()
        if self._armed_by_us:
            self._set_armed(False)

    def close(self) -> None:
        self._stack.close()

    def _read_parameters(self) -> None:
        """Where a firmware lacks one, the shipped value is taken."""
        source, known = self._telemetry.source, self._telemetry.parameters
        assert source is not None
        known.clear()
        for _ in range(ATTEMPTS):
            for request in streams.parameter_requests(source):
                self._send(request)
            if happens(lambda: known.keys() >= set(streams.PARAMETERS), ANSWER_S):
                return

    def _unheard(self) -> str | None:
        """What must be heard before arming, and has not been."""
        if not self._telemetry.gain:
            return "the vehicle has not reported its pilot gain"
        if self._station_is_lost():
            return (
                "no pilot's station is heard; connect Cockpit or QGroundControl to the vehicle, "
                f"as MAVLink system {GROUND_STATION}"
            )
        return None

    def _unsafe_set_up(self) -> str | None:
        parameters = self._telemetry.parameters
        timeout_s = parameters.get("FS_PILOT_TIMEOUT", MAX_PILOT_TIMEOUT_S)
        if parameters.get("FS_PILOT_INPUT") == 0 or timeout_s > MAX_PILOT_TIMEOUT_S:
            return (
                "a cut tether would leave its thrust on; set FS_PILOT_INPUT to 2 (disarm), and "
                f"FS_PILOT_TIMEOUT to at most {MAX_PILOT_TIMEOUT_S:g} s"
            )
        return None

    def _objection(self) -> str | None:
        """Why the channels would not mean what we take them to."""
        if self._telemetry.mode != STABILIZE:
            return f"the flight mode is {self._telemetry.mode_name}, not STABILIZE"
        for name, switch in _STICK_SWITCHES.items():
            if self._telemetry.named.get(name):
                return f"{switch} is on"
        return None

    def _fault(self) -> str | None:
        now_s, telemetry = time.monotonic(), self._telemetry
        if self._vehicle is None:
            return "no ArduSub vehicle is sending to {}:{}".format(*self._local)
        if telemetry.leaking:
            return "the vehicle reports a leak"
        if now_s - telemetry.depth_failed_s > DEPTH_FAULT_S:
            return "the depth sensor has failed"
        if self._driving and not telemetry.armed:
            return "the vehicle has been disarmed"
        # Our pulses count as a station's heartbeat, so the vehicle's own failsafe cannot tell.
        if self._driving and self._station_is_lost():
            return "the pilot's station has gone silent"
        if self._driving and now_s - self._overrides.echoed_s > SILENCE_S:
            return "the vehicle no longer takes our input"
        return None if self._camera.newest() else self._camera.problem

    def _station_is_lost(self) -> bool:
        """An emulator needs no station, until one has been heard."""
        heard_s = max(self._station_s, self._overrides.sighted_s)
        return self._needs_station and time.monotonic() - heard_s > SILENCE_S

    def _hear(self, message: Message, sender: Endpoint) -> None:
        now_s, kind, moved = time.monotonic(), message.get_type(), False
        if self._telemetry.take(message, now_s):
            self._vehicle = sender
            self._mount.hear(message)
            if kind == "RC_CHANNELS" and self._overrides.is_foreign(self._telemetry.pulses):
                moved = self._is_deflected(self._telemetry.pulses)
            if now_s - self._requested_s > REQUEST_PERIOD_S:
                self._requested_s = now_s
                for request in streams.requests(self._telemetry, now_s):
                    self._send(request)
        elif _is_station(message):
            self._station_s, self._needs_station = now_s, True
        if self._driving and not self._pilot:
            self._pilot = self._objection() or ("the pilot moved a stick" if moved else None)

    def _is_deflected(self, pulses: Pulses) -> bool:
        return max(map(abs, pulses.offsets_us)) > STICK_SLOP * FULL_US * self._telemetry.gain

    def _set_armed(self, armed: bool) -> bool:
        """Only a heartbeat confirms it, and either message may be lost."""
        for _ in range(ATTEMPTS):
            self._order(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, armed)
            if happens(lambda: self._telemetry.armed == armed, ANSWER_S):
                return True
        return False

    def _transmit(self, pulses: Pulses) -> None:
        assert self._telemetry.source is not None
        channels = (UNTOUCHED, UNTOUCHED, *pulses, UNTOUCHED, UNTOUCHED)
        self._send(mavlink.MAVLink_rc_channels_override_message(*self._telemetry.source, *channels))

    def _order(self, order: int, *given: float) -> None:
        assert self._telemetry.source is not None
        self._send(command_long(self._telemetry.source, order, *given))

    def _send(self, message: Message) -> None:
        assert self._vehicle is not None
        self._port.send(message, self._vehicle)


def _is_station(message: Message) -> bool:
    """Whether it is the heartbeat of a station whose sticks the vehicle would obey."""
    return bool(
        message.get_type() == "HEARTBEAT"
        and message.type == mavlink.MAV_TYPE_GCS
        and message.get_srcSystem() == GROUND_STATION
    )
