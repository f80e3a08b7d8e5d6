"""Random fish, alone and in schools: in a fish pass, over a bed, and in open water."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import BODY_FROM_CAMERA, Pose, rotation_from_euler
from aquatwin.core.numerics.randomness import stream
from aquatwin.core.passages import ANY_FISH
from aquatwin.sim.camera import CameraSettings, Renderer, Scene
from aquatwin.sim.props import drift, walls
from aquatwin.sim.solids import Solid
from aquatwin.sim.water import Water
from aquatwin.sim.wildlife import SPECIES, Fish, Stroke, invented_species, slimmed
from aquatwin.workflows.dataset.conditions import (
    LabelledFrame,
    half_view_of,
    log_uniform,
    new_seed,
    one_of,
    random_camera,
    random_view,
    random_water,
    turned,
)
from aquatwin.workflows.dataset.footage import as_recorded

FRAMES_PER_SCENE = 3
EMPTY = 0.15  # the share of frames with no fish
MIN_CLARITY = 0.2  # at the back of the scene
LENGTHS_IN_VIEW = (0.08, 1.2)  # of a fish, as a share of the picture's width
ALONG_THE_FLOOR = 0.6  # the share of one-class walled scenes whose fish and weed keep low
LENGTHS_ON_FLOOR = (0.14, 1.0)
BODY_QUANTILES = (0.1, 0.9)  # of the points of a fish: all but the tips of its fins
PASSING_KINDS = 80  # painting a skin takes longer than drawing a frame, so each is kept
MAX_BRIGHTENING = {"wall": 2.5, "open": 1.5}  # a fish counter's wall is often burnt out


class _Space(NamedTuple):
    """The water in view of a camera."""

    pose: Pose
    half_view: Floats  # tangents of half the field, across and down
    back_m: float
    floor: float | None = None  # if things keep low: how far down the picture it is, from -1 to 1

    def spot(self, z_m: float, rng: np.random.Generator) -> Pose:
        """Somewhere in view, this far ahead."""
        top = self.floor - 0.25 if self.floor else -0.85
        across_and_down = self.half_view * rng.uniform((-1, top), (1, 0.9))
        return self.at(z_m * np.append(across_and_down, 1))

    def at(self, local_m: Floats) -> Pose:
        return Pose(self.pose.to_world(local_m), self.pose.rotation)


@dataclass(frozen=True)
class Fishes:
    """Fish scenes for a data set, randomised about the scenario's settings."""

    water: Water
    camera: CameraSettings
    one_class: bool = False  # call every fish "fish", and invent further kinds

    @property
    def classes(self) -> Sequence[str]:
        return (ANY_FISH,) if self.one_class else tuple(SPECIES)

    def scene(self, rng: np.random.Generator) -> list[LabelledFrame]:
        camera = random_camera(self.camera, rng)
        walled = rng.random() < (0.6 if self.one_class else 0.3)
        back_m = rng.uniform(0.4, 1.2) if walled else rng.uniform(1, 3.5)
        water = random_water(self.water, back_m, MIN_CLARITY, rng)
        space, corner_m = _random_space(camera, back_m, walled and self.one_class, rng)
        if walled:
            camera = camera.model_copy(update={"white_balance": rng.uniform(0.4, 1)})
            near_m = corner_m * (-1, -rng.uniform(1, 1.6) / (space.floor or 1), 0.05)
            scenery = walls.chamber(space.pose, near_m, corner_m, rng)
        else:
            scenery = _bed(space, corner_m[1], rng) if rng.random() < 0.35 else []
        kinds = [self._fish(rng) for _ in range(2)]

        group = "wall" if walled else "open"
        renderer, frames = Renderer(camera, new_seed(rng)), []
        for _ in range(FRAMES_PER_SCENE):
            things = self._things(kinds, space, rng)
            things = apart([_within(x, space, corner_m) for x in things] if scenery else things)
            things += _shadows(things, space, rng) if walled else []
            view = random_view(turned(space.pose, (0.06, 0.08, 0.04), rng), water, 0.05, rng)
            image, labels = renderer.render_labelled(Scene(water, None, scenery + things), view)
            frames.append(
                as_recorded(LabelledFrame(image, labels, group), MAX_BRIGHTENING[group], rng)
            )
        return frames

    def _fish(self, rng: np.random.Generator) -> Fish:
        species = one_of(rng, list(SPECIES.values()))
        if self.one_class and rng.random() < 0.7:
            invented = invented_species(rng, ANY_FISH)
            return Fish(slimmed(invented, rng) if rng.random() < 0.6 else invented, rng)
        return Fish(replace(species, name=ANY_FISH) if self.one_class else species, rng)

    def _things(self, kinds: list[Fish], space: _Space, rng: np.random.Generator) -> list[Solid]:
        """What swims and drifts in one frame."""
        things = _flotsam(space._replace(floor=None), rng)
        if self.one_class:
            things += _tufts(space, rng)
        if rng.random() > EMPTY:
            for kind in kinds if rng.random() < 0.3 else [one_of(rng, kinds)]:
                things += _school(kind, space, rng)
        return things


def passing_fish(
    pose: Pose, half_view: Floats, back_m: float, rng: np.random.Generator
) -> list[Solid]:
    """Fish of any kind, in view of a camera at `pose` and nearer than `back_m`."""
    fish = _invented_fish(int(rng.integers(PASSING_KINDS)))
    return _school(fish, _Space(pose, half_view, back_m), rng)


