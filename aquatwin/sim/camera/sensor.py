"""From the light that reaches the camera to the picture that it sends."""

import math
from functools import lru_cache

import numpy as np
from numpy import float32 as f32
from numpy import uint32 as u32

from aquatwin.core.arrays import Floats, Floats32, Image
from aquatwin.core.numerics.compiled import inlined, kernel
from aquatwin.sim.camera.settings import CameraSettings
from aquatwin.sim.procedural import saturate, scramble, site

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])  # of red, green and blue (ITU-R BT.709)
# The rest is assumed, for a small ROV's camera.
MID_GREY = 0.18  # what automatic gain makes of the mean luminance,
HIGHLIGHT = 0.7  # unless that would take the brightest twentieth of the picture above this
MAX_GAIN = 150.0  # at the nominal exposure; darker scenes come out dark
NOMINAL_EXPOSURE_S = 1 / 60
SHOT_NOISE = 0.004  # standard deviation of the square root of the signal, at unit gain
CORNER_SHADING = 0.25
# Colour correction made for air takes green out of red, and a blue filter passes some green light.
# Together they turn green water teal. Each row sums to 0, so grey stays grey.
COLOUR_SHIFT = np.array([[0.25, -0.22, -0.03], [-0.08, 0.1, -0.02], [-0.2, 0.25, -0.05]])
HAZE_REMOVED = 0.4  # the share of the picture's darkest level that is subtracted from all of it
_METERING_STEP_PX = 7
_DARKEST = 1e-9  # keeps the gain of a black frame finite


def develop(radiance: Floats32, settings: CameraSettings, key: u32) -> Image:
    """Meter the frame, and apply gain, colour processing, noise and the sRGB curve."""
    samples = radiance[:, ::_METERING_STEP_PX, ::_METERING_STEP_PX].reshape(3, -1)
    colour, noise = metering(samples, settings)
    return _encode(radiance, colour, f32(noise), key)


def metering(samples: Floats | Floats32, settings: CameraSettings) -> tuple[Floats32, float]:
    """From 3 x N radiances: the 3 x 4 colour matrix, and the noise in the signal's square root."""
    count = samples.shape[1]
    mean = samples.sum(axis=1) / count + _DARKEST
    balance = (LUMINANCE @ mean / mean) ** settings.white_balance
    luminance = (LUMINANCE * balance).astype(f32) @ samples + _DARKEST
    luminance.sort()
    average, tail = float(luminance.sum()) / count, count // 20
    haze = settings.vividness * HAZE_REMOVED * luminance.item(tail)
    exposure = settings.exposure_s / NOMINAL_EXPOSURE_S
    gain = min(
        MID_GREY / (average - haze), HIGHLIGHT / (luminance.item(-tail) - haze), MAX_GAIN * exposure
    )

    colour = np.empty((3, 4), f32)
    colour[:, :3] = matrix = _colour_matrix(settings.vividness) * (gain * balance)
    colour[:, 3] = matrix @ mean * (-haze / average)
    return colour, settings.noise * SHOT_NOISE * math.sqrt(max(gain / exposure, 1))


@lru_cache(maxsize=1)
def _colour_matrix(vividness: float) -> Floats:
    return np.asarray(np.eye(3) + vividness * COLOUR_SHIFT)


def levels_of(radiances: Floats, colour: Floats32) -> Floats:
    """Nearly what `develop` makes of 3 x N radiances, without noise."""
    signal = (colour[:, :3] @ radiances + colour[:, 3:]).clip(0, 1)
    return np.asarray(255 * np.sqrt(signal))


@kernel
def _encode(radiance: Floats32, colour: Floats32, noise: f32, key: u32) -> Image:
    """`colour` is 3 x 4: a row gives one output from red, green, blue and 1."""
    _, height, width = radiance.shape
    image = np.empty((height, width, 3), np.uint8)
    levels = np.empty((3, width), np.uint8)
    shading = f32(4 * CORNER_SHADING / (width**2 + height**2))
    for y in range(height):
        red, green, blue = radiance[0, y], radiance[1, y], radiance[2, y]
        down = f32(y - height / 2)
        for c in range(3):
            r, g, b, black = colour[c, 0], colour[c, 1], colour[c, 2], colour[c, 3]
            level = levels[c]
            for x in range(width):
                across = f32(np.int32(x)) - f32(width / 2)
                signal = r * red[x] + g * green[x] + b * blue[x] + black
                signal *= f32(1) - shading * (across * across + down * down)
                # Photon noise is the same at every brightness in the signal's square root.
                root = f32(np.sqrt(saturate(signal))) + noise * _grain(x, 3 * y + c, key)
                level[x] = np.int32(f32(255) * _srgb_from_root(root) + f32(0.5))
        pixels = image[y].reshape(-1)
        for x in range(width):
            pixels[3 * x], pixels[3 * x + 1] = levels[0, x], levels[1, x]
            pixels[3 * x + 2] = levels[2, x]
    return image


@inlined
def _grain(column: int, row: int, key: u32) -> f32:
    """Triangular noise with a standard deviation of 1."""
    bits = scramble(scramble(site(column, row, key)))
    first, second = np.int32(bits >> u32(20)), np.int32((bits >> u32(8)) & u32(0xFFF))
    return (f32(first) - f32(second)) * f32(6**0.5 / 4096)


@inlined
def _srgb_from_root(root: f32) -> f32:
    """The sRGB curve as a cubic in the square root of the signal, within a level above its toe."""
    return saturate(f32(-0.027) + root * (f32(1.3176) + root * (f32(-0.4617) + root * f32(0.1728))))
