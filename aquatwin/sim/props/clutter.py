"""Things on and about a net that hide its mesh, or could be taken for a hole or for plastic."""

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.frames import Pose
from aquatwin.sim.net.litter import WEED_COLOURS
from aquatwin.sim.props.gear import FLOAT_COLOURS, HOSE_COLOURS, ROPE_COLOURS, marker_board
from aquatwin.sim.solids import (
    Skin,
    Solid,
    ball,
    joined,
    lettering,
    linear_from_srgb,
    mottle,
    panel,
    tube,
)

_SIDE_PX = 128
_SIZE = (_SIDE_PX, _SIDE_PX)


def board(pose: Pose, size_m: float, colour: Floats32, rng: np.random.Generator) -> list[Solid]:
    """A plate of this reflectance, with slots and bolt holes, and often a marker and ties."""
    shade = np.exp(rng.uniform(0, 0.08) * mottle(rng, _SIZE, (5, 5)))
    for _ in range(rng.integers(0, 12)):
        start = rng.integers(8, _SIDE_PX - 8, 2)
        end = start + rng.choice([0, 1], 2) * rng.integers(0, 35)
        cv2.line(shade, start.tolist(), end.tolist(), (rng.uniform(0.3, 1.3),), 2)
    if rng.random() < 0.3:
        text = cv2.putText(np.zeros(_SIZE, np.uint8), lettering(rng, 4), (20, 100), 0, 0.8, (1,), 2)
        shade[text > 0] = rng.choice([0.2, 6])
    outline = cv2.GaussianBlur(np.pad(np.ones((120, 120)), 4), (0, 0), rng.uniform(0.5, 6)) > 0.5
    plate = panel(size_m, size_m * rng.uniform(0.5, 1.4), cuts=4).moved(pose)
    solids = [Solid(plate, Skin(colour * shade[..., None], outline))]
    for prop, most in ((marker_board, 1), (lashing, 3)):
        for _ in range(rng.integers(0, most + 1)):
            spread = 0.08 if prop is marker_board else 0.35
            spot = pose.to_world(size_m * np.append(rng.normal(0, spread, 2), -0.02))
            solids += prop(Pose(spot, pose.rotation), size_m * rng.uniform(0.25, 0.6), rng)
    return solids


def chequerboard(pose: Pose, size_m: float, rng: np.random.Generator) -> list[Solid]:
    """A camera's calibration target: periodic, but no mesh."""
    rows, columns = rng.integers(5, 14, 2)
    squares = np.pad(np.indices((rows, columns)).sum(axis=0) % 2, 1, constant_values=1)
    shade = 0.03 + 0.8 * np.kron(squares, np.ones((12, 12)))
    plate = panel(2.5 * size_m, 2.5 * size_m * rows / columns, cuts=4).moved(pose)
    return [Solid(plate, Skin(np.dstack([shade] * 3)))]


def lashing(pose: Pose, size_m: float, rng: np.random.Generator) -> list[Solid]:
    """Cord or cable ties, laced along a seam or knotted in one place, with their tails."""
    steps = np.linspace(-1, 1, 120)
    length, turns = rng.choice([0.05, 0.4, 3]) * rng.uniform(0.5, 1.5), rng.uniform(3, 30)
    sway = mottle(rng, (3, len(steps)), (3, 12))
    width = rng.uniform(0.02, 0.12) * np.exp(0.3 * sway[0])
    line = length * (steps + 0.02j * sway[1]) + 1j * width * np.sin(np.pi * turns * steps)
    line = line + 0.02 * sway[2]
    lines = [line]
    for root in rng.choice(line, rng.integers(0, 4)):
        heading = rng.uniform(0, 2 * np.pi) + rng.normal(0, 1.2) * steps[::10]
        lines.append(root + np.cumsum(np.exp(1j * heading)) * rng.uniform(0.01, 0.06))
    turn, radius_m = size_m * np.exp(1j * rng.uniform(0, np.pi)), size_m * rng.uniform(0.005, 0.02)
    cords = joined([tube(_in_plane(turn * each), radius_m, sides=4) for each in lines])
    colour = linear_from_srgb(rng.choice([*ROPE_COLOURS, *FLOAT_COLOURS]))
    return [Solid(cords.moved(pose), Skin(colour))]


def growth(pose: Pose, size_m: float, colour: Floats32, rng: np.random.Generator) -> list[Solid]:
    """A shaggy clump of hydroids, weed, sponge or mussels."""
    y, x = np.mgrid[-1 : 1 : _SIDE_PX * 1j, -1 : 1 : _SIDE_PX * 1j]
    fine = int(rng.integers(14, 70))
    tufts = mottle(rng, _SIZE, (int(fine * rng.uniform(0.2, 1)), fine))
    bulk = 1.8 - 4 * (x**2 + y**2) + 0.5 * mottle(rng, _SIZE, (5, 5)) + rng.uniform(0.2, 1) * tufts
    if rng.random() < 0.4:
        colour = linear_from_srgb(rng.choice(WEED_COLOURS)) * rng.uniform(0.1, 2)
    shade = np.exp(rng.uniform(0.1, 0.6) * tufts + 0.2 * mottle(rng, _SIZE, (7, 7)))
    skin = Skin(colour * shade[..., None], bulk * rng.uniform(0.4, 3))
    return [Solid(panel(size_m, size_m * rng.uniform(0.4, 1.8), cuts=2).moved(pose), skin)]


def jellyfish(pose: Pose, size_m: float, rng: np.random.Generator) -> list[Solid]:
    """A pale, soft bell: the thing most like a plastic bag that is not one."""
    colour = np.array([0.8, rng.uniform(0.6, 0.9), rng.uniform(0.5, 0.9)])
    skin = Skin(
        colour * np.exp(0.15 * mottle(rng, (32, 32), (16, 3)))[..., None], rng.uniform(0.2, 0.6)
    )
    bell = ball(np.zeros(3), size_m / 4)
    bell = bell._replace(vertices_m=bell.vertices_m * (1, rng.uniform(0.5, 1), 1))
    return [Solid(bell.moved(pose), skin, softness_m=size_m * rng.uniform(0, 0.03))]


def machinery(pose: Pose, size_m: float, rng: np.random.Generator) -> list[Solid]:
    """Struts, plates and round housings, as of a gripper, a diver's gear or a pen's collar."""
    parts = []
    for _ in range(rng.integers(1, 6)):
        line = size_m * rng.uniform(0.1, 1.2) * np.exp(1j * rng.normal(0, 0.9))
        path_m = _in_plane(line * np.linspace(-1, 1, 6)) + size_m * rng.normal(0, (0.3, 0.2, 0.02))
        radius_m = size_m * rng.uniform(0.03, 0.2)
        surface = tube(path_m, radius_m, int(rng.choice([4, 10])))
        surface = ball(path_m[0], 1.5 * radius_m) if rng.random() < 0.25 else surface
        colour = linear_from_srgb(rng.choice([*HOSE_COLOURS, *[(25, 25, 28)] * 3, *FLOAT_COLOURS]))
        wear = np.exp(rng.uniform(0, 0.4) * mottle(rng, (24, 48), tuple(rng.integers(2, 20, 2))))
        parts.append(Solid(surface.moved(pose), Skin(colour * wear[..., None]), gloss=rng.random()))
    return parts


def _in_plane(line: np.ndarray) -> Floats:
    return np.column_stack([line.real, line.imag, np.zeros(len(line))])
