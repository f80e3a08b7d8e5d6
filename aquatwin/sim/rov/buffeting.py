"""What the sea does to a vehicle besides dragging it: waves, and the pull of its tether."""

import math
from typing import NamedTuple

from pydantic import Field

from aquatwin.core.arrays import Floats
from aquatwin.core.numerics.compiled import inlined
from aquatwin.core.settings import Settings
from aquatwin.sim.physics.body import Record
from aquatwin.sim.physics.vectors import (
    Vector,
    add,
    divide,
    dot,
    load,
    scale,
    store,
    subtract,
    to_body,
    to_world,
)
from aquatwin.sim.sea import Flow, current_at_depth, orbit

CABLE_DRAG = 1.2  # of a smooth cylinder across the flow (Hoerner 1965)
_PIECES = 8


class TetherSettings(Settings):
    """The cable. It weighs nothing in water, and runs straight from above the vehicle's start."""

    diameter_mm: float = Field(0.0, ge=0, le=30)
    """0 for none. A BlueROV2's is 7.6."""


class Tether(NamedTuple):
    drag_kg_m2: float  # newtons on each metre of it, in a cross flow of 1 m/s
    north_m: float  # where it enters the water
    east_m: float


def launch(settings: TetherSettings, density_kg_m3: float, start_m: Floats) -> Tether:
    drag_kg_m2 = density_kg_m3 * CABLE_DRAG * settings.diameter_mm / 1000 / 2
    return Tether(drag_kg_m2, float(start_m[0]), float(start_m[1]))


@inlined
def feel_water(body: Record, flow: Flow, time_s: float, water_m_s: Floats) -> float:
    """Fill in the water's velocity at a body, and give the height of the surface above it."""
    north_m, east_m, depth_m = load(body.position_m)
    waves_m_s = orbit(flow, (north_m, east_m, depth_m), time_s).velocity_m_s
    store(water_m_s, add(current_at_depth(flow, depth_m), waves_m_s))
    return orbit(flow, (north_m, east_m, 0.0), time_s).rise_m


@inlined
def buffet(hull: Record, body: Record, flow: Flow, tether: Tether, time_s: float) -> None:
    """Add to a body's acceleration.

    The pressure that accelerates the water accelerates a hull of the same density equally.
    """
    carried = orbit(flow, load(body.position_m), time_s).acceleration_m_s2
    pull_n = to_body(body.quaternion, _tether_pull_n(body, flow, tether))
    pulled = to_world(body.quaternion, divide(pull_n, load(hull.inertia)))
    store(body.acceleration_m_s2, add(load(body.acceleration_m_s2), add(carried, pulled)))


@inlined
def _tether_pull_n(body: Record, flow: Flow, tether: Tether) -> Vector:
    """Only flow across a cable drags it. The ends share each piece's drag as a lever's would."""
    cable_m = subtract(load(body.position_m), (tether.north_m, tether.east_m, 0.0))
    length_m = math.sqrt(dot(cable_m, cable_m)) + 1e-9
    pull_n = (0.0, 0.0, 0.0)
    for piece in range(_PIECES):
        share = (piece + 0.5) / _PIECES
        current_m_s = current_at_depth(flow, share * cable_m[2])
        flow_m_s = subtract(current_m_s, scale(load(body.velocity_m_s), share))
        across_m_s = subtract(flow_m_s, scale(cable_m, dot(flow_m_s, cable_m) / length_m**2))
        pull_n = add(pull_n, scale(across_m_s, share * math.sqrt(dot(across_m_s, across_m_s))))
    return scale(pull_n, tether.drag_kg_m2 * length_m / _PIECES)
