"""Drawing the net.

Rays are cast only at the lens's nodes. Each pixel then finds its distance to the nearest bars,
and integrates them over its own footprint, which includes the blur of water, lens and motion.
Detail too fine for the footprint fades to its mean, so a receding net shows no moire.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy import float32 as f32

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.core.frames import Pose
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.sim.camera import twine
from aquatwin.sim.camera.layers import Layers
from aquatwin.sim.camera.lens import Lens
from aquatwin.sim.camera.light import OPEN_WATER_M, Lighting, illuminate
from aquatwin.sim.camera.scene import View
from aquatwin.sim.camera.twine import Span
from aquatwin.sim.net import Net
from aquatwin.sim.net.gores import Gores, gore_at, on_gore
from aquatwin.sim.net.shapes import Hits
from aquatwin.sim.net.tears import Tear

SECOND_LAYER_SHEAR = np.float32(0.04)
_MOMENT_S = 1e-3  # for finding how fast the net moves through each pixel

Pair: TypeAlias = tuple[float, float]  # along and depth


class NetSight(NamedTuple):
    """The net as the lens's nodes see it."""

    z_m: Floats32  # ahead of the camera
    places_m: Floats32  # 2 fields: along and depth, with any folds drawn out
    # 9 fields: the footprint in u and in v, gain and veil in each colour, and the twine's crowding
    shading: Floats32
    ending: Floats32  # 1 where a pen's wall ends at its foot, -1 where its bottom does, or 0


def sight(net: Net, lens: Lens, view: View, light: Lighting) -> NetSight:
    origin_m, directions = view.pose.position_m, lens.node_rays @ view.pose.rotation.T
    hits = net.shape.intersect(origin_m, directions)
    z_m, ending = _to_the_outline(net, hits)
    middle = z_m.shape[0] // 2, z_m.shape[1] // 2
    ahead_m = hits.along_m[middle]
    places_m = _unrolled(net, hits, ahead_m)

    turned = directions @ cv2.Rodrigues(_MOMENT_S * view.turn_rate_rad_s)[0].T
    past_net_m_s = view.velocity_m_s - net.shape.velocity_m_s(ahead_m, hits.depth_m[middle])
    later = net.shape.intersect(origin_m + _MOMENT_S * past_net_m_s, turned)
    smear_m = (_unrolled(net, later, ahead_m) - places_m) * (lens.exposure_s / _MOMENT_S)
    flat_m, density = net.folds.flattened(places_m.transpose(1, 2, 0))
    places_m = np.ascontiguousarray(flat_m.transpose(2, 0, 1))
    blur_px = lens.blur_px(z_m / lens.node_directions[..., 2], light.scattering_per_m)
    blur_nodes = blur_px / lens.spacing_px
    footprints = _footprints(net.weave.lattice_per_m, net.gores, places_m, smear_m, blur_nodes)
    footprints[:, (ending != 0) & (z_m == OPEN_WATER_M)] = 0  # or open water would blur the cut

    # Twine is round, so some of it faces the camera from any side.
    points_m = (lens.node_rays * z_m[..., None]).reshape(-1, 3)
    shades = illuminate(light, points_m, points_m, 0.0).reshape(-1, *z_m.shape)
    # A fold shades itself, and its twine keeps its thickness as its meshes close.
    crowding = np.sqrt(density)[None]
    shades[:3] /= crowding
    shading = np.concatenate([footprints, shades, crowding], dtype=np.float32)
    return NetSight(z_m.astype(np.float32), places_m.astype(np.float32), shading, ending)


def draw_net(layers: Layers, net: Net, seen: NetSight, lens: Lens, view: View) -> None:
    """Lay the net over the frame, but for the share of each pixel that nearer solids hide."""
    look, lattice = twine.look_of(net), layers.lattice
    _trace(layers, net, lens, seen)
    for tear, rows, columns in tears_in_view(net, lens, view):
        twine.open_tear(lattice, tear.strands, tear.middle, rows, columns)
    shading = lens.widened(seen.shading)
    twine.shade(layers.radiance, layers.hidden, lattice, layers.ropes, shading, net.weave, look)


def draw_second_layer(layers: Layers, net: Net, lens: Lens, view: View, light: Lighting) -> None:
    """Whole netting behind the net, hung a little askew. It is the net, seen from further back."""
    origin_m = view.pose.position_m
    normal = net.normal(*net.locate(origin_m)[:2])
    further_m = origin_m - (net.settings.second_layer_m or 0.0) * normal
    seen = sight(net, lens, replace(view, pose=Pose(further_m, view.pose.rotation)), light)
    askew_m = seen.places_m + SECOND_LAYER_SHEAR * seen.places_m[::-1]
    look, lattice = twine.look_of(net), layers.lattice
    _trace(layers, net, lens, seen._replace(places_m=askew_m))
    shading = lens.widened(seen.shading)
    twine.shade(layers.radiance, layers.hidden, lattice, layers.ropes, shading, net.weave, look)


