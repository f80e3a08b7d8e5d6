"""A farm's equipment: marker boards, floats, ropes, and parts of the vehicle itself."""

import cv2
import numpy as np

from aquatwin.core.arrays import Floats
from aquatwin.core.frames import Pose
from aquatwin.sim.solids import Skin, Solid, ball, linear_from_srgb, mottle, panel, sheet, tube

# As sRGB in air.
FLOAT_COLOURS = ((30, 120, 235), (245, 120, 30), (240, 240, 235), (240, 210, 40), (215, 45, 40))
ROPE_COLOURS = ((235, 232, 220), (200, 185, 130), (60, 130, 200), (70, 150, 110), (45, 45, 45))
HOSE_COLOURS = ((235, 235, 235), (190, 195, 200), (70, 160, 235), (235, 205, 50), (30, 30, 32))
CORD_RADIUS_M, CORD_LENGTH_M = 0.003, 2.0


def marker_board(pose: Pose, size_m: float, rng: np.random.Generator) -> list[Solid]:
    """A black and white fiducial marker on a plate, hung from a cord."""
    code = rng.random((int(rng.integers(4, 7)),) * 2) < 0.5
    face = np.pad(np.pad(code, 1), int(rng.integers(1, 3)), constant_values=True)
    plate = np.pad(face, rng.integers(0, 4, (2, 2)), constant_values=rng.random() < 0.25)
    white = cv2.resize(plate.astype(np.float32), None, fx=8, fy=8, interpolation=cv2.INTER_NEAREST)
    skin = Skin(np.dstack([0.02 + 0.85 * white] * 3))
    height_m = size_m * plate.shape[0] / plate.shape[1]
    board = Solid(panel(size_m, height_m, cuts=2).moved(pose), skin, gloss=0.3)
    ends_m = pose.to_world(np.outer([-0.5, 0.5], [0, height_m, 0]))
    return [board, _cord(ends_m[0], -1, rng), _cord(ends_m[1], 1, rng)][: rng.integers(2, 4)]


def buoy(pose: Pose, size_m: float, rng: np.random.Generator) -> list[Solid]:
    """A round float or weight on a cord."""
    colour = linear_from_srgb(rng.choice(FLOAT_COLOURS))
    skin = Skin(colour * (1 + 0.08 * mottle(rng, (16, 16), (5, 5)))[..., None])
    sphere = Solid(ball(pose.position_m, size_m / 4), skin, gloss=rng.uniform(0, 0.8))
    return [sphere, _cord(pose.position_m, -1, rng)]


def rope(pose: Pose, size_m: float, rng: np.random.Generator) -> list[Solid]:
    """A long rope or seam, from smooth to lumpy with lashings and growth."""
    steps = np.linspace(-1, 1, 160)
    slope = rng.choice([np.pi / 2, 0, rng.uniform(0, np.pi)]) + rng.normal(0, 0.08)
    line = 8 * size_m * (steps + 1j * rng.normal(0, 0.06) * steps**2) * np.exp(1j * slope)
    path_m = pose.to_world(np.column_stack([line.real, line.imag, 0 * steps]))
    lumps = np.exp(rng.uniform(0, 0.45) * mottle(rng, (1, len(steps)), (1, 70))[0])
    radii_m = size_m * rng.uniform(0.015, 0.09) * lumps.astype(float)
    down, across = np.ogrid[:16, :1024]
    strands = 0.8 + 0.25 * np.sin(rng.uniform(0.5, 1) * across + down * 3 * np.pi / 8)
    shade = strands * np.exp(rng.uniform(0.05, 0.4) * mottle(rng, (16, 1024), (6, 250)))
    skin = Skin(linear_from_srgb(rng.choice(ROPE_COLOURS)) * shade[..., None])
    return [Solid(tube(path_m, radii_m), skin)]


def rig(pose: Pose, size_m: float, rng: np.random.Generator) -> list[Solid]:
    """Dark discs, bright tubes and hoses, as a net cleaner or a gripper shows at a frame's edge."""
    parts = []
    turn = np.linspace(0, 2 * np.pi, 25)
    rim = np.column_stack([np.cos(turn), rng.uniform(0.4, 0.9) * np.sin(turn), 0 * turn])
    for _ in range(rng.integers(0, 4)):
        centre = rng.normal(0, (0.8, 0.08, 0.02))
        disc = centre + np.multiply.outer([0.01, 1], rim) * rng.uniform(0.25, 0.45)
        shade = rng.uniform(0.01, 0.12) * np.exp(0.3 * mottle(rng, (16, 48), (6, 16)))
        parts.append(Solid(sheet(size_m * disc).moved(pose), Skin(np.dstack([shade] * 3))))
    steps = np.linspace(-1, 1, 16)
    for _ in range(rng.integers(2, 7)):
        arch = rng.choice([0, rng.normal(0, 0.6)]) * steps**2
        line = rng.uniform(0.3, 1.4) * (steps + 1j * arch) * np.exp(1j * rng.normal(0, 0.5))
        path = np.column_stack([line.real, line.imag, 0 * steps]) + rng.normal(0, (0.6, 0.1, 0.05))
        hose = tube(size_m * path, size_m * rng.uniform(0.012, 0.05)).moved(pose)
        parts.append(Solid(hose, Skin(linear_from_srgb(rng.choice(HOSE_COLOURS))), gloss=1.5))
    return parts


def _cord(end_m: Floats, downward: int, rng: np.random.Generator) -> Solid:
    direction = np.array([0, rng.normal(0, 0.15), downward])
    path_m = end_m + np.outer(np.linspace(0, CORD_LENGTH_M, 12), direction)
    return Solid(tube(path_m, CORD_RADIUS_M, sides=4), Skin(linear_from_srgb(ROPE_COLOURS[0])))
