"""The random choices that every subject shares: water, light, camera and recording."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from aquatwin.core.arrays import Floats, Image
from aquatwin.core.detection import Detection
from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.perception.labels.masks import Masks
from aquatwin.sim.camera import CameraSettings, View
from aquatwin.sim.camera.light import clarity
from aquatwin.sim.water import JERLOV, Water

AS_IN_SCENARIO = 0.25  # the share of scenes that keep each of the scenario's own choices
LAMP_LIT = 0.25

Option = TypeVar("Option")


class LabelledFrame(NamedTuple):
    image: Image
    labels: Sequence[Detection]
    group: str  # a word in its file's name
    masks: Masks | None = None


class DatasetSubject(Protocol):
    """What a data set shows."""

    @property
    def classes(self) -> Sequence[str]: ...

    def scene(self, rng: np.random.Generator) -> Sequence[LabelledFrame]:
        """A few frames of one new scene."""


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def one_of(rng: np.random.Generator, options: Sequence[Option]) -> Option:
    return options[int(rng.integers(len(options)))]


def new_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))


def random_water(
    usual: Water, range_m: float, min_clarity: float, rng: np.random.Generator
) -> Water:
    """Any water in which a thing at this range keeps that share of its contrast."""
    candidates = [usual] if rng.random() < AS_IN_SCENARIO else []
    for _ in range(20):
        turbidity_ntu = one_of(rng, (0.0, log_uniform(rng, 0.05, 3)))
        candidates.append(Water(jerlov=one_of(rng, list(JERLOV)), turbidity_ntu=turbidity_ntu))
    clear_enough = (water for water in candidates if clarity(water, range_m) >= min_clarity)
    changes = {
        "particles": one_of(rng, (0.0, 0.5, 1.0, 1.0, 3.0, 8.0)),
        "daylight": log_uniform(rng, 0.002, 0.1) if rng.random() < LAMP_LIT else 1.0,
        "current_m_s": rng.uniform(0, 0.3),
    }
    return next(clear_enough, Water(jerlov="I")).model_copy(update=changes)


def random_camera(usual: CameraSettings, rng: np.random.Generator) -> CameraSettings:
    if rng.random() < AS_IN_SCENARIO:
        return usual
    changes = {
        "hfov_deg": min(usual.hfov_deg * rng.uniform(0.8, 1.2), 130),
        "exposure_s": log_uniform(rng, 1 / 250, 1 / 35),
        "noise": log_uniform(rng, 0.3, 2),
        "white_balance": one_of(rng, (0.0, 0.1, rng.random())),
        "vividness": rng.uniform(0, 2),
    }
    camera = usual.model_copy(update=changes)
    corner_squared = (camera.width**2 + camera.height**2) / (2 * camera.model.fx) ** 2
    barrel = rng.uniform(-0.09, 0.03) / corner_squared
    return camera.model_copy(update={"distortion": (barrel, 0.0, 0.0, 0.0, 0.0)})


def half_view_of(camera: CameraSettings) -> Floats:
    """The tangents of half the field, across and down."""
    return np.divide([camera.width, camera.height], 2 * camera.model.fx)


def random_view(pose: Pose, water: Water, speed_m_s: float, rng: np.random.Generator) -> View:
    """A camera that moves at about this speed, with its lamps on if it is dark."""
    return View(
        pose,
        velocity_m_s=rng.normal(0, 0.6 * speed_m_s, 3),
        turn_rate_rad_s=rng.normal(0, 0.25 * speed_m_s, 3),
        lights=1.0 if water.daylight < 1 else one_of(rng, (0.0, 0.0, rng.random())),
        time_s=rng.uniform(0, 1000),
    )


def turned(pose: Pose, spread_rad: Sequence[float], rng: np.random.Generator) -> Pose:
    """The pose, turned at random about its own x, y and z axes."""
    return Pose(pose.position_m, pose.rotation @ rotation_from_euler(*rng.normal(0, spread_rad)))
