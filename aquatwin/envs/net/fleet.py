"""ROVs in open water before a net.

A place is four numbers: the camera's range, its way along the net, its depth, and the yaw.
"""

import math

import numpy as np

from aquatwin.core.arrays import Floats, Mask
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.core.numerics.lanes import LANES, Blocks, as_lanes, lane, store_rows
from aquatwin.envs.conditions import Conditions
from aquatwin.envs.cores import Cores
from aquatwin.envs.link import Indices
from aquatwin.scenarios.net.schema import NetScenario
from aquatwin.sim.physics.body import Record, Records, integrate
from aquatwin.sim.physics.hull import HULL
from aquatwin.sim.physics.vectors import add, load, store, subtract, to_world
from aquatwin.sim.rov.dynamics import (
    STATE,
    build_models,
    build_states,
    drive_variant,
    physics_steps,
)

RANGE, ALONG, DEPTH, YAW = range(4)

# What each vehicle has of its own. The command comes first, for `store_rows`.
VEHICLE = np.dtype(
    [
        ("command", float, 4),
        ("current_m_s", float, 3),
        ("command_delay_s", float),
        ("hull", HULL),
        ("state", STATE),
    ]
)


class Fleet:
    def __init__(self, scenario: NetScenario, count: int) -> None:
        self.places = np.zeros((count, 4))
        self._curvature = scenario.world.net.curvature_per_m
        self._mount_m = np.array(scenario.vehicle.camera.position_m)
        self._size_m = scenario.vehicle.hull.size_m
        self._period_s = 1 / scenario.sensors.camera.rate_hz
        self._steps = physics_steps(self._period_s)
        self._model = build_models(scenario.vehicle, scenario.water.density_kg_m3)
        self._nominal = np.zeros(1, VEHICLE)
        self._nominal["hull"], self._nominal["state"] = self._model["hull"], build_states()
        self._vehicles = Blocks(self._nominal, count)
        self._ticks = 0  # of the one clock that the lanes share
        self._cores = Cores(len(self._vehicles.numbers), least_rows=1024 // LANES)

    def prepare(self, places: Floats, conditions: Conditions) -> Floats:
        """Vehicles to `launch`: level, at rest, and with the conditions' delay on the commands."""
        vehicles = self._nominal.repeat(len(places))
        conditions.vary(vehicles["hull"])
        vehicles["hull"]["buoyancy_n"] *= conditions.density
        vehicles["command_delay_s"] = self._model["command_delay_s"] + conditions.delay_s
        vehicles["current_m_s"] = conditions.current_m_s
        _place(vehicles, places, self._mount_m, self._curvature)
        return vehicles.view(float).reshape(len(places), -1)

    def launch(self, rows: Indices, places: Floats, vehicles: Floats) -> None:
        self._vehicles.put(rows, vehicles)
        self.places[rows] = places
        if len(rows) == len(self.places):
            self._ticks = 0

    def advance(self, commands: Floats) -> None:
        timing = self._ticks * self._period_s, self._period_s / self._steps, self._steps
        self._ticks += 1

        def move(blocks: slice) -> None:
            rows = slice(blocks.start * LANES, blocks.stop * LANES)
            vehicles, places = self._vehicles.numbers[blocks], self.places[rows]
            _advance(
                self._model,
                vehicles,
                commands[rows],
                *timing,
                self._mount_m,
                self._curvature,
                places,
            )

        self._cores.run(move)

    def touching(self) -> Mask:
        """Whether a corner of the hull, taken as level, has reached the net."""
        return _touching(self.places, self._mount_m[0], self._size_m[0], self._size_m[1])

    def bodies(self, rows: Indices) -> Records:
        return self._vehicles.records(rows)["state"]["body"]


@kernel
def _advance(
    models: Records,
    blocks: Floats,
    commands: Floats,
    time_s: float,
    dt_s: float,
    steps: int,
    mount_m: Floats,
    curvature: float,
    places: Floats,
) -> None:
    """Hold the commands for some steps in open water, and write where that leaves each vehicle."""
    for block in range(len(blocks)):
        rows = slice(block * LANES, (block + 1) * LANES)
        store_rows(blocks[block], commands[rows])
        own = as_lanes(blocks[block], VEHICLE)
        own.state.time_s = time_s
        for _ in range(steps):
            drive_variant(models[0], own, own.state, own.command, own.current_m_s, dt_s)
            integrate(own.state.body, dt_s)
        _locate(own.state.body, mount_m, curvature, places[rows])


# These two are `sim.net.shapes` for kernels: a flat net has no curvature, and a pen 1 / radius.


@kernel
def _place(vehicles: Records, places: Floats, mount_m: Floats, curvature: float) -> None:
    for row in range(len(vehicles)):
        range_m, along_m, depth_m, yaw_rad = places[row]
        bearing_rad = along_m * curvature
        north_m, east_m = -range_m, along_m
        if curvature:
            from_axis_m = 1 / curvature - range_m
            north_m = from_axis_m * math.cos(bearing_rad) - 1 / curvature
            east_m = from_axis_m * math.sin(bearing_rad)
        body, half_turn = vehicles[row].state.body, (bearing_rad + yaw_rad) / 2
        body.quaternion[2], body.quaternion[3] = math.sin(half_turn), math.cos(half_turn)
        arm_m = to_world(body.quaternion, load(mount_m))
        store(body.position_m, subtract((north_m, east_m, depth_m), arm_m))


@inlined
def _locate(bodies: Record, mount_m: Floats, curvature: float, places: Floats) -> None:
    """`bodies` has a lane for each row of `places`."""
    camera_m = add(load(bodies.position_m), to_world(bodies.quaternion, load(mount_m)))
    ahead = to_world(bodies.quaternion, (1.0, 0.0, 0.0))
    for row in range(len(places)):
        north_m, east_m = lane(camera_m[0], row), lane(camera_m[1], row)
        range_m, along_m = -north_m, east_m
        if curvature:
            north, east = north_m * curvature + 1, east_m * curvature
            range_m = (1 - math.hypot(north, east)) / curvature
            along_m = math.atan2(east, north) / curvature
        north, east = lane(ahead[0], row), lane(ahead[1], row)
        heading_rad = math.atan(east / north) + math.pi * (north < 0)  # atan2 takes twice as long
        yaw_rad = heading_rad - along_m * curvature
        store(places[row], (range_m, along_m, lane(camera_m[2], row)))
        places[row, YAW] = yaw_rad - math.tau * np.rint(yaw_rad / math.tau)


@kernel
def _touching(places: Floats, camera_ahead_m: float, length_m: float, width_m: float) -> Mask:
    touching = np.zeros(len(places), np.bool_)
    clear_m = math.hypot(length_m, width_m) / 2 + abs(camera_ahead_m)  # at any yaw
    for row in range(len(places)):
        if places[row, RANGE] > clear_m:
            continue
        cos, sin = math.cos(places[row, YAW]), math.sin(places[row, YAW])
        reach_m = (length_m * abs(cos) + width_m * abs(sin)) / 2
        touching[row] = places[row, RANGE] + camera_ahead_m * cos <= reach_m
    return touching
