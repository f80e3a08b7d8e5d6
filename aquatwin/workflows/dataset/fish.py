"""Random fish, alone and in schools: in a fish pass, over a bed, and in open water."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import BODY_FROM_CAMERA, Pose, rotation_from_euler
from aquatwin.sim.camera import CameraSettings, Renderer, Scene
from aquatwin.sim.props import drift, walls
from aquatwin.sim.solids import Solid
from aquatwin.sim.water import Water
from aquatwin.sim.wildlife import SPECIES, Fish, Stroke, invented_species, slimmed
from aquatwin.workflows.dataset.conditions import (
    Frame,
    log_uniform,
    new_seed,
    one_of,
    random_camera,
    random_view,
    random_water,
    turned,
)
from aquatwin.workflows.dataset.footage import as_recorded

ANY_FISH = "fish"
FRAMES_PER_SCENE = 3
EMPTY = 0.15  # the share of frames with no fish
MIN_CLARITY = 0.2  # at the back of the scene
LENGTHS_IN_VIEW = (0.08, 1.2)  # of a fish, as a share of the picture's width
ALONG_THE_FLOOR = 0.6  # the share of one-class walled scenes whose fish and weed keep low
LENGTHS_ON_FLOOR = (0.14, 1.0)
MAX_BRIGHTENING = {"wall": 2.5, "open": 1.5}  # a fish counter's wall is often burnt out


@dataclass(frozen=True)
class Fishes:
    """The scenario's choices are the centre of the random ones."""

    water: Water
    camera: CameraSettings
    one_class: bool = False  # call every fish "fish", and invent further kinds

    @property
    def classes(self) -> Sequence[str]:
        return (ANY_FISH,) if self.one_class else tuple(SPECIES)

    def scene(self, rng: np.random.Generator) -> list[Frame]:
        camera = random_camera(self.camera, rng)
        half_view = np.array([camera.width, camera.height]) / camera.model.fx / 2
        walled = rng.random() < (0.6 if self.one_class else 0.3)
        back_m = rng.uniform(0.4, 1.2) if walled else rng.uniform(1, 3.5)
        water = random_water(self.water, back_m, MIN_CLARITY, rng)
        stage = Pose(np.array([0, 0, rng.uniform(0.5, 4)]), BODY_FROM_CAMERA)
        # The far corner of the space that fish swim in: right, down and ahead.
        corner_m = back_m * np.append(half_view * rng.uniform((0.9, 0.55), (1.6, 1.3)), 1)
        floor = None  # how far down the picture the foot of the wall lies, from -1 to 1
        if walled and self.one_class and rng.random() < ALONG_THE_FLOOR:
            floor = rng.uniform(0.3, 0.85)
            corner_m[1] = back_m * half_view[1] * floor
        if walled:
            camera = camera.model_copy(update={"white_balance": rng.uniform(0.4, 1)})
            near_m = corner_m * (-1, -rng.uniform(1, 1.6) / (floor or 1), 0.05)
            scenery = walls.chamber(stage, near_m, corner_m, rng)
        else:
            scenery = _bed(stage, corner_m, rng) if rng.random() < 0.35 else []
        kinds = [self._fish(rng) for _ in range(2)]

        group = "wall" if walled else "open"
        renderer, frames = Renderer(camera, new_seed(rng)), []
        for _ in range(FRAMES_PER_SCENE):
            things = _flotsam(stage, half_view, back_m, rng)
            if self.one_class:
                things += _tufts(stage, half_view, back_m, floor, rng)
            if rng.random() > EMPTY:
                for kind in kinds if rng.random() < 0.3 else [one_of(rng, kinds)]:
                    things += _school(kind, stage, half_view, back_m, rng, floor)
            if scenery:
                things = [_kept_within(thing, stage, corner_m) for thing in things]
            if walled:
                things += _shadows(things, stage, back_m, rng)
            view = random_view(turned(stage, (0.06, 0.08, 0.04), rng), water, 0.05, rng)
            image, labels = renderer.render_labelled(Scene(water, None, scenery + things), view)
            frames.append(as_recorded(Frame(image, labels, group), MAX_BRIGHTENING[group], rng))
        return frames

    def _fish(self, rng: np.random.Generator) -> Fish:
        species = one_of(rng, list(SPECIES.values()))
        if self.one_class and rng.random() < 0.7:
            invented = invented_species(rng, ANY_FISH)
            return Fish(slimmed(invented, rng) if rng.random() < 0.6 else invented, rng)
        return Fish(replace(species, name=ANY_FISH) if self.one_class else species, rng)


def passing_fish(
    stage: Pose, half_view: Floats, back_m: float, rng: np.random.Generator
) -> list[Solid]:
    """Fish of any kind, in view of a camera at `stage` and nearer than `back_m`."""
    return _school(Fish(invented_species(rng, ANY_FISH), rng), stage, half_view, back_m, rng)


