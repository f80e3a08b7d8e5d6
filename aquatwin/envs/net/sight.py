"""A stand-in for the camera: the errors that the scenario's estimator makes on rendered frames."""

import math
from collections.abc import Sequence

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.errors import InputError
from aquatwin.core.net import NetPose
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.envs.conditions import BatchRng
from aquatwin.envs.net.fleet import ALONG, DEPTH, RANGE, YAW
from aquatwin.perception.mesh.pose import MAX_TILT_RAD
from aquatwin.scenarios.net.schema import NetScenario
from aquatwin.sim.camera import Renderer, Scene, View
from aquatwin.sim.net import Net
from aquatwin.sim.rov.twin import RovStart
from aquatwin.sim.water import Water

RANGES = np.arange(1, 13) / 4  # in stand-offs
GLIDES = ((-0.8, -12.0), (0.0, 0.0), (0.8, 12.0))  # metres along the net, and degrees of yaw
FRAMES_A_GLIDE = 3
GLIDE_M_S = 0.25
ODOMETER_NOISE_M = 0.0015  # measured on rendered sweeps; it does not accumulate
SURE = 0.8  # share of the frames answered, at a range that an episode may start from

# The columns of a table of errors, which has a row for each of RANGES.
ANSWERED, RANGE_RATIO, RANGE_NOISE, YAW_NOISE_RAD = range(4)
_UNSEEN = (0.0, 1.0, 0.0, 0.0)

# Kept by all that shapes a frame or its reading, as rendering takes seconds.
_measured: dict[str, Floats] = {}


class Sight:
    """Blends a table for the scenario's own water with one for the murkiest and noisiest."""

    def __init__(self, scenario: NetScenario) -> None:
        self.tables = _tables(scenario).copy()
        noise = self.tables[1, :, RANGE_NOISE:]
        noise[:] = np.hypot(noise, scenario.randomise.pose_noise)
        self._step_m = RANGES[0] * scenario.mission.standoff_m
        self._sensors = scenario.sensors
        sure = self.tables[..., ANSWERED] >= SURE
        if not sure[0, RANGES == 1].all():
            raise InputError(
                f"{scenario.name}: mission.standoff_m: the estimator cannot read this net from "
                f"{scenario.mission.standoff_m:g} m in this water; go nearer"
            )
        self._reaches_m = scenario.mission.standoff_m * np.where(sure, RANGES, 0).max(axis=1)

    def reach_m(self, murk: Floats) -> Floats:
        """From how far the net is surely read."""
        return np.asarray(np.interp(murk, (0, 1), self._reaches_m))

    def read(self, places: Floats, murk: Floats, rng: BatchRng) -> Floats:
        """The places as the sensors have them, with NaN for what they miss."""
        count, sensors = len(places), self._sensors
        readings = rng.normal(count, 4)
        luck = rng.uniform(0, 1, count) / max(1 - sensors.camera.dropouts, 1e-9)
        _read(places, self.tables, self._step_m, murk, luck, sensors.depth.noise_m, readings)
        return readings


def _tables(scenario: NetScenario) -> Floats:
    murkiest_ntu = scenario.water.turbidity_ntu + scenario.randomise.turbidity_ntu
    waters = scenario.water, scenario.water.model_copy(update={"turbidity_ntu": murkiest_ntu})
    mission = scenario.mission.model_dump(exclude={"gains"})
    key = repr((waters, scenario.world, scenario.sensors.camera, mission, scenario.seed))
    if key not in _measured:
        net = Net(scenario.world.net, scenario.seed)
        _measured[key] = np.array([_measure(scenario, net, water) for water in waters])
    return _measured[key]


def _measure(scenario: NetScenario, net: Net, water: Water) -> Floats:
    renderer, scene = Renderer(scenario.sensors.camera, scenario.seed), Scene(water, net)

    def glide(range_m: float, along_m: float, yaw_deg: float) -> list[NetPose | None]:
        estimator, poses = scenario.build_estimator(), []
        for time_s in np.arange(FRAMES_A_GLIDE) / scenario.sensors.camera.rate_hz:
            start = RovStart(
                range_m=range_m,
                along_m=along_m + GLIDE_M_S * time_s,
                depth_m=scenario.world.start.depth_m,
                yaw_deg=yaw_deg,
            )
            body = start.body_pose(net.shape, np.zeros(3))
            view = View(
                body.camera(np.zeros(3)),
                velocity_m_s=GLIDE_M_S * body.rotation[:, 1],
                lights=scenario.mission.lights,
                time_s=time_s,
            )
            poses.append(estimator.estimate(renderer.render(scene, view)))
        return poses

    table = np.tile(_UNSEEN, (len(RANGES), 1))
    for row, standoffs in enumerate(RANGES):
        range_m = standoffs * scenario.mission.standoff_m
        table[row] = _errors([glide(range_m, *start) for start in GLIDES], range_m)
        if standoffs >= 1 and not table[row, ANSWERED]:
            break
    return table


def _errors(glides: Sequence[Sequence[NetPose | None]], range_m: float) -> Sequence[float]:
    """Noise is what changes from frame to frame, since that is what a controller amplifies."""
    lost = NetPose(math.nan, math.nan)
    ratios = np.array([[(pose or lost).range_m / range_m for pose in poses] for poses in glides])
    yaws_rad = np.array([[(pose or lost).yaw_rad for pose in poses] for poses in glides])
    if np.isnan(np.diff(ratios)).all():
        return _UNSEEN
    noise = [math.sqrt(np.nanmean(np.diff(values) ** 2) / 2) for values in (ratios, yaws_rad)]
    return np.isfinite(ratios).mean(), np.nanmean(ratios), *noise


@kernel
def _read(
    places: Floats,
    tables: Floats,
    step_m: float,
    murk: Floats,
    luck: Floats,
    depth_noise_m: float,
    readings: Floats,
) -> None:
    """`readings` holds standard normal noise on the way in."""
    for row in range(len(places)):
        place, reading = places[row], readings[row]
        at = min(max(place[RANGE] / step_m - 1, 0.0), len(RANGES) - 1.001), murk[row]
        ratio = _look_up(tables, at, RANGE_RATIO)
        reading[RANGE] = place[RANGE] * (ratio + _look_up(tables, at, RANGE_NOISE) * reading[RANGE])
        reading[ALONG] = place[ALONG] + ODOMETER_NOISE_M * reading[ALONG]
        reading[DEPTH] = place[DEPTH] + depth_noise_m * reading[DEPTH]
        reading[YAW] = place[YAW] + _look_up(tables, at, YAW_NOISE_RAD) * reading[YAW]
        in_view = place[RANGE] > 0 and abs(place[YAW]) < MAX_TILT_RAD
        if not (in_view and luck[row] < _look_up(tables, at, ANSWERED)):
            reading[RANGE] = reading[ALONG] = reading[YAW] = np.nan


@inlined
def _look_up(tables: Floats, at: tuple[float, float], column: int) -> float:
    """Between rows, and between the two waters."""
    row, murk = int(at[0]), at[1]
    near = (1 - murk) * tables[0, row, column] + murk * tables[1, row, column]
    far = (1 - murk) * tables[0, row + 1, column] + murk * tables[1, row + 1, column]
    value: float = near + (at[0] - row) * (far - near)
    return value
