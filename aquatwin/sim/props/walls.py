"""The walls and floor of a fish pass, and the bed of a river or the sea."""

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.frames import Pose
from aquatwin.sim.solids import Skin, Solid, mottle, panel, sheet

_SKIN = (256, 384)


def chamber(pose: Pose, low_m: Floats, high_m: Floats, rng: np.random.Generator) -> list[Solid]:
    """The inside of a box with these two corners, open toward the viewer."""
    size_m, centre_m = high_m - low_m, (low_m + high_m) / 2
    back = panel(size_m[0], size_m[1], cuts=12)
    back = back._replace(vertices_m=back.vertices_m + np.array([*centre_m[:2], high_m[2]]))
    pale = rng.random() < 0.7
    walls = [Solid(back.moved(pose), _wall_skin(rng, pale), gloss=rng.uniform(0, 0.8))]

    corners_m = np.array([low_m, [high_m[0], *low_m[1:]], [*high_m[:2], low_m[2]], low_m])
    corners_m[3, 1] = high_m[1]
    inward_m = np.outer(np.linspace(0, 1, 9), [0, 0, size_m[2]])[:, None]
    skins = [_wall_skin(rng, pale=rng.random() < 0.4) for _ in range(2)]
    for side, (start_m, end_m) in enumerate(zip(corners_m, np.roll(corners_m, -1, 0), strict=True)):
        grid_m = np.linspace(start_m, end_m, 9) + inward_m
        walls.append(Solid(sheet(grid_m).moved(pose), skins[side % 2]))
    return walls


def bed(pose: Pose, size_m: float, rng: np.random.Generator) -> Solid:
    """Uneven ground that spreads ahead of `pose`, and to both sides."""
    ahead = np.linspace(0.1, 1, 25)[:, None] ** 2
    across = np.linspace(-1, 1, 25) * (0.15 + ahead)
    humps = 0.04 * ahead * mottle(rng, across.shape, (9, 9))
    grid_m = size_m * np.stack(np.broadcast_arrays(across, humps, ahead), axis=-1)
    shade = sum(rng.uniform(0.1, 0.4) * mottle(rng, _SKIN, (n, n)) for n in (8, 30, 120))
    colour = rng.uniform(0.1, 0.5) * np.array([1, rng.uniform(0.8, 1.1), rng.uniform(0.4, 0.9)])
    return Solid(sheet(grid_m).moved(pose), Skin(colour * np.exp(shade)[..., None]))


def _wall_skin(rng: np.random.Generator, pale: bool) -> Skin:
    """Painted sheet or concrete, with stains, streaks, grit and fixings."""
    colour = (rng.uniform(0.5, 0.9) if pale else rng.uniform(0.05, 0.4)) * rng.uniform(0.85, 1, 3)
    wear = rng.uniform(0, 1) ** 2
    stains = 0.2 * mottle(rng, _SKIN, (4, 5)) + 0.15 * wear * mottle(rng, _SKIN, (14, 20))
    stains += 0.12 * rng.random() ** 2 * mottle(rng, _SKIN, (5, 60))
    grit = np.maximum(mottle(rng, _SKIN, (120, 130)) + 3 * stains + rng.uniform(-2.5, 0) - 1, 0)
    dirt = np.maximum(stains + 0.4 * grit + 0.04 * wear * mottle(rng, _SKIN, _SKIN), -0.1)
    brown = np.array([0.8, 1.0, 1.4], np.float32)
    return Skin(colour * np.exp(-dirt[..., None] * brown) * _fixings(rng)[..., None])


def _fixings(rng: np.random.Generator) -> Floats32:
    """How rows of rivets, and seams or painted lines, darken a wall."""
    shade = np.ones(_SKIN, np.float32)
    if rng.random() < 0.6:
        (down, across), radius = rng.integers(25, 90, 2), int(rng.integers(1, 4))
        for y, x in np.mgrid[down // 2 : _SKIN[0] : down, 8 : _SKIN[1] : across].reshape(2, -1).T:
            cv2.circle(shade, (int(x), int(y)), radius, (rng.uniform(0.15, 0.6),), -1)
    for _ in range(rng.choice([0, 0, 1, 2, 5])):
        lines = shade if rng.random() < 0.5 else shade.T
        start = rng.integers(len(lines))
        lines[start : start + rng.choice([1, 2, 4, 25])] *= rng.uniform(0.2, 0.85)
    return shade
