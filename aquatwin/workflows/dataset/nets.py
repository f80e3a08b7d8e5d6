"""Random nets with holes, plastic and weed, seen from far, good and close distances."""

import math
from dataclasses import dataclass, replace

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.core.net import NetPlace
from aquatwin.sim.camera import CameraSettings, Renderer, Scene
from aquatwin.sim.net import DefectSettings, Net, NetSettings, litter
from aquatwin.sim.props import gear
from aquatwin.sim.solids import Solid
from aquatwin.sim.water import Water
from aquatwin.workflows.dataset.conditions import (
    AS_IN_SCENARIO,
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
from aquatwin.workflows.dataset.fish import passing_fish
from aquatwin.workflows.dataset.footage import as_recorded

# Ranges as multiples of the stand-off. No frame falls between two classes, where either name would
# be as right as the other.
DISTANCES = {"far": (1.33, 3.0), "good": (0.85, 1.18), "close": (0.25, 0.75)}
SHOTS = ("good", "far", "close", "good")

# As sRGB in air. Copper paint makes twine red or pink.
TWINE_COLOURS = (
    *[(235, 232, 220), (225, 220, 180), (230, 185, 170), (170, 215, 185), (190, 150, 110)],
    *[(30, 30, 30), (45, 60, 45), (95, 45, 35), (35, 60, 110)],
)
FOULING_COLOURS = ((190, 172, 80), (150, 140, 55), (205, 185, 150), (115, 65, 40), (70, 75, 35))
MIN_CLARITY = 0.25  # at the stand-off
INTACT = 0.1  # the share of nets with nothing to label
MAX_BRIGHTENING = 1.4


@dataclass(frozen=True)
class Nets:
    """Net scenes for a data set, randomised about the scenario's settings."""

    water: Water
    net: NetSettings
    camera: CameraSettings
    standoff_m: float
    classes = ("hole", "plastic", "vegetation")

    def scene(self, rng: np.random.Generator) -> list[LabelledFrame]:
        camera, settings = random_camera(self.camera, rng), _random_netting(self.net, rng)
        # A picture cannot tell a fine mesh from a far one, so the stand-off is the range at which
        # this net looks as large as the scenario's does at its own.
        scale = settings.mesh_mm / self.net.mesh_mm * camera.model.fx / self.camera.model.fx
        standoff_m = self.standoff_m * scale
        water = random_water(self.water, standoff_m, MIN_CLARITY, rng)
        half_view_m = standoff_m * half_view_of(camera)
        middle_m = np.array([rng.uniform(-1, 1), rng.uniform(0.5, 5) + 2 * half_view_m[1]])
        net, weed, sights_m = _damaged(settings, middle_m, half_view_m, rng)

        renderer, frames = Renderer(camera, new_seed(rng)), []
        for distance in SHOTS:
            range_m = standoff_m * log_uniform(rng, *DISTANCES[distance])
            target_m = one_of(rng, sights_m) if distance == "close" else middle_m
            target_m = target_m + rng.normal(0, 0.25, 2) * half_view_m * range_m / standoff_m
            pose = _facing(net, target_m, range_m, rng)
            clutter = _clutter(net, pose, range_m, camera, rng)
            view = random_view(pose, water, 0.2 * range_m, rng)
            image, labels = renderer.render_labelled(Scene(water, net, [*weed, *clutter]), view)
            frames.append(as_recorded(LabelledFrame(image, labels, distance), MAX_BRIGHTENING, rng))
        return frames


def _random_netting(usual: NetSettings, rng: np.random.Generator) -> NetSettings:
    intact = {"defects": (), "depth_m": 100, "width_m": 400}
    intact |= dict.fromkeys(("random_holes", "random_plastic", "random_repairs"), 0)
    if rng.random() < AS_IN_SCENARIO:
        return usual.model_copy(update=intact)
    mesh_mm = usual.mesh_mm * log_uniform(rng, 0.55, 1.6)
    twine, growth = (
        np.clip(np.multiply(one_of(rng, colours), rng.uniform(0.9, 1.1, 3)), 0, 255).astype(int)
        for colours in (TWINE_COLOURS, FOULING_COLOURS)
    )
    changes = {
        "shape": one_of(rng, ("flat", "cylinder")),
        "side": one_of(rng, ("inside", "outside")),
        "diameter_m": log_uniform(rng, 5, 50),
        "mesh_mm": mesh_mm,
        "twine_mm": mesh_mm * log_uniform(rng, 0.06, 0.2),
        "hanging": one_of(rng, ("square", "square", "diamond")),
        "skew_deg": one_of(rng, (0.0, rng.uniform(-10, 10), rng.uniform(-30, 30))),
        "waviness": rng.uniform(0.3, 2.8),
        "colour": tuple(twine.tolist()),
        "fouling": one_of(rng, (0.0, rng.uniform(0, 0.25), rng.uniform(0.1, 0.6))),
        "fouling_colour": tuple(growth.tolist()),
        "rope_mm": one_of(rng, (0.0, mesh_mm * rng.uniform(0.4, 1.3))),
        "rope_spacing_m": (rng.uniform(1, 4), rng.uniform(1.5, 8)),
    }
    return usual.model_copy(update=intact | changes)


def _damaged(
    settings: NetSettings, middle_m: Floats, half_view_m: Floats, rng: np.random.Generator
) -> tuple[Net, list[Solid], list[Floats]]:
    """The net with defects about `middle_m`, the weed on it, and the places worth a close look."""
    kinds = rng.choice(Nets.classes, rng.integers(2, 7), p=(0.5, 0.3, 0.2))
    defects, weed = [], []
    taken: list[tuple[Floats, float]] = []
    for kind in () if rng.random() < INTACT else kinds:
        bars, size_m = round(log_uniform(rng, 2, 45)), half_view_m[0] * log_uniform(rng, 0.12, 0.5)
        room_m = settings.hole_clearance_m(bars) if kind == "hole" else size_m / 2
        places_m = middle_m + half_view_m * rng.uniform(-0.9, 0.9, (30, 2))
        places_m = places_m[settings.clear_of_ropes(places_m, room_m / 2)]
        for other_m, other_room_m in taken:
            places_m = places_m[np.linalg.norm(places_m - other_m, axis=1) > room_m + other_room_m]
        if not len(places_m):
            continue
        taken.append((places_m[0], room_m))
        place = NetPlace(*places_m[0])
        if kind == "vegetation":
            weed.append((place, size_m))
        else:
            size_mm = np.clip(1000 * size_m, 20, 1000)
            defects.append(
                DefectSettings(kind=kind, broken_bars=bars, size_mm=size_mm, **place._asdict())
            )
    net = Net(settings.model_copy(update={"defects": tuple(defects)}), new_seed(rng))
    clumps = [litter.vegetation(net.shape, place, size_m, rng) for place, size_m in weed]
    return net, clumps, [place_m for place_m, _ in taken] or [middle_m]


def _facing(net: Net, target_m: Floats, range_m: float, rng: np.random.Generator) -> Pose:
    """A camera that looks at a place from `range_m` off the net's plane there."""
    normal = net.normal(*target_m)
    roll, pitch, yaw = np.radians(np.clip(rng.normal(0, (6, 10, 17)), -45, 45))
    if rng.random() < 0.1:
        roll = rng.uniform(-math.pi, math.pi)
    attitude = rotation_from_euler(roll, pitch, yaw + math.atan2(normal[1], normal[0]))
    forward = attitude[:, 0]
    position_m = net.point(*target_m) - forward * range_m / (forward @ normal)
    return Pose(position_m, attitude).camera(np.zeros(3))


def _clutter(
    net: Net, camera_pose: Pose, range_m: float, camera: CameraSettings, rng: np.random.Generator
) -> list[Solid]:
    """Unlabelled things that could be taken for plastic, or hide the mesh as a hole does."""
    half_view = half_view_of(camera)
    solids = []
    for _ in range(rng.choice([0, 0, 1, 1, 2, 3, 4])):
        ray = camera_pose.rotation @ np.append(half_view * rng.uniform(-1, 1, 2), 1)
        reach = min(float(net.intersect(camera_pose.position_m, ray).reach), 2 * range_m)
        prop = one_of(rng, (gear.marker_board, gear.buoy, gear.rope))
        spot = Pose(
            camera_pose.position_m + ray * reach * rng.uniform(0.7, 0.97), camera_pose.rotation
        )
        size_m = reach * log_uniform(rng, 0.1, 0.35)
        solids += prop(turned(spot, (0.15, 0.35, 0.15), rng), size_m, rng)
    if rng.random() < 0.15:
        z_m = range_m * rng.uniform(0.3, 0.6)
        edge_m = z_m * np.array([0, half_view[1] * rng.choice([-1, 1, 1]) * rng.uniform(0.6, 1), 1])
        solids += gear.rig(Pose(camera_pose.to_world(edge_m), camera_pose.rotation), z_m / 2, rng)
    if rng.random() < 0.25:
        fish = passing_fish(camera_pose, half_view, range_m * rng.uniform(0.7, 1.5), rng)
        solids += [replace(one, label=None) for one in fish]
    return solids
