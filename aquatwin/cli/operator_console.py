"""The operator console of a field run, in the terminal."""

import math
import sys
import threading
from dataclasses import asdict

import typer

from aquatwin.core.step import Tick
from aquatwin.hw_adapters.safety.guard import Control, Mode
from aquatwin.hw_adapters.safety.robot import SafeRobot

LINE_PERIOD_S = 1.0


class OperatorConsole:
    """A run-loop listener that prints each command, and takes the keys that stop and resume."""

    def __init__(self, robot: SafeRobot) -> None:
        self._robot = robot
        self._shown: Control | None = None
        self._shown_s = -math.inf
        if robot.control.mode is not Mode.UNARMED and sys.stdin.isatty():
            typer.echo("Enter stops and hands over to the pilot; 'resume' takes back.", err=True)
            threading.Thread(target=self._obey_keys, name="keys", daemon=True).start()

    def __call__(self, tick: Tick) -> None:
        control, time_s = self._robot.control, tick.observation.time_s
        if control == self._shown and time_s - self._shown_s < LINE_PERIOD_S:
            return
        self._shown, self._shown_s = control, time_s
        verb = "sending" if control.mode is Mode.DRIVING else "would send"
        line = f"{time_s:6.1f} s  {control}  [{tick.step.status.state}]  {verb}"
        command = self._robot.limited(tick.step.command)
        typer.echo(f"{line} {_in_brief(asdict(command))}", err=True)

    def _obey_keys(self) -> None:
        # Unbuffered, since Python cannot exit while a thread waits on sys.stdin's buffer.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keyboard:
            for line in keyboard:
                if line.strip().lower() == b"resume":
                    self._robot.resume()
                else:
                    self._robot.stop()


def _in_brief(value: object) -> str:
    if isinstance(value, dict):
        return "  ".join(f"{k} {_in_brief(v)}" for k, v in value.items() if v is not None)
    if isinstance(value, tuple):
        return f"({' '.join(map(_in_brief, value))})"
    return f"{value:+z.2f}" if isinstance(value, float) else str(value)
