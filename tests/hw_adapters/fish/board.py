"""The C firmware, compiled and called as Onboard is, with every message crossing as bytes."""

import ctypes
import math
import subprocess
from pathlib import Path

import numpy as np

from aquatwin.core.fish import ArmJoints, Syringes
from aquatwin.core.observation import BodyVector, Observation, Tds
from aquatwin.hw_adapters.emulation import FreshReadings
from aquatwin.hw_adapters.fish.framing import Deframer, framed
from aquatwin.hw_adapters.fish.messages import decode_report, encode_command

FIRMWARE = Path(__file__).parents[3] / "firmware"
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wdouble-promotion"]
TRAPPING = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
WRAPS_AFTER_MS = 30_000  # the board's clock starts just short of 2 ** 32


def compiled(folder):
    library = folder / "firmware.so"
    sources = [*FIRMWARE.glob("*.c"), Path(__file__).with_suffix(".c")]
    options = [*STRICT, "-Werror", *TRAPPING, "-shared", "-fPIC", "-I", FIRMWARE]
    subprocess.run(["cc", *options, *sources, "-lm", "-o", library], check=True)
    return ctypes.CDLL(library)


def floats(*values):
    return (ctypes.c_float * len(values))(*values)


def _gains_struct(gains):
    loops = [(g.kp, g.ki, g.kd, g.limit, g.max_error or 0) for g in (gains.depth, gains.sinking)]
    rest = (gains.dead_band, gains.friction, gains.estimator_rad_s, gains.jerk_m_s3)
    return floats(*loops[0], *loops[1], *rest, gains.fin_damping_per_m, gains.stride_m_per_rad)


def _clock(time_s):
    return ctypes.c_uint32(round(1000 * time_s) - WRAPS_AFTER_MS)


class Board:
    """With no gains it has those that the firmware is shipped with."""

    def __init__(self, firmware, gains=None, max_depth_m=3.5):
        self._firmware, self._news = firmware, FreshReadings()
        firmware.board_reset(gains and _gains_struct(gains), ctypes.c_float(max_depth_m))
        self.update(Observation(0.0))

    def feed(self, data, time_s):
        self._firmware.board_receive(data, len(data), _clock(time_s))

    def receive(self, command, time_s):
        self.feed(framed(encode_command(command)), time_s)

    def update(self, readings):
        news = self._news.since_last(readings)

        def read(name, missing=math.nan):
            return reading.value if (reading := getattr(news, name)) else missing

        water = (read("depth_m"), read("temperature_c"), *read("tds", Tds(math.nan)))
        speed_m_s = read("velocity_m_s", BodyVector(math.nan, 0, 0)).forward
        values = floats(*water, read("heading_rad"), speed_m_s, read("battery"))
        sent, syringes, arm = ctypes.create_string_buffer(80), floats(0, 0), floats(0, 0, 0, 0)
        length = self._firmware.board_tick(values, _clock(news.time_s), sent, syringes, arm)
        self.frame, self.syringes, self.arm = sent[:length], Syringes(*syringes), ArmJoints(*arm)
        (message,) = Deframer().feed(self.frame)
        self.report = decode_report(message, news.time_s)

    def tail_angles(self):
        angles_rad = np.empty((20, 2), np.float32)
        self._firmware.board_wag(angles_rad.ctypes)
        return angles_rad.astype(float)

    def unsent_log(self):
        return self.report.log.value