def _school(
    fish: Fish,
    stage: Pose,
    half_view: Floats,
    back_m: float,
    rng: np.random.Generator,
    floor: float | None = None,
) -> list[Solid]:
    """One fish or several that swim the same way, most often across the view."""
    share = log_uniform(rng, *(LENGTHS_ON_FLOOR if floor else LENGTHS_IN_VIEW))
    count = 1 if rng.random() < 0.45 else int(rng.uniform(1, 2 + 1.1 / share))
    z_m = back_m * rng.uniform(0.4, 0.85)
    length_m = share * 2 * half_view[0] * z_m
    heading = rng.choice([-1, 1]) * np.pi / 2 + rng.normal(0, one_of(rng, (0.15, 0.15, 0.6)))
    climb = rng.normal(0, one_of(rng, (0.06, 0.3)))
    solids = []
    for _ in range(count):
        roll, pitch, yaw = rng.normal((0, climb, heading), (0.12, 0.07, 0.15))
        attitude = stage.rotation @ BODY_FROM_CAMERA.T @ rotation_from_euler(roll, pitch, yaw)
        place_m = _in_view(stage, half_view, z_m * rng.uniform(0.85, 1.2), rng, floor)
        pose = Pose(place_m, attitude)
        stroke = Stroke(rng.uniform(0, 2 * np.pi), rng.uniform(0.2, 1.3), rng.normal(0, 0.4))
        velocity_m_s = attitude[:, 0] * length_m * log_uniform(rng, 0.2, 3)
        solids.append(fish.solid(pose, length_m * rng.uniform(0.8, 1.15), stroke, velocity_m_s))
    return solids


def _in_view(
    stage: Pose, half_view: Floats, z_m: float, rng: np.random.Generator, floor: float | None = None
) -> Floats:
    top = floor - 0.25 if floor else -0.85
    return stage.to_world(z_m * np.append(half_view * rng.uniform((-1, top), (1, 0.9)), 1))


def _tufts(
    stage: Pose, half_view: Floats, back_m: float, floor: float | None, rng: np.random.Generator
) -> list[Solid]:
    solids = []
    for _ in range(rng.choice([0, 1, 2, 4, 6])):
        z_m = back_m * rng.uniform(0.8, 0.97)
        spot = Pose(_in_view(stage, half_view, z_m, rng, floor), stage.rotation)
        solids += drift.weed_tuft(spot, z_m * half_view[0] * log_uniform(rng, 0.09, 0.7), rng)
    return solids


def _flotsam(
    stage: Pose, half_view: Floats, back_m: float, rng: np.random.Generator
) -> list[Solid]:
    solids = []
    for _ in range(rng.choice([0, 0, 1, 1, 2, 4])):
        z_m = back_m * rng.uniform(0.5, 0.97)
        prop = one_of(rng, (drift.weed_strand, drift.weed_strand, drift.leaves, drift.bubbles))
        spot = Pose(_in_view(stage, half_view, z_m, rng), stage.rotation)
        solids += prop(spot, z_m * half_view[0] * log_uniform(rng, 0.25, 1), rng)
    return solids


def _bed(stage: Pose, corner_m: Floats, rng: np.random.Generator) -> list[Solid]:
    """Ground below the fish, with stones on it behind them."""
    _, below_m, back_m = corner_m
    ground = Pose(stage.to_world(np.array([0, below_m, 0])), stage.rotation)
    solids = [walls.bed(ground, 6 * back_m, rng)]
    for _ in range(rng.integers(0, 14)):
        place_m = ground.to_world(back_m * rng.uniform((-1.3, 0, 1.15), (1.3, 0, 2)))
        size_m = back_m * log_uniform(rng, 0.1, 0.7)
        solids += drift.stone(Pose(place_m, stage.rotation), size_m, rng)
    return solids


def _kept_within(solid: Solid, stage: Pose, corner_m: Floats) -> Solid:
    """Shrink a thing toward the camera until it clears the walls. Its picture stays the same."""
    local_m = stage.to_local(solid.surface.vertices_m)
    shrinking = min(0.97 / (np.abs(local_m) / corner_m).max(), 1)
    surface = solid.surface._replace(vertices_m=stage.to_world(shrinking * local_m))
    return replace(solid, surface=surface, velocity_m_s=shrinking * solid.velocity_m_s)


def _shadows(
    solids: Sequence[Solid], stage: Pose, back_m: float, rng: np.random.Generator
) -> list[Solid]:
    wall = Pose(stage.to_world(np.array([0, 0, back_m])), stage.rotation)
    light_m = stage.to_world(back_m * rng.normal((0, 0, -2), (0.6, 0.6, 0.3)))
    darkness, softness_m = rng.uniform(0.05, 0.6), back_m * log_uniform(rng, 0.006, 0.04)
    return [solid.shadow(light_m, wall, darkness, softness_m) for solid in solids]
