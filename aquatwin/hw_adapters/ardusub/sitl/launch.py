"""How SITL is started: its parameters and its command line."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from aquatwin.core.errors import InputError
from aquatwin.hw_adapters.emulation import LOOPBACK

PARAMETER_FILE, OUTPUT_FILE = "sitl.parm", "sitl.txt"
LIGHTS_OUTPUT, TILT_OUTPUT = 9, 10
MAX_TILT_DEG = 45
HOME = "53,0,0,0"  # at sea level, where a compass points nearly true
MAVLINK2, UNUSED = 2, -1
PARAMETERS = {
    "FRAME_CONFIG": 2,  # eight thrusters
    "SCHED_LOOP_RATE": 200,  # as on a Navigator board
    "GPS_TYPE": 0,
    "GPS1_TYPE": 0,  # its name from 4.6 on
    "BARO_SPEC_GRAV": 1.024,  # of the water that SITL simulates
    "SIM_BARO_RND": 0.002,  # metres of noise
    "SIM_IMU_COUNT": 1,
    "EK3_IMU_MASK": 1,
    "COMPASS_USE2": 0,
    "COMPASS_USE3": 0,
    "COMPASS_OFS_X": 5,  # the calibration of SITL's compass
    "COMPASS_OFS_Y": 13,
    "COMPASS_OFS_Z": -18,
    "BATT_MONITOR": 4,
    "BATT_CAPACITY": 0,
    "SIM_BATT_VOLTAGE": 16,
    "MNT1_TYPE": 1,
    "MNT1_PITCH_MIN": -MAX_TILT_DEG,
    "MNT1_PITCH_MAX": MAX_TILT_DEG,
    f"SERVO{LIGHTS_OUTPUT}_FUNCTION": 59,
    f"SERVO{TILT_OUTPUT}_FUNCTION": 7,
    "FS_PILOT_TIMEOUT": 1.5,
    # SITL is built without that failsafe. In its place, input lapses to a centred receiver's.
    "RC_OVERRIDE_TIME": 1.5,
    "LOG_FILE_DSRMROT": 1,  # a .BIN for each session
}
SERIAL_PORTS = 8


def parameter_text(links: int) -> str:
    """Serial ports beyond the MAVLink `links` are shut, or each would listen for TCP."""
    serial = {
        f"SERIAL{port}_PROTOCOL": MAVLINK2 if port < links else UNUSED
        for port in range(SERIAL_PORTS)
    }
    return "".join(f"{name} {value}\n" for name, value in (PARAMETERS | serial).items())


def arguments(folder: Path, physics_port: int, link_ports: Sequence[int]) -> list[str]:
    words = ["--wipe", "--model", f"JSON:{LOOPBACK}", "--sim-port-out", str(physics_port)]
    words += ["--home", HOME, "--defaults", str(folder.absolute() / PARAMETER_FILE)]
    for serial, port in enumerate(link_ports):
        words += [f"--serial{serial}", f"udpclient:{LOOPBACK}:{port}"]
    return words


@contextmanager
def running(program: Path, words: Sequence[str], folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Its logs and what it prints go to `folder`. Ctrl-C does not reach it: it is ended here."""
    with (folder / OUTPUT_FILE).open("wb") as output:
        try:
            sitl = subprocess.Popen(
                [program.absolute(), *words],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"--sitl {program}: {error.strerror}") from error
    with sitl:
        try:
            yield sitl
        finally:
            sitl.kill()  # while it waits for physics it heeds no gentler signal
