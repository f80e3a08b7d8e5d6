"""Random netting, and the damage round one place on it."""

import math

import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.sim.net import DefectSettings, NetSettings
from aquatwin.sim.net.settings import MAX_BROKEN_BARS
from aquatwin.sim.net.tears import DAMAGE
from aquatwin.workflows.dataset.conditions import log_uniform, one_of
from aquatwin.workflows.dataset.harsh.kinds import Kind
from aquatwin.workflows.dataset.nets import FOULING_COLOURS, TWINE_COLOURS

INTACT = 0.25  # the share of nets with no defect
BARS_PER_SQUARE_MESH = 1.5  # broken in a round hole, for the square of its width
NEAR_LAYER = 0.4  # the share of second layers that touch the first, where no hole would be open

Colour = tuple[int, int, int]


def random_netting(
    kind: Kind, mesh_m: float, range_m: float, rng: np.random.Generator
) -> NetSettings:
    """It is not validated: a picture cannot tell a coarse net from a near one."""
    twine = one_of(rng, (log_uniform(rng, 0.03, 0.25), rng.uniform(0.08, 0.2)))
    twine = max(twine, range_m / mesh_m / 1000)  # or it would be too thin to draw from here
    behind = log_uniform(rng, *((0.01, 0.1) if rng.random() < NEAR_LAYER else (0.7, 3)))
    return NetSettings.model_construct(
        shape=one_of(rng, ("flat", "flat", "cylinder")),
        side=one_of(rng, ("inside", "outside")),
        width_m=400,
        depth_m=100,
        diameter_m=range_m * log_uniform(rng, 5, 40),
        mesh_mm=1000 * mesh_m,
        twine_mm=1000 * mesh_m * twine,
        hanging=one_of(rng, ("square", "square", "diamond")),
        skew_deg=one_of(rng, (0.0, rng.uniform(-15, 15), rng.uniform(-42, 42))),
        waviness=one_of(rng, (max(rng.uniform(-0.3, 1.5), 0), rng.uniform(0, 3))),
        crimp=max(rng.uniform(-1, 1), 0),
        knots=max(rng.uniform(-0.7, 1.3), 0) * min(0.1 / twine, 2.2),
        folds=max(rng.uniform(*kind.folds), 0),
        second_layer_m=range_m * behind if rng.random() < kind.doubled else None,
        colour=_colour(TWINE_COLOURS, rng),
        fouling=max(rng.uniform(*kind.fouling), 0),
        fouling_colour=_colour((*FOULING_COLOURS, (190, 90, 50), (215, 175, 160)), rng),
        fouling_scale=log_uniform(rng, 0.3, 3),
        rope_mm=1000 * mesh_m * one_of(rng, (0.0, log_uniform(rng, 0.25, 2.2))),
        rope_spacing_m=tuple((range_m * rng.uniform(0.8, (4, 6))).tolist()),
    )


def random_damage(
    kind: Kind, net: NetSettings, middle_m: Floats, half_view_m: Floats, rng: np.random.Generator
) -> tuple[DefectSettings, ...]:
    """Holes and plastic, and what only looks like them: repairs, and single broken bars."""
    mesh_m, view_m = net.mesh_mm / 1000, 2 * half_view_m[0]
    wanted: list[DefectSettings] = []
    if rng.random() > INTACT * (1 - kind.wide_tear):
        if (net.second_layer_m or view_m) > view_m / 4:
            wanted += _holes(kind, view_m / mesh_m, rng)
        sizes_mm = 1000 * view_m * rng.lognormal(-1.8, 0.5, rng.choice([0, 0, 1, 1, 2, 3]))
        wanted += [_defect(kind="plastic", size_mm=size_mm) for size_mm in sizes_mm]
    for _ in range(rng.choice([0, 0, 0, 1, 2])):
        wanted.append(_defect(repaired=True, broken_bars=round(log_uniform(rng, 3, 60))))
    if rng.random() < 0.08:
        wanted.append(_defect(broken_bars=1, shape="cut"))

    placed: list[DefectSettings] = []
    for defect in wanted:
        places_m = middle_m + half_view_m * rng.uniform(-0.9, 0.9, (30, 2))
        for other in placed:
            apart_m = np.linalg.norm(places_m - (other.along_m, other.depth_m), axis=1)
            places_m = places_m[apart_m > _room_m(net, defect) + _room_m(net, other)]
        if len(places_m):
            along_m, depth_m = places_m[0].tolist()
            placed.append(defect.model_copy(update={"along_m": along_m, "depth_m": depth_m}))
    return tuple(placed)


def _holes(kind: Kind, view_meshes: float, rng: np.random.Generator) -> list[DefectSettings]:
    most = max(BARS_PER_SQUARE_MESH * (0.3 * view_meshes) ** 2, 12)
    counts = [
        log_uniform(rng, 1.6, one_of(rng, (4, 8, 30, most))) for _ in range(rng.integers(1, 7))
    ]
    shapes = [one_of(rng, list(DAMAGE)) for _ in counts]
    if rng.random() < kind.wide_tear:
        views = log_uniform(rng, 0.6, 2) if kind.is_parted else log_uniform(rng, 0.25, 1.3)
        counts[0] = BARS_PER_SQUARE_MESH * (views * view_meshes) ** 2
        shapes[0] = one_of(rng, ("cut", "cut", "cut", "slit")) if kind.is_parted else shapes[0]
    return [
        _defect(broken_bars=min(round(count), MAX_BROKEN_BARS), shape=shape)
        for count, shape in zip(counts, shapes, strict=True)
    ]


def _defect(**settings: object) -> DefectSettings:
    return DefectSettings(along_m=0, depth_m=0).model_copy(update=settings)


def _room_m(net: NetSettings, defect: DefectSettings) -> float:
    if defect.kind == "plastic":
        return defect.size_mm / 2500
    return math.sqrt(2) * net.hole_clearance_m(defect.broken_bars)


def _colour(usual: tuple[Colour, ...], rng: np.random.Generator) -> Colour:
    colour = np.multiply(one_of(rng, usual), rng.lognormal(0, one_of(rng, (0.05, 0.25)), 3))
    red, green, blue = colour.clip(0, 255).astype(int).tolist()
    return red, green, blue
