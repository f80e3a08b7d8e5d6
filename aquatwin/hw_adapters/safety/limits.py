"""What may be sent to a device, and when a run must end."""

import math
from collections.abc import Iterable
from dataclasses import replace

from aquatwin.controllers.fish.onboard import SURFACING_S
from aquatwin.core.commands import Command, RovCommand
from aquatwin.core.fish import FishCommand, Syringes
from aquatwin.core.numerics.scalars import clamp, within
from aquatwin.core.observation import Observation
from aquatwin.hw_adapters.link import is_finite, readings_of
from aquatwin.hw_adapters.site import Site

MAX_AGE_S = 1.5  # longer than a stream takes to recover from a lost key frame
MAX_TILT_RAD = math.pi / 2


def clamped(command: Command, site: Site) -> Command:
    """Within the site's limits. A command with NaN or infinity in it becomes the safe one."""
    if not is_finite(command):
        return type(command)()
    if isinstance(command, RovCommand):
        thrust = (command.surge, command.sway, command.heave, command.yaw)
        surge, sway, heave, yaw = (within(axis, site.thrust_cap) for axis in thrust)
        lights = clamp(float(command.lights), 0.0, 1.0)
        tilt_rad = within(command.camera_tilt_rad, MAX_TILT_RAD)
        return RovCommand(surge, sway, heave, yaw, lights, tilt_rad)
    if isinstance(command, FishCommand):
        syringes = Syringes(*(within(drive, 1.0) for drive in command.syringes))
        depth_m = command.depth_m and clamp(command.depth_m, 0.0, site.max_depth_m)
        return replace(command, syringes=syringes, depth_m=depth_m)
    return command


def made_safe(command: Command) -> Command:
    """An ROV stops, with its lights and camera left as they are for the pilot. A fish surfaces."""
    if isinstance(command, RovCommand):
        return RovCommand(lights=command.lights, camera_tilt_rad=command.camera_tilt_rad)
    if isinstance(command, FishCommand):
        return FishCommand(log_received=command.log_received)
    return type(command)()


def planned_silence_s(command: Command) -> float:
    """No radio reaches a fish that has been sent on a dive, until it is back at the surface."""
    if isinstance(command, FishCommand) and command.depth_m is not None and command.dive_s > 0:
        return command.dive_s + SURFACING_S
    return 0.0


def staleness(observation: Observation, vital: Iterable[str]) -> str | None:
    """Which vital reading has stopped, if any."""
    readings = readings_of(observation)
    stale = [name for name in vital if observation.fresh(readings.get(name), MAX_AGE_S) is None]
    if stale == ["image"]:
        return f"stale video: no frame for {MAX_AGE_S:g} s"
    if stale:
        return f"stale telemetry: no {', '.join(stale)} for {MAX_AGE_S:g} s"
    return None


def breach(observation: Observation, site: Site) -> str | None:
    """Which of the site's limits the vehicle is past, if any."""
    if (depth := observation.depth_m) is not None:
        if not depth.value <= site.max_depth_m:
            return f"depth limit: at {depth.value:.2f} m, below the site's {site.max_depth_m:g} m"
        if max(depth.value, 0.0) < site.min_depth_m:
            return f"depth limit: at {depth.value:.2f} m, above the site's {site.min_depth_m:g} m"
    if (battery := observation.battery) is not None and battery.value < site.min_battery:
        return f"low battery: {battery.value:.0%}, under the site's {site.min_battery:.0%}"
    return None
