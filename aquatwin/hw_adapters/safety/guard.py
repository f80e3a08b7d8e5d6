"""Decides, from moment to moment, what a device is sent and who has it."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from aquatwin.core.commands import Command
from aquatwin.core.errors import RobotFault
from aquatwin.hw_adapters.link import Link, is_finite
from aquatwin.hw_adapters.safety import limits
from aquatwin.hw_adapters.safety.freezing import FreezeWatch
from aquatwin.hw_adapters.site import Site

DEAD_MAN_S = 0.4  # leaves 0.1 s to notice and to send, so that thrust is zero within 0.5 s
HUNG_S = 3.0  # a mission that answers again before this carries on


class Mode(StrEnum):
    UNARMED = "not armed"
    READY = "ready"  # arms at the mission's next command
    DRIVING = "driving"
    PILOT = "with the pilot"
    ENDED = "ended"


class Control(NamedTuple):
    mode: Mode
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.mode}: {self.reason}" if self.reason else self.mode


class Guard:
    """The thread-safe gate on commands to a robot. With no site, nothing is ever sent."""

    def __init__(
        self, link: Link, site: Site | None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.control = Control(Mode.READY if site else Mode.UNARMED)
        self._link, self._site, self._clock = link, site, clock
        self._lock = threading.RLock()
        self._command = link.takes()
        self._commanded_s = self._silent_until_s = -math.inf
        self._video = FreezeWatch()

    def command(self, command: Command) -> None:
        """Take the mission's newest command."""
        with self._lock:
            if not isinstance(command, self._link.takes):
                self.end(f"this robot does not take a {type(command).__name__}")
            elif not is_finite(command):
                self.end(f"the mission's command is not a number: {command}")
            elif self._site is not None:
                self._command = limits.clamped(command, self._site)
                self._commanded_s = self._clock()
                if self.control.mode is Mode.READY:
                    self._arm()
            self.supervise()

    def supervise(self) -> None:
        """Check everything and repeat the command. This is called often, mission or no mission."""
        with self._lock:
            driving = self.control.mode is Mode.DRIVING
            if driving and (sign := self._link.state().pilot):
                self.stop(sign)
            elif reason := self._reason_to_end():
                self.end(reason)
            elif driving:
                self._send()

    def stop(self, reason: str) -> None:
        """Fall silent until `resume`, and leave the vehicle armed for the pilot."""
        with self._lock:
            if self.control.mode in (Mode.READY, Mode.DRIVING):
                self._let_go(Control(Mode.PILOT, reason), self._link.hand_over)

    def resume(self) -> None:
        """Take the vehicle back, or else leave it with the pilot and say why."""
        with self._lock:
            if self.control.mode is not Mode.PILOT:
                return
            try:
                if reason := self._unfitness():
                    raise RobotFault(reason)
                self._link.arm()
            except (RobotFault, OSError) as refusal:
                self.control = Control(Mode.PILOT, f"cannot resume: {refusal}")
            else:
                self._start_afresh()
                self.control = Control(Mode.DRIVING)

    def end(self, reason: str) -> None:
        """Make the device safe for good. The first reason stands."""
        with self._lock:
            if self.control.mode is Mode.DRIVING and (sign := self._link.state().pilot):
                self.stop(sign)
            if self.control.mode is not Mode.ENDED:
                self._let_go(Control(Mode.ENDED, reason), self._link.disarm)

    def _arm(self) -> None:
        if reason := self._reason_to_end() or self._unfitness():
            self.end(reason)
            return
        self.control = Control(Mode.DRIVING)  # first, so that an interrupted arming is undone too
        try:
            self._link.arm()
        except (RobotFault, OSError) as refusal:
            with suppress(RobotFault, OSError):
                self._link.disarm()
            self.control = Control(Mode.ENDED, f"cannot arm: {refusal}")
        self._start_afresh()

    def _start_afresh(self) -> None:
        """Arming takes a while, after which the last command is out of date."""
        self._command, self._commanded_s = limits.made_safe(self._command), self._clock()
        self._video = FreezeWatch()  # an emulator shows one picture until it is armed

    def _send(self) -> None:
        now_s = self._clock()
        alive = now_s - self._commanded_s < DEAD_MAN_S
        command = self._command if alive else limits.made_safe(self._command)
        if silence_s := limits.planned_silence_s(command):
            self._silent_until_s = max(self._silent_until_s, self._heard_s() + silence_s)
        try:
            self._link.send(command)
        except (RobotFault, OSError) as error:
            self.end(f"lost control: {error}")

    def _let_go(self, control: Control, last_word: Callable[[], None]) -> None:
        if self.control.mode is Mode.DRIVING:
            # Each must be tried, however broken the link. Past that, the device has its failsafe.
            with suppress(Exception):
                self._link.send(limits.made_safe(self._command))
            with suppress(Exception):
                last_word()
        self.control = control

    def _reason_to_end(self) -> str | None:
        now_s, state = self._clock(), self._link.state()
        if now_s > self._silent_until_s + limits.MAX_AGE_S and (
            stale := limits.staleness(replace(state.readings, time_s=now_s), self._link.vital)
        ):
            return stale
        if self.control.mode is not Mode.DRIVING:
            return None
        if now_s - self._commanded_s > HUNG_S:
            return f"hung mission: no command for {HUNG_S:g} s"
        if (frame := state.readings.image) and self._video.is_frozen(frame):
            return f"stale video: the same picture for {limits.MAX_AGE_S:g} s"
        return self._unfitness()

    def _unfitness(self) -> str | None:
        """Why the device should not be driven."""
        state = self._link.state()
        if state.fault:
            return f"lost control: {state.fault}"
        return limits.breach(state.readings, self._site) if self._site else None

    def _heard_s(self) -> float:
        depth = self._link.state().readings.depth_m
        return depth.time_s if depth else -math.inf