def tears_in_view(net: Net, lens: Lens, view: View) -> Iterator[tuple[Tear, Span, Span]]:
    """Each with the rows and the columns that it falls in."""
    if not net.tears:
        return
    places_m = np.vstack([tear.extent_m for tear in net.tears])
    points_m = view.pose.to_local(net.point(*places_m.T))
    pixels = lens.project(points_m).clip(0, (lens.model.width, lens.model.height))
    pixels = pixels.astype(int).reshape(len(net.tears), -1, 2)
    lows, highs = pixels.min(axis=1), pixels.max(axis=1)
    ahead = (points_m[:, 2] > 0).reshape(len(net.tears), -1).any(axis=1)
    for i in np.flatnonzero(ahead & (highs > lows).all(axis=1)).tolist():
        yield net.tears[i], (lows[i, 1], highs[i, 1]), (lows[i, 0], highs[i, 0])


def _trace(layers: Layers, net: Net, lens: Lens, seen: NetSight) -> None:
    fields = lens.widened(np.concatenate([seen.places_m, seen.ending[None]]))
    twine.trace(layers.lattice, layers.ropes, fields, net.weave, twine.look_of(net))


def _to_the_outline(net: Net, hits: Hits) -> tuple[Floats, Floats32]:
    """The nodes' `z_m` and `ending`. From outside a pen, one part may hide the other.

    The part in view is then drawn on past the foot, and cut off there pixel by pixel.
    """
    z_m, ending = np.minimum(hits.reach, OPEN_WATER_M), np.zeros(hits.reach.shape, f32)
    past = np.isinf(hits.reach) & (hits.depth_m > 0)
    if net.settings.shape != "pen" or not past.any():
        return z_m, ending
    around = np.ones((3, 3), np.uint8)
    z_m[past] = cv2.erode(z_m, around)[past]
    ending[past] = np.sign(hits.depth_m[past] - net.gores.foot_m)
    return z_m, np.asarray(cv2.dilate(ending, around) + cv2.erode(ending, around), f32)


def _unrolled(net: Net, hits: Hits, ahead_m: float) -> Floats:
    """Along and depth, with a pen cut open opposite `ahead_m` so that they vary smoothly.

    The cut shows at the centre of the bottom, so it follows a seam.
    """
    along_m, lap_m, gore_m = hits.along_m, net.settings.length_m, net.settings.gore_m
    if net.settings.is_closed:
        cut_m = gore_m * (np.floor((ahead_m + lap_m / 2) / gore_m) + 0.5)
        along_m = along_m - lap_m * np.ceil((along_m - cut_m) / lap_m)
    return np.array([along_m, hits.depth_m])


@kernel
def _footprints(
    per_m: Floats, gores: Gores, places_m: Floats, smear_m: Floats, blur_nodes: Floats
) -> Floats:
    """How much net a pixel sees across each family of bars: a standard deviation, in meshes."""
    rows, columns = blur_nodes.shape
    footprints = np.empty((2, rows, columns))
    for y in range(rows):
        above, below = max(y - 1, 0), min(y + 1, rows - 1)
        for x in range(columns):
            left, right = max(x - 1, 0), min(x + 1, columns - 1)
            here = _place(places_m, y, x)
            later = here[0] + smear_m[0, y, x], here[1] + smear_m[1, y, x]
            down = _step(gores, here, _place(places_m, above, x), _place(places_m, below, x))
            across = _step(gores, here, _place(places_m, y, left), _place(places_m, y, right))
            smear = _step(gores, here, here, later)
            for family in range(2):
                still2 = (_meshes(per_m, family, down) / (below - above)) ** 2
                still2 += (_meshes(per_m, family, across) / (right - left)) ** 2
                still2 *= blur_nodes[y, x] ** 2
                smear2 = _meshes(per_m, family, smear) ** 2 / 12
                footprints[family, y, x] = math.sqrt(still2 + smear2)
    return footprints


@inlined
def _place(places_m: Floats, y: int, x: int) -> Pair:
    return places_m[0, y, x], places_m[1, y, x]


@inlined
def _step(gores: Gores, here: Pair, start: Pair, end: Pair) -> Pair:
    """Between two places, on the flat netting that is `here`."""
    if here[1] <= gores.foot_m:
        return end[0] - start[0], end[1] - start[1]
    middle_m = gore_at(gores, f32(here[0]))
    first = on_gore(gores, middle_m, f32(start[0]), f32(start[1]))
    last = on_gore(gores, middle_m, f32(end[0]), f32(end[1]))
    return float(last[0] - first[0]), float(last[1] - first[1])


@inlined
def _meshes(per_m: Floats, family: int, step_m: Pair) -> float:
    return float(per_m[family, 0] * step_m[0] + per_m[family, 1] * step_m[1])
