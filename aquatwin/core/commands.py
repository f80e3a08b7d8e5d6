"""What a robot is told, at the level that its hardware takes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    """The base of every robot's command. A fixed camera takes this empty one.

    Each kind of command, made with no arguments, is that robot's safe one.
    """


@dataclass(frozen=True)
class RovCommand(Command):
    """Thrust is a fraction, from -1 to 1, of the full force or moment on that axis."""

    surge: float = 0.0  # positive: forward
    sway: float = 0.0  # positive: right
    heave: float = 0.0  # positive: down
    yaw: float = 0.0  # positive: clockwise, seen from above
    lights: float = 0.0  # 0 to 1
    camera_tilt_rad: float = 0.0  # positive: up
