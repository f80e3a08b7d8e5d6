"""Noticing that someone else is driving."""

import math
from dataclasses import astuple
from typing import Any

from aquatwin.hw_adapters.ros2 import messages as ros

STICK_SLOP = 0.1  # of full travel
TRIGGER_AT_REST = 1.0


class Pilots:
    """Reads the pilot's joystick, and the motion commands that other nodes publish."""

    def __init__(self) -> None:
        self._first_axes: list[float] = []

    def sign_in(self, message: Any) -> str | None:
        """What shows that a pilot wants the vehicle. A station that is idle shows nothing."""
        if not isinstance(message, ros.Joy):
            moves = any(any(vector) for vector in astuple(message))
            return "another node sent a command" if moves else None
        self._first_axes = self._first_axes or list(message.axes)
        if any(message.buttons):
            return "the pilot pressed a button"
        resting = map(_is_at_rest, message.axes, self._first_axes)
        return None if all(resting) else "the pilot moved a stick"


def _is_at_rest(axis: float, first: float) -> bool:
    """An axis that was at the end of its travel when first heard is a trigger."""
    released = first == TRIGGER_AT_REST and math.isclose(axis, first, abs_tol=STICK_SLOP)
    return released or abs(axis) <= STICK_SLOP
