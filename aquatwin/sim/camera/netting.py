"""Drawing the net.

Rays are cast only at the lens's nodes. Each pixel then finds its distance to the nearest bars,
and integrates them over its own footprint, which includes the blur of water, lens and motion.
Detail too fine for the footprint fades to its mean, so a receding net shows no moire.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from aquatwin.core.arrays import Floats, Floats32
from aquatwin.sim.camera import twine
from aquatwin.sim.camera.lens import NODE_SPACING_PX, Lens
from aquatwin.sim.camera.light import OPEN_WATER_M, Lighting, illuminate
from aquatwin.sim.camera.scene import View
from aquatwin.sim.net import Net
from aquatwin.sim.net.tears import TEXELS_PER_MESH, Tear
from aquatwin.sim.net.weave import places_from_lattice

_MOMENT_S = 1e-3  # for finding how fast the net moves through each pixel


class NetSight(NamedTuple):
    """The net as the lens's nodes see it."""

    z_m: Floats32  # ahead of the camera
    places_m: Floats32  # 2 fields: along and depth
    shading: Floats32  # 8 fields: the footprint in u and in v, then gain and veil in each colour


def sight(net: Net, lens: Lens, view: View, light: Lighting) -> NetSight:
    origin_m, directions = view.pose.position_m, lens.node_rays @ view.pose.rotation.T
    along_m, depth_m, reach = net.shape.intersect(origin_m, directions)
    z_m = np.minimum(reach, OPEN_WATER_M)
    places_m = np.array([along_m, depth_m])

    turned = directions + _MOMENT_S * np.cross(view.turn_rate_rad_s, directions)
    later = net.shape.intersect(origin_m + _MOMENT_S * view.velocity_m_s, turned)
    smear_m = (np.array(later[:2]) - places_m) * (lens.exposure_s / _MOMENT_S)
    blur_px = lens.blur_px(z_m / lens.node_directions[..., 2], light.scattering_per_m)
    footprints = _footprints(net, places_m, smear_m, blur_px)

    # Twine is round, so some of it faces the camera from any side.
    points_m = (lens.node_rays * z_m[..., None]).reshape(-1, 3)
    shades = illuminate(light, points_m, points_m, 0.0).reshape(-1, *z_m.shape)
    shading = np.concatenate([footprints, shades], dtype=np.float32)
    return NetSight(z_m.astype(np.float32), places_m.astype(np.float32), shading)


def draw_net(
    radiance: Floats32, hidden: Floats32, net: Net, seen: NetSight, lens: Lens, view: View
) -> None:
    """Lay the net over `radiance`, but for the share of each pixel that nearer solids hide."""
    look = twine.look_of(net)
    lattice = twine.trace(lens.widened(seen.places_m), net.weave, look, *hidden.shape)
    for tear in net.tears:
        _open(tear, lattice, _window(tear, net, lens, view))
    twine.shade(radiance, hidden, lattice, lens.widened(seen.shading), net.weave, look)


def _footprints(net: Net, places_m: Floats, smear_m: Floats, blur_px: Floats) -> Floats:
    """The standard deviation, in meshes, of the net that a pixel sees across each family of bars."""
    cos, sin = net.weave.cos_per_m, net.weave.sin_per_m
    to_lattice = np.array([[cos, sin], [-sin, cos]])
    down, across = np.gradient(np.tensordot(to_lattice, places_m, 1), NODE_SPACING_PX, axis=(1, 2))
    smear = np.tensordot(to_lattice, smear_m, 1)
    footprints: Floats = np.sqrt((down**2 + across**2) * blur_px**2 + smear**2 / 12)
    return footprints


def _window(tear: Tear, net: Net, lens: Lens, view: View) -> tuple[slice, slice]:
    """Rows and columns that hold all that shows of a tear."""
    steps = np.linspace(0, tear.side, 4)
    lattice = tear.corner + np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2)
    points_m = view.pose.to_local(net.point(*places_from_lattice(net.weave, lattice).T))
    if points_m[:, 2].max() <= 0:
        return slice(0), slice(0)
    pixels = lens.project(points_m)
    (left, top), (right, bottom) = pixels.min(axis=0).clip(0), pixels.max(axis=0).clip(0)
    return slice(int(top), math.ceil(bottom)), slice(int(left), math.ceil(right))


def _open(tear: Tear, lattice: Floats32, window: tuple[slice, slice]) -> None:
    """Within a tear, replace each pixel's distances to whole netting by those to the torn."""
    u, v, *gaps = lattice[:, *window]
    if not u.size:
        return
    column, row = (
        (place - float(corner)) * TEXELS_PER_MESH
        for place, corner in zip((u, v), tear.corner, strict=True)
    )
    # The outer ring of meshes is whole, and leaving it out lets two tears lie nearer each other.
    middle = tear.side * TEXELS_PER_MESH / 2
    inside = np.maximum(np.abs(column - middle), np.abs(row - middle)) < middle - TEXELS_PER_MESH
    for gap, torn in zip(gaps, tear.gaps, strict=True):
        np.copyto(gap, cv2.remap(torn, column, row, cv2.INTER_LINEAR), where=inside)
