"""Frames for tests, and ways to measure them."""

import numpy as np

from aquatwin.core.frames import Pose, rotation_from_euler
from aquatwin.sim.camera import CameraSettings, Renderer, Scene, View
from aquatwin.sim.net import Net, NetSettings
from aquatwin.sim.solids import linear_from_srgb
from aquatwin.sim.water import Water

FOCAL_PX = 320 / np.tan(np.radians(36))
CLEAR = Water(jerlov="I", particles=0)
PLAIN_CAMERA = CameraSettings(noise=0, white_balance=0, vividness=0)
BLACK = (0, 0, 0)


def facing(range_m, along_m=0.0, depth_m=2.0, yaw_deg=0.0, pitch_deg=0.0, **motion):
    attitude = rotation_from_euler(0, np.radians(pitch_deg), np.radians(yaw_deg))
    body = Pose(np.array([-range_m, along_m, depth_m], dtype=float), attitude)
    return View(body.camera(np.zeros(3)), **motion)


def bare_net(seed=0, **changes):
    """Straight black twine and nothing else, unless `changes` say so."""
    bare = {"waviness": 0, "fouling": 0, "rope_mm": 0, "colour": BLACK, "fouling_colour": BLACK}
    return Net(NetSettings(**bare | changes), seed)


def shoot(net, view, water=CLEAR, camera=PLAIN_CAMERA, solids=()):
    return Renderer(camera, seed=0).render(Scene(water, net, solids), view)


def blocked_light(net, view, water=CLEAR, camera=PLAIN_CAMERA):
    """The share of the open water's light that a black net takes from each pixel, in each colour.

    The brightest pixels show the open water, which gives the difference in gain.
    """
    ratio = linear_from_srgb(shoot(net, view, water, camera))
    ratio /= linear_from_srgb(shoot(None, view, water, camera)) + 1e-6
    green = ratio[..., 1]
    return 1 - ratio / np.median(green[green > 0.96 * np.percentile(green, 98)])


def ripple(profile):
    """The period in pixels and the amplitude of the strongest wave shorter than 60 px."""
    window = np.hanning(len(profile))
    spectrum = np.abs(np.fft.rfft((profile - profile.mean()) * window, 2**15))
    frequencies = np.fft.rfftfreq(2**15)
    peak = np.argmax(spectrum * (frequencies > 1 / 60))
    return 1 / frequencies[peak], 2 * spectrum[peak] / window.sum()