@cache
def _invented_fish(number: int) -> Fish:
    rng = stream(number, "passing fish")
    return Fish(invented_species(rng, ANY_FISH), rng)


def apart(solids: Sequence[Solid]) -> list[Solid]:
    """Without the fish whose bodies would pass through one that is there already."""
    kept: list[Solid] = []
    bodies_m: list[Floats] = []
    for solid in solids:
        if solid.label:
            body_m = np.quantile(solid.surface.vertices_m, BODY_QUANTILES, axis=0)
            if any(((body_m[0] < high) & (low < body_m[1])).all() for low, high in bodies_m):
                continue
            bodies_m.append(body_m)
        kept.append(solid)
    return kept


def _random_space(
    camera: CameraSettings, back_m: float, may_keep_low: bool, rng: np.random.Generator
) -> tuple[_Space, Floats]:
    """With the far corner of any scenery round it: right, down and ahead."""
    half_view = half_view_of(camera)
    pose = Pose(np.array([0, 0, rng.uniform(0.5, 4)]), BODY_FROM_CAMERA)
    corner_m = back_m * np.append(half_view * rng.uniform((0.9, 0.55), (1.6, 1.3)), 1)
    floor = None
    if may_keep_low and rng.random() < ALONG_THE_FLOOR:
        floor = rng.uniform(0.3, 0.85)
        corner_m[1] = back_m * half_view[1] * floor
    return _Space(pose, half_view, back_m, floor), corner_m


def _school(fish: Fish, space: _Space, rng: np.random.Generator) -> list[Solid]:
    """One fish or several that swim the same way, most often across the view."""
    share = log_uniform(rng, *(LENGTHS_ON_FLOOR if space.floor else LENGTHS_IN_VIEW))
    count = 1 if rng.random() < 0.45 else int(rng.uniform(1, 2 + 1.1 / share))
    z_m = space.back_m * rng.uniform(0.4, 0.85)
    length_m = share * 2 * space.half_view[0] * z_m
    heading = rng.choice([-1, 1]) * np.pi / 2 + rng.normal(0, one_of(rng, (0.15, 0.15, 0.6)))
    climb = rng.normal(0, one_of(rng, (0.06, 0.3)))
    solids = []
    for _ in range(count):
        roll, pitch, yaw = rng.normal((0, climb, heading), (0.12, 0.07, 0.15))
        attitude = space.pose.rotation @ BODY_FROM_CAMERA.T @ rotation_from_euler(roll, pitch, yaw)
        pose = Pose(space.spot(z_m * rng.uniform(0.85, 1.2), rng).position_m, attitude)
        stroke = Stroke(rng.uniform(0, 2 * np.pi), rng.uniform(0.2, 1.3), rng.normal(0, 0.4))
        velocity_m_s = attitude[:, 0] * length_m * log_uniform(rng, 0.2, 3)
        solids.append(fish.solid(pose, length_m * rng.uniform(0.8, 1.15), stroke, velocity_m_s))
    return solids


def _tufts(space: _Space, rng: np.random.Generator) -> list[Solid]:
    solids = []
    for _ in range(rng.choice([0, 1, 2, 4, 6])):
        z_m = space.back_m * rng.uniform(0.8, 0.97)
        spot = space.spot(z_m, rng)
        solids += drift.weed_tuft(spot, z_m * space.half_view[0] * log_uniform(rng, 0.09, 0.7), rng)
    return solids


def _flotsam(space: _Space, rng: np.random.Generator) -> list[Solid]:
    solids = []
    for _ in range(rng.choice([0, 0, 1, 1, 2, 4])):
        z_m = space.back_m * rng.uniform(0.5, 0.97)
        prop = one_of(rng, (drift.weed_strand, drift.weed_strand, drift.leaves, drift.bubbles))
        spot = space.spot(z_m, rng)
        solids += prop(spot, z_m * space.half_view[0] * log_uniform(rng, 0.25, 1), rng)
    return solids


def _bed(space: _Space, below_m: float, rng: np.random.Generator) -> list[Solid]:
    """Ground below the fish, with stones on it behind them."""
    ground = space.at(np.array([0, below_m, 0]))
    solids = [walls.bed(ground, 6 * space.back_m, rng)]
    for _ in range(rng.integers(0, 14)):
        place_m = ground.to_world(space.back_m * rng.uniform((-1.3, 0, 1.15), (1.3, 0, 2)))
        size_m = space.back_m * log_uniform(rng, 0.1, 0.7)
        solids += drift.stone(Pose(place_m, ground.rotation), size_m, rng)
    return solids


def _within(solid: Solid, space: _Space, corner_m: Floats) -> Solid:
    """Shrink a thing toward the camera until it clears the walls. Its picture stays the same."""
    local_m = space.pose.to_local(solid.surface.vertices_m)
    shrinking = min(0.97 / (np.abs(local_m) / corner_m).max(), 1)
    surface = solid.surface._replace(vertices_m=space.pose.to_world(shrinking * local_m))
    return replace(solid, surface=surface, velocity_m_s=shrinking * solid.velocity_m_s)


def _shadows(solids: Sequence[Solid], space: _Space, rng: np.random.Generator) -> list[Solid]:
    wall = space.at(np.array([0, 0, space.back_m]))
    light_m = space.pose.to_world(space.back_m * rng.normal((0, 0, -2), (0.6, 0.6, 0.3)))
    darkness, softness_m = rng.uniform(0.05, 0.6), space.back_m * log_uniform(rng, 0.006, 0.04)
    return [solid.shadow(light_m, wall, darkness, softness_m) for solid in solids]
